package io.sluice.kafka.internal;

import io.sluice.kafka.SluiceProducer;
import io.sluice.producer.internal.transaction.TransactionManager;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What Flink's sink does to Apache's producer by reflection: it stores a transaction's producer id and epoch in a
 * checkpoint, commits it from any producer, and gives one producer a new transactional id for each checkpoint.
 * Applications use {@link SluiceProducer#prepareTransaction} instead.
 */
public final class ResumableTransactions {
    private static volatile @Nullable Function<SluiceProducer<?, ?>, @Nullable TransactionManager> access;

    private final TransactionManager transactions;

    private ResumableTransactions(TransactionManager transactions) {
        this.transactions = transactions;
    }

    /** Called as {@link SluiceProducer} is loaded, so that its public methods need not include this door. */
    public static void grantAccess(Function<SluiceProducer<?, ?>, @Nullable TransactionManager> toTransactions) {
        access = toTransactions;
    }

    /**
     * From this call on, closing the producer leaves its transaction open, and a new transactional id revives it after
     * it was fenced.
     *
     * @throws IllegalStateException if it has no {@code transactional.id}
     */
    public static ResumableTransactions of(SluiceProducer<?, ?> producer) {
        TransactionManager transactions = Objects.requireNonNull(access).apply(producer);
        if (transactions == null) {
            throw new IllegalStateException("This producer has no transactions; set transactional.id to use them");
        }
        transactions.makeResumable();
        return new ResumableTransactions(transactions);
    }

    /** The id that the coordinator granted or that was resumed, or -1. */
    public long producerId() {
        return transactions.currentProducerId();
    }

    /** The epoch that the coordinator granted or that was resumed, or -1. After {@code flush} it is the transaction's. */
    public short epoch() {
        return transactions.currentEpoch();
    }

    /**
     * Starts afresh under this id, with the same connections and metrics. Call {@code initTransactions} or {@link #resume}
     * next.
     *
     * @throws IllegalStateException if a transaction is taking records
     */
    public void setTransactionalId(String transactionalId) {
        transactions.switchTo(transactionalId);
    }

    /**
     * Makes {@code commitTransaction} and {@code abortTransaction} end the transaction that another producer flushed
     * under this transactional id, in either protocol. They may be repeated.
     */
    public void resume(long producerId, short epoch) {
        transactions.resume(producerId, epoch);
    }
}
