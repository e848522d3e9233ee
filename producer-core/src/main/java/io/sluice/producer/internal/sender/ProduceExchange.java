package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.accumulator.Batch;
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
final class ProduceExchange implements ResponseHandler<ProduceResponse> {
    /** What {@code acks=0} stands for once the request is written. */
    private static final ProduceResponse.Partition WRITTEN =
            new ProduceResponse.Partition(-1, ErrorCode.NONE, -1, -1, -1, List.of(), null, null);

    private final ProduceResponseHandler reactions;
    private final Broker broker;
    private final short version;
    private final boolean expectsResponse;
    private final Map<PartitionState, Batch> unanswered = new LinkedHashMap<>();
    private final Map<String, TopicData<ProduceRequest.Partition>> data = new LinkedHashMap<>();
    private long bytes;
    private boolean pinned = true;

    ProduceExchange(ProduceResponseHandler reactions, Broker broker, short version, boolean expectsResponse) {
        this.reactions = reactions;
        this.broker = broker;
        this.version = version;
        this.expectsResponse = expectsResponse;
    }

    boolean isEmpty() {
        return unanswered.isEmpty();
    }

    long bytes() {
        return bytes;
    }

    /** Adds a batch that has been pinned, which this request unpins once the connection is done with its bytes. */
    void add(PartitionState lane, Batch batch, List<ByteBuffer> encoded) {
        unanswered.put(lane, batch);
        bytes += batch.wireBytes();
        data.computeIfAbsent(lane.topic.name(), name -> new TopicData<>(name, new ArrayList<>()))
                .partitions()
                .add(new ProduceRequest.Partition(lane.partition(), encoded));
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
            reactions.onRequestEnded();
            unanswered.forEach((lane, batch) -> reactions.onAnswer(lane, batch, WRITTEN, broker, version, nowNanos));
        }
    }

    @Override
    public void onResponse(ProduceResponse response, long nowNanos) {
        unpin();
        reactions.onRequestEnded();
        reactions.onEndpoints(response.nodeEndpoints(), nowNanos);
        for (TopicData<ProduceResponse.Partition> topic : response.topics()) {
            for (ProduceResponse.Partition answer : topic.partitions()) {
                PartitionState lane = reactions.laneOf(topic.name(), answer.index());
                Batch batch = unanswered.remove(lane);
                if (lane != null && batch != null) {
                    reactions.onAnswer(lane, batch, answer, broker, version, nowNanos);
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
        reactions.onRequestEnded();
        failRest(cause, anyByteSent, nowNanos);
    }

    private void failRest(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
        unanswered.forEach((lane, batch) -> reactions.onUnanswered(lane, batch, cause, anyByteSent, nowNanos));
    }

    private void unpin() {
        if (pinned) {
            pinned = false;
            for (Batch batch : unanswered.values()) {
                batch.unpin();
            }
        }
    }
}
