package io.sluice.benchmarks.internal.load;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.internal.routing.Murmur2;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordEncoder;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * The floor under any Java producer: one thread hashes keys, encodes records and writes requests with {@code acks=all}
 * to one broker. It has no futures, callbacks, locks, retries or idempotence, and reads the clock once per request.
 */
final class BareLoop implements Load {
    private static final short VERSION = 11;
    private static final int RECORDS_PER_REQUEST = 8_192;
    private static final int MAX_IN_FLIGHT = 5;

    private final Payloads payloads;
    private final String topic;
    private final SocketChannel socket;
    private final DataInputStream responses;
    private final byte[][] bodies;
    private final int[] bodyBytes;
    private final int[] recordCounts;
    private int requestsSent;
    private int responsesRead;

    BareLoop(Workload workload) throws IOException {
        payloads = new Payloads(workload);
        topic = workload.topicNames().get(0);
        URI broker = URI.create("kafka://" + workload.bootstrapServers());
        socket = SocketChannel.open(new InetSocketAddress(broker.getHost(), broker.getPort()));
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        responses = new DataInputStream(Channels.newInputStream(socket));
        bodies = new byte[workload.partitions()][RECORDS_PER_REQUEST * workload.valueBytes()];
        bodyBytes = new int[bodies.length];
        recordCounts = new int[bodies.length];
    }

    @Override
    public Sample run(Duration length) throws IOException {
        Meter meter = new Meter();
        long endNanos = System.nanoTime() + length.toNanos();
        long records = 0;
        do {
            encode((int) records);
            records += RECORDS_PER_REQUEST;
            ProduceRequest request = request();
            write(Frames.request(request, VERSION, requestsSent++, "bare"));
            awaitResponses(request, MAX_IN_FLIGHT - 1);
        } while (System.nanoTime() - endNanos < 0);
        awaitResponses(request(), 0);
        return meter.stop(records);
    }

    private void encode(int first) {
        Arrays.fill(bodyBytes, 0);
        Arrays.fill(recordCounts, 0);
        for (int i = 0; i < RECORDS_PER_REQUEST; i++) {
            byte[] key = Objects.requireNonNull(payloads.key(first + i));
            byte[] value = payloads.value(first + i);
            int partition = Murmur2.partition(Murmur2.hash(key), bodies.length);
            int size = RecordEncoder.payloadSize(key, value, null);
            bodyBytes[partition] = RecordEncoder.write(
                    bodies[partition], bodyBytes[partition], recordCounts[partition]++, 0, size, key, value, null);
        }
    }

    private ProduceRequest request() {
        long nowMillis = System.currentTimeMillis();
        List<ProduceRequest.Partition> partitions = new ArrayList<>();
        for (int partition = 0; partition < bodies.length; partition++) {
            ByteBuffer body = ByteBuffer.wrap(bodies[partition], 0, bodyBytes[partition]);
            BatchHeader header = BatchHeader.forProduce(
                    Codec.NONE,
                    false,
                    recordCounts[partition],
                    nowMillis,
                    nowMillis,
                    BatchHeader.NO_PRODUCER_ID,
                    BatchHeader.NO_PRODUCER_EPOCH,
                    BatchHeader.NO_SEQUENCE);
            partitions.add(new ProduceRequest.Partition(partition, List.of(header.encode(List.of(body)), body)));
        }
        return new ProduceRequest(null, (short) -1, 30_000, List.of(new TopicData<>(topic, partitions)));
    }

    private void write(ByteBuffer[] frame) throws IOException {
        while (Arrays.stream(frame).anyMatch(ByteBuffer::hasRemaining)) {
            socket.write(frame);
        }
    }

    private void awaitResponses(ProduceRequest anyRequest, int leaveInFlight) throws IOException {
        while (requestsSent - responsesRead > leaveInFlight) {
            ByteBuffer frame = ByteBuffer.wrap(responses.readNBytes(responses.readInt()));
            ProduceResponse response = Frames.readResponse(anyRequest, VERSION, responsesRead++, frame);
            if (response.topics().get(0).partitions().stream().anyMatch(batch -> batch.errorCode() != ErrorCode.NONE)) {
                throw new IOException("The broker refused a batch: " + response);
            }
        }
    }
}
