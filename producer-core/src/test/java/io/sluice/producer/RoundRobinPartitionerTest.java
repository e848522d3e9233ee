package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RoundRobinPartitionerTest {
    private static final Node NODE = new Node(1, "localhost", 9092);

    private static Cluster cluster(Node... leaders) {
        List<PartitionInfo> partitions = IntStream.range(0, leaders.length)
                .mapToObj(i -> new PartitionInfo("orders", i, leaders[i], new Node[0], new Node[0]))
                .toList();
        return new Cluster("id", List.of(NODE), partitions, Set.of(), Set.of());
    }

    private static List<Integer> fourTurns(Cluster cluster) {
        var partitioner = new RoundRobinPartitioner();
        return Stream.generate(() -> partitioner.partition("orders", "same", new byte[1], null, null, cluster))
                .limit(4)
                .toList();
    }

    @Test
    void passesOverPartitionsWithoutALeader() {
        assertThat(fourTurns(cluster(NODE, null, NODE))).containsExactly(0, 2, 0, 2);
    }

    @Test
    void usesAllWhenNoneHasALeader() {
        assertThat(fourTurns(cluster(null, null, null))).containsExactly(0, 1, 2, 0);
    }

    @Test
    void theClusterItIsGivenAnswersForKnownAndUnknownPartitions() {
        Cluster cluster = cluster(NODE, null);

        assertThat(cluster.leaderFor(new TopicPartition("orders", 0))).isEqualTo(cluster.nodeById(1));
        assertThat(cluster.partitionsForNode(1))
                .extracting(PartitionInfo::partition)
                .containsExactly(0);
        assertThat(cluster.partitionCountForTopic("orders")).isEqualTo(2);
        assertThat(cluster.partitionCountForTopic("other")).isNull();
        assertThat(cluster.partition(new TopicPartition("orders", 2))).isNull();
    }
}
