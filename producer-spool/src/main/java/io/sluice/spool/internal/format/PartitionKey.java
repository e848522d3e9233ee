package io.sluice.spool.internal.format;

/** Names one queue of records in the spool. Its records have <i>positions</i>, which count up without gaps. */
public record PartitionKey(String topic, int partition) {
    /** The queue of a topic's records that were accepted before its partitions were known. */
    public static final int UNASSIGNED = -1;

    public boolean isUnassigned() {
        return partition == UNASSIGNED;
    }

    /** The same topic's unassigned records. */
    public PartitionKey unassigned() {
        return new PartitionKey(topic, UNASSIGNED);
    }

    @Override
    public String toString() {
        return isUnassigned() ? topic : topic + "-" + partition;
    }
}
