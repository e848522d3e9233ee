package io.sluice.producer.internal.accumulator;

import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.IncompleteEntry;
import io.sluice.producer.internal.completion.RecordFailure;

/** An accepted record whose partition cannot be chosen, or found, until metadata arrives. */
public final class UnroutedRecord extends IncompleteEntry {
    final SerializedRecord record;

    private final TopicQueues topic;
    private final long acceptedNanos;
    private final long lookupsBefore;
    private long paidBytes;

    UnroutedRecord(TopicQueues topic, SerializedRecord record, long acceptedNanos, long lookupsBefore, long paidBytes) {
        this.topic = topic;
        this.record = record;
        this.acceptedNanos = acceptedNanos;
        this.lookupsBefore = lookupsBefore;
        this.paidBytes = paidBytes;
    }

    /** Enough for a batch of its own, or for its share of a half-empty chunk, so that it needs nothing more later. */
    static long costOf(SerializedRecord record, QueueContext context) {
        long alone = OpenBatch.costOfLoneRecord(record, context);
        int payloadBytes = record.payloadBytes;
        return payloadBytes > context.chunks().largestPooledRecordBytes() ? alone : alone + payloadBytes;
    }

    public RecordMetadata describe() {
        return record.recipient.describe(partition());
    }

    @Override
    public void failRemaining(RecordFailure failure) {
        record.recipient.fail(partition(), failure);
        release();
    }

    long acceptedNanos() {
        return acceptedNanos;
    }

    /** A younger batch would keep the record past its deadline, or past its flush. */
    boolean isOlderThan(OpenBatch open) {
        return open.batch.createdNanos() > acceptedNanos || open.records.isAfterFlushOf(this);
    }

    /** Whether one of so many lookups began after this record came, so that a partition it lacks does not exist. */
    boolean isCoveredBy(long lookups) {
        return lookups > lookupsBefore;
    }

    /** Stops counting the record here. It may be repeated. */
    void release() {
        QueueContext context = topic.context();
        context.budget().release(topic.unrouted().account(), paidBytes);
        paidBytes = 0;
        context.incomplete().remove(this);
    }

    private TopicPartition partition() {
        return new TopicPartition(topic.name(), record.requestedPartition);
    }
}
