package io.sluice.broker.internal.core;

import static io.sluice.broker.internal.core.Stage.batch;
import static io.sluice.broker.internal.core.Stage.errorOf;
import static io.sluice.broker.internal.core.Stage.outcomeOf;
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

    private Stage stage = new Stage(3, Map.of("min.insync.replicas", "2"));

    @Test
    void allAcksWaitForTheWholeInSyncSetUntilItShrinks() {
        stage.core.node(2).holdReplication(true);
        var write = stage.produce(ALL, "a");

        stage.pass(Duration.ofSeconds(29));
        assertThat(write.hasCome()).isFalse();
        stage.pass(Duration.ofSeconds(1));

        assertThat(errorOf(write)).isEqualTo(NONE);
        assertThat(stage.partition.view().inSync()).containsExactly(0, 1);
        stage.core.node(2).holdReplication(false);
        assertThat(stage.partition.view().inSync()).containsExactly(0, 1, 2);
    }

    @Test
    void belowTheMinimumAWaitingWriteTimesOutAndTheNextIsRefused() {
        stage.core.node(1).stop();
        stage.core.node(2).freeze();
        var waiting = stage.produce(ALL, "a");

        stage.pass(Duration.ofMinutes(1));

        assertThat(errorOf(waiting)).isEqualTo(REQUEST_TIMED_OUT);
        assertThat(errorOf(stage.produce(ALL, "b"))).isEqualTo(NOT_ENOUGH_REPLICAS);
        assertThat(stage.partition.highWatermark()).isZero();
        stage.core.node(2).thaw();
        assertThat(stage.committed()).containsExactly("0:a");
    }

    @Test
    void leadersDeathLosesWhatOnlyItHad() {
        stage = new Stage(
                options -> {
                    options.nodes = 2;
                    options.replicationDelay = Duration.ofMillis(10);
                },
                Map.of());
        stage.produce(1, "kept");
        stage.pass(Duration.ofMillis(10));
        assertThat(errorOf(stage.produce(1, "lost"))).isEqualTo(NONE);

        stage.core.node(0).stop();
        stage.produce(1, "next");
        stage.core.node(0).start();
        stage.pass(Duration.ofMillis(10));
        stage.core.node(1).stop();

        assertThat(stage.stored()).containsExactly("0:kept", "1:next");
        assertThat(stage.partition.leaderEpoch()).isEqualTo(2);
    }

    @Test
    void newLeaderKnowsDuplicatesOfWhatItCopiedAndAcceptsWhatItDidNot() {
        stage.produce(ALL, batch(7, 0, 0, false, "copied"));
        stage.core.node(1).holdReplication(true);
        var interrupted = stage.produce(ALL, batch(7, 0, 1, false, "missed"));

        stage.partition.moveLeader(stage.core.node(1).node());
        stage.pass(Duration.ZERO);

        assertThat(errorOf(interrupted)).isEqualTo(NOT_LEADER_OR_FOLLOWER);
        stage.partition.moveLeader(stage.core.node(0).node());
        stage.core.node(1).holdReplication(false);
        assertThat(outcomeOf(stage.produce(ALL, batch(7, 0, 0, false, "copied")))
                        .baseOffset())
                .isZero();
        assertThat(errorOf(stage.produce(ALL, batch(7, 0, 1, false, "again")))).isEqualTo(NONE);
        assertThat(stage.stored()).containsExactly("0:copied", "1:again");
    }

    @Test
    void replicaThatIsBehindLeadsOnlyInAnUncleanElection() {
        stage = new Stage(2, Map.of());
        stage.core.node(1).stop();
        stage.produce(ALL, "acknowledged");
        stage.core.node(0).stop();

        stage.core.node(1).start();
        assertThat(stage.partition.leader()).isNull();

        stage.partition
                .topic()
                .configure(TopicConfig.DEFAULTS.overriddenBy(Map.of("unclean.leader.election.enable", "true")));
        stage.produce(ALL, "usurper");
        assertThat(stage.committed()).containsExactly("0:usurper");
    }

    @Test
    void frozenNodeCarriesOutAbandonedRequestsWhenItThaws() {
        stage.core.node(0).freeze();
        var write = stage.produce(ALL, "late");
        write.client().session.disconnected();
        stage.pass(Duration.ofHours(1));
        assertThat(stage.stored()).isEmpty();

        stage.core.node(0).thaw();
        stage.pass(Duration.ZERO);

        assertThat(stage.committed()).containsExactly("0:late");
        assertThat(stage.core.node(0).connectionCount()).isZero();
    }

    @Test
    void connectionAnswersInOrderAndALongPollEndsWithData() {
        Stage.Client client = stage.connect(0);
        var poll = client.ask(Stage.fetchRequest(0, 1), 11);
        var behind = client.ask(new ApiVersionsRequest("test", "1"), 3);
        assertThat(behind.hasCome()).isFalse();

        stage.produce(ALL, "a");

        assertThat(poll.get().topics().get(0).partitions().get(0).records()).isNotEmpty();
        assertThat(behind.hasCome()).isTrue();
        assertThat(stage.core.nextDeadlineNanos())
                .as("an idle cluster has no deadline")
                .isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void longPollEndsEmptyAtItsLimit() {
        var poll = stage.connect(0).ask(Stage.fetchRequest(0, 1), 11);

        stage.pass(Duration.ofMillis(499));
        assertThat(poll.hasCome()).isFalse();
        stage.pass(Duration.ofMillis(1));

        assertThat(poll.get().topics().get(0).partitions().get(0).records()).isEmpty();
    }

    @Test
    void producerIsForgottenAfterADay() {
        stage.produce(ALL, batch(7, 0, 0, false, "a"));
        stage.pass(Duration.ofHours(23));
        assertThat(errorOf(stage.produce(ALL, batch(7, 0, 9, false, "b")))).isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);

        stage.pass(Duration.ofHours(1));

        assertThat(errorOf(stage.produce(ALL, batch(7, 0, 9, false, "b")))).isEqualTo(NONE);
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
        stage = new Stage(
                options -> {
                    options.nodes = 3;
                    options.seed = seed;
                    options.replicationDelay = Duration.ofMillis(random.nextInt(3) * 500);
                    options.maxReplicaLag = Duration.ofSeconds(2);
                },
                Map.of("min.insync.replicas", "" + (1 + random.nextInt(2))));
        Map<String, Stage.Answer<ProduceResponse>> writes = new LinkedHashMap<>();
        for (int step = 0; step < 100; step++) {
            disturb(stage.core.node(random.nextInt(3)), random);
            if (stage.partition.leader() != null) writes.put("v" + step, stage.produce(ALL, "v" + step));
            stage.pass(Duration.ofMillis(random.nextInt(700)));
        }
        stage.core.nodes().forEach(ReplicationTest::heal);
        stage.pass(Duration.ofMinutes(2));

        List<String> committed = stage.committed();
        writes.forEach((value, write) -> {
            if (write.hasCome() && errorOf(write) == NONE) {
                assertThat(committed)
                        .as("seed %d", seed)
                        .contains(outcomeOf(write).baseOffset() + ":" + value);
            }
        });
        for (NodeServer server : stage.core.nodes()) {
            assertThat(Stage.textOf(stage.partition.logOn(server.node()).batches()))
                    .as("seed %d", seed)
                    .isEqualTo(committed);
        }
        Stream<Stage.Answer<?>> answers = Stream.concat(
                writes.values().stream(),
                Stream.of(stage.connect(0).ask(new MetadataRequest(null, false, false, false), 12)));
        return answers.flatMap(answer -> answer.client().responses.values().stream())
                .toList();
    }

    private void disturb(NodeServer server, Random random) {
        switch (random.nextInt(8)) {
            case 0 -> server.stop();
            case 1 -> server.freeze();
            case 2 -> server.holdReplication(true);
            case 3 -> Refusal.errorOf(() -> stage.partition.moveLeader(server.node()));
            default -> heal(server);
        }
    }

    private static void heal(NodeServer server) {
        server.start();
        server.thaw();
        server.holdReplication(false);
    }
}
