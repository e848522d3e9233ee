package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.sequence.ProducerIdSource;
import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.protocol.internal.wire.ApiKey;
import org.jspecify.annotations.Nullable;

/**
 * Who the producer is to the cluster: no one, an idempotent producer, or the owner of a transactional id. The defaults
 * here are those of no one. Sender thread only.
 */
interface Identity extends ProducerIdSource {
    Identity NONE = () -> Mode.PLAIN;

    Mode mode();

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
    default void maybeAddPartition(PartitionState lane) {}

    /** After a no, the lanes that wait for permission are visited when that may change. */
    default boolean mayProduce(PartitionState lane) {
        return true;
    }

    /** Hears of every failure of accepted records, before their callbacks run. */
    default void onRecordsFailed(RecordFailure failure, RecordMetadata first, boolean leftSequenceGap) {}

    /** Hears that records cannot be sent, for good or until a credential is mended. A transaction survives neither. */
    default void onStopped(Throwable cause) {}

    default void onClusterReplaced() {}

    /** Why permission has not come. */
    default @Nullable Throwable lastError() {
        return null;
    }

    default void advance(long nowNanos) {}

    default long nextDeadlineNanos() {
        return PartitionState.NEVER;
    }
}
