package io.sluice.kafka;

import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Keeps a transaction from going on after one of its records failed in the adapter, where the core cannot see it. */
final class LostRecords {
    private volatile boolean inTransaction;
    private volatile @Nullable KafkaException lost;

    void transactionBegan() {
        lost = null;
        inTransaction = true;
    }

    void transactionEnded() {
        inTransaction = false;
        lost = null;
    }

    void add(KafkaException failure) {
        if (inTransaction) lost = failure;
    }

    void checkNone() {
        KafkaException failure = lost;
        if (failure != null) throw new KafkaException("A record of this transaction failed; abort it", failure);
    }
}
