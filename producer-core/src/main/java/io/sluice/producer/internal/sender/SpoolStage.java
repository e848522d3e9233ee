package io.sluice.producer.internal.sender;

import io.sluice.producer.PartitionStatus;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What the Sender's step asks of a spool. The defaults are those of a producer that has none. */
public interface SpoolStage {
    SpoolStage NONE = new SpoolStage() {};

    default void advance(long nowNanos) {}

    /** The step once nothing more can be sent. */
    default void advanceStopped(long nowNanos) {}

    default long nextDeadlineNanos() {
        return PartitionState.NEVER;
    }

    /** Completes the future when Kafka has what the spool holds now. */
    default void awaitBacklog(CompletableFuture<Void> done) {
        done.complete(null);
    }

    /** For {@code close}: gives a healthy cluster a short time to take the backlog. */
    default CompletableFuture<Void> finishBacklog(long nowNanos) {
        return CompletableFuture.completedFuture(null);
    }

    default List<PartitionStatus> withBacklog(List<PartitionStatus> inMemory) {
        return inMemory;
    }

    default boolean isClosed() {
        return true;
    }

    default void release() {}
}
