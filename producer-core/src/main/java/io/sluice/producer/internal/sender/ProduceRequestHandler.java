package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.accumulator.ProducerBatch;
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

    private final ProduceResponseHandler responses;
    private final Broker broker;
    private final short version;
    private final boolean expectsResponse;
    private final RequestSizing sizing;
    private final long sentNanos;
    private final Map<PartitionState, ProducerBatch> unanswered = new LinkedHashMap<>();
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

    /** How large the request would be with one more batch, or a little more than that. */
    long bytesWith(PartitionState partition, ProducerBatch batch) {
        return bytes + batch.wireBytes() + partition.topic.name().length() + TopicQueues.REQUEST_FIELD_BYTES;
    }

    /** Adds a batch that has been pinned, which this request unpins once the connection is done with its bytes. */
    void add(PartitionState partition, ProducerBatch batch, List<ByteBuffer> encoded) {
        unanswered.put(partition, batch);
        bytes = bytesWith(partition, batch);
        recordCount += batch.recordCount();
        TopicData<ProduceRequest.Partition> topic = data.get(partition.topic.name());
        if (topic == null) {
            topic = new TopicData<>(partition.topic.name(), new ArrayList<>());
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
            unanswered.forEach(
                    (partition, batch) -> responses.onAnswer(partition, batch, WRITTEN, broker, version, nowNanos));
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
                PartitionState partition = responses.find(topic.name(), answer.index());
                ProducerBatch batch = unanswered.remove(partition);
                if (partition != null && batch != null) {
                    responses.onAnswer(partition, batch, answer, broker, version, nowNanos);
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

    private void failRest(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
        unanswered.forEach(
                (partition, batch) -> responses.onUnanswered(partition, batch, cause, anyByteSent, nowNanos));
    }

    private void unpin() {
        if (pinned) {
            pinned = false;
            for (ProducerBatch batch : unanswered.values()) {
                batch.unpin();
            }
        }
    }
}
