package io.sluice.spool.internal.format;

import java.util.List;
import java.util.UUID;

/** One item of the log. Each stands alone, so that losing one to damage spoils no other. */
public sealed interface Entry {
    /**
     * Says that the entry's body holds a queue's records from position {@code first} on.
     *
     * @param wantedPartition in an unassigned queue, the partition that the records were sent to, or -1 for any
     * @param placedUpTo for records that were moved here from the unassigned queue, where that move ended; else 0
     * @param isCopy whether it was copied from an older segment, which may then exist too
     */
    record Records(
            PartitionKey key,
            long first,
            BatchShape shape,
            long storedMillis,
            int wantedPartition,
            long placedUpTo,
            boolean isCopy)
            implements Entry {
        /** The position after the last record. */
        public long end() {
            return first + shape.records();
        }

        public Records copied() {
            return new Records(key, first, shape, storedMillis, wantedPartition, 0, true);
        }
    }

    /**
     * How far a queue has got. The latest replaces all before it.
     *
     * @param settled the records before this position are in Kafka, in the dead-letter file or in another queue
     * @param nextOffset the lowest offset in Kafka that the record at {@code settled} can have
     * @param topicId all zeros if it is not known
     * @param mayHaveGap whether the broker may lack sequence numbers before the first of {@code numbered}
     * @param numbered the batches that may have been sent, one after another from {@code settled} on
     */
    record Cursor(
            PartitionKey key, long settled, long nextOffset, UUID topicId, boolean mayHaveGap, List<Numbered> numbered)
            implements Entry {
        public static final UUID NO_TOPIC_ID = new UUID(0, 0);

        /** A cursor with nothing on its way. */
        public static Cursor at(PartitionKey key, long settled) {
            return new Cursor(key, settled, 0, NO_TOPIC_ID, false, List.of());
        }

        /** The position after the last record that has numbers. */
        public long numberedEnd() {
            long end = settled;
            for (Numbered batch : numbered) end += batch.records();
            return end;
        }
    }

    /**
     * The numbers under which some records go to the broker as one batch.
     *
     * @param isProbed whether only the first record is sent, to learn if the broker has them all already
     */
    record Numbered(int records, long producerId, short epoch, int sequence, boolean isProbed) {}

    /**
     * Who writes the log. It opens each segment, and the latest replaces all before it.
     *
     * @param clusterId empty until a cluster has answered
     * @param isSynced whether nothing is at risk if the machine stops: every write is synced, or the spool is closed
     * @param earlierBytes the size of all earlier segments that must still exist, which shows if one is cut or removed
     */
    record Owner(String clusterId, String bootId, boolean isSynced, long earlierBytes) implements Entry {}
}
