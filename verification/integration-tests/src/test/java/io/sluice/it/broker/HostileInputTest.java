package io.sluice.it.broker;

import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_PARTITIONS;
import static io.sluice.protocol.internal.wire.ErrorCode.MESSAGE_TOO_LARGE;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import io.sluice.broker.internal.message.admin.CreateTopicsRequest;
import io.sluice.broker.internal.message.admin.CreateTopicsResponse;
import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.message.FetchRequest;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ApiKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each bad request costs its own connection or batch, in a broker with a 256 MiB heap that must not run out. */
class HostileInputTest {
    private static final String TOPIC = "orders";
    private static Process broker;
    private static String address;

    private RawClient bystander;

    /** The broker's JVM. It ends when its standard input does. */
    public static void main(String[] arguments) throws IOException {
        try (MiniBroker started = MiniBroker.start()) {
            started.createTopic(TOPIC, 1);
            System.out.println(started.bootstrapServers());
            System.in.readAllBytes();
        }
    }

    @BeforeAll
    static void startBroker() throws IOException {
        broker = Command.java(HostileInputTest.class, "-Xmx256m", "-XX:+ExitOnOutOfMemoryError")
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        address = broker.inputReader().readLine();
    }

    @AfterAll
    static void stopBroker() {
        broker.destroyForcibly();
    }

    @BeforeEach
    void connectBystander() {
        bystander = new RawClient(address);
    }

    @AfterEach
    void bystanderIsStillServed() throws IOException {
        assertThat(bystander.produce(TOPIC, Batch.of(1)).errorCode()).isEqualTo(NONE);
        bystander.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MAX_VALUE, (32 << 20) + 1, -1, 0, 0x16030100, 0x47455420})
    void impossibleLength(int length) throws IOException {
        try (RawClient client = new RawClient(address)) {
            client.write(ByteBuffer.allocate(Integer.BYTES).putInt(length).array());

            assertThat(client.isCutOff()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MAX_VALUE, -2, 5_000_000})
    void impossibleCount(int topics) throws IOException {
        ByteBuffer request = ByteBuffer.allocate(10_000_100) // room for five million empty names
                .putShort(ApiKey.METADATA.id())
                .putShort((short) 1)
                .putInt(1)
                .putShort((short) -1)
                .putInt(topics);
        try (RawClient client = new RawClient(address)) {
            client.sendFrame(request.clear());

            assertThat(client.isCutOff()).isTrue();
        }
    }

    @Test
    void impossibleTopic() {
        var huge = new CreateTopicsRequest.Topic("huge", Integer.MAX_VALUE, (short) 1, List.of(), List.of());

        CreateTopicsResponse response = bystander.call(new CreateTopicsRequest(List.of(huge), 1000, false), 7);

        assertThat(response.topics().get(0).errorCode()).isEqualTo(INVALID_PARTITIONS);
    }

    @ParameterizedTest
    @EnumSource(names = {"GZIP", "LZ4", "ZSTD"})
    void batchThatDecompressesPastTheLimit(Codec codec) {
        Batch bomb = new Batch().add("key", new byte[33 << 20], 0).compressed(codec);

        ProduceResponse.Partition outcome = bystander.produce(TOPIC, bomb);

        assertThat(outcome.errorCode()).isEqualTo(MESSAGE_TOO_LARGE);
        assertThat(outcome.errorMessage()).contains("33554432 bytes uncompressed");
    }

    @Test
    void manyLargeRequestsThatNeverEnd() throws IOException {
        byte[] mostOfARequest = ByteBuffer.allocate(20 << 20).putInt(32 << 20).array();
        List<RawClient> clients = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            clients.add(new RawClient(address));
            try {
                clients.get(i).write(mostOfARequest);
            } catch (UncheckedIOException cutOff) {
                assertThat(cutOff).hasCauseInstanceOf(SocketException.class);
            }
        }

        assertThat(clients.get(0).isCutOff()).isTrue();
        for (RawClient client : clients) client.close();
    }

    @Test
    void hugeTopicNameForManyPartitions() {
        var parts = Collections.nCopies(200_000, new ProduceRequest.Partition(0, List.of()));
        var request = new ProduceRequest(null, (short) 1, 1000, List.of(new TopicData<>("x".repeat(32_000), parts)));

        assertThat(bystander.produce(request, 12).errorCode()).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
    }

    @Test
    void manyConnectionsWhoseBuffersHaveGrown() throws IOException {
        var large = RawClient.request(null, 1, "absent", 0, ByteBuffer.allocate(64 << 10));
        List<RawClient> clients = new ArrayList<>();
        for (int i = 0; i < 2200; i++) {
            clients.add(new RawClient(address));
            assertThat(clients.get(i).produce(large, 12).errorCode()).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
        }

        assertThat(clients.get(0).isCutOff()).isTrue();
        for (RawClient client : clients) client.close();
    }

    /** Each answer holds on to records that the log has dropped since. */
    @Test
    void answersThatAreNeverRead() throws IOException {
        ProduceRequest megabyte = megabyte();
        List<RawClient> clients = new ArrayList<>();
        for (int round = 0; round < 18; round++) {
            long first = bystander.produce(megabyte, 12).baseOffset();
            for (int i = 0; i < 16; i++) bystander.produce(megabyte, 12);
            RawClient client = new RawClient(address);
            clients.add(client);
            client.send(RawClient.fetchRequest(TOPIC, first, FetchRequest.READ_COMMITTED, 50 << 20), 11);
        }

        assertThat(bystander.produce(megabyte, 12).errorCode()).isEqualTo(NONE);
        for (RawClient client : clients) client.close();
    }

    @Test
    void moreRecordsThanTheHeapHolds() {
        ProduceRequest megabyte = megabyte();
        for (int i = 0; i < 300; i++) {
            assertThat(bystander.produce(megabyte, 12).errorCode()).isEqualTo(NONE);
        }

        assertThat(bystander.produce(megabyte, 12).logStartOffset()).isGreaterThan(200);
    }

    private static ProduceRequest megabyte() {
        return RawClient.request(
                null,
                -1,
                TOPIC,
                0,
                new Batch().add("key", new byte[1_000_000], 0).bytes());
    }
}
