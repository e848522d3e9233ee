package io.sluice.producer.simulation;

import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.cluster.Topics;
import io.sluice.broker.internal.log.LogRecord;
import io.sluice.broker.internal.log.StoredBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Owns the topics, and remembers every batch that a leader appended, even if an election or a deletion undid it. */
final class Logs {
    private record Append(Partition partition, StoredBatch batch) {}

    private final World world;
    private final Topics topics;
    private final List<Append> appends = new ArrayList<>();
    private final Set<StoredBatch> kept = new HashSet<>();
    private final Set<StoredBatch> committed = new HashSet<>();
    private final Set<String> amnesic = new HashSet<>();

    Logs(World world) {
        this.world = world;
        this.topics = world.brokers.cluster().topics();
        world.brokers.cluster().addAppendListener((partition, batch) -> appends.add(new Append(partition, batch)));
        world.scenario.topics.forEach(this::create);
    }

    void create(Scenario.Topic topic) {
        int replicas = world.scenario.replicas;
        topics.create(
                topic.name(),
                topic.partitions(),
                replicas,
                Map.of(
                        "max.message.bytes", Integer.toString(topic.maxMessageBytes()),
                        "min.insync.replicas", Integer.toString(world.dice.between(1, Math.min(replicas, 2)))));
    }

    void delete(Topic topic) {
        amnesic.add(topic.name());
        topic.partitions().forEach(partition -> kept.addAll(partition.log().batches()));
        topics.delete(topic);
    }

    void forgetProducers(Partition partition) {
        amnesic.add(partition.topic().name());
        partition.forgetProducers();
    }

    /** Promise 2 holds only while the broker keeps the producer's state. */
    boolean keptProducerState(Scenario.Topic topic) {
        return !amnesic.contains(topic.name());
    }

    /** Tells each record where it was appended, and checks that it arrived as it was sent. */
    void findCopiesOf(List<Sent> records) {
        for (Topic topic : topics.all()) {
            for (Partition partition : topic.partitions()) {
                if (partition.lastStableOffset() != partition.log().endOffset()) {
                    throw new AssertionError("A transaction hangs in " + partition);
                }
                kept.addAll(partition.log().batches());
                committed.addAll(partition.log().committedBatches(partition.lastStableOffset()));
            }
        }
        for (Append append : appends) {
            StoredBatch batch = append.batch();
            if (!kept.contains(batch)) world.note("log: an election cut off a batch");
            if (batch.content().producerEpoch() > 0 && !world.scenario.transactional) world.note("log: a raised epoch");
            for (LogRecord stored : batch.records()) {
                int number = Sent.numberOf(stored.value());
                if (number < 0
                        || number >= records.size()
                        || !isSame(records.get(number), append.partition(), stored)) {
                    throw new AssertionError(append.partition() + " at " + stored.offset()
                            + " holds a mangled or misplaced record " + number);
                }
                records.get(number)
                        .copies
                        .add(new Sent.Copy(
                                append.partition(), stored.offset(), kept.contains(batch), committed.contains(batch)));
            }
        }
    }

    private static boolean isSame(Sent sent, Partition partition, LogRecord stored) {
        List<LogRecord.Header> headers = stored.headers();
        boolean sameHeaders = sent.header == null
                ? headers.isEmpty()
                : headers.size() == 1
                        && headers.get(0).name().equals(History.HEADER)
                        && Arrays.equals(headers.get(0).value(), sent.header);
        return sameHeaders
                && partition.topic().name().equals(sent.topic.name())
                && (sent.partition == null || sent.partition == partition.index())
                && stored.timestamp() == sent.timestamp
                && Arrays.equals(stored.key(), sent.key)
                && Arrays.equals(stored.value(), sent.value);
    }
}
