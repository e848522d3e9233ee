package io.sluice.producer.internal.accumulator;

import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.Failure;
import io.sluice.producer.internal.completion.Outstanding.Cohort;

/** An accepted record whose partition cannot be chosen, or found, until metadata arrives. */
public final class ParkedRecord {
    private final TopicQueues topic;
    private final SerializedRecord record;
    private final Cohort cohort;
    private final long acceptedNanos;
    private final long lookupsBefore;
    private final long paidBytes;

    ParkedRecord(TopicQueues topic, SerializedRecord record, Cohort cohort, long acceptedNanos, long lookupsBefore) {
        this.topic = topic;
        this.record = record;
        this.cohort = cohort;
        this.acceptedNanos = acceptedNanos;
        this.lookupsBefore = lookupsBefore;
        this.paidBytes = costOf(record, topic.surroundings());
    }

    /** Enough for a batch of its own, or for its share of a half-empty chunk, so that it needs nothing more later. */
    static long costOf(SerializedRecord record, Surroundings surroundings) {
        long alone = PartitionQueue.costOfLoneRecord(record.payloadBytes, record.future, surroundings);
        return record.payloadBytes > surroundings.chunks().largestPooledRecordBytes()
                ? alone
                : alone + record.payloadBytes;
    }

    public RecordMetadata describe() {
        return record.future.withoutOffset(partition());
    }

    /** The work for the completion thread, to fail this record. */
    public Runnable failWith(Failure failure) {
        return () -> {
            try {
                topic.surroundings().callbacks().fail(record.future, partition(), failure);
            } finally {
                release();
            }
        };
    }

    SerializedRecord record() {
        return record;
    }

    Cohort cohort() {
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
        Surroundings surroundings = topic.surroundings();
        surroundings.budget().release(topic.parking().account(), paidBytes);
        surroundings.outstanding().leave(cohort);
    }
}
