package io.sluice.realkafka.internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Creates topics and reads them back, with Apache's clients. */
public final class Topics {
    private static final AtomicInteger NAMES = new AtomicInteger();

    private final Admin admin;
    private final String bootstrapServers;
    private final int replicas;

    public Topics(Admin admin, String bootstrapServers, int replicas) {
        this.admin = admin;
        this.bootstrapServers = bootstrapServers;
        this.replicas = replicas;
    }

    /** Creates a topic whose name starts with the prefix and is new in this JVM, and returns that name. */
    public String fresh(String prefix, int partitions) {
        return fresh(prefix, partitions, Map.of());
    }

    public String fresh(String prefix, int partitions, Map<String, String> settings) {
        String name = prefix + "-" + NAMES.incrementAndGet();
        create(List.of(name), partitions, settings);
        return name;
    }

    /** Creates topics with a replica on every node, and returns when each leader answers for its partition. */
    public void create(Collection<String> names, int partitions, Map<String, String> settings) {
        List<NewTopic> topics = names.stream()
                .map(name -> new NewTopic(name, partitions, (short) replicas).configs(settings))
                .toList();
        Await.result(admin.createTopics(topics).all());
        awaitLeaders(names, partitions);
    }

    /** Creates a topic with these replicas for each partition. The first of each is its leader. */
    public void createOn(List<List<Integer>> replicasByPartition, String name, Map<String, String> settings) {
        Map<Integer, List<Integer>> assignment = new HashMap<>();
        replicasByPartition.forEach(nodes -> assignment.put(assignment.size(), nodes));
        Await.result(admin.createTopics(List.of(new NewTopic(name, assignment).configs(settings)))
                .all());
        awaitLeaders(List.of(name), assignment.size());
    }

    private void awaitLeaders(Collection<String> names, int partitions) {
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        names.forEach(
                name -> partitions(name, partitions).forEach(partition -> ends.put(partition, OffsetSpec.latest())));
        Await.until(names + " have leaders", () -> {
            // Described first, because listing offsets would be quick to give up on a topic not yet announced.
            admin.describeTopics(names).allTopicNames().get();
            return admin.listOffsets(ends).all().get().size() == ends.size();
        });
    }

    public void delete(Collection<String> names) {
        Await.result(admin.deleteTopics(names).all());
        Await.until(
                names + " are gone",
                () -> admin.listTopics().names().get().stream().noneMatch(names::contains));
    }

    /** The id of the node that leads the partition, once one does. */
    public int leader(String topic, int partition) {
        AtomicInteger id = new AtomicInteger();
        Await.until(topic + "-" + partition + " has a leader", () -> {
            Node leader = describe(topic).get(partition).leader();
            id.set(leader == null ? -1 : leader.id());
            return id.get() >= 0;
        });
        return id.get();
    }

    public void awaitInSync(String topic) {
        Await.until(
                "every replica of " + topic + " is in sync",
                () -> describe(topic).stream()
                        .allMatch(partition -> partition.isr().size() == replicas));
    }

    /** Every record, aborted ones included, by partition and then offset. */
    public List<ConsumerRecord<byte[], byte[]>> read(String topic) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        scan(topic, IsolationLevel.READ_UNCOMMITTED, records::add);
        return inLogOrder(records);
    }

    /** What a {@code read_committed} consumer sees. Waits until no transaction is open below the log's present end. */
    public List<ConsumerRecord<byte[], byte[]>> readCommitted(String topic) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        scan(topic, IsolationLevel.READ_COMMITTED, records::add);
        return inLogOrder(records);
    }

    /** Shows the visitor each record up to the log's present end, without holding on to any. */
    public void scan(String topic, IsolationLevel isolation, Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        Map<TopicPartition, Long> ends = endOffsets(topic);
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                bootstrapServers,
                "isolation.level",
                isolation.toString(),
                "auto.offset.reset",
                "earliest",
                "max.poll.records",
                100_000,
                "fetch.max.wait.ms",
                20,
                "enable.metrics.push",
                false);
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(ends.keySet());
            while (!ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue())) {
                long before =
                        ends.keySet().stream().mapToLong(consumer::position).sum();
                Await.until("more of " + topic + " is readable", () -> {
                    consumer.poll(Duration.ofMillis(100)).forEach(visitor);
                    return ends.keySet().stream().mapToLong(consumer::position).sum() > before;
                });
            }
        }
    }

    /** The high watermark of each partition. */
    public Map<TopicPartition, Long> endOffsets(String topic) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        Await.until("the end offsets of " + topic + " are known", () -> {
            Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
            partitions(topic, describe(topic).size()).forEach(partition -> latest.put(partition, OffsetSpec.latest()));
            admin.listOffsets(latest).all().get().forEach((partition, end) -> ends.put(partition, end.offset()));
            return true;
        });
        return ends;
    }

    private List<TopicPartitionInfo> describe(String topic) throws ExecutionException, InterruptedException {
        return admin.describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .values()
                .iterator()
                .next()
                .partitions();
    }

    private static List<TopicPartition> partitions(String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList();
    }

    private static List<ConsumerRecord<byte[], byte[]>> inLogOrder(List<ConsumerRecord<byte[], byte[]>> records) {
        records.sort(Comparator.comparingInt(ConsumerRecord::partition));
        return records;
    }
}
