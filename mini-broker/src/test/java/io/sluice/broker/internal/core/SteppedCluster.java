package io.sluice.broker.internal.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.internal.cluster.ClusterOptions;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.cluster.Topics;
import io.sluice.broker.internal.log.StoredBatch;
import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.message.FetchRequest;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.record.RecordEncoder;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A core in simulated time, with one topic of one partition, and clients that speak to it in frames. */
final class SteppedCluster {
    static final String TOPIC = "orders";

    final ClusterCore core;
    final Partition partition;
    private long nowNanos;

    SteppedCluster(int nodes, Map<String, String> topicSettings) {
        this(options -> options.nodes = nodes, topicSettings);
    }

    SteppedCluster(Consumer<ClusterOptions> setUp, Map<String, String> topicSettings) {
        ClusterOptions options = new ClusterOptions();
        setUp.accept(options);
        core = new ClusterCore(options);
        partition = core.cluster()
                .topics()
                .create(TOPIC, 1, Topics.DEFAULT, topicSettings)
                .partition(0);
    }

    void pass(Duration time) {
        nowNanos += time.toNanos();
        core.advance(nowNanos);
    }

    Client connect(int node) {
        return new Client(node);
    }

    /** Sends a batch to the leader on a connection of its own. */
    Answer<ProduceResponse> produce(int acks, ByteBuffer batch) {
        return connect(partition.leader().id()).ask(produceRequest(null, acks, batch), 12);
    }

    Answer<ProduceResponse> produce(int acks, String... records) {
        return produce(acks, batch(-1, -1, -1, false, records));
    }

    List<String> stored() {
        return textOf(partition.log().batches());
    }

    List<String> committed() {
        return textOf(partition.log().committedBatches(partition.lastStableOffset()));
    }

    /** Each record as {@code offset:value}. */
    static List<String> textOf(List<StoredBatch> batches) {
        return batches.stream()
                .flatMap(batch -> batch.records().stream())
                .map(record ->
                        record.offset() + ":" + (record.value() == null ? null : new String(record.value(), UTF_8)))
                .toList();
    }

    static ProduceRequest produceRequest(String transactionalId, int acks, ByteBuffer batch) {
        var data = new TopicData<>(TOPIC, List.of(new ProduceRequest.Partition(0, List.of(batch))));
        return new ProduceRequest(transactionalId, (short) acks, 60_000, List.of(data));
    }

    static FetchRequest fetchRequest(long offset, int minBytes) {
        var wanted = new TopicData<>(TOPIC, List.of(new FetchRequest.Partition(0, -1, offset, -1, 1 << 20)));
        return new FetchRequest(
                -1, 500, minBytes, 1 << 20, FetchRequest.READ_COMMITTED, 0, -1, List.of(wanted), List.of(), "");
    }

    /** A record is written {@code value}, {@code key=value}, or {@code key=} for a tombstone. */
    static ByteBuffer batch(long producerId, int epoch, int sequence, boolean transactional, String... records) {
        byte[] body = new byte
                [Arrays.stream(records).mapToInt(record -> record.length() + 32).sum()];
        int end = 0;
        for (int i = 0; i < records.length; i++) {
            int sign = records[i].indexOf('=');
            byte[] key = sign < 0 ? null : records[i].substring(0, sign).getBytes(UTF_8);
            byte[] value = records[i].endsWith("=")
                    ? null
                    : records[i].substring(sign + 1).getBytes(UTF_8);
            end = RecordEncoder.write(body, end, i, 0, RecordEncoder.payloadSize(key, value, null), key, value, null);
        }
        long timestamp = 1_700_000_000_000L;
        BatchHeader header = BatchHeader.forProduce(
                Codec.NONE, transactional, records.length, timestamp, timestamp, producerId, (short) epoch, sequence);
        return RecordBatch.of(header, ByteBuffer.wrap(body, 0, end)).buffer();
    }

    static ProduceResponse.Partition outcomeOf(Answer<ProduceResponse> answer) {
        return answer.get().topics().get(0).partitions().get(0);
    }

    static ErrorCode errorOf(Answer<ProduceResponse> answer) {
        return outcomeOf(answer).errorCode();
    }

    /** A response that may not have come yet. */
    record Answer<R extends Response>(Client client, Request<R> request, short version, int correlationId) {
        boolean hasCome() {
            return client.responses.containsKey(correlationId);
        }

        R get() {
            assertThat(hasCome()).as("%s has been answered", request.apiKey()).isTrue();
            return Frames.readResponse(
                    request,
                    version,
                    correlationId,
                    client.responses.get(correlationId).duplicate());
        }
    }

    final class Client implements Peer {
        final Session session;
        final Map<Integer, ByteBuffer> responses = new LinkedHashMap<>();
        boolean closed;
        private int correlationId;

        private Client(int node) {
            session = core.node(node).connect(this);
        }

        <R extends Response> Answer<R> ask(Request<R> request, int version) {
            session.receive(Frames.asReceived(Frames.request(request, (short) version, ++correlationId, "test")));
            return new Answer<>(this, request, (short) version, correlationId);
        }

        @Override
        public void send(ByteBuffer[] frame) {
            ByteBuffer received = Frames.asReceived(frame);
            responses.put(Frames.correlationIdOf(received), received);
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
