package io.sluice.producer.internal.sender;

import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.OutgoingBatch;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ResponseHandler;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One Produce request, from the batches that it carries to the answer for each of them. */
final class ProduceRequestHandler implements ResponseHandler<ProduceResponse> {
    /** What {@code acks=0} stands for once the request is written. */
    private static final ProduceResponse.Partition WRITTEN =
            new ProduceResponse.Partition(-1, ErrorCode.NONE, -1, -1, -1, List.of(), null, null);

    /** From Produce 13 a topic goes by its id in place of its name. */
    private static final int TOPIC_ID_BYTES = 16;

    private record Attempt<B extends OutgoingBatch>(PartitionState<B> partition, B batch) {}

    private final ProduceResponseHandler responses;
    private final Broker broker;
    private final short version;
    private final boolean expectsResponse;
    private final RequestSizing sizing;
    private final long sentNanos;
    private final Map<TopicPartition, Attempt<?>> unanswered = new LinkedHashMap<>();
    private final Map<String, TopicData<ProduceRequest.Partition>> data = new LinkedHashMap<>();
    private long bytes;
    private int recordCount;
    private boolean pinned = true;

    ProduceRequestHandler(
            ProduceResponseHandler responses,
            Broker broker,
            short version,
            boolean expectsResponse,
            RequestSizing sizing,
            long sentNanos) {
        this.sizing = sizing;
        this.sentNanos = sentNanos;
        this.responses = responses;
        this.broker = broker;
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
        return isEmpty()
                || (bytesWith(partition, batch) <= sizing.fillBytes() && !unanswered.containsKey(partition.name));
    }

    /** Adds a batch that has been pinned, which this request unpins once the connection is done with its bytes. */
    <B extends OutgoingBatch> void add(PartitionState<B> partition, B batch, List<ByteBuffer> encoded) {
        unanswered.put(partition.name, new Attempt<>(partition, batch));
        bytes = bytesWith(partition, batch);
        recordCount += batch.recordCount();
        TopicData<ProduceRequest.Partition> topic = data.get(partition.topic.name());
        if (topic == null) {
            topic = new TopicData<>(partition.topic.name(), partition.topic.id(), new ArrayList<>());
            data.put(topic.name(), topic);
        }
        topic.partitions().add(new ProduceRequest.Partition(partition.number(), encoded));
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
            sizing.onAnswered(bytes, nowNanos - sentNanos);
            responses.onRequestEnded();
            unanswered.values().forEach(attempt -> onAnswer(attempt, WRITTEN, nowNanos));
        }
    }

    @Override
    public void onResponse(ProduceResponse response, long nowNanos) {
        unpin();
        responses.onRequestEnded();
        sizing.onAnswered(bytes, nowNanos - sentNanos);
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
            String message = broker + " left a partition out of its answer";
            failRest(new ConnectionFailure(message, ConnectionFailure.Step.REQUESTS, true, null), true, nowNanos);
        }
    }

    @Override
    public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
        unpin();
        responses.onRequestEnded();
        sizing.onUnanswered(bytes, nowNanos - sentNanos);
        failRest(cause, anyByteSent, nowNanos);
    }

    /** How large the request would be with one more batch, or a little more than that. */
    private long bytesWith(PartitionState<?> partition, OutgoingBatch batch) {
        int topicBytes = Math.max(partition.topic.name().length(), TOPIC_ID_BYTES);
        return bytes + batch.wireBytes() + topicBytes + TopicQueues.REQUEST_FIELD_BYTES;
    }

    private <B extends OutgoingBatch> void onAnswer(
            Attempt<B> attempt, ProduceResponse.Partition answer, long nowNanos) {
        responses.onAnswer(attempt.partition(), attempt.batch(), answer, broker, version, nowNanos);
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
