package io.sluice.producer.simulation;

import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.log.StoredBatch;
import io.sluice.broker.internal.message.dispatch.Requests;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.RequestHeader;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;

/** Reads what passes on the links, to count the errors that brokers gave, watch the window and write the trace. */
record Wiretap(World world) {
    private record Asked(RequestHeader header, Request<?> request) {}

    Line line(int port) {
        return new Line(port);
    }

    final class Line {
        private final int port;
        private final Map<Integer, Asked> unanswered = new HashMap<>();

        private Line(int port) {
            this.port = port;
        }

        void onRequest(ByteBuffer frame) {
            RequestHeader header = Frames.readRequestHeader(frame);
            if (header.apiKey() == ApiKey.API_VERSIONS || (header.apiKey() != ApiKey.PRODUCE && !world.isTracing())) {
                return;
            }
            Request<?> request = Requests.read(header, frame);
            unanswered.put(header.correlationId(), new Asked(header, request));
            if (unanswered.size() >= 4) world.events.add("network: four or more requests in flight");
            world.trace(() -> port + " > #" + header.correlationId() + " " + describe(request));
        }

        void onResponse(ByteBuffer frame) {
            Asked asked = unanswered.remove(Frames.correlationIdOf(frame));
            if (asked == null) return;
            RequestHeader header = asked.header();
            Response response = Frames.readResponse(asked.request(), header.version(), header.correlationId(), frame);
            world.trace(() -> port + " < #" + header.correlationId() + " " + describe(response));
            if (!(response instanceof ProduceResponse produced)) return;
            for (var topic : produced.topics()) {
                for (ProduceResponse.Partition partition : topic.partitions()) {
                    if (partition.errorCode() == ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER) {
                        checkWindow(topic.name(), partition.index(), (ProduceRequest) asked.request());
                    }
                    if (partition.errorCode() != ErrorCode.NONE) world.events.add("answer: " + partition.errorCode());
                }
            }
        }
    }

    /** A retry of a batch that the broker has forgotten fails for no good reason, though it breaks no other check. */
    private void checkWindow(String topicName, int index, ProduceRequest request) {
        Topic topic = world.brokers.cluster().topics().find(topicName);
        if (topic == null || index >= topic.partitions().size()) return;
        RecordBatch refused = request.topics().stream()
                .filter(data -> data.name().equals(topicName))
                .flatMap(data -> data.partitions().stream())
                .filter(partition -> partition.index() == index)
                .map(partition -> RecordBatch.readAll(partition.records()).get(0))
                .findAny()
                .orElseThrow();
        long itAndLater = topic.partition(index).log().batches().stream()
                .map(StoredBatch::content)
                .filter(batch -> !batch.isControl()
                        && batch.producerId() == refused.producerId()
                        && batch.producerEpoch() == refused.producerEpoch())
                .map(RecordBatch::baseSequence)
                .dropWhile(sequence -> sequence != refused.baseSequence())
                .distinct() // a broker that lost its state writes retries again; a copy is no later batch
                .count();
        Promises.require(
                itAndLater <= 5, "A batch was resent after five later ones were written", Sent.numbersIn(refused));
    }

    private static String describe(Object message) {
        StringJoiner parts = new StringJoiner("; ", "Produce ", "");
        if (message instanceof ProduceRequest request) {
            request.topics()
                    .forEach(topic -> topic.partitions().forEach(partition -> {
                        RecordBatch batch =
                                RecordBatch.readAll(partition.records()).get(0);
                        parts.add("%s-%d id %d epoch %d sequence %d records %s"
                                .formatted(
                                        topic.name(),
                                        partition.index(),
                                        batch.producerId(),
                                        batch.producerEpoch(),
                                        batch.baseSequence(),
                                        Sent.numbersIn(batch)));
                    }));
        } else if (message instanceof ProduceResponse response) {
            response.topics()
                    .forEach(topic -> topic.partitions()
                            .forEach(partition -> parts.add("%s-%d %s offset %d"
                                    .formatted(
                                            topic.name(),
                                            partition.index(),
                                            partition.errorCode(),
                                            partition.baseOffset()))));
        } else {
            return message.toString();
        }
        return parts.toString();
    }
}
