package io.sluice.producer.internal.sender;

import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.OutgoingBatch;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ResponseHandler;
import io.sluice.producer.internal.pacing.WaitingCallers;
import io.sluice.producer.internal.pacing.Width;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** One Produce request, from the batches that it carries to the answer for each of them. */
final class ProduceRequestHandler implements ResponseHandler<ProduceResponse> {
    /** What {@code acks=0} stands for once the request is written. */
    private static final ProduceResponse.Partition WRITTEN =
            new ProduceResponse.Partition(-1, ErrorCode.NONE, -1, -1, -1, List.of(), null, null);

    /** From Produce 13 a topic goes by its id in place of its name. */
    private static final int TOPIC_ID_BYTES = 16;

    private static final double NEARLY_FULL = 0.75;

    /** From this round trip on, a broker's default receive buffer of 100 KiB holds a connection to about 10 MB/s. */
    private static final long WINDOW_LIMITED_ROUND_TRIP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** The answers with which a hosted service may turn down a request for its size, with nothing written. */
    private static final Set<ErrorCode> REFUSALS_OF_SIZE = EnumSet.of(
            ErrorCode.MESSAGE_TOO_LARGE,
            ErrorCode.RECORD_LIST_TOO_LARGE,
            ErrorCode.INVALID_REQUEST,
            ErrorCode.POLICY_VIOLATION);

    private record Attempt<B extends OutgoingBatch>(PartitionState<B> partition, B batch) {}

    final Lane lane;

    /** Whether a thread waits for one of its records. */
    boolean isAwaited;

    private final ProduceResponseHandler responses;
    private final short version;
    private final boolean expectsResponse;
    private final long sentNanos;
    private final long fillBytes;
    private final Map<TopicPartition, Attempt<?>> unanswered = new LinkedHashMap<>();
    private final Map<String, TopicData<ProduceRequest.Partition>> data = new LinkedHashMap<>();
    private long timeoutNanos;
    private long bytes;
    private int recordCount;
    private boolean hasLateFullBatch;
    private Width.Backlog backlog = Width.Backlog.NONE;
    private boolean pausesForCallers;
    private long answerDueNanos;
    private boolean pinned = true;

    ProduceRequestHandler(
            ProduceResponseHandler responses, Lane lane, short version, boolean expectsResponse, long sentNanos) {
        this.timeoutNanos = lane.leader.timeoutNanos(lane, sentNanos);
        this.fillBytes = lane.leader.fillBytes();
        this.sentNanos = sentNanos;
        this.responses = responses;
        this.lane = lane;
        this.version = version;
        this.expectsResponse = expectsResponse;
    }

    boolean isEmpty() {
        return unanswered.isEmpty();
    }

    int recordCount() {
        return recordCount;
    }

    /** A request names a partition once, though one can have batches from memory and from the spool. */
    boolean hasRoomFor(PartitionState<?> partition, OutgoingBatch batch) {
        return isEmpty() || (bytesWith(partition, batch) <= fillBytes && !unanswered.containsKey(partition.name));
    }

    /** Adds a batch that has been pinned, which this request unpins once the connection is done with its bytes. */
    <B extends OutgoingBatch> void add(PartitionState<B> partition, B batch, List<ByteBuffer> encoded) {
        unanswered.put(partition.name, new Attempt<>(partition, batch));
        bytes = bytesWith(partition, batch);
        recordCount += batch.recordCount();
        if (lane.leader.isShort(timeoutNanos) && responses.mayBeForgotten(batch)) {
            timeoutNanos = lane.leader.wholeTimeoutNanos(); // A resend that nothing calls for could write it twice.
        }
        hasLateFullBatch |= batch.fill() > NEARLY_FULL && sentNanos - batch.createdNanos() > lane.pacer.latencyNanos();
        TopicData<ProduceRequest.Partition> topic = data.get(partition.topic.name());
        if (topic == null) {
            topic = new TopicData<>(partition.topic.name(), partition.topic.id(), new ArrayList<>());
            data.put(topic.name(), topic);
        }
        topic.partitions().add(new ProduceRequest.Partition(partition.number(), encoded));
    }

    /** How long the broker is asked to wait for replicas. */
    int timeoutMillis() {
        return (int) TimeUnit.NANOSECONDS.toMillis(timeoutNanos);
    }

    /** @param overflowed whether ready partitions had to be left out */
    void onSending(boolean overflowed) {
        backlog = overflowed
                ? Width.Backlog.OF_THE_CONNECTION
                : hasLateFullBatch ? lateBatchBacklog() : Width.Backlog.NONE;
        long latencyNanos = lane.pacer.latencyNanos();
        boolean callersWait = (isAwaited && recordCount > 1) || lane.isLimitedByMemory();
        pausesForCallers = expectsResponse && callersWait && WaitingCallers.gainFromPauses(latencyNanos);
        if (pausesForCallers) {
            answerDueNanos = sentNanos + latencyNanos;
            lane.leader.callers.onSent(answerDueNanos);
        }
        lane.onSending(bytes, expectsResponse, overflowed, sentNanos);
    }

    List<TopicData<ProduceRequest.Partition>> takeData() {
        List<TopicData<ProduceRequest.Partition>> topics = new ArrayList<>(data.values());
        data.clear();
        return topics;
    }

    @Override
    public void onWritten(long nowNanos) {
        unpin();
        if (!expectsResponse) {
            lane.leader.sizing.onAnswered(bytes, nowNanos - sentNanos, nowNanos);
            responses.onRequestEnded();
            unanswered.values().forEach(attempt -> onAnswer(attempt, WRITTEN, nowNanos));
        }
    }

    @Override
    public void onResponse(ProduceResponse response, long nowNanos) {
        onEnded();
        lane.onAnswered(pausesForCallers, sentNanos, nowNanos);
        if (wasRefusedForItsSize(response)) {
            lane.leader.sizing.onRefused(bytes, nowNanos);
            String message = lane.broker() + " refused a request of " + bytes + " bytes";
            failRest(new ConnectionFailure(message, ConnectionFailure.Step.REQUESTS, true, null), false, nowNanos);
            return;
        }
        lane.leader.sizing.onAnswered(bytes, nowNanos - sentNanos, nowNanos);
        lane.leader.onAnswered(lane, bytes, backlog, response.throttleTimeMs() > 0, nowNanos);
        responses.onEndpoints(response.nodeEndpoints(), nowNanos);
        for (TopicData<ProduceResponse.Partition> topic : response.topics()) {
            for (ProduceResponse.Partition answer : topic.partitions()) {
                Attempt<?> attempt = unanswered.remove(new TopicPartition(topic.name(), answer.index()));
                if (attempt != null) {
                    onAnswer(attempt, answer, nowNanos);
                }
            }
        }
        if (!unanswered.isEmpty()) {
            String message = lane.broker() + " left a partition out of its answer";
            failRest(new ConnectionFailure(message, ConnectionFailure.Step.REQUESTS, true, null), true, nowNanos);
        }
    }

    @Override
    public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
        onEnded();
        if (expectsResponse) {
            lane.pacer.onUnanswered();
        }
        lane.leader.sizing.onUnanswered(bytes, nowNanos - sentNanos, nowNanos);
        failRest(cause, anyByteSent, nowNanos);
    }

    /** What holds up full batches, when the request has room for every ready partition. */
    private Width.Backlog lateBatchBacklog() {
        if (lane.pacer.roundTripNanos() >= WINDOW_LIMITED_ROUND_TRIP_NANOS) {
            return Width.Backlog.OF_THE_CONNECTION;
        }
        // The pacer's own estimate errs low, and one low sample should not cost a distant broker its connections.
        boolean isNear = lane.pacer.medianRoundTripNanos() < WINDOW_LIMITED_ROUND_TRIP_NANOS;
        return isNear && 2 * bytes <= fillBytes ? Width.Backlog.WITH_CONNECTIONS_TO_SPARE : Width.Backlog.OF_PARTITIONS;
    }

    private void onEnded() {
        unpin();
        responses.onRequestEnded();
        if (pausesForCallers) {
            lane.leader.callers.onEnded(answerDueNanos);
        }
    }

    /** How large the request would be with one more batch, or a little more than that. */
    private long bytesWith(PartitionState<?> partition, OutgoingBatch batch) {
        int topicBytes = Math.max(partition.topic.name().length(), TOPIC_ID_BYTES);
        return bytes + batch.wireBytes() + topicBytes + TopicQueues.REQUEST_FIELD_BYTES;
    }

    private <B extends OutgoingBatch> void onAnswer(
            Attempt<B> attempt, ProduceResponse.Partition answer, long nowNanos) {
        boolean wasCutShort = answer.errorCode() == ErrorCode.REQUEST_TIMED_OUT && hasUsedUpShortTimeout(nowNanos);
        if (answer.errorCode() == ErrorCode.NONE) {
            lane.leader.onAcknowledged(attempt.partition(), sentNanos, nowNanos);
        } else if (wasCutShort) {
            lane.leader.onSlowReplica(attempt.partition(), nowNanos);
        }
        responses.onAnswer(attempt.partition(), attempt.batch(), answer, wasCutShort, lane.broker(), version, nowNanos);
    }

    /** A broker's timers are coarse, so one may end a little early by our clock. */
    private boolean hasUsedUpShortTimeout(long nowNanos) {
        return lane.leader.isShort(timeoutNanos) && nowNanos - sentNanos >= timeoutNanos * 3 / 4;
    }

    private boolean wasRefusedForItsSize(ProduceResponse response) {
        return lane.leader.sizing.isLarge(bytes)
                && unanswered.size() > 1
                && response.topics().stream()
                                .flatMap(topic -> topic.partitions().stream())
                                .filter(answer -> REFUSALS_OF_SIZE.contains(answer.errorCode()))
                                .count()
                        == unanswered.size();
    }

    private void failRest(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
        unanswered.values().forEach(attempt -> onUnanswered(attempt, cause, anyByteSent, nowNanos));
    }

    private <B extends OutgoingBatch> void onUnanswered(
            Attempt<B> attempt, ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
        responses.onUnanswered(attempt.partition(), attempt.batch(), cause, anyByteSent, nowNanos);
    }

    private void unpin() {
        if (pinned) {
            pinned = false;
            for (Attempt<?> attempt : unanswered.values()) {
                attempt.batch().unpin();
            }
        }
    }
}
