package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.sequence.ProducerIdSource;
import io.sluice.idempotence.internal.sequence.RangeSequencer;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Numbered;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.log.QueueSize;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Every topic and partition that the spool has held records for. Any thread may ask for the totals. */
final class Backlogs {
    private final Map<String, SpooledTopic> topics = new LinkedHashMap<>();
    private final Map<PartitionKey, QueueSize> waiting = new ConcurrentHashMap<>();
    private final Function<String, TopicMetadata> metadata;
    private final ProducerIdSource ids;
    private final int maxInFlight;
    private final Supplier<Backoff> backoffs;

    Backlogs(
            Function<String, TopicMetadata> metadata,
            ProducerIdSource ids,
            int maxInFlight,
            Supplier<Backoff> backoffs) {
        this.metadata = metadata;
        this.ids = ids;
        this.maxInFlight = maxInFlight;
        this.backoffs = backoffs;
    }

    Collection<SpooledTopic> topics() {
        return topics.values();
    }

    @Nullable
    SpooledTopic existingTopic(String name) {
        return topics.get(name);
    }

    SpooledTopic topic(String name) {
        return topics.computeIfAbsent(name, unused -> new SpooledTopic(name, metadata));
    }

    /** For rare events only: the Sender's ordinary work never looks at every partition. */
    List<SpooledPartition> partitions() {
        List<SpooledPartition> all = new ArrayList<>();
        for (SpooledTopic topic : topics.values()) all.addAll(topic.partitions.values());
        return all;
    }

    /** Takes over what an earlier process left. */
    void recover(QueueSize backlog, Cursor cursor, boolean mayBeStale) {
        if (!backlog.key().isUnplaced()) {
            RangeSequencer<BrokerError> sequencer = add(backlog, cursor).sequencer;
            for (Numbered batch : cursor.numbered()) {
                ProducerId id = new ProducerId(batch.producerId(), batch.epoch());
                sequencer.adopt(batch.records(), id, batch.sequence(), batch.isProbed(), mayBeStale);
            }
        }
        update(backlog);
    }

    /** Takes news from the disk. Returns the partition, or null if it is about unplaced records. */
    @Nullable
    SpooledPartition update(QueueSize backlog) {
        PartitionKey key = backlog.key();
        if (backlog.records() > 0) waiting.put(key, backlog);
        else waiting.remove(key);
        SpooledTopic topic = topic(key.topic());
        if (key.isUnplaced()) {
            topic.unplaced = backlog;
            return null;
        }
        SpooledPartition partition = topic.partitions.get(key.partition());
        if (partition == null) partition = add(backlog, Cursor.at(key, backlog.end() - backlog.records()));
        partition.backlog = backlog;
        return partition;
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    long records() {
        return waiting.values().stream().mapToLong(QueueSize::records).sum();
    }

    long bytes() {
        return waiting.values().stream().mapToLong(QueueSize::bytes).sum();
    }

    long oldestAgeMillis(long nowMillis) {
        return Math.max(
                0,
                nowMillis
                        - waiting.values().stream()
                                .mapToLong(QueueSize::oldestMillis)
                                .min()
                                .orElse(nowMillis));
    }

    private SpooledPartition add(QueueSize backlog, Cursor cursor) {
        SpooledTopic topic = topic(backlog.key().topic());
        RangeSequencer<BrokerError> sequencer =
                new RangeSequencer<>(ids, maxInFlight, cursor.settled(), cursor.nextOffset(), cursor.mayHaveGap());
        SpooledPartition partition = new SpooledPartition(topic, backlog, cursor, sequencer, backoffs.get());
        topic.partitions.put(backlog.key().partition(), partition);
        return partition;
    }
}
