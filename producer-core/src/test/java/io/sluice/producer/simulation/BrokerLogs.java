package io.sluice.producer.simulation;

import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.cluster.Topics;
import io.sluice.broker.internal.log.LogRecord;
import io.sluice.broker.internal.log.StoredBatch;
import io.sluice.protocol.internal.record.RecordBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Owns the topics, and remembers every batch that a leader appended, even if an election or a deletion undid it. */
final class BrokerLogs {
    private record Append(Partition partition, StoredBatch batch) {}

    private final World world;
    private final Topics topics;
    private final List<Append> appends = new ArrayList<>();
    private final Set<StoredBatch> kept = new HashSet<>();
    private final Set<StoredBatch> committed = new HashSet<>();
    private final Set<String> lostProducerState = new HashSet<>();
    private final Set<String> deleted = new HashSet<>();
    private final Set<String> lowered = new HashSet<>();
    private final Set<String> everLowered = new HashSet<>();

    BrokerLogs(World world) {
        this.world = world;
        this.topics = world.brokers.cluster().topics();
        world.brokers.cluster().addAppendListener((partition, batch) -> {
            if (!OtherWriter.wrote(batch)) appends.add(new Append(partition, batch));
        });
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
                        "compression.type", topic.storedCodec(),
                        "min.insync.replicas", Integer.toString(world.dice.between(1, Math.min(replicas, 2)))));
    }

    void delete(Topic topic) {
        lostProducerState.add(topic.name());
        deleted.add(topic.name());
        topic.partitions().forEach(partition -> kept.addAll(partition.log().batches()));
        topics.delete(topic);
    }

    void forgetProducers(Partition partition) {
        lostProducerState.add(partition.topic().name());
        partition.forgetProducers();
    }

    void lowerLimit(String topic, int bytes) {
        lowered.add(topic);
        everLowered.add(topic);
        setLimit(topic, bytes);
    }

    /** Returns whether it had been lowered. */
    boolean restoreLimit(String name) {
        for (Scenario.Topic topic : world.scenario.topics) {
            if (topic.name().equals(name)) setLimit(name, topic.maxMessageBytes());
        }
        return lowered.remove(name);
    }

    private void setLimit(String name, int bytes) {
        world.trace(() -> "max.message.bytes of " + name + " is " + bytes);
        Topic topic = topics.find(name);
        if (topic == null) return;
        topic.configure(topic.config().overriddenBy(Map.of("max.message.bytes", Integer.toString(bytes))));
    }

    /** Whether a leader has appended exactly this batch. */
    boolean holds(Attempt batch) {
        return appendedByTheProducerOf(batch).anyMatch(batch::isStoredAs);
    }

    /** The batches of this one's producer that its partition holds, but for the last and earlier copies of it. */
    List<RecordBatch> olderBatchesLike(Attempt batch) {
        Topic topic = topics.find(batch.topic);
        if (topic == null || batch.partition >= topic.partitions().size()) return List.of();
        List<RecordBatch> held = topic.partition(batch.partition).log().batches().stream()
                .map(StoredBatch::content)
                .filter(stored -> !stored.isControl() && stored.producerId() == batch.producerId)
                .toList();
        if (held.isEmpty()) return held;
        RecordBatch last = held.get(held.size() - 1);
        return held.stream()
                .filter(stored -> stored.producerEpoch() != last.producerEpoch()
                        || stored.baseSequence() != last.baseSequence()
                        || stored.recordCount() != last.recordCount())
                .toList();
    }

    /** How many of a batch's records leaders have appended in smaller batches. */
    int recordsWrittenInPartsOf(Attempt whole) {
        return (int) appendedUnderTheEpochOf(whole)
                .filter(stored -> stored.recordCount() < whole.records.size())
                .flatMap(stored -> SentRecord.numbersIn(stored).stream())
                .filter(whole.records::contains)
                .distinct()
                .count();
    }

    /** Whether the partition had taken nothing from the producer that comes before this batch. */
    boolean hadNoStateBefore(Attempt batch) {
        return appendedByTheProducerOf(batch)
                .noneMatch(stored -> stored.producerEpoch() < batch.epoch
                        || (stored.producerEpoch() == batch.epoch && stored.baseSequence() < batch.baseSequence));
    }

    private Stream<RecordBatch> appendedUnderTheEpochOf(Attempt batch) {
        return appendedByTheProducerOf(batch).filter(stored -> stored.producerEpoch() == batch.epoch);
    }

    private Stream<RecordBatch> appendedByTheProducerOf(Attempt batch) {
        return appends.stream()
                .filter(append -> append.partition().index() == batch.partition
                        && append.partition().topic().name().equals(batch.topic))
                .map(append -> append.batch().content())
                .filter(stored -> !stored.isControl() && stored.producerId() == batch.producerId);
    }

    boolean everHadLowerLimit(Scenario.Topic topic) {
        return everLowered.contains(topic.name());
    }

    boolean wasDeleted(Scenario.Topic topic) {
        return deleted.contains(topic.name());
    }

    /** Promise 2 holds only while the broker keeps the producer's state. */
    boolean keptProducerState(Scenario.Topic topic) {
        return !lostProducerState.contains(topic.name());
    }

    /** Tells each record where it was appended, and checks that it arrived as it was sent. */
    void findCopiesOf(List<SentRecord> records) {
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
                int number = SentRecord.numberOf(stored.value());
                if (number < 0
                        || number >= records.size()
                        || !isSame(records.get(number), append.partition(), stored)) {
                    throw new AssertionError(append.partition() + " at " + stored.offset()
                            + " holds a mangled or misplaced record " + number);
                }
                records.get(number)
                        .copies
                        .add(new SentRecord.Copy(
                                append.partition(), stored.offset(), kept.contains(batch), committed.contains(batch)));
            }
        }
    }

    private static boolean isSame(SentRecord sent, Partition partition, LogRecord stored) {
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
