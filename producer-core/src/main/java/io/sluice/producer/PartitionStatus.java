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
 */
public record PartitionStatus(
        TopicPartition partition,
        Optional<Node> leader,
        long queuedRecords,
        long queuedBytes,
        int batchesInFlight,
        Duration oldestRecordAge,
        Optional<String> lastError,
        boolean halted) {}
