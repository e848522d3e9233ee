package io.sluice.producer;

import java.time.Duration;
import java.util.Optional;

/**
 * What the producer holds for one partition at one moment, and why it has not left.
 *
 * @param partition the partition; its number is -1 for records that still wait for their topic's metadata
 * @param leader the broker that the producer would send to, if it knows one
 * @param queuedRecords records without an outcome, sent or not
 * @param queuedBytes what those records take of {@code buffer.memory}
 * @param batchesInFlight batches that wait for the broker's answer
 * @param oldestRecordAge how long the oldest record has waited; zero if there is none
 * @param lastError the last thing that went wrong since the last acknowledgement
 * @param halted whether {@code enable.gapless.guarantee} has stopped the partition until it is resumed
 * @param waitingFor what holds up its next batch or, if all are in flight, their outcome
 */
public record PartitionStatus(
        TopicPartition partition,
        Optional<Node> leader,
        long queuedRecords,
        long queuedBytes,
        int batchesInFlight,
        Duration oldestRecordAge,
        Optional<String> lastError,
        boolean halted,
        WaitingFor waitingFor) {
    /** A status whose records, if it has any, wait for metadata while it has no leader, and otherwise for an answer. */
    public PartitionStatus(
            TopicPartition partition,
            Optional<Node> leader,
            long queuedRecords,
            long queuedBytes,
            int batchesInFlight,
            Duration oldestRecordAge,
            Optional<String> lastError,
            boolean halted) {
        this(
                partition,
                leader,
                queuedRecords,
                queuedBytes,
                batchesInFlight,
                oldestRecordAge,
                lastError,
                halted,
                queuedRecords == 0 ? WaitingFor.NOTHING : leader.isEmpty() ? WaitingFor.METADATA : WaitingFor.ANSWER);
    }

    /** What a partition's records wait for. Later releases may add constants. */
    public enum WaitingFor {
        /** It holds no records. */
        NOTHING,
        /** The topic's partitions, or this partition's leader, are not known. */
        METADATA,
        /** A producer id, or the partition's joining of the transaction. */
        PRODUCER_ID_OR_TRANSACTION,
        /** The end of {@code linger.ms}. */
        LINGER,
        /** A connection to the leader. */
        CONNECTION,
        /** The end of a pause that the broker has asked for, because of a quota. */
        THROTTLE,
        /** The next request to the leader, which leaves when the broker is about to be free for it. */
        PACING,
        /** The leader's answer to a request. */
        ANSWER,
        /** A follower that has been slow to copy this partition. The leader's other partitions do not wait for it. */
        SLOW_REPLICA,
        /** The end of the pause before a retry. */
        RETRY,
        /** The spool's disk. */
        DISK
    }
}
