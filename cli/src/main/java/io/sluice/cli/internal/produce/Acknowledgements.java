package io.sluice.cli.internal.produce;

import io.sluice.producer.RecordMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What the brokers have acknowledged. The completion thread writes; others read the rest after the producer's close. */
final class Acknowledgements {
    private final Map<String, Map<Integer, Range>> topics = new TreeMap<>();
    private final AtomicLong records = new AtomicLong();
    private long bytes;
    private @Nullable Range latest;

    /** One partition's share. Offsets are -1 under {@code acks=0}. */
    static final class Range {
        final String topic;
        final int partition;
        final long firstOffset;
        long lastOffset;
        long records;

        private Range(RecordMetadata first) {
            topic = first.topic();
            partition = first.partition();
            firstOffset = first.offset();
        }
    }

    void add(RecordMetadata record) {
        // Records arrive a batch at a time, so the partition seldom changes.
        Range range = latest;
        if (range == null || range.partition != record.partition() || !range.topic.equals(record.topic())) {
            range = topics.computeIfAbsent(record.topic(), topic -> new TreeMap<>())
                    .computeIfAbsent(record.partition(), partition -> new Range(record));
            latest = range;
        }
        range.records++;
        range.lastOffset = record.offset();
        bytes += Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
        records.lazySet(records.get() + 1);
    }

    /** Any thread may ask, at any time. */
    long records() {
        return records.get();
    }

    /** Of keys and values, before compression. */
    long bytes() {
        return bytes;
    }

    List<Range> ranges() {
        List<Range> ranges = new ArrayList<>();
        for (Map<Integer, Range> partitions : topics.values()) ranges.addAll(partitions.values());
        return ranges;
    }
}
