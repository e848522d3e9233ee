package io.sluice.producer.internal.sender;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.ProducerBatch;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.accumulator.UnassignedRun;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.TopicSettings;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.routing.Routes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The one place where accepted records get their outcomes, and are handed in order to the completion thread. */
public final class BatchCompleter {
    private static final long ALL = Long.MAX_VALUE;
    private static final RecordFailure BEHIND_A_GAP = new RecordFailure(
            Reason.PARTITION_HALTED,
            "an earlier record failed under enable.gapless.guarantee; call resume(), then send them again in order");

    private final CallbackRunner callbacks;
    private final Metadata metadata;
    private final ProducerIdentity identity;
    private final ProducerMetrics metrics;
    private final boolean gapless;
    private final List<TopicMetadata> usedTopics = new ArrayList<>();
    private List<Runnable> completions = new ArrayList<>();

    public BatchCompleter(
            Settings settings,
            CallbackRunner callbacks,
            Metadata metadata,
            ProducerIdentity identity,
            ProducerMetrics metrics) {
        this.callbacks = callbacks;
        this.metadata = metadata;
        this.identity = identity;
        this.metrics = metrics;
        this.gapless = settings.get(DeliverySettings.ENABLE_GAPLESS_GUARANTEE);
    }

    /** The failure of records whose connection cannot heal. */
    public static RecordFailure failureFor(ConnectionFailure cause) {
        boolean security = cause.step() == ConnectionFailure.Step.TLS || cause.step() == ConnectionFailure.Step.SASL;
        return new RecordFailure(
                security ? Reason.AUTHENTICATION_FAILED : Reason.UNSUPPORTED,
                String.valueOf(cause.getMessage()),
                cause);
    }

    static RecordFailure timedOut(TopicSettings settings, String doing, @Nullable Throwable cause) {
        String explanation = "delivery.timeout.ms (" + TimeUnit.NANOSECONDS.toMillis(settings.deliveryTimeoutNanos())
                + ") passed while " + doing + (cause == null ? "" : "; last error: " + cause.getMessage());
        return new RecordFailure(Reason.TIMED_OUT, explanation, cause).withBrokerError(BrokerError.nameIn(cause));
    }

    /** Reports a batch that the sequencer has acknowledged. */
    void succeed(
            MemoryPartition partition, ProducerBatch batch, long baseOffset, long appendTimeMillis, long nowNanos) {
        batch.succeed(baseOffset, appendTimeMillis);
        identity.onBatchWritten(partition.topic.name(), partition.number(), baseOffset);
        metrics.topic(partition.topic.name())
                .batchAcknowledged(batch.recordCount(), nowNanos - batch.createdNanos(), nowNanos);
        report(partition);
    }

    void fail(MemoryPartition partition, ProducerBatch batch, RecordFailure failure, long nowNanos) {
        settle(partition, batch, failure, nowNanos);
        afterFailures(partition, nowNanos);
    }

    /** Counts records that the broker has named as bad. They hear of it when the rest of their batch completes. */
    void onRecordsDropped(MemoryPartition partition, int records, long nowNanos) {
        metrics.topic(partition.topic.name()).failed(Reason.INVALID_RECORD, records, nowNanos);
    }

    void expire(MemoryPartition partition, RecordFailure failure, long nowNanos) {
        long createdByNanos = nowNanos - partition.settings().deliveryTimeoutNanos();
        failWhere(partition, batch -> batch.createdNanos() <= createdByNanos, createdByNanos, failure, nowNanos);
    }

    void failAll(MemoryPartition partition, RecordFailure failure, long nowNanos) {
        failWhere(partition, batch -> true, ALL, failure, nowNanos);
    }

    void failUnlessInFlight(MemoryPartition partition, RecordFailure failure, long nowNanos) {
        failWhere(partition, batch -> !batch.isInFlight(), ALL, failure, nowNanos);
    }

    /** Fails the records that no broker can have, and returns their number. */
    long discard(MemoryPartition partition, RecordFailure failure, long nowNanos) {
        return failWhere(partition, batch -> !batch.isInFlight() && !batch.wasEverInDoubt(), ALL, failure, nowNanos);
    }

    /** Fails records that waited for metadata. They have no partition, so a gap halts the whole topic. */
    void failUnassigned(TopicQueues topic, List<UnassignedRun> records, RecordFailure failure, long nowNanos) {
        if (records.isEmpty()) {
            return;
        }
        settleUnassigned(topic, records, failure, nowNanos);
        if (gapless) {
            topic.setHalted(Routes.ANY_PARTITION, true);
            settleUnassigned(topic, topic.unassigned().takeToFail(ALL), BEHIND_A_GAP, nowNanos);
        }
    }

    /** Hands over all that has been settled, as one task, so that the completion thread is woken once. */
    void handOver() {
        if (!completions.isEmpty()) {
            List<Runnable> next = new ArrayList<>();
            callbacks.submit(completions);
            completions = next;
        }
    }

    /** Keeps the topics that have just had outcomes from going idle. It comes last, so that no outcome waits for it. */
    void keepTopicsInUse(long nowNanos) {
        while (!usedTopics.isEmpty()) {
            TopicMetadata topic = usedTopics.remove(usedTopics.size() - 1);
            if (!topic.queues().isRetired()) {
                metadata.touch(topic, nowNanos);
            }
        }
    }

    private long failWhere(
            MemoryPartition partition,
            Predicate<ProducerBatch> held,
            long queuedByNanos,
            RecordFailure failure,
            long nowNanos) {
        long records = 0;
        for (ProducerBatch batch : partition.sequencer().batches()) {
            if (!batch.hasOutcome() && held.test(batch)) {
                records += settle(partition, batch, failure, nowNanos);
            }
        }
        records += failQueued(partition, queuedByNanos, failure, nowNanos);
        if (records > 0) {
            afterFailures(partition, nowNanos);
        }
        return records;
    }

    private long failQueued(MemoryPartition partition, long createdByNanos, RecordFailure failure, long nowNanos) {
        long records = 0;
        for (ProducerBatch batch : partition.queue.takeToFail(createdByNanos)) {
            partition.sequencer().admit(batch); // so that its callbacks wait for those of the batches before it
            records += settle(partition, batch, failure, nowNanos);
        }
        return records;
    }

    private void afterFailures(MemoryPartition partition, long nowNanos) {
        if (gapless) {
            partition.queue.setHalted(true);
            boolean behindGap = false;
            for (ProducerBatch batch : partition.sequencer().batches()) {
                if (behindGap && !batch.hasOutcome()) {
                    settle(partition, batch, BEHIND_A_GAP, nowNanos);
                }
                behindGap |= batch.hasOutcome();
            }
            failQueued(partition, ALL, BEHIND_A_GAP, nowNanos);
        }
        report(partition);
    }

    private int settle(MemoryPartition partition, ProducerBatch batch, RecordFailure failure, long nowNanos) {
        partition.sequencer().giveUp(batch);
        RecordFailure told = failure.after(batch.attempts(), batch.wasEverInDoubt());
        batch.fail(told);
        identity.onRecordsFailed(told, told.toException(partition.queue.partition()), batch.isNumbered());
        metrics.topic(partition.topic.name()).failed(failure.reason(), batch.recordCount(), nowNanos);
        return batch.recordCount();
    }

    private void settleUnassigned(TopicQueues topic, List<UnassignedRun> runs, RecordFailure failure, long nowNanos) {
        int count = UnassignedRun.recordsIn(runs);
        for (UnassignedRun run : runs) {
            completions.add(() -> run.failRemaining(failure));
        }
        if (count > 0) {
            identity.onRecordsFailed(failure, failure.toException(runs.get(0).describe()), false);
            metrics.topic(topic.name()).failed(failure.reason(), count, nowNanos);
        }
    }

    private void report(MemoryPartition partition) {
        for (ProducerBatch batch : partition.sequencer().takeSettled()) {
            completions.add(batch.completion());
        }
        if (usedTopics.isEmpty() || !usedTopics.get(usedTopics.size() - 1).equals(partition.topic)) {
            usedTopics.add(partition.topic);
        }
    }
}
