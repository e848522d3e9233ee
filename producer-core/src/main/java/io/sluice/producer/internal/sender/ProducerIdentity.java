package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.sequence.ProducerIdSource;
import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.protocol.internal.wire.ApiKey;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Who the producer is to the cluster: no one, an idempotent producer, or the owner of a transactional id. The defaults
 * suit a producer without idempotence.
 */
public interface ProducerIdentity extends ProducerIdSource {
    /** For a producer without idempotence. */
    final class Anonymous implements ProducerIdentity {
        @Override
        public Mode mode() {
            return Mode.PLAIN;
        }
    }

    Mode mode();

    /** Called once, before anything else. They need this object, so they cannot come in the constructor. */
    default void attach(BulkActions bulk) {}

    @Override
    default @Nullable ProducerId current() {
        return null;
    }

    default @Nullable String transactionalId() {
        return null;
    }

    default short maxProduceVersion() {
        return ApiKey.PRODUCE.maxVersion();
    }

    default void noteVersionsOf(BrokerConnection leader) {}

    /** Hears that a partition has a batch to send. */
    default void maybeAddPartition(PartitionState<?> partition) {}

    /** Whether the partition may send now. If not, this object has it visited again when the answer may have changed. */
    default boolean mayProduce(PartitionState<?> partition) {
        return true;
    }

    default void onProduceSent() {}

    default void onProduceEnded() {}

    /** Hears of every acknowledged batch, before its callbacks run. */
    default void onBatchWritten(String topic, int partition, long baseOffset) {}

    /** Hears of every failure of accepted records, before their callbacks run. */
    default void onRecordsFailed(RecordFailure failure, DeliveryException exception, boolean leftSequenceGap) {}

    /** Hears that records cannot be sent, for good or until a credential is mended. A transaction survives neither. */
    default void onStopped(Throwable cause) {}

    default void onClusterReplaced() {}

    default CompletableFuture<Void> abortOpenTransaction() {
        return CompletableFuture.completedFuture(null);
    }

    /** Why permission has not come. */
    default @Nullable Throwable lastError() {
        return null;
    }

    default void advance(long nowNanos) {}

    default long nextDeadlineNanos() {
        return PartitionState.NEVER;
    }
}
