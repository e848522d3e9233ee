package io.sluice.producer;

/** Where a record was written. Whatever is not known is -1, as is the size of a null key or value. */
public final class RecordMetadata {
    /** The partition of a record that failed before one was chosen. */
    public static final int UNKNOWN_PARTITION = -1;

    private final TopicPartition topicPartition;
    private final long offset;
    private final long timestamp;
    private final int keySize;
    private final int valueSize;

    public RecordMetadata(TopicPartition topicPartition, long offset, long timestamp, int keySize, int valueSize) {
        this.topicPartition = topicPartition;
        this.offset = offset;
        this.timestamp = timestamp;
        this.keySize = keySize;
        this.valueSize = valueSize;
    }

    /** The same, with the offset given as that of a batch and a place in it. */
    public RecordMetadata(
            TopicPartition topicPartition,
            long baseOffset,
            int batchIndex,
            long timestamp,
            int keySize,
            int valueSize) {
        this(topicPartition, baseOffset == -1 ? -1 : baseOffset + batchIndex, timestamp, keySize, valueSize);
    }

    public String topic() {
        return topicPartition.topic();
    }

    public int partition() {
        return topicPartition.partition();
    }

    /** False for a failed record, and with {@code acks=0}, where the broker does not answer. */
    public boolean hasOffset() {
        return offset != -1;
    }

    /** The record's place in its partition. */
    public long offset() {
        return offset;
    }

    public boolean hasTimestamp() {
        return timestamp != -1;
    }

    /** Milliseconds since 1970: the broker's time if the topic uses {@code LogAppendTime}, else the record's. */
    public long timestamp() {
        return timestamp;
    }

    /** The key's bytes before compression. */
    public int serializedKeySize() {
        return keySize;
    }

    /** The value's bytes before compression. */
    public int serializedValueSize() {
        return valueSize;
    }

    @Override
    public String toString() {
        return topicPartition + "@" + offset;
    }
}
