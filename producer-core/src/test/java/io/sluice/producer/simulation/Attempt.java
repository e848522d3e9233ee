package io.sluice.producer.simulation;

import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One batch in one Produce request, as it was seen on the wire. */
final class Attempt {
    final String topic;
    final int partition;
    final long producerId;
    final short epoch;
    final int baseSequence;
    final int bytes;
    final List<Integer> records;
    final long sentNanos;

    /** Null unless an answer reached the producer. */
    @Nullable
    ErrorCode answer;

    Attempt(String topic, int partition, RecordBatch batch, long sentNanos) {
        this.topic = topic;
        this.partition = partition;
        this.producerId = batch.producerId();
        this.epoch = batch.producerEpoch();
        this.baseSequence = batch.baseSequence();
        this.bytes = batch.sizeInBytes();
        this.records = SentRecord.numbersIn(batch);
        this.sentNanos = sentNanos;
    }

    boolean isNumbered() {
        return producerId >= 0;
    }

    /** Whether a broker would take it for a retry of that batch, from the same partition's log. */
    boolean isStoredAs(RecordBatch stored) {
        return stored.producerId() == producerId
                && stored.producerEpoch() == epoch
                && stored.baseSequence() == baseSequence
                && stored.recordCount() == records.size();
    }

    boolean leftDoubt() {
        return answer == null || BrokerErrors.mayFollowAnAppend(answer);
    }

    /** Whether it holds some of the other's records and no others, under the same producer id and epoch. */
    boolean isPartOf(Attempt whole) {
        return producerId == whole.producerId
                && epoch == whole.epoch
                && records.size() < whole.records.size()
                && whole.records.containsAll(records);
    }

    @Override
    public String toString() {
        return "%s-%d id %d epoch %d sequence %d, %d B, records %s"
                .formatted(topic, partition, producerId, epoch, baseSequence, bytes, records);
    }
}
