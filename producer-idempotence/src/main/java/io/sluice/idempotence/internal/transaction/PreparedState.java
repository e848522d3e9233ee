package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import org.jspecify.annotations.Nullable;

/**
 * What any producer needs to end a prepared transaction. No later transaction has the same producer id and epoch.
 *
 * @param protocol the protocol that it was written under, or null if that was not stored, as in Flink's checkpoints
 * @param isEmpty whether it has neither records nor offsets, so that the coordinator has never heard of it
 * @param lastBatch where to start a {@link MarkerSearchHandler search for its marker}, if it has records
 */
public record PreparedState(
        String transactionalId,
        ProducerId producer,
        @Nullable TransactionProtocol protocol,
        boolean isEmpty,
        @Nullable LogPosition lastBatch) {}
