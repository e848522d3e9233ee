package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitioningTest extends ProducerStory {
    private static final String KILOBYTE = "x".repeat(1_000);

    @Test
    void aKeyGoesWhereApachesClientWouldPutIt() {
        broker.createTopic("orders", 12);
        var producer = producer();

        List<Integer> partitions = List.of("", "a", "ab", "abc", "abcd", "21", "foobar").stream()
                .map(key -> producer.send(new ProducerRecord<>("orders", key, "v"))
                        .join()
                        .partition())
                .toList();

        assertThat(partitions).containsExactly(9, 4, 2, 3, 8, 0, 6);
    }

    @Test
    void keylessRecordsStickForAWhileAndReachEveryPartition() {
        broker.createTopic("orders", 4);
        var producer = producer();

        List<Integer> partitions = sendKilobytes(producer, null, 3_000);

        assertThat(partitions.subList(0, 16)).containsOnly(partitions.get(0));
        assertThat(partitions).containsOnly(0, 1, 2, 3).contains(0, 1, 2, 3);
    }

    @Test
    void aBatchSizeThatWasSetSaysHowLongToStick() {
        broker.createTopic("orders", 4);
        var producer = producer(builder -> builder.batchSize(100_000).linger(AN_HOUR));
        producer.partitionsFor("orders");

        List<Integer> partitions = sendKilobytes(producer, null, 3_000);

        assertThat(partitions.subList(0, 95)).containsOnly(partitions.get(0));
        assertThat(partitions.stream().distinct()).hasSizeGreaterThan(1);
    }

    @Test
    void keysCanBeIgnored() {
        broker.createTopic("orders", 4);
        var producer = producer(builder -> builder.set("partitioner.ignore.keys", true));

        assertThat(sendKilobytes(producer, "one key", 3_000)).contains(0, 1, 2, 3);
    }

    @Test
    void keylessRecordsAvoidAPartitionWithoutALeader() {
        broker.createTopic("orders", 3, 1, Map.of());
        broker.leader("orders", 1).stop();

        assertThat(sendKilobytes(producer(), null, 1_000)).containsOnly(0, 2);
    }

    @Test
    void roundRobinTakesTurns() {
        broker.createTopic("orders", 3);
        var producer = producer(
                builder -> builder.set("partitioner.class", "org.apache.kafka.clients.producer.RoundRobinPartitioner"));

        assertThat(sendKilobytes(producer, "one key", 6)).containsExactly(0, 1, 2, 0, 1, 2);
    }

    @Test
    void aCustomPartitionerSeesTheTopicOnTheFirstSend() {
        broker.createTopic("orders", 5);
        Partitioner last =
                (topic, key, keyBytes, value, valueBytes, cluster) -> cluster.partitionCountForTopic(topic) - 1;

        assertThat(sendKilobytes(producer(builder -> builder.partitioner(last)), "k", 1))
                .containsExactly(4);
    }

    @Test
    void partitionsForNamesTheLeaders() {
        broker.createTopic("orders", 3);

        assertThat(producer().partitionsFor("orders"))
                .extracting(partition -> partition.leader().id())
                .containsExactly(0, 1, 2);
    }

    private static List<Integer> sendKilobytes(Producer<String, String> producer, String key, int count) {
        var futures = IntStream.range(0, count)
                .mapToObj(i -> producer.send(new ProducerRecord<>("orders", key, KILOBYTE)))
                .toList();
        producer.flush();
        return futures.stream().map(future -> future.join().partition()).toList();
    }
}
