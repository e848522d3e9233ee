package io.sluice.producer;

/**
 * Records of a spool that have reached Kafka, one after the other in one partition.
 *
 * @param partition where they are
 * @param firstOffset the offset of the first, or -1 if the broker confirmed that it has them without saying where
 * @param records how many they are
 */
public record SpoolDelivery(TopicPartition partition, long firstOffset, int records) {
    /** The offset of the last, or -1 if it is not known. */
    public long lastOffset() {
        return firstOffset < 0 ? -1 : firstOffset + records - 1;
    }
}
