package io.sluice.spool.internal.log;

import io.sluice.spool.internal.format.PartitionKey;

/**
 * What the spool holds for one partition, or of a topic's unassigned records.
 *
 * @param end the position that the next record will get
 * @param bytes the size on disk of the entries that hold the records
 * @param oldestMillis when the oldest was stored, or 0 if there is none
 */
public record QueueSize(PartitionKey key, long end, long records, long bytes, long oldestMillis) {}
