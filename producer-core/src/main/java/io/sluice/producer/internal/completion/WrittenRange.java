package io.sluice.producer.internal.completion;

import io.sluice.producer.TopicPartition;

/**
 * Where a range of a batch's records was written. An offset or a time of -1 means that the broker gave none.
 *
 * @param from the position in the batch of the record that got {@code firstOffset}
 */
public record WrittenRange(TopicPartition partition, int from, long firstOffset, long logAppendTimeMillis) {
    public long offsetAt(int position) {
        return firstOffset < 0 ? -1 : firstOffset + position - from;
    }

    /** The timestamp that the log has for a record which was sent with this one. */
    public long timestampOf(long sentMillis) {
        return logAppendTimeMillis < 0 ? sentMillis : logAppendTimeMillis;
    }
}
