package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.Answer;
import io.sluice.idempotence.internal.sequence.Verdict;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.Batch;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.BatchSizing;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.metadata.Backoff;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.protocol.internal.message.BrokerEndpoint;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks the sequencer what should become of a batch after an attempt, and does it. */
final class ProduceResponseHandler {

    private final PartitionStates lanes;
    private final Scheduler scheduler;
    private final Outcomes outcomes;
    private final Metadata metadata;
    private final Backoff backoff;
    private final BatchPreparer preparer;
    private final ProducerMetrics metrics;
    private final Consumer<RecordFailure> failProducer;
    private final Set<TopicMetadata> answeredTopics = new LinkedHashSet<>();
    private final RefusalLog log = new RefusalLog();
    private int requestsInFlight;

    ProduceResponseHandler(
            PartitionStates lanes,
            Scheduler scheduler,
            Outcomes outcomes,
            Metadata metadata,
            Backoff backoff,
            BatchPreparer preparer,
            ProducerMetrics metrics,
            Consumer<RecordFailure> failProducer) {
        this.lanes = lanes;
        this.scheduler = scheduler;
        this.outcomes = outcomes;
        this.metadata = metadata;
        this.backoff = backoff;
        this.preparer = preparer;
        this.metrics = metrics;
        this.failProducer = failProducer;
    }

    boolean awaitsAnswers() {
        return requestsInFlight > 0;
    }

    void onRequestSent() {
        requestsInFlight++;
    }

    void onRequestEnded() {
        requestsInFlight--;
    }

    /** Keeps the topics that were just answered for from going idle. No record's outcome should wait for this. */
    void noteUse(long nowNanos) {
        if (!answeredTopics.isEmpty()) {
            for (TopicMetadata topic : answeredTopics) {
                metadata.touch(topic, nowNanos);
            }
            answeredTopics.clear();
        }
    }

    @Nullable
    PartitionState laneOf(String topic, int partition) {
        return lanes.find(topic, partition);
    }

    void onEndpoints(List<BrokerEndpoint> endpoints, long nowNanos) {
        if (!endpoints.isEmpty()) {
            metadata.learn(endpoints, nowNanos);
        }
    }

    void onUnanswered(PartitionState lane, Batch batch, ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
        Verdict verdict = lane.sequencer.onUnanswered(batch, anyByteSent);
        lane.lastError = cause;
        if (verdict == Verdict.OUT_OF_RETRIES) {
            outcomes.fail(lane, batch, outOfRetries(cause), nowNanos);
        } else if (verdict != Verdict.IGNORE) {
            backOff(lane, batch, nowNanos);
        }
        metadata.refresh(lane.topic, nowNanos);
        scheduler.visit(lane, nowNanos);
    }

    void onAnswer(
            PartitionState lane,
            Batch batch,
            ProduceResponse.Partition answer,
            Broker broker,
            short version,
            long nowNanos) {
        answeredTopics.add(lane.topic);
        boolean wasInDoubt = batch.isInDoubt();
        Map<Integer, RecordFailure> named = namedRecords(batch, answer, broker);
        Verdict verdict = lane.sequencer.onAnswer(
                batch,
                new Answer(answer.errorCode(), version, answer.baseOffset(), answer.logStartOffset(), named.size()));
        if (verdict == Verdict.ACKNOWLEDGE) {
            // Asked about a batch that it has already, a broker gives the batch's own time as if it had set it.
            boolean echoed = wasInDoubt && answer.logAppendTimeMs() == batch.maxTimestampMillis();
            long baseOffset = answer.errorCode() == ErrorCode.NONE ? answer.baseOffset() : -1;
            outcomes.succeed(lane, batch, baseOffset, echoed ? -1 : answer.logAppendTimeMs(), nowNanos);
            log.onAcknowledged(lane);
        } else if (answer.errorCode() != ErrorCode.NONE) {
            BrokerError error = new BrokerError(broker, answer.errorCode(), detailOf(answer));
            onRefused(lane, batch, verdict, error, answer, named, nowNanos);
        }
        scheduler.visit(lane, nowNanos);
    }

    /** Splits a batch that is over the topic's limit into parts that should be under it. */
    void splitToFit(PartitionState lane, Batch batch, long nowNanos) {
        split(lane, batch, lane.queue.topic().sizing().partsFor(batch.wireBytes()), nowNanos);
    }

    private void onRefused(
            PartitionState lane,
            Batch batch,
            Verdict verdict,
            BrokerError error,
            ProduceResponse.Partition answer,
            Map<Integer, RecordFailure> named,
            long nowNanos) {
        if (verdict != Verdict.RESEND_IN_TURN) {
            lane.lastError = error;
            log.onRefused(lane, error, nowNanos);
        }
        boolean hinted = followHint(lane, answer.currentLeader());
        if (hinted || verdict == Verdict.REFRESH_AND_RESEND || verdict == Verdict.OUT_OF_RETRIES) {
            metadata.refresh(lane.topic, nowNanos);
        }
        switch (verdict) {
            case RESEND, REFRESH_AND_RESEND -> {
                lane.refused = !hinted;
                backOff(lane, batch, nowNanos);
            }
            case SPLIT -> splitAfter(error, lane, batch, nowNanos);
            case DROP_NAMED_RECORDS -> {
                metrics.topic(lane.topic.name()).failed(Reason.INVALID_RECORD, named.size(), nowNanos);
                lane.sequencer.replace(batch, List.of(preparer.without(batch, named)));
            }
            case FAIL -> outcomes.fail(lane, batch, error.toFailure(), nowNanos);
            case OUT_OF_RETRIES -> outcomes.fail(lane, batch, outOfRetries(error), nowNanos);
            case FAIL_PRODUCER -> {
                outcomes.fail(lane, batch, error.toFailure(), nowNanos);
                String explanation = "the producer can send nothing more, so close it: " + error.getMessage();
                failProducer.accept(new RecordFailure(Reason.PRODUCER_FAILED, explanation, error)
                        .withBrokerError(error.code().name()));
            }
            case RESEND_IN_TURN -> metrics.topic(lane.topic.name()).batchRetried(batch.recordCount(), nowNanos);
            case ACKNOWLEDGE, IGNORE -> {}
        }
    }

    private void splitAfter(BrokerError error, PartitionState lane, Batch batch, long nowNanos) {
        if (error.code() == ErrorCode.MESSAGE_TOO_LARGE) {
            BatchSizing sizing = lane.queue.topic().sizing();
            sizing.onRefused(batch.wireBytes());
            splitToFit(lane, batch, nowNanos);
        } else {
            split(lane, batch, 2, nowNanos); // the bad record is in one half
        }
    }

    private void split(PartitionState lane, Batch batch, int parts, long nowNanos) {
        metrics.topic(lane.topic.name()).batchSplit(nowNanos);
        lane.sequencer.replace(batch, preparer.split(batch, parts));
    }

    /** The batches that were in flight together share one pause. */
    private void backOff(PartitionState lane, Batch batch, long nowNanos) {
        metrics.topic(lane.topic.name()).batchRetried(batch.recordCount(), nowNanos);
        if (nowNanos >= lane.backoffEndNanos) {
            lane.backoffEndNanos = backoff.endNanos(lane.setbacks, nowNanos);
            lane.setbacks = Math.min(lane.setbacks + 1, Integer.SIZE);
        }
    }

    private static boolean followHint(PartitionState lane, ProduceResponse.@Nullable CurrentLeader hint) {
        return hint != null && lane.topic.acceptHint(lane.partition(), hint.leaderId(), hint.leaderEpoch());
    }

    private static RecordFailure outOfRetries(Throwable cause) {
        return new RecordFailure(
                        Reason.RETRIES_EXHAUSTED,
                        "the retries setting allows no further attempt; last error: " + cause.getMessage(),
                        cause)
                .withBrokerError(BrokerError.nameIn(cause));
    }

    private static @Nullable String detailOf(ProduceResponse.Partition answer) {
        String ofRecord = answer.recordErrors().isEmpty()
                ? null
                : answer.recordErrors().get(0).message();
        return ofRecord != null ? ofRecord : answer.errorMessage();
    }

    private static Map<Integer, RecordFailure> namedRecords(
            Batch batch, ProduceResponse.Partition answer, Broker broker) {
        if (answer.recordErrors().isEmpty()) {
            return Map.of();
        }
        Map<Integer, RecordFailure> named = new HashMap<>();
        for (ProduceResponse.RecordError bad : answer.recordErrors()) {
            if (bad.batchIndex() >= 0 && bad.batchIndex() < batch.recordCount()) {
                RecordFailure failure = new BrokerError(broker, answer.errorCode(), bad.message()).toFailure();
                named.put(bad.batchIndex(), failure.after(batch.attempts(), false));
            }
        }
        return named;
    }
}
