package io.sluice.producer.internal.accumulator;

import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.IncompleteBatches.FlushGroup;
import io.sluice.producer.internal.completion.RecordFailure;

/** An accepted record whose partition cannot be chosen, or found, until metadata arrives. */
public final class UnroutedRecord {
    private final TopicQueues topic;
    private final SerializedRecord record;
    private final FlushGroup cohort;
    private final long acceptedNanos;
    private final long lookupsBefore;
    private final long paidBytes;

    UnroutedRecord(
            TopicQueues topic, SerializedRecord record, FlushGroup cohort, long acceptedNanos, long lookupsBefore) {
        this.topic = topic;
        this.record = record;
        this.cohort = cohort;
        this.acceptedNanos = acceptedNanos;
        this.lookupsBefore = lookupsBefore;
        this.paidBytes = costOf(record, topic.context());
    }

    /** Enough for a batch of its own, or for its share of a half-empty chunk, so that it needs nothing more later. */
    static long costOf(SerializedRecord record, QueueContext context) {
        long alone = PartitionQueue.costOfLoneRecord(record.payloadBytes, record.future, context);
        return record.payloadBytes > context.chunks().largestPooledRecordBytes() ? alone : alone + record.payloadBytes;
    }

    public RecordMetadata describe() {
        return record.future.withoutOffset(partition());
    }

    /** The work for the completion thread, to fail this record. */
    public Runnable failWith(RecordFailure failure) {
        return () -> {
            try {
                topic.context().callbacks().fail(record.future, partition(), failure);
            } finally {
                release();
            }
        };
    }

    SerializedRecord record() {
        return record;
    }

    FlushGroup cohort() {
        return cohort;
    }

    long acceptedNanos() {
        return acceptedNanos;
    }

    /** Whether metadata was asked for after this record came, so that a partition it lacks really does not exist. */
    boolean isCoveredBy(long lookupsStarted) {
        return lookupsStarted > lookupsBefore;
    }

    private TopicPartition partition() {
        return new TopicPartition(topic.name(), record.requestedPartition);
    }

    void release() {
        QueueContext context = topic.context();
        context.budget().release(topic.unrouted().account(), paidBytes);
        context.outstanding().leave(cohort);
    }
}
