package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.transaction.TransactionManager;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Joins the Sender to {@link TransactionManager}, in both directions. */
public final class TransactionalIdentity implements ProducerIdentity, TransactionManager.Host {
    private final Mailbox mailbox;
    private final IncompleteBatches incomplete;
    private final Clock clock;
    private final TransactionManager transactions;
    private BulkActions bulk;
    private int producesInFlight;

    @SuppressWarnings("NullAway.Init") // attach sets the rest
    public TransactionalIdentity(
            Settings settings,
            Mailbox mailbox,
            IncompleteBatches incomplete,
            Brokers brokers,
            Clock clock,
            RandomGenerator random) {
        this.mailbox = mailbox;
        this.incomplete = incomplete;
        this.clock = clock;
        this.transactions = new TransactionManager(settings, brokers, random, this);
    }

    @Override
    public void attach(BulkActions newBulk) {
        bulk = newBulk;
    }

    public TransactionManager transactions() {
        return transactions;
    }

    @Override
    public Mode mode() {
        return Mode.TRANSACTIONAL;
    }

    @Override
    public @Nullable ProducerId current() {
        return transactions.producerId();
    }

    @Override
    public String transactionalId() {
        return transactions.transactionalId();
    }

    @Override
    public short maxProduceVersion() {
        return transactions.maxProduceVersion();
    }

    @Override
    public void noteVersionsOf(BrokerConnection leader) {
        transactions.noteVersionsOf(leader);
    }

    @Override
    public void maybeAddPartition(PartitionState<?> partition) {
        transactions.maybeAddPartition(
                partition.topic.name(), partition.number(), partition.leaderId(), clock.nanoTime());
    }

    @Override
    public boolean mayProduce(PartitionState<?> partition) {
        return transactions.mayProduce(partition.topic.name(), partition.number());
    }

    @Override
    public void onProduceSent() {
        producesInFlight++;
    }

    @Override
    public void onProduceEnded() {
        producesInFlight--;
    }

    @Override
    public CompletableFuture<Void> abortOpenTransaction() {
        return transactions.abortIfOpen();
    }

    @Override
    public void onBatchWritten(String topic, int partition, long baseOffset) {
        transactions.onBatchWritten(topic, partition, baseOffset);
    }

    @Override
    public void onRecordsFailed(RecordFailure failure, DeliveryException exception, boolean leftSequenceGap) {
        // If a batch ran out of time or retries, its last error was a retriable one, and must not decide whether the
        // producer is fenced.
        boolean refused = failure.reason() != Reason.TIMED_OUT && failure.reason() != Reason.RETRIES_EXHAUSTED;
        transactions.onBatchFailed(
                refused && failure.cause() instanceof BrokerError error ? error.code() : null,
                exception,
                leftSequenceGap);
    }

    @Override
    public void onStopped(Throwable cause) {
        transactions.fail(cause);
    }

    @Override
    public @Nullable Throwable lastError() {
        return transactions.lastError();
    }

    @Override
    public void advance(long nowNanos) {
        transactions.advance(nowNanos);
    }

    @Override
    public long nextDeadlineNanos() {
        return transactions.nextDeadlineNanos();
    }

    @Override
    public void post(Runnable task) {
        mailbox.post(nowNanos -> task.run());
    }

    @Override
    public CompletableFuture<Void> flush() {
        CompletableFuture<Void> flushed = incomplete.flush();
        mailbox.endLinger();
        return flushed;
    }

    @Override
    public boolean hasProduceInFlight() {
        return producesInFlight > 0;
    }

    @Override
    public void dropUnsent(Throwable cause) {
        bulk.failUnlessInFlight(
                new RecordFailure(Reason.TRANSACTION_ABORTED, String.valueOf(cause.getMessage()), cause),
                clock.nanoTime());
    }

    @Override
    public void failEverything(Throwable cause) {
        bulk.stopSending(
                new RecordFailure(Reason.PRODUCER_FAILED, String.valueOf(cause.getMessage()), cause), clock.nanoTime());
    }

    @Override
    public void retryHeldPartitions() {
        bulk.retryWaitingForPermission(clock.nanoTime());
    }
}
