package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.transaction.TransactionManager;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Joins the Sender to {@link TransactionManager}, in both directions. */
final class TransactionalIdentity implements Identity, TransactionManager.Host {
    private final Sender sender;
    private final TransactionManager transactions;

    TransactionalIdentity(Settings settings, Sender sender, Brokers brokers, RandomGenerator random) {
        this.sender = sender;
        this.transactions = new TransactionManager(settings, brokers, random, this);
    }

    TransactionManager transactions() {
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
    public void maybeAddPartition(PartitionState lane) {
        transactions.maybeAddPartition(lane.topic.name(), lane.partition());
    }

    @Override
    public boolean mayProduce(PartitionState lane) {
        return transactions.mayProduce(lane.topic.name(), lane.partition());
    }

    @Override
    public void onRecordsFailed(RecordFailure failure, RecordMetadata first, boolean leftSequenceGap) {
        // A batch that ran out of time or retries did not fail for the last error that it happened to get.
        boolean refused = failure.reason() != Reason.TIMED_OUT && failure.reason() != Reason.RETRIES_EXHAUSTED;
        transactions.onBatchFailed(
                refused && failure.cause() instanceof BrokerError error ? error.code() : null,
                failure.toException(first),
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
        sender.post(nowNanos -> task.run());
    }

    @Override
    public CompletableFuture<Void> drain() {
        return sender.flush();
    }

    @Override
    public boolean hasProduceInFlight() {
        return sender.hasProduceInFlight();
    }

    @Override
    public void dropUnsent(Throwable cause) {
        sender.failUnlessInFlight(
                new RecordFailure(Reason.TRANSACTION_ABORTED, String.valueOf(cause.getMessage()), cause));
    }

    @Override
    public void failEverything(Throwable cause) {
        sender.stopSending(new RecordFailure(Reason.PRODUCER_FAILED, String.valueOf(cause.getMessage()), cause));
    }

    @Override
    public void retryHeldPartitions() {
        sender.retryWaitingForPermission(sender.nowNanos());
    }
}
