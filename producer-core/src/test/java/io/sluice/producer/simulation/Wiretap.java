package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.log.StoredBatch;
import io.sluice.broker.internal.message.dispatch.Requests;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.InitProducerIdResponse;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.message.PartitionError;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.RequestHeader;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.transaction.AddOffsetsToTxnResponse;
import io.sluice.protocol.internal.message.transaction.AddPartitionsToTxnResponse;
import io.sluice.protocol.internal.message.transaction.EndTxnResponse;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitResponse;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads what passes on one producer's links, so that checks need not take the producer's word for what happened. */
final class Wiretap {
    static final String TWO_LINKS = "network: records were sent while a broker had two links";

    private static final int WINDOW_BATCHES = 5;

    /** A backoff has reached its cap after this many failures in a row, and then pauses for longer than this. */
    private static final int QUICK_RETRIES = 6;

    private static final long LEAST_PAUSE_NANOS = Scenario.MAX_RETRY_BACKOFF_MILLIS * MILLISECOND * 6 / 10;

    private record Pending(RequestHeader header, @Nullable Request<?> request, List<Attempt> batches, long sentNanos) {}

    private final World world;
    private final Map<UUID, String> topicNames = new HashMap<>();
    private final Map<Integer, List<Attempt>> attemptsByRecord = new HashMap<>();

    private final List<Line> openLines = new ArrayList<>();

    /** Every batch that was handed to a link, oldest first. */
    final List<Attempt> attempts = new ArrayList<>();

    /** When a coordinator gave an error that is not retriable. */
    final List<Long> coordinatorRefusalNanos = new ArrayList<>();

    /** When a link was first closed on an EndTxn with no answer. */
    long firstLostEndTxnNanos = Long.MAX_VALUE;

    int connections;
    int produceRequests;
    int metadataRequests;
    private int unansweredMetadataRequests;
    private long firstUnansweredNanos;

    Wiretap(World world) {
        this.world = world;
    }

    List<Attempt> attemptsOf(int record) {
        return attemptsByRecord.getOrDefault(record, List.of());
    }

    Line line(int port) {
        connections++;
        Line line = new Line(port);
        openLines.add(line);
        return line;
    }

    /** One link. */
    final class Line {
        private final int port;
        private final Map<Integer, Pending> unanswered = new LinkedHashMap<>();

        private Line(int port) {
            this.port = port;
        }

        /** Returns the request's batches, if it has any. */
        List<Attempt> onRequest(ByteBuffer frame) {
            RequestHeader header = Frames.readRequestHeader(frame);
            Request<?> request = header.apiKey() == ApiKey.API_VERSIONS ? null : Requests.read(header, frame);
            List<Attempt> batches = request instanceof ProduceRequest produce ? onProduce(produce) : List.of();
            if (request instanceof MetadataRequest asked && !isIdentityCheck(asked)) onMetadata();
            if (!batches.isEmpty()) checkOtherLines(batches);
            if (!(request instanceof ProduceRequest produce && produce.acks() == 0)) {
                unanswered.put(header.correlationId(), new Pending(header, request, batches, world.nanoTime()));
            }
            if (unanswered.size() >= 4) world.events.add("network: four or more requests in flight");
            world.trace(() -> port + " > #" + header.correlationId() + " "
                    + (request == null ? header.apiKey() : batches.isEmpty() ? request : "Produce " + batches));
            return batches;
        }

        void onResponse(ByteBuffer frame) {
            Pending pending = unanswered.remove(Frames.correlationIdOf(frame));
            if (pending == null || pending.request() == null) return;
            RequestHeader header = pending.header();
            Response response = Frames.readResponse(pending.request(), header.version(), header.correlationId(), frame);
            world.trace(() -> port + " < #" + header.correlationId() + " " + describe(response));
            if (response instanceof MetadataResponse described) onDescribed(described);
            if (response instanceof ProduceResponse produced) onProduced(produced, pending.batches());
            for (ErrorCode error : coordinatorErrorsIn(response)) {
                if (error != ErrorCode.NONE
                        && error != ErrorCode.OPERATION_NOT_ATTEMPTED
                        && !BrokerErrors.RETRIABLE.contains(error)) {
                    coordinatorRefusalNanos.add(world.nanoTime());
                }
            }
        }

        /** Batches of one partition on two links could overtake each other. */
        private void checkOtherLines(List<Attempt> batches) {
            for (Line other : openLines) {
                if (other.equals(this)) continue;
                if (other.port == port) world.events.add(TWO_LINKS);
                for (Pending pending : other.unanswered.values()) {
                    for (Attempt earlier : pending.batches()) {
                        if (batches.stream().anyMatch(batch -> haveOneSequence(batch, earlier))) {
                            world.complain("A partition changed links while this was in flight: " + earlier);
                        }
                    }
                }
            }
        }

        /** Waiting for an answer that never came was no fault of the producer's. */
        void onClosed() {
            openLines.remove(this);
            for (Pending lost : unanswered.values()) {
                world.faultTimes.add(lost.sentNanos(), world.nanoTime());
                if (lost.header().apiKey() == ApiKey.END_TXN) {
                    firstLostEndTxnNanos = Math.min(firstLostEndTxnNanos, world.nanoTime());
                }
            }
        }
    }

    private static boolean haveOneSequence(Attempt one, Attempt other) {
        return one.topic.equals(other.topic) && one.partition == other.partition && one.producerId == other.producerId;
    }

    private List<Attempt> onProduce(ProduceRequest request) {
        produceRequests++;
        List<Attempt> batches = new ArrayList<>();
        for (TopicData<ProduceRequest.Partition> topic : request.topics()) {
            for (ProduceRequest.Partition partition : topic.partitions()) {
                RecordBatch batch = RecordBatch.readAll(partition.records()).get(0);
                Attempt attempt = new Attempt(nameOf(topic), partition.index(), batch, world.nanoTime());
                batches.add(attempt);
                for (int record : attempt.records) {
                    attemptsByRecord
                            .computeIfAbsent(record, first -> new ArrayList<>())
                            .add(attempt);
                }
            }
        }
        attempts.addAll(batches);
        return batches;
    }

    private void onProduced(ProduceResponse response, List<Attempt> batches) {
        for (Attempt batch : batches) {
            for (TopicData<ProduceResponse.Partition> topic : response.topics()) {
                for (ProduceResponse.Partition partition : topic.partitions()) {
                    if (nameOf(topic).equals(batch.topic) && partition.index() == batch.partition) {
                        batch.answer = partition.errorCode();
                    }
                }
            }
            if (batch.answer == ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER) checkWindow(batch);
            if (batch.answer != ErrorCode.NONE) world.events.add("answer: " + batch.answer);
        }
    }

    /** The newest Produce requests carry only an id, which the producer can have learnt only from metadata. */
    private String nameOf(TopicData<?> topic) {
        return topic.hasId() ? Objects.requireNonNull(topicNames.get(topic.topicId())) : topic.name();
    }

    private void onDescribed(MetadataResponse response) {
        unansweredMetadataRequests = 0;
        response.topics().forEach(topic -> topicNames.put(topic.topicId(), topic.name()));
    }

    /** A new link asks an old broker for its cluster in this way. The backoff between connections sets its rate. */
    private static boolean isIdentityCheck(MetadataRequest request) {
        return List.of().equals(request.topics()) && !request.allowAutoTopicCreation();
    }

    private void onMetadata() {
        metadataRequests++;
        if (unansweredMetadataRequests++ == 0) firstUnansweredNanos = world.nanoTime();
        if (unansweredMetadataRequests > QUICK_RETRIES) world.events.add("metadata: a long run of lost requests");
        long elapsedNanos = world.nanoTime() - firstUnansweredNanos;
        if (unansweredMetadataRequests > QUICK_RETRIES + elapsedNanos / LEAST_PAUSE_NANOS) {
            world.complain("Rates: %d unanswered Metadata requests in %d ms"
                    .formatted(unansweredMetadataRequests, elapsedNanos / MILLISECOND));
        }
    }

    /** A retry of a batch that the broker has forgotten fails for no good reason, though it breaks no other check. */
    private void checkWindow(Attempt refused) {
        if (world.events.contains(SpoolPromises.CURSORS_MAY_BE_STALE)) return;
        Topic topic = world.brokers.cluster().topics().find(refused.topic);
        if (topic == null || refused.partition >= topic.partitions().size()) return;
        long itAndLater = topic.partition(refused.partition).log().batches().stream()
                .map(StoredBatch::content)
                .filter(batch -> !batch.isControl()
                        && batch.producerId() == refused.producerId
                        && batch.producerEpoch() == refused.epoch)
                .dropWhile(batch ->
                        batch.baseSequence() != refused.baseSequence || batch.recordCount() != refused.records.size())
                .map(RecordBatch::baseSequence)
                .distinct() // a broker that lost its state writes retries again; a copy is no later batch
                .count();
        if (itAndLater > WINDOW_BATCHES) world.complain("Resent after five later batches were written: " + refused);
    }

    private static List<ErrorCode> coordinatorErrorsIn(Response response) {
        if (response instanceof InitProducerIdResponse init) return List.of(init.errorCode());
        if (response instanceof AddPartitionsToTxnResponse added) return errorsIn(added.topics());
        if (response instanceof AddOffsetsToTxnResponse added) return List.of(added.errorCode());
        if (response instanceof TxnOffsetCommitResponse committed) return errorsIn(committed.topics());
        return response instanceof EndTxnResponse ended ? List.of(ended.errorCode()) : List.of();
    }

    private static List<ErrorCode> errorsIn(List<TopicData<PartitionError>> topics) {
        return topics.stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(PartitionError::errorCode)
                .toList();
    }

    private static String describe(Response response) {
        if (!(response instanceof ProduceResponse produced)) return response.toString();
        return "Produce "
                + produced.topics().stream()
                        .flatMap(topic -> topic.partitions().stream()
                                .map(part -> "%s-%d %s offset %d"
                                        .formatted(topic.name(), part.index(), part.errorCode(), part.baseOffset())))
                        .toList();
    }
}
