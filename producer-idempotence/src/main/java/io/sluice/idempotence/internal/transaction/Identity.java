package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Who this producer is to the cluster, and which protocol it speaks. Both change only between transactions. */
final class Identity {
    final String transactionalId;
    final int transactionTimeoutMillis;

    private @Nullable ProducerId producerId;
    private boolean needsNewEpoch = true;
    private Protocol protocol = Protocol.V1;
    private Protocol offered = Protocol.V1;
    private long featuresEpoch = Long.MIN_VALUE;

    Identity(String transactionalId, int transactionTimeoutMillis) {
        this.transactionalId = transactionalId;
        this.transactionTimeoutMillis = transactionTimeoutMillis;
    }

    @Nullable
    ProducerId producerIdIfKnown() {
        return producerId;
    }

    ProducerId producerId() {
        return Objects.requireNonNull(producerId);
    }

    Protocol protocol() {
        return protocol;
    }

    /** While true, nothing of a transaction may be sent. */
    boolean needsNewEpoch() {
        return needsNewEpoch;
    }

    /** Brokers learn of an upgrade one by one, so the newest report counts rather than the last. */
    void onFeatures(long epoch, Protocol protocolOffered) {
        if (epoch >= featuresEpoch) {
            featuresEpoch = epoch;
            offered = protocolOffered;
        }
    }

    /** InitProducerId has answered. Nothing has used this epoch, so it may speak either protocol. */
    void onInitialized(ProducerId fresh) {
        producerId = fresh;
        protocol = offered;
        needsNewEpoch = false;
    }

    /**
     * A transaction has ended.
     *
     * @param next the id and epoch that EndTxn returned under v2
     * @param epochIsSpent whether the next transaction would be unsafe under the same epoch
     */
    void onTransactionEnded(@Nullable ProducerId next, boolean epochIsSpent) {
        if (next != null) {
            producerId = next;
        }
        needsNewEpoch = (next == null && epochIsSpent) || protocol != offered;
    }

    Coordinator coordinator() {
        return Coordinator.ofTransaction(transactionalId);
    }
}
