package io.sluice.broker.internal.core;

import static io.sluice.broker.internal.core.SteppedCluster.batch;
import static io.sluice.broker.internal.core.SteppedCluster.errorOf;
import static io.sluice.broker.internal.core.SteppedCluster.produceRequest;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.cluster.Topics;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.TopicData;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SlowClusterTest {
    private static final int ALL = -1;
    private static final Duration DELAY = Duration.ofMillis(250);

    @Test
    void requestsOfOneConnectionTakeTheirDelaysInTurn() {
        SteppedCluster cluster = delayed(1);
        SteppedCluster.Client client = sendThree(cluster);
        var elsewhere = cluster.produce(ALL, "d");

        cluster.pass(DELAY.minusNanos(1));
        assertThat(client.responses).isEmpty();
        cluster.pass(Duration.ofNanos(1));
        assertThat(client.responses).containsOnlyKeys(1);
        assertThat(elsewhere.hasCome()).isTrue();
        cluster.pass(DELAY.multipliedBy(2));
        assertThat(client.responses).containsOnlyKeys(1, 2, 3);
    }

    @Test
    void pipelinedRequestsWaitSideBySideUpToTheLimit() {
        SteppedCluster cluster = delayed(2);
        SteppedCluster.Client client = sendThree(cluster);

        cluster.pass(DELAY);
        assertThat(client.responses).containsOnlyKeys(1, 2);
        cluster.pass(DELAY);
        assertThat(client.responses).containsOnlyKeys(1, 2, 3);
    }

    @Test
    void aQuickAnswerDoesNotOvertakeADelayedOne() {
        SteppedCluster cluster = delayed(64);
        SteppedCluster.Client client = sendThree(cluster);
        client.ask(new MetadataRequest(List.of(), false, false, false), 12);

        assertThat(client.responses).isEmpty();
        cluster.pass(DELAY);
        assertThat(client.responses.keySet()).containsExactly(1, 2, 3, 4);
    }

    @Test
    void aFollowerHeldForOnePartitionGoesOnCopyingTheOthers() {
        SteppedCluster cluster = new SteppedCluster(2, Map.of());
        Partition other = cluster.core
                .cluster()
                .topics()
                .create("other", 1, Topics.DEFAULT, Map.of())
                .partition(0);
        cluster.partition.holdReplication(cluster.core.cluster().node(1), true);

        var held = cluster.produce(ALL, "a");
        var data = new ProduceRequest.Partition(0, List.of(batch(-1, -1, -1, false, "b")));
        var free = cluster.connect(0)
                .ask(new ProduceRequest(null, (short) ALL, 1000, List.of(new TopicData<>("other", List.of(data)))), 12);

        assertThat(errorOf(free)).isEqualTo(NONE);
        assertThat(other.highWatermark()).isEqualTo(1);
        assertThat(held.hasCome()).isFalse();
        cluster.partition.holdReplication(cluster.core.cluster().node(1), false);
        cluster.pass(Duration.ZERO);
        assertThat(errorOf(held)).isEqualTo(NONE);
    }

    private static SteppedCluster delayed(int pipelinedRequests) {
        return new SteppedCluster(
                options -> {
                    options.produceDelay = DELAY;
                    options.pipelinedRequests = pipelinedRequests;
                },
                Map.of());
    }

    private static SteppedCluster.Client sendThree(SteppedCluster cluster) {
        SteppedCluster.Client client = cluster.connect(0);
        for (String value : List.of("a", "b", "c")) {
            client.ask(produceRequest(null, ALL, batch(-1, -1, -1, false, value)), 12);
        }
        return client;
    }
}
