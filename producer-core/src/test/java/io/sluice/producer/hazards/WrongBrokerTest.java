package io.sluice.producer.hazards;

import static io.sluice.broker.Api.API_VERSIONS;
import static io.sluice.broker.Api.FIND_COORDINATOR;
import static io.sluice.broker.Api.INIT_PRODUCER_ID;
import static io.sluice.broker.Api.METADATA;
import static io.sluice.broker.Api.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.BrokerNode;
import io.sluice.broker.MiniBroker;
import io.sluice.broker.MiniBrokerBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A broker's address leads to another broker for a while, as when a pod's address is reused. */
class WrongBrokerTest extends Story {
    private MiniBroker foreign = clusterWithOrders(MiniBroker.builder().nodes(2));

    @AfterEach
    void closeForeign() {
        foreign.close();
    }

    @ParameterizedTest
    @CsvSource({"5, all", "5, 0", "4, all", "4, 0", "2, 1"})
    void noRecordGoesToAnotherClusterWithTheSameTopic(int apiVersions, String acks) {
        use(MiniBroker.builder().nodes(2));
        List.of(broker, foreign).forEach(cluster -> cluster.capVersion(API_VERSIONS, apiVersions));
        startAndWrite("acks=" + acks);

        strayThenReturn();

        assertThat(foreign.requestCount(PRODUCE)).isZero();
    }

    /** Before a login Kafka accepts any ids in ApiVersions. */
    @Test
    void withALoginTheCheckComesAfterIt() {
        use(MiniBroker.builder().nodes(2).sasl("PLAIN").user("ann", "secret"));
        foreign.close();
        foreign = clusterWithOrders(MiniBroker.builder().sasl("PLAIN").user("ann", "secret"));
        startAndWrite(
                "security.protocol=SASL_PLAINTEXT",
                "sasl.mechanism=PLAIN",
                "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username=\"ann\" password=\"secret\";");

        strayThenReturn();

        assertThat(foreign.requestCount(PRODUCE)).isZero();
    }

    @Test
    void anotherNodeOfOurOwnClusterGetsNoRecord() {
        use(MiniBroker.builder().nodes(2));
        startAndWrite();

        broker.node(0).divertTo(broker.node(1));
        awaitRefusal("it is not node 0");
        broker.node(0).endDiversion();

        await("the record is written", () -> log().size() == 2);
        assertThat(broker.node(1).requestCount(PRODUCE)).isZero();
    }

    @Test
    void aBootstrapConnectionIsCheckedBeforeItServesAsANodesOwn() {
        use(MiniBroker.builder().nodes(2));
        broker.node(0).divertTo(broker.node(1));
        start("bootstrap.servers=" + broker.node(0).address());

        awaitRefusal("it is not node 0");
        broker.node(0).endDiversion();

        await("the record is written", () -> log().size() == 1);
        assertThat(broker.node(1).requestCount(PRODUCE)).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 4})
    void noTransactionRequestGoesToAnotherCluster(int apiVersions) {
        use(MiniBroker.builder().nodes(2));
        List.of(broker, foreign).forEach(cluster -> cluster.capVersion(API_VERSIONS, apiVersions));
        broker.moveCoordinators(0, Duration.ZERO);
        start("transactional.id=till");
        producer.initTransactions();
        producer.beginTransaction();
        send("first").join();

        broker.node(0).divertTo(foreign.node(0));
        var commit = inBackground(() -> {
            producer.commitTransaction();
            return true;
        });
        await("the other cluster has been dialled again and again", () -> foreign.requestCount(API_VERSIONS) > 5);
        broker.node(0).endDiversion();

        assertThat(commit.join()).isTrue();
        assertThat(List.of(Api.END_TXN, FIND_COORDINATOR, INIT_PRODUCER_ID))
                .allSatisfy(api -> assertThat(foreign.requestCount(api)).isZero());
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 4})
    void whileOursRestartsOneReusedBootstrapAddressIsNotFollowed(int apiVersions) {
        use(MiniBroker.builder().nodes(2));
        List.of(broker, foreign).forEach(cluster -> cluster.capVersion(API_VERSIONS, apiVersions));
        startAndWrite();

        broker.node(0).divertTo(foreign.node(0));
        broker.node(1).stop();
        var waiting = send("second");
        await("the other cluster has named itself again and again", () -> foreign.requestCount(METADATA) > 5);
        assertThat(foreign.requestCount(PRODUCE)).isZero();

        skip(Duration.ofSeconds(31));

        waiting.join();
        assertThat(foreign.values(ORDERS, 0)).containsExactly("second");
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 4})
    void aBrokerThatOnlyHungUpIsDialledBeforeTheBootstrapAddressIsFollowed(int apiVersions) {
        use(MiniBroker.builder().nodes(2));
        List.of(broker, foreign).forEach(cluster -> cluster.capVersion(API_VERSIONS, apiVersions));
        broker.createTopic("spread", 2);
        startAndWrite("bootstrap.servers=" + broker.node(0).address());
        List.of(0, 1)
                .forEach(partition ->
                        producer.send(record("spread", partition, "x")).join());

        var slowNode = broker.onEvery(API_VERSIONS).atNode(1).hold();
        broker.node(1).dropConnections();
        broker.node(0).divertTo(foreign.node(0));
        await("the producer has seen both connections end", () -> metric("connection-count") == 0);
        var waiting = send("second");
        await(
                "the other cluster has named itself again and again, or has the record",
                () -> foreign.requestCount(METADATA) > 5 || waiting.isDone());
        slowNode.clear();
        broker.node(0).endDiversion();

        waiting.join();
        assertThat(foreign.requestCount(PRODUCE)).isZero();
        assertThat(log()).containsExactly("first", "second");
    }

    @ParameterizedTest
    @CsvSource({"5, 1, rebootstrap", "5, 2, rebootstrap", "4, 2, rebootstrap", "5, 2, none", "4, 1, none"})
    void aClusterThatAnswersAtEveryBootstrapAddressHasReplacedOurs(int apiVersions, int nodes, String strategy) {
        use(MiniBroker.builder().nodes(nodes));
        List.of(broker, foreign).forEach(cluster -> cluster.capVersion(API_VERSIONS, apiVersions));
        startAndWrite("metadata.recovery.strategy=" + strategy);

        try (CapturedLog captured = new CapturedLog()) {
            broker.nodes().forEach(node -> node.divertTo(foreign.node(node.id())));
            send("second").join();

            assertThat(captured.text()).contains("has taken the place of cluster");
        }
        assertThat(foreign.values(ORDERS, 0)).containsExactly("second");
    }

    @Test
    void aSpoolWithABacklogWaitsForItsOwnCluster(@TempDir Path spool) {
        use(MiniBroker.builder().nodes(2));
        String addresses = "bootstrap.servers=" + broker.bootstrapServers();
        startAndWrite("spool.dir=" + spool);
        producer.awaitBacklog(Duration.ofMinutes(1));
        broker.nodes().forEach(BrokerNode::stop);
        send("second").join();
        producer.close(Duration.ZERO);

        broker.node(1).start();
        broker.node(1).divertTo(foreign.node(0));
        start(addresses, "spool.dir=" + spool);
        await("the other cluster has named itself again and again", () -> foreign.requestCount(METADATA) > 3);
        broker.node(1).endDiversion();
        broker.node(0).start();

        assertThat(producer.awaitBacklog(Duration.ofMinutes(1))).isTrue();
        assertThat(log()).containsExactly("first", "second");
        assertThat(foreign.requestCount(PRODUCE)).isZero();
    }

    @Test
    void withTheCheckTurnedOffAnyBrokerIsUsed() {
        use(MiniBroker.builder().nodes(2));
        startAndWrite("metadata.cluster.check.enable=false");

        broker.node(0).divertTo(foreign.node(0));
        var unused = send("second");

        await("the other cluster is sent a record", () -> foreign.requestCount(PRODUCE) > 0);
    }

    @Test
    void theCheckCostsNoRequestWhereTheFirstAnswersShowTheBroker() {
        startAndWrite();
        assertThat(broker.requestCount(API_VERSIONS)).isOne();

        broker.node(0).dropConnections();
        send("second").join();

        assertThat(broker.requestCount(API_VERSIONS)).isEqualTo(2);
    }

    private void startAndWrite(String... settings) {
        start(settings);
        send("first").join();
        await("the first record is written", () -> log().size() == 1);
    }

    private void strayThenReturn() {
        broker.node(0).divertTo(foreign.node(0));
        // With acks=0 a record that is written to the old socket would be lost, whatever the producer does.
        await("the producer has seen the connection end", () -> metric("connection-close-total") > 0);
        awaitRefusal("nothing is sent there");
        broker.node(0).endDiversion();
        await("the record is written", () -> log().size() == 2);
    }

    private void awaitRefusal(String reason) {
        var unused = send("second");
        await(
                "the broker is refused",
                () -> producer.partitionStatus().stream()
                        .anyMatch(status -> status.lastError().orElse("").contains(reason)));
    }

    private void use(MiniBrokerBuilder builder) {
        broker.close();
        broker = clusterWithOrders(builder);
    }

    private static MiniBroker clusterWithOrders(MiniBrokerBuilder builder) {
        MiniBroker cluster = builder.start();
        cluster.createTopic(ORDERS, 1);
        return cluster;
    }
}
