package io.sluice.broker;

import static io.sluice.broker.Api.API_VERSIONS;
import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.broker.Api.SASL_AUTHENTICATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.TopicData;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.UnknownServerException;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.ProduceResponse;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What brokers other than Apache Kafka do to their clients, and a cluster that is replaced, on real sockets. */
class HostedServiceFaultsTest {
    private static final ApiVersionsRequest VERSIONS = new ApiVersionsRequest("test", "1");

    @ParameterizedTest
    @ValueSource(ints = {3, 4})
    void newApiVersionsIsResetWhetherOfferedOrNot(int newestOffered) throws IOException {
        try (MiniBroker broker = MiniBroker.start();
                Socket socket = connect(broker)) {
            broker.capVersion(API_VERSIONS, newestOffered);
            Fault reset = broker.onEvery(API_VERSIONS).aboveVersion(3).reset();

            assertThat(call(socket, VERSIONS, 3).remaining()).isPositive();
            assertThatThrownBy(() -> call(socket, VERSIONS, 4)).isInstanceOf(SocketException.class);

            assertThat(reset.hits()).isEqualTo(1);
            assertThat(broker.node(0).connectionCount()).isZero();
        }
    }

    @Test
    void requestOfExactlyTheSizePassesAndALargerOneDoesNot() throws IOException {
        try (MiniBroker broker = MiniBroker.start();
                Socket socket = connect(broker)) {
            broker.onEvery(API_VERSIONS).largerThan(encode(VERSIONS, 3).length).disconnect();

            assertThat(call(socket, VERSIONS, 3).remaining()).isPositive();
            assertThatThrownBy(() -> call(socket, new ApiVersionsRequest("test", "10"), 3))
                    .isInstanceOf(EOFException.class);
        }
    }

    @Test
    void largeProduceRequestLosesItsConnectionAndIsNotAppended() throws Exception {
        try (MiniBroker broker = MiniBroker.start();
                var producer = Apache.producer(broker, Map.of("enable.idempotence", false, "retries", 0))) {
            broker.onEvery(PRODUCE).largerThan(1_046_528).disconnect();

            assertThatThrownBy(producer.send(order("x".repeat(1_047_000)))::get)
                    .hasCauseInstanceOf(NetworkException.class);
            producer.send(order("small")).get();

            assertThat(broker.values("orders")).containsExactly("small");
        }
    }

    @Test
    void acksZeroIsAnsweredAndAnErrorDoesNotDisconnect() throws IOException {
        try (MiniBroker broker = MiniBroker.builder().answerAcksZero(true).start();
                Socket socket = connect(broker)) {
            assertThat(produceErrorCode(socket, 0))
                    .isEqualTo(KafkaError.UNKNOWN_TOPIC_OR_PARTITION.code().code());
            assertThat(call(socket, VERSIONS, 3).remaining()).isPositive();
        }
    }

    @Test
    void idleConnectionStaysOpenAndIsNotAnswered() throws Exception {
        try (MiniBroker broker = MiniBroker.builder()
                        .silenceIdleConnections(Duration.ofMillis(1))
                        .start();
                Socket socket = connect(broker)) {
            while (broker.node(0).connectionCount() == 0) Thread.sleep(1);
            Thread.sleep(5);
            socket.setSoTimeout(50);

            assertThatThrownBy(() -> call(socket, VERSIONS, 3)).isInstanceOf(SocketTimeoutException.class);
            assertThat(broker.node(0).connectionCount()).isEqualTo(1);
        }
    }

    @Test
    void loginsAreRefusedWithTheGivenMessageUntilTheFaultClearsItself() throws Exception {
        Map<String, String> login = Map.of(
                "security.protocol", "SASL_PLAINTEXT",
                "sasl.mechanism", "PLAIN",
                "sasl.jaas.config", PlainLoginModule.class.getName() + " required username=app password=secret;");
        try (MiniBroker broker = MiniBroker.builder().user("app", "secret").start()) {
            Fault refusal = broker.onEvery(SASL_AUTHENTICATE).refuseLogin("Too many connects");
            try (var producer = Apache.producer(broker, login)) {
                assertThatThrownBy(() -> producer.partitionsFor("orders"))
                        .isInstanceOf(SaslAuthenticationException.class)
                        .hasMessage("Too many connects");
            }

            refusal.clearAfter(Duration.ZERO);

            try (var producer = Apache.producer(broker, login)) {
                assertThat(producer.partitionsFor("orders")).hasSize(1);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(shorts = {Short.MIN_VALUE, -1, 5, 999})
    void anyErrorCodeReachesTheWire(short code) throws IOException {
        try (MiniBroker broker = MiniBroker.start();
                Socket socket = connect(broker)) {
            broker.onNext(PRODUCE).failWithCode(code);
            broker.onNext(PRODUCE).forTopic("orders").failWithCode(code);

            assertThat(produceErrorCode(socket, 1)).isEqualTo(code);
            assertThat(produceErrorCode(socket, 1)).isEqualTo(code);
        }
    }

    @Test
    void unknownErrorCodeCanFollowAnAppend() {
        try (MiniBroker broker = MiniBroker.start();
                var producer = Apache.producer(broker, Map.of())) {
            broker.onNext(PRODUCE).appendThenFailWithCode(999);

            assertThatThrownBy(producer.send(order("tea"))::get).hasCauseInstanceOf(UnknownServerException.class);
            assertThat(broker.values("orders")).containsExactly("tea");
        }
    }

    @Test
    void producerThatOutlivesItsClusterDoesNotCollideWithANewOne() throws Exception {
        MiniBroker first = MiniBroker.start();
        int port = first.node(0).port();
        try (var survivor = Apache.producer(first, Map.of())) {
            String firstId;
            try (first) {
                firstId = clusterId(first);
                survivor.send(order("before")).get();
            }

            try (MiniBroker second = MiniBroker.builder().port(port).start();
                    var newcomer = Apache.producer(second, Map.of())) {
                newcomer.send(order("new 0")).get();
                newcomer.send(order("new 1")).get();
                survivor.send(order("after")).get();

                assertThat(second.values("orders")).containsExactly("new 0", "new 1", "after");
                assertThat(clusterId(second)).isNotEqualTo(firstId);
            }
        }
    }

    @Test
    void faultsThatMakeNoSenseAreRefused() {
        try (MiniBroker broker = MiniBroker.start()) {
            FutureRequests produce = broker.onNext(PRODUCE);

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> produce.failWithCode(0))
                    .withMessageContaining("success");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> produce.failWithCode(32_768))
                    .withMessageContaining("32767");
            assertThatIllegalArgumentException()
                    .isThrownBy(produce::reloginsOnly)
                    .withMessageContaining("SASL_AUTHENTICATE");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> produce.refuseLogin("no"))
                    .withMessageContaining("SASL_AUTHENTICATE");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> produce.largerThan(-1))
                    .withMessageContaining("size");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> broker.finalizeTransactionVersion(3))
                    .withMessageContaining("1 to 2");
        }
    }

    private static ProducerRecord<String, String> order(String value) {
        return new ProducerRecord<>("orders", value);
    }

    private static String clusterId(MiniBroker broker) throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
            return admin.describeCluster().clusterId().get();
        }
    }

    /** Writes to a topic that does not exist. Apache's reader keeps an error code that it has no name for. */
    private static short produceErrorCode(Socket socket, int acks) throws IOException {
        var data = new TopicData<>("orders", List.of(new ProduceRequest.Partition(0, List.of())));
        ByteBuffer frame = call(socket, new ProduceRequest(null, (short) acks, 1000, List.of(data)), 8);
        var response = ProduceResponse.parse(new ByteBufferAccessor(frame.position(Integer.BYTES)), (short) 8);
        return response.data()
                .responses()
                .iterator()
                .next()
                .partitionResponses()
                .get(0)
                .errorCode();
    }

    private static Socket connect(MiniBroker broker) throws IOException {
        Socket socket = new Socket("127.0.0.1", broker.node(0).port());
        socket.setSoTimeout(30_000);
        socket.setTcpNoDelay(true);
        return socket;
    }

    private static ByteBuffer call(Socket socket, Request<?> request, int version) throws IOException {
        byte[] frame = encode(request, version);
        DataOutputStream out = new DataOutputStream(socket.getOutputStream());
        out.writeInt(frame.length);
        out.write(frame);
        DataInputStream in = new DataInputStream(socket.getInputStream());
        return ByteBuffer.wrap(in.readNBytes(in.readInt()));
    }

    private static byte[] encode(Request<?> request, int version) {
        ByteBuffer frame = Frames.asReceived(Frames.request(request, (short) version, 1, "test"));
        byte[] bytes = new byte[frame.remaining()];
        frame.get(bytes);
        return bytes;
    }
}
