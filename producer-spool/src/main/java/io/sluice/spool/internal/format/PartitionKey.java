package io.sluice.spool.internal.format;

/** Names one queue of records in the spool. Its records have <i>positions</i>, which count up without gaps. */
public record PartitionKey(String topic, int partition) {
    /** The queue of a topic's records that were accepted before its partitions were known. */
    public static final int UNPLACED = -1;

    public boolean isUnplaced() {
        return partition == UNPLACED;
    }

    /** The same topic's unplaced records. */
    public PartitionKey unplaced() {
        return new PartitionKey(topic, UNPLACED);
    }

    @Override
    public String toString() {
        return isUnplaced() ? topic : topic + "-" + partition;
    }
}
