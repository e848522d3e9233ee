package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.Answer;
import io.sluice.idempotence.internal.sequence.Verdict;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.OutgoingBatch;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Clock;
import io.sluice.protocol.internal.message.BrokerEndpoint;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks the sequencer what should become of a batch after an attempt, and does it. */
public final class ProduceResponseHandler {
    private final Metadata metadata;
    private final ProducerIdentity identity;
    private final Scheduler scheduler;
    private final BulkActions bulk;
    private final ProducerMetrics metrics;
    private final Clock clock;
    private final DeliveryLog log;

    public ProduceResponseHandler(
            Metadata metadata,
            ProducerIdentity identity,
            Scheduler scheduler,
            BulkActions bulk,
            ProducerMetrics metrics,
            Clock clock) {
        this.metadata = metadata;
        this.identity = identity;
        this.scheduler = scheduler;
        this.bulk = bulk;
        this.metrics = metrics;
        this.clock = clock;
        this.log = new DeliveryLog(clock);
    }

    /** Whether a broker with default settings may forget the producer at any moment after it has taken this batch. */
    boolean mayBeForgotten(OutgoingBatch batch) {
        return DeliveryLog.hasOldTimestamps(batch, clock);
    }

    void onRequestEnded() {
        identity.onProduceEnded();
    }

    void onEndpoints(List<BrokerEndpoint> endpoints, long nowNanos) {
        if (!endpoints.isEmpty()) {
            metadata.learn(endpoints, nowNanos);
        }
    }

    <B extends OutgoingBatch> void onUnanswered(
            PartitionState<B> partition, B batch, ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
        Verdict verdict = partition.sequencer().onUnanswered(batch, anyByteSent);
        partition.lastError = cause;
        if (verdict == Verdict.OUT_OF_RETRIES) {
            partition.fail(batch, outOfRetries(cause), nowNanos);
        } else if (verdict != Verdict.IGNORE) {
            backOff(partition, batch, nowNanos);
        }
        metadata.refresh(partition.topic, nowNanos);
        scheduler.visit(partition, nowNanos);
    }

    /** @param wasCutShort whether the answer is the end of a short timeout; see {@link LeaderLanes} */
    <B extends OutgoingBatch> void onAnswer(
            PartitionState<B> partition,
            B batch,
            ProduceResponse.Partition answer,
            boolean wasCutShort,
            Broker broker,
            short version,
            long nowNanos) {
        Map<Integer, RecordFailure> named =
                answer.recordErrors().isEmpty() ? Map.of() : namedRecords(batch, answer, broker);
        Verdict verdict = partition
                .sequencer()
                .onAnswer(
                        batch,
                        new Answer(
                                answer.errorCode(),
                                version,
                                answer.baseOffset(),
                                answer.logStartOffset(),
                                named.size()));
        if (verdict == Verdict.ACKNOWLEDGE) {
            onAcknowledged(partition, batch, answer, nowNanos);
        } else if (wasCutShort && verdict == Verdict.RESEND) {
            // The batch was not refused, and its replication may end at any moment. A backoff could outlast it.
            metrics.topic(partition.topic.name()).batchRetried(batch.recordCount(), nowNanos);
        } else if (answer.errorCode() != ErrorCode.NONE) {
            BrokerError error = new BrokerError(broker, answer.errorCode(), detailOf(answer));
            onRefused(partition, batch, verdict, error, answer, named, nowNanos);
        }
        scheduler.visit(partition, nowNanos);
    }

    /** Splits a batch that is over the topic's limit into parts that should be under it. */
    <B extends OutgoingBatch> void splitToFit(PartitionState<B> partition, B batch, long nowNanos) {
        split(partition, batch, partition.sizing().partsFor(batch), nowNanos);
    }

    private <B extends OutgoingBatch> void onAcknowledged(
            PartitionState<B> partition, B batch, ProduceResponse.Partition answer, long nowNanos) {
        // For a duplicate, a broker returns the batch's own timestamp as the append time, which is then no such thing.
        boolean echoed = batch.wasEverInDoubt() && answer.logAppendTimeMs() == batch.maxTimestampMillis();
        long appendTimeMillis = echoed ? -1 : answer.logAppendTimeMs();
        long baseOffset = answer.errorCode() == ErrorCode.NONE ? answer.baseOffset() : -1;
        partition.sizing().onAccepted(batch, nowNanos);
        log.onAcknowledged(partition, batch, appendTimeMillis);
        partition.onAcknowledged();
        partition.succeed(batch, baseOffset, appendTimeMillis, nowNanos);
    }

    private <B extends OutgoingBatch> void onRefused(
            PartitionState<B> partition,
            B batch,
            Verdict verdict,
            BrokerError error,
            ProduceResponse.Partition answer,
            Map<Integer, RecordFailure> named,
            long nowNanos) {
        if (verdict != Verdict.RESEND_IN_TURN) {
            partition.lastError = error;
            log.onRefused(partition, error, nowNanos);
        }
        if (verdict == Verdict.FAIL && error.toFailure().reason() == Reason.TOO_LARGE) {
            partition.sizing().onRefusedAlone(batch);
        }
        boolean hinted = followHint(partition, answer.currentLeader());
        if (hinted || verdict == Verdict.REFRESH_AND_RESEND || verdict == Verdict.OUT_OF_RETRIES) {
            metadata.refresh(partition.topic, nowNanos);
        }
        switch (verdict) {
            case RESEND, REFRESH_AND_RESEND -> {
                partition.refused = !hinted;
                backOff(partition, batch, nowNanos);
            }
            case RESEND_IN_TURN -> metrics.topic(partition.topic.name()).batchRetried(batch.recordCount(), nowNanos);
            case SPLIT_TO_FIT -> {
                partition.sizing().onRefused(batch, nowNanos);
                splitToFit(partition, batch, nowNanos);
            }
            case BISECT -> split(partition, batch, 2, nowNanos);
            case DROP_NAMED_RECORDS -> partition.dropRecords(batch, named, nowNanos);
            case FAIL -> partition.fail(batch, error.toFailure(), nowNanos);
            case OUT_OF_RETRIES -> partition.fail(batch, outOfRetries(error), nowNanos);
            case FAIL_PRODUCER -> {
                partition.fail(batch, error.toFailure(), nowNanos);
                String explanation = "the producer can send nothing more, so close it: " + error.getMessage();
                RecordFailure failure = new RecordFailure(Reason.PRODUCER_FAILED, explanation, error);
                bulk.stopSending(failure.withBrokerError(error.code().name()), nowNanos);
            }
            case ACKNOWLEDGE, IGNORE -> {}
        }
    }

    private <B extends OutgoingBatch> void split(PartitionState<B> partition, B batch, int parts, long nowNanos) {
        metrics.topic(partition.topic.name()).batchSplit(nowNanos);
        partition.split(batch, parts);
    }

    private void backOff(PartitionState<?> partition, OutgoingBatch batch, long nowNanos) {
        metrics.topic(partition.topic.name()).batchRetried(batch.recordCount(), nowNanos);
        partition.backOff(nowNanos);
    }

    private static boolean followHint(PartitionState<?> partition, ProduceResponse.@Nullable CurrentLeader hint) {
        return hint != null && partition.topic.acceptHint(partition.number(), hint.leaderId(), hint.leaderEpoch());
    }

    private static RecordFailure outOfRetries(Throwable cause) {
        String explanation = "the retries setting allows no further attempt; last error: " + cause.getMessage();
        return new RecordFailure(Reason.RETRIES_EXHAUSTED, explanation, cause)
                .withBrokerError(BrokerError.nameIn(cause));
    }

    private static @Nullable String detailOf(ProduceResponse.Partition answer) {
        String ofRecord = answer.recordErrors().isEmpty()
                ? null
                : answer.recordErrors().get(0).message();
        return ofRecord != null ? ofRecord : answer.errorMessage();
    }

    private static Map<Integer, RecordFailure> namedRecords(
            OutgoingBatch batch, ProduceResponse.Partition answer, Broker broker) {
        Map<Integer, RecordFailure> named = new HashMap<>();
        for (ProduceResponse.RecordError bad : answer.recordErrors()) {
            if (bad.batchIndex() >= 0 && bad.batchIndex() < batch.recordCount()) {
                RecordFailure failure = new BrokerError(broker, answer.errorCode(), bad.message()).toFailure();
                named.put(bad.batchIndex(), failure.after(batch.attempts(), batch.wasEverInDoubt()));
            }
        }
        return named;
    }
}
