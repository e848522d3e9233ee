package io.sluice.kafka;

import java.time.Duration;

/**
 * The state of a {@link SluiceProducerFactory}'s spool at one moment.
 *
 * @param hasRoom false while the spool or its disk is full, or the spool has failed, so that {@code send} cannot succeed
 * @param backlogRecords the records that Kafka does not have yet
 * @param backlogBytes what they take on disk
 * @param oldestRecordAge how long the oldest of them has waited; zero if there is none
 * @param deadLetters the records in the dead-letter file, from earlier runs too
 */
public record SpoolStatus(
        boolean hasRoom, long backlogRecords, long backlogBytes, Duration oldestRecordAge, long deadLetters) {}
