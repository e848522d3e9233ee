package io.sluice.cli.internal.produce;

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
        long firstOffset = -1;
        long lastOffset = -1;
        long records;

        private Range(String topic, int partition) {
            this.topic = topic;
            this.partition = partition;
        }
    }

    void add(String topic, int partition, long offset, int recordBytes) {
        // Records arrive a batch at a time, so the partition seldom changes.
        Range range = latest;
        if (range == null || range.partition != partition || !range.topic.equals(topic)) {
            range = topics.computeIfAbsent(topic, name -> new TreeMap<>())
                    .computeIfAbsent(partition, index -> new Range(topic, index));
            latest = range;
        }
        range.records++;
        // Within a batch, a writer's records and sent ones are not reported in the order of their offsets.
        if (offset >= 0 && (range.firstOffset < 0 || offset < range.firstOffset)) range.firstOffset = offset;
        range.lastOffset = Math.max(range.lastOffset, offset);
        bytes += recordBytes;
        records.lazySet(records.get() + 1);
    }

    /** Any thread may ask, at any time. */
    long records() {
        return records.get();
    }

    /** The bytes of keys and values, before compression. */
    long bytes() {
        return bytes;
    }

    List<Range> ranges() {
        List<Range> ranges = new ArrayList<>();
        for (Map<Integer, Range> partitions : topics.values()) ranges.addAll(partitions.values());
        return ranges;
    }
}
