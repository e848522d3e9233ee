package io.sluice.broker.internal.cluster;

import io.sluice.broker.internal.log.Log;
import io.sluice.broker.internal.log.LogMemory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.slf4j.LoggerFactory;

/** Keeps the stored batches under a limit by dropping the oldest, whichever topic they are in. */
final class MemoryCap {
    private final LogMemory memory;
    private final long maxBytes;
    private final Topics topics;
    private boolean warned;

    MemoryCap(LogMemory memory, long maxBytes, Topics topics) {
        this.memory = memory;
        this.maxBytes = maxBytes;
        this.topics = topics;
    }

    void enforce() {
        if (memory.usedBytes() <= maxBytes) return;
        warnOnce();
        List<Partition> partitions = new ArrayList<>();
        topics.all().forEach(topic -> partitions.addAll(topic.partitions));
        PriorityQueue<Log> oldestFirst =
                new PriorityQueue<>(Comparator.comparingLong(log -> log.first().appendOrder()));
        for (Partition partition : partitions) {
            for (Replica replica : partition.replicas) {
                if (!replica.log.isEmpty()) oldestFirst.add(replica.log);
            }
        }
        // Freeing a tenth at a time keeps the walk over all partitions rare.
        while (memory.usedBytes() > maxBytes - maxBytes / 10) {
            Log log = oldestFirst.remove();
            log.deleteBefore(log.first().nextOffset());
            if (!log.isEmpty()) oldestFirst.add(log);
        }
        partitions.forEach(Partition::refresh);
    }

    private void warnOnce() {
        if (warned) return;
        warned = true;
        LoggerFactory.getLogger(MemoryCap.class)
                .warn(
                        "The mini-broker holds more than {} bytes of records, and from now on drops the oldest."
                                + " Raise maxStoredBytes to keep more.",
                        maxBytes);
    }
}
