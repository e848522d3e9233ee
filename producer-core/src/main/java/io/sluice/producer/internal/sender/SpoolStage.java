package io.sluice.producer.internal.sender;

import io.sluice.producer.PartitionStatus;
import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.metadata.TopicMetadata;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What the Sender asks of a spool. The defaults are those of a producer that has none. */
public interface SpoolStage {
    SpoolStage NONE = new SpoolStage() {};

    /** Whether the topic's new batches go to the disk. Once this is false for a topic, it must stay so. */
    default boolean takes(TopicQueues topic) {
        return false;
    }

    /** The topic's partitions that send from the disk. Read only. */
    default Collection<? extends PartitionState<?>> partitionsOf(TopicQueues topic) {
        return List.of();
    }

    /** The status of the topic's spooled records that have no partition yet, or null if there are none. */
    default @Nullable PartitionStatus statusOfUnassigned(TopicQueues topic, @Nullable Throwable metadataError) {
        return null;
    }

    default boolean hasRecords() {
        return false;
    }

    /** Lets go of an idle topic, and returns false if it still has work. */
    default boolean tryForget(TopicQueues topic) {
        return true;
    }

    /** Hears that metadata has come for a topic, or that it cannot be had. */
    default void onMetadata(TopicMetadata topic, long nowNanos) {}

    default void onConnectionFailed(ConnectionFailure cause, long nowNanos) {}

    default void onClusterReplaced() {}

    default void advance(long nowNanos) {}

    /** The step once nothing more can be sent. */
    default void advanceStopped(SluiceException cause, long nowNanos) {}

    default long nextDeadlineNanos() {
        return PartitionState.NEVER;
    }

    /** Completes the future when Kafka, or the dead-letter file, has all that the spool holds now. */
    default void awaitBacklog(CompletableFuture<Void> done) {
        done.complete(null);
    }

    /** For {@code close}: gives a healthy cluster a short time to take the backlog. */
    default CompletableFuture<Void> finishBacklog(long nowNanos) {
        return CompletableFuture.completedFuture(null);
    }

    default boolean isClosed() {
        return true;
    }

    /** Lets go of the directory, even if the Sender could not close the spool. */
    default void release() {}
}
