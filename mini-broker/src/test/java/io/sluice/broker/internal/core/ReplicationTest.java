package io.sluice.broker.internal.core;

import static io.sluice.broker.internal.core.SteppedCluster.batch;
import static io.sluice.broker.internal.core.SteppedCluster.errorOf;
import static io.sluice.broker.internal.core.SteppedCluster.outcomeOf;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_ENOUGH_REPLICAS;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static io.sluice.protocol.internal.wire.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static io.sluice.protocol.internal.wire.ErrorCode.REQUEST_TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.log.TopicConfig;
import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplicationTest {
    private static final int ALL = -1;

    private SteppedCluster cluster = new SteppedCluster(3, Map.of("min.insync.replicas", "2"));

    @Test
    void allAcksWaitForTheWholeInSyncSetUntilItShrinks() {
        cluster.core.node(2).holdReplication(true);
        var write = cluster.produce(ALL, "a");

        cluster.pass(Duration.ofSeconds(29));
        assertThat(write.hasCome()).isFalse();
        cluster.pass(Duration.ofSeconds(1));

        assertThat(errorOf(write)).isEqualTo(NONE);
        assertThat(cluster.partition.view().inSync()).containsExactly(0, 1);
        cluster.core.node(2).holdReplication(false);
        assertThat(cluster.partition.view().inSync()).containsExactly(0, 1, 2);
    }

    @Test
    void belowTheMinimumAWaitingWriteTimesOutAndTheNextIsRefused() {
        cluster.core.node(1).stop();
        cluster.core.node(2).freeze();
        var waiting = cluster.produce(ALL, "a");

        cluster.pass(Duration.ofMinutes(1));

        assertThat(errorOf(waiting)).isEqualTo(REQUEST_TIMED_OUT);
        assertThat(errorOf(cluster.produce(ALL, "b"))).isEqualTo(NOT_ENOUGH_REPLICAS);
        assertThat(cluster.partition.highWatermark()).isZero();
        cluster.core.node(2).thaw();
        assertThat(cluster.committed()).containsExactly("0:a");
    }

    @Test
    void leadersDeathLosesWhatOnlyItHad() {
        cluster = new SteppedCluster(
                options -> {
                    options.nodes = 2;
                    options.replicationDelay = Duration.ofMillis(10);
                },
                Map.of());
        cluster.produce(1, "kept");
        cluster.pass(Duration.ofMillis(10));
        assertThat(errorOf(cluster.produce(1, "lost"))).isEqualTo(NONE);

        cluster.core.node(0).stop();
        cluster.produce(1, "next");
        cluster.core.node(0).start();
        cluster.pass(Duration.ofMillis(10));
        cluster.core.node(1).stop();

        assertThat(cluster.stored()).containsExactly("0:kept", "1:next");
        assertThat(cluster.partition.leaderEpoch()).isEqualTo(2);
    }

    @Test
    void newLeaderKnowsDuplicatesOfWhatItCopiedAndAcceptsWhatItDidNot() {
        cluster.produce(ALL, batch(7, 0, 0, false, "copied"));
        cluster.core.node(1).holdReplication(true);
        var interrupted = cluster.produce(ALL, batch(7, 0, 1, false, "missed"));

        cluster.partition.moveLeader(cluster.core.node(1).node());
        cluster.pass(Duration.ZERO);

        assertThat(errorOf(interrupted)).isEqualTo(NOT_LEADER_OR_FOLLOWER);
        cluster.partition.moveLeader(cluster.core.node(0).node());
        cluster.core.node(1).holdReplication(false);
        assertThat(outcomeOf(cluster.produce(ALL, batch(7, 0, 0, false, "copied")))
                        .baseOffset())
                .isZero();
        assertThat(errorOf(cluster.produce(ALL, batch(7, 0, 1, false, "again"))))
                .isEqualTo(NONE);
        assertThat(cluster.stored()).containsExactly("0:copied", "1:again");
    }

    @Test
    void replicaThatIsBehindLeadsOnlyInAnUncleanElection() {
        cluster = new SteppedCluster(2, Map.of());
        cluster.core.node(1).stop();
        cluster.produce(ALL, "acknowledged");
        cluster.core.node(0).stop();

        cluster.core.node(1).start();
        assertThat(cluster.partition.leader()).isNull();

        cluster.partition
                .topic()
                .configure(TopicConfig.DEFAULTS.overriddenBy(Map.of("unclean.leader.election.enable", "true")));
        cluster.produce(ALL, "usurper");
        assertThat(cluster.committed()).containsExactly("0:usurper");
    }

    @Test
    void frozenNodeCarriesOutAbandonedRequestsWhenItThaws() {
        cluster.core.node(0).freeze();
        var write = cluster.produce(ALL, "late");
        write.client().session.disconnected();
        cluster.pass(Duration.ofHours(1));
        assertThat(cluster.stored()).isEmpty();

        cluster.core.node(0).thaw();
        cluster.pass(Duration.ZERO);

        assertThat(cluster.committed()).containsExactly("0:late");
        assertThat(cluster.core.node(0).connectionCount()).isZero();
    }

    @Test
    void connectionAnswersInOrderAndALongPollEndsWithData() {
        SteppedCluster.Client client = cluster.connect(0);
        var poll = client.ask(SteppedCluster.fetchRequest(0, 1), 11);
        var behind = client.ask(new ApiVersionsRequest("test", "1"), 3);
        assertThat(behind.hasCome()).isFalse();

        cluster.produce(ALL, "a");

        assertThat(poll.get().topics().get(0).partitions().get(0).records()).isNotEmpty();
        assertThat(behind.hasCome()).isTrue();
        assertThat(cluster.core.nextDeadlineNanos())
                .as("an idle cluster has no deadline")
                .isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void longPollEndsEmptyAtItsLimit() {
        var poll = cluster.connect(0).ask(SteppedCluster.fetchRequest(0, 1), 11);

        cluster.pass(Duration.ofMillis(499));
        assertThat(poll.hasCome()).isFalse();
        cluster.pass(Duration.ofMillis(1));

        assertThat(poll.get().topics().get(0).partitions().get(0).records()).isEmpty();
    }

    @Test
    void producerIsForgottenAfterADay() {
        cluster.produce(ALL, batch(7, 0, 0, false, "a"));
        cluster.pass(Duration.ofHours(23));
        assertThat(errorOf(cluster.produce(ALL, batch(7, 0, 9, false, "b")))).isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);

        cluster.pass(Duration.ofHours(1));

        assertThat(errorOf(cluster.produce(ALL, batch(7, 0, 9, false, "b")))).isEqualTo(NONE);
    }

    @Test
    void underRandomFaultsAcknowledgedWritesSurviveAndReplicasAgree() {
        for (int seed = 0; seed < 500; seed++) runRandomFaults(seed);
    }

    @Test
    void theSameCallsGiveTheSameBytes() {
        assertThat(runRandomFaults(1)).isEqualTo(runRandomFaults(1)).isNotEqualTo(runRandomFaults(2));
    }

    /** Returns every response. */
    private List<ByteBuffer> runRandomFaults(int seed) {
        Random random = new Random(seed);
        cluster = new SteppedCluster(
                options -> {
                    options.nodes = 3;
                    options.seed = seed;
                    options.replicationDelay = Duration.ofMillis(random.nextInt(3) * 500);
                    options.maxReplicaLag = Duration.ofSeconds(2);
                },
                Map.of("min.insync.replicas", "" + (1 + random.nextInt(2))));
        Map<String, SteppedCluster.Answer<ProduceResponse>> writes = new LinkedHashMap<>();
        for (int step = 0; step < 100; step++) {
            disturb(cluster.core.node(random.nextInt(3)), random);
            if (cluster.partition.leader() != null) writes.put("v" + step, cluster.produce(ALL, "v" + step));
            cluster.pass(Duration.ofMillis(random.nextInt(700)));
        }
        cluster.core.nodes().forEach(ReplicationTest::heal);
        cluster.pass(Duration.ofMinutes(2));

        List<String> committed = cluster.committed();
        writes.forEach((value, write) -> {
            if (write.hasCome() && errorOf(write) == NONE) {
                assertThat(committed)
                        .as("seed %d", seed)
                        .contains(outcomeOf(write).baseOffset() + ":" + value);
            }
        });
        for (NodeServer server : cluster.core.nodes()) {
            assertThat(SteppedCluster.textOf(
                            cluster.partition.logOn(server.node()).batches()))
                    .as("seed %d", seed)
                    .isEqualTo(committed);
        }
        Stream<SteppedCluster.Answer<?>> answers = Stream.concat(
                writes.values().stream(),
                Stream.of(cluster.connect(0).ask(new MetadataRequest(null, false, false, false), 12)));
        return answers.flatMap(answer -> answer.client().responses.values().stream())
                .toList();
    }

    private void disturb(NodeServer server, Random random) {
        switch (random.nextInt(8)) {
            case 0 -> server.stop();
            case 1 -> server.freeze();
            case 2 -> server.holdReplication(true);
            case 3 -> Refusal.errorOf(() -> cluster.partition.moveLeader(server.node()));
            default -> heal(server);
        }
    }

    private static void heal(NodeServer server) {
        server.start();
        server.thaw();
        server.holdReplication(false);
    }
}
