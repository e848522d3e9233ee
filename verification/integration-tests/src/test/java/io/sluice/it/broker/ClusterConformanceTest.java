package io.sluice.it.broker;

import static io.sluice.protocol.internal.message.FetchRequest.READ_UNCOMMITTED;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_COORDINATOR;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_ENOUGH_REPLICAS;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static io.sluice.protocol.internal.wire.ErrorCode.PRODUCER_FENCED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import io.sluice.protocol.internal.message.BrokerEndpoint;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorRequest;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

/** What needs three nodes, or transaction version 1 for a whole cluster, is also answered alike by both. */
class ClusterConformanceTest {
    private static final String TOPIC = "replicated";

    @Test
    void realKafka() throws IOException {
        try (RealKafka kafka =
                RealKafka.builder().nodes(3).transactionVersion(1).start()) {
            check(kafka.bootstrapServers(), kafka.topics(), kafka::kill);
        }
    }

    @Test
    void miniBroker() throws IOException {
        try (MiniBroker broker =
                        MiniBroker.builder().nodes(3).transactionVersion(1).start();
                Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
            check(
                    broker.bootstrapServers(),
                    new Topics(admin, broker.bootstrapServers(), 3),
                    id -> broker.node(id).stop());
        }
    }

    private static void check(String bootstrapServers, Topics topics, IntConsumer kill) throws IOException {
        topics.create(List.of(TOPIC), 1, Map.of("min.insync.replicas", "3"));
        topics.awaitInSync(TOPIC);
        String[] addresses = bootstrapServers.split(",");
        int leaderId = topics.leader(TOPIC, 0);
        int followerId = (leaderId + 1) % 3;
        try (RawClient leader = new RawClient(addresses[leaderId]);
                RawClient follower = new RawClient(addresses[followerId])) {
            Batch first = Batch.of(1).from(leader.newProducerId(), 0, 0);
            assertThat(leader.produce(TOPIC, first).errorCode()).isEqualTo(NONE);
            followerPointsToTheLeader(follower, leaderId);
            firstVersionFencesAProducerThatAbortsByInit(leader, addresses);

            kill.accept(followerId);

            tooFewReplicasStopAllButUnreplicatedWrites(leader, first);
        }
    }

    private static void followerPointsToTheLeader(RawClient follower, int leaderId) {
        Await.until(
                "the follower knows the topic",
                () -> follower.fetch(TOPIC, 0, READ_UNCOMMITTED, 1).errorCode() == NONE);

        ProduceResponse response =
                follower.call(RawClient.request(null, -1, TOPIC, 0, Batch.of(1).bytes()), 12);

        ProduceResponse.Partition outcome =
                response.topics().get(0).partitions().get(0);
        assertThat(outcome.errorCode()).isEqualTo(NOT_LEADER_OR_FOLLOWER);
        assertThat(outcome.currentLeader()).isEqualTo(new ProduceResponse.CurrentLeader(leaderId, 0));
        assertThat(response.nodeEndpoints()).extracting(BrokerEndpoint::nodeId).containsExactly(leaderId);
    }

    private static void firstVersionFencesAProducerThatAbortsByInit(RawClient any, String[] addresses)
            throws IOException {
        int coordinatorId =
                any.findCoordinator("app", FindCoordinatorRequest.TRANSACTION).nodeId();
        try (RawClient coordinator = new RawClient(addresses[coordinatorId]);
                RawClient other = new RawClient(addresses[(coordinatorId + 1) % 3])) {
            RawTransactor producer = new RawTransactor(coordinator, "app", TOPIC, 1);
            assertThat(producer.init()).isEqualTo(NONE);
            assertThat(other.call(new EndTxnRequest("app", producer.id, producer.epoch, true), 4)
                            .errorCode())
                    .isEqualTo(NOT_COORDINATOR);
            Await.until(
                    "the coordinator knows the topic",
                    () -> producer.addPartitions(0).contains(NONE));

            assertThat(producer.init()).isEqualTo(PRODUCER_FENCED);
        }
    }

    private static void tooFewReplicasStopAllButUnreplicatedWrites(RawClient leader, Batch written) {
        Await.until(
                "the dead follower has left the in-sync set",
                () -> leader.call(MetadataRequest.forTopics(List.of(TOPIC), false), 12)
                                .topics()
                                .get(0)
                                .partitions()
                                .get(0)
                                .isrNodes()
                                .size()
                        < 3);
        // The leader's own state follows its metadata by a moment, in which a duplicate still succeeds.
        Await.until(
                "even a duplicate is refused",
                () -> leader.produce(TOPIC, written).errorCode() == NOT_ENOUGH_REPLICAS);
        long highWatermark = leader.fetch(TOPIC, 0, READ_UNCOMMITTED, 1).highWatermark();

        assertThat(leader.produce(TOPIC, Batch.of(1)).errorCode()).isEqualTo(NOT_ENOUGH_REPLICAS);
        ProduceResponse.Partition leaderOnly =
                leader.produce(RawClient.request(null, 1, TOPIC, 0, Batch.of(1).bytes()), 12);
        assertThat(leaderOnly.errorCode()).isEqualTo(NONE);
        assertThat(leaderOnly.baseOffset()).isEqualTo(highWatermark);
        assertThat(leader.fetch(TOPIC, 0, READ_UNCOMMITTED, 1).highWatermark()).isEqualTo(highWatermark);
    }
}
