package io.sluice.broker;

import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.log.StoredBatch;
import java.util.List;
import java.util.stream.Stream;

/** Some batches of one partition. They are picked on the broker's thread, and decoded on the reader's. */
record LogSnapshot(String topic, int partition, long startOffset, List<StoredBatch> batches) {
    static LogSnapshot all(Partition partition) {
        return of(partition, partition.log().batches());
    }

    static LogSnapshot committed(Partition partition) {
        return of(partition, partition.log().committedBatches(partition.lastStableOffset()));
    }

    private static LogSnapshot of(Partition partition, List<StoredBatch> batches) {
        return new LogSnapshot(
                partition.topic().name(), partition.index(), partition.log().startOffset(), List.copyOf(batches));
    }

    Stream<StoredRecord> records() {
        return batches.stream().flatMap(this::recordsOf);
    }

    long count() {
        return batches.stream()
                .mapToLong(batch -> batch.baseOffset() < startOffset
                        ? recordsOf(batch).count()
                        : batch.content().recordCount())
                .sum();
    }

    private Stream<StoredRecord> recordsOf(StoredBatch batch) {
        return StoredRecord.allOf(topic, partition, batch).stream().filter(record -> record.offset() >= startOffset);
    }
}
