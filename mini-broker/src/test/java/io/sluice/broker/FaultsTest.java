package io.sluice.broker;

import static io.sluice.broker.Api.METADATA;
import static io.sluice.broker.Api.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.junit.MiniBrokerExtension;
import io.sluice.protocol.internal.wire.ApiKey;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each fault and control, as a user would test an application with it. */
class FaultsTest {
    @RegisterExtension
    static final MiniBrokerExtension CLUSTER =
            new MiniBrokerExtension(MiniBroker.builder().nodes(3));

    private MiniBroker broker;
    private KafkaProducer<String, String> producer;

    @BeforeEach
    void start(MiniBroker started) {
        broker = started;
        broker.createTopic("orders", 1);
    }

    @AfterEach
    void closeProducer() {
        if (producer != null) producer.close(Duration.ZERO);
    }

    static Stream<Function<FutureRequests, Fault>> lostAcknowledgements() {
        return Stream.of(
                FutureRequests::appendThenDisconnect,
                FutureRequests::cutResponse,
                requests -> requests.appendThenFailWith(KafkaError.REQUEST_TIMED_OUT));
    }

    @ParameterizedTest
    @MethodSource("lostAcknowledgements")
    void lostAcknowledgementDuplicatesOnlyWithoutIdempotence(Function<FutureRequests, Fault> fault) throws Exception {
        for (boolean idempotent : List.of(true, false)) {
            closeProducer();
            producer = Apache.producer(broker, Map.of("enable.idempotence", idempotent));
            fault.apply(broker.onNext(PRODUCE));
            send(idempotent ? "once" : "twice").get();
        }

        assertThat(broker.values("orders", 0)).containsExactly("once", "twice", "twice");
    }

    @Test
    void faultsBeforeTheAppendLeaveNothingAndStrikeInTurn() throws Exception {
        producer = Apache.producer(broker, Map.of("enable.idempotence", false));
        broker.onNext(2, PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        broker.onNext(PRODUCE).disconnect();
        broker.onNext(PRODUCE).cutRequest();

        send("a").get();

        assertThat(broker.values("orders")).containsExactly("a");
        assertThat(broker.requestCount(PRODUCE)).isEqualTo(5);
    }

    @Test
    void requestIsCutBeforeAllOfItHasCome() throws IOException {
        Fault cut = broker.onNext(PRODUCE).cutRequest();
        try (Socket socket = new Socket("127.0.0.1", broker.node(0).port())) {
            socket.getOutputStream()
                    .write(ByteBuffer.allocate(600)
                            .putInt(1000)
                            .putShort(ApiKey.PRODUCE.id())
                            .array());

            assertThat(socket.getInputStream().read()).isEqualTo(-1);
            assertThat(cut.hits()).isEqualTo(1);
        }
    }

    @Test
    void errorForOneTopicSparesTheOthersUntilCleared() throws Exception {
        producer = Apache.producer(broker, Map.of("linger.ms", 60_000));
        try (Fault fault = broker.onEvery(PRODUCE).forTopic("orders").failWith(KafkaError.INVALID_TIMESTAMP)) {
            Future<RecordMetadata> refused = send("refused");
            producer.send(new ProducerRecord<>("audit", "spared"));
            producer.flush();

            assertThatThrownBy(refused::get).hasCauseInstanceOf(InvalidTimestampException.class);
            assertThat(fault.hits()).isEqualTo(1);
        }
        send("accepted");
        producer.flush();

        assertThat(broker.values("audit")).containsExactly("spared");
        assertThat(broker.values("orders")).containsExactly("accepted");
    }

    @Test
    void silentConnectionStaysOpenAndUnanswered() throws Exception {
        producer = Apache.producer(broker, Map.of());
        Fault silence = broker.onNext(PRODUCE).appendThenGoSilent();
        Future<RecordMetadata> sent = send("a");
        silence.awaitHit();
        assertThat(broker.values("orders")).containsExactly("a");
        assertThat(sent).isNotDone();

        broker.leader("orders", 0).dropConnections();

        assertThat(sent.get().offset()).isZero();
    }

    @Test
    void heldRequestGoesOnWhenCleared() throws Exception {
        producer = Apache.producer(broker, Map.of());
        Fault held = broker.onNext(PRODUCE).hold();
        Future<RecordMetadata> sent = send("a");
        held.awaitHit();
        assertThat(broker.values("orders")).isEmpty();

        broker.clearFaults();

        assertThat(sent.get().offset()).isZero();
    }

    @Test
    void abandonedRequestArrivesAfterItsRetry() throws Exception {
        producer = Apache.producer(broker, Map.of("enable.idempotence", false));
        Fault late = broker.onNext(PRODUCE).disconnectAndHold();
        send("a").get();
        send("b").get();

        late.clear();

        assertThat(broker.values("orders")).containsExactly("a", "b", "a");
    }

    @Test
    void forgottenProducerIsNoLongerDeduplicated() throws Exception {
        producer = Apache.producer(broker, Map.of());
        Fault late = broker.onNext(PRODUCE).disconnectAndHold();
        send("a").get();

        broker.forgetProducers("orders");
        late.clear();

        assertThat(broker.values("orders")).containsExactly("a", "a");
    }

    @ParameterizedTest
    @CsvSource({"23, 1", "25, 2"})
    void lateRequestIsDoubledOnlyIfItsRecordsAreOverADayOld(int ageHours, int copies) throws Exception {
        producer = Apache.producer(broker, Map.of());
        long timestamp = System.currentTimeMillis() - Duration.ofHours(ageHours).toMillis();
        Fault late = broker.onNext(PRODUCE).disconnectAndHold();
        producer.send(new ProducerRecord<>("orders", 0, timestamp, null, "a")).get();

        broker.expireProducers("orders");
        late.clear();

        assertThat(broker.values("orders", 0)).hasSize(copies);
    }

    @Test
    void leaderOnlyAcknowledgementIsLostAndTheConsumerRewinds() throws Exception {
        producer = Apache.producer(broker, Map.of("acks", "1"));
        try (var consumer = Apache.consumer(broker, Map.of())) {
            consumer.assign(List.of(new TopicPartition("orders", 0)));
            send("kept").get();
            Apache.pollUpTo(consumer, "kept");
            broker.configureTopic("orders", "unclean.leader.election.enable", "true");
            broker.node(1).stop();
            broker.node(2).stop();
            send("lost").get();
            Apache.pollUpTo(consumer, "lost");

            broker.node(0).stop();
            broker.node(1).start();
            send("instead").get();

            assertThat(broker.values("orders")).containsExactly("kept", "instead");
            assertThat(Apache.pollUpTo(consumer, "instead")).containsExactly("instead");
        }
    }

    @Test
    void stoppedNodeRefusesConnectionsAndReturnsOnItsPort() throws IOException {
        int port = broker.node(0).port();

        broker.node(0).stop();
        assertThatThrownBy(() -> new Socket("127.0.0.1", port).close()).isInstanceOf(ConnectException.class);
        assertThat(broker.partition("orders", 0).inSync()).containsExactly(1, 2);

        broker.node(0).start();
        new Socket("127.0.0.1", port).close();
        assertThat(broker.partition("orders", 0))
                .isEqualTo(new PartitionState(1, 1, List.of(0, 1, 2), List.of(0, 1, 2), 0, 0, 0, 0));
    }

    @Test
    void frozenNodeAnswersOnceItThaws() throws Exception {
        producer = Apache.producer(broker, Map.of());
        send("before").get();
        broker.node(0).freeze();
        Future<RecordMetadata> sent = send("during");
        assertThatThrownBy(() -> sent.get(100, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);

        broker.node(0).thaw();

        assertThat(sent.get().offset()).isEqualTo(1);
    }

    @Test
    void producerFollowsAMovedLeaderAndAMovedPort() throws Exception {
        producer = Apache.producer(broker, Map.of());
        send("a").get();
        broker.moveLeader("orders", 0, 2);
        send("b").get();
        int oldPort = broker.node(2).port();
        broker.node(2).moveToNewPort();
        send("c").get();

        assertThat(broker.node(2).port()).isNotEqualTo(oldPort);
        assertThat(broker.values("orders")).containsExactly("a", "b", "c");
    }

    @Test
    void staleNodesDescribeThePast() {
        broker.nodes().forEach(BrokerNode::freezeMetadata);
        broker.growTopic("orders", 4);
        producer = Apache.producer(broker, Map.of());
        assertThat(producer.partitionsFor("orders")).hasSize(1);

        broker.nodes().forEach(BrokerNode::thawMetadata);
        closeProducer();
        producer = Apache.producer(broker, Map.of());

        assertThat(producer.partitionsFor("orders")).hasSize(4);
    }

    @Test
    void cappedClusterServesAClientWithOldVersions() throws Exception {
        Map.of(Api.API_VERSIONS, 2, METADATA, 7, PRODUCE, 7, Api.INIT_PRODUCER_ID, 1, Api.END_TXN, 1)
                .forEach(broker::capVersion);
        producer = Apache.producer(broker, Map.of("transactional.id", "app"));

        producer.initTransactions();
        producer.beginTransaction();
        send("a");
        producer.commitTransaction();

        assertThat(broker.committedValues("orders")).containsExactly("a");
        assertThat(broker.requestCount(Api.ADD_PARTITIONS_TO_TXN)).isPositive();
    }

    private Future<RecordMetadata> send(String value) {
        return producer.send(new ProducerRecord<>("orders", value));
    }
}
