package io.sluice.producer.internal.sender;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.Batch;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.accumulator.UnroutedRecord;
import io.sluice.producer.internal.completion.Callbacks;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.TopicSettings;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.routing.Routes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The one place where accepted records get their outcomes, and are handed in order to the completion thread. */
final class Outcomes {
    private static final long ALL = Long.MAX_VALUE;

    private static final RecordFailure BEHIND_A_GAP = new RecordFailure(
            Reason.PARTITION_HALTED,
            "an earlier record failed under enable.gapless.guarantee; call resume(), then send them again in order");

    private final Callbacks callbacks;
    private final Identity identity;
    private final ProducerMetrics metrics;
    private final boolean gapless;
    private List<Runnable> completions = new ArrayList<>();
    private volatile @Nullable RecordFailure terminalFailure;

    Outcomes(Callbacks callbacks, Identity identity, ProducerMetrics metrics, boolean gapless) {
        this.callbacks = callbacks;
        this.identity = identity;
        this.metrics = metrics;
        this.gapless = gapless;
    }

    static RecordFailure timedOut(TopicSettings settings, String doing, @Nullable Throwable cause) {
        String explanation = "delivery.timeout.ms (" + TimeUnit.NANOSECONDS.toMillis(settings.deliveryTimeoutNanos())
                + ") passed while " + doing + (cause == null ? "" : "; last error: " + cause.getMessage());
        return new RecordFailure(Reason.TIMED_OUT, explanation, cause).withBrokerError(BrokerError.nameIn(cause));
    }

    /** What every record fails with from now on, once nothing more can be sent. Any thread may ask. */
    @Nullable
    RecordFailure terminalFailure() {
        return terminalFailure;
    }

    /** The first cause stands. */
    void terminate(RecordFailure failure) {
        if (terminalFailure == null) {
            terminalFailure = failure;
        }
    }

    /** Reports a batch that the sequencer has acknowledged. */
    void succeed(PartitionState lane, Batch batch, long baseOffset, long logAppendTimeMillis, long nowNanos) {
        batch.succeed(baseOffset, logAppendTimeMillis);
        lane.onAcknowledged();
        metrics.topic(lane.topic.name())
                .batchAcknowledged(batch.recordCount(), nowNanos - batch.createdNanos(), nowNanos);
        report(lane);
    }

    /** Fails one batch. */
    void fail(PartitionState lane, Batch batch, RecordFailure failure, long nowNanos) {
        settle(lane, batch, failure, nowNanos);
        afterFailures(lane, nowNanos);
    }

    void expire(PartitionState lane, RecordFailure failure, long nowNanos) {
        long createdByNanos = nowNanos - lane.settings().deliveryTimeoutNanos();
        failWhere(lane, batch -> batch.createdNanos() <= createdByNanos, createdByNanos, failure, nowNanos);
    }

    void failAll(PartitionState lane, RecordFailure failure, long nowNanos) {
        failWhere(lane, batch -> true, ALL, failure, nowNanos);
    }

    void failUnlessInFlight(PartitionState lane, RecordFailure failure, long nowNanos) {
        failWhere(lane, batch -> !batch.isInFlight(), ALL, failure, nowNanos);
    }

    /** Fails the records that no broker can have, and returns their number. */
    long discard(PartitionState lane, RecordFailure failure, long nowNanos) {
        return failWhere(lane, batch -> !batch.isInFlight() && !batch.isInDoubt(), ALL, failure, nowNanos);
    }

    /** Fails records that were taken from a topic's parking. They have no partition, so a gap halts the whole topic. */
    void failParked(TopicQueues topic, List<UnroutedRecord> records, RecordFailure failure, long nowNanos) {
        if (records.isEmpty()) {
            return;
        }
        settleParked(topic, records, failure, nowNanos);
        if (gapless) {
            topic.setHalted(Routes.ANY_PARTITION, true);
            settleParked(topic, topic.unrouted().takeToFail(ALL), BEHIND_A_GAP, nowNanos);
        }
    }

    /** Hands over all that has been settled, as one task, so that the completion thread is woken once. */
    void handOver() {
        if (!completions.isEmpty()) {
            List<Runnable> settled = completions;
            completions = new ArrayList<>();
            callbacks.submit(settled);
        }
    }

    private long failWhere(
            PartitionState lane, Predicate<Batch> held, long queuedByNanos, RecordFailure failure, long nowNanos) {
        long records = 0;
        for (Batch batch : lane.sequencer.batches()) {
            if (!batch.hasOutcome() && held.test(batch)) {
                records += settle(lane, batch, failure, nowNanos);
            }
        }
        records += failQueued(lane, queuedByNanos, failure, nowNanos);
        if (records > 0) {
            afterFailures(lane, nowNanos);
        }
        return records;
    }

    private long failQueued(PartitionState lane, long createdByNanos, RecordFailure failure, long nowNanos) {
        long records = 0;
        for (Batch batch : lane.queue.takeToFail(createdByNanos)) {
            lane.sequencer.admit(batch); // so that its callbacks wait for those of the batches before it
            records += settle(lane, batch, failure, nowNanos);
        }
        return records;
    }

    private void afterFailures(PartitionState lane, long nowNanos) {
        if (gapless) {
            lane.queue.setHalted(true);
            boolean behindGap = false;
            for (Batch batch : lane.sequencer.batches()) {
                if (behindGap && !batch.hasOutcome()) {
                    settle(lane, batch, BEHIND_A_GAP, nowNanos);
                }
                behindGap |= batch.hasOutcome();
            }
            failQueued(lane, ALL, BEHIND_A_GAP, nowNanos);
        }
        report(lane);
    }

    private int settle(PartitionState lane, Batch batch, RecordFailure failure, long nowNanos) {
        lane.sequencer.giveUp(batch);
        RecordFailure told = failure.after(batch.attempts(), batch.isInDoubt());
        batch.fail(told);
        identity.onRecordsFailed(told, batch.firstRecord(), batch.isNumbered());
        metrics.topic(lane.topic.name()).failed(failure.reason(), batch.recordCount(), nowNanos);
        return batch.recordCount();
    }

    private void settleParked(TopicQueues topic, List<UnroutedRecord> records, RecordFailure failure, long nowNanos) {
        for (UnroutedRecord record : records) {
            completions.add(record.failWith(failure));
        }
        if (!records.isEmpty()) {
            identity.onRecordsFailed(failure, records.get(0).describe(), false);
            metrics.topic(topic.name()).failed(failure.reason(), records.size(), nowNanos);
        }
    }

    private void report(PartitionState lane) {
        for (Batch batch : lane.sequencer.takeSettled()) {
            completions.add(batch::complete);
        }
    }
}
