package io.sluice.producer.internal.spool;

import io.sluice.producer.internal.log.LogThrottle;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.log.Damage;
import io.sluice.spool.internal.log.Rejection;
import io.sluice.spool.internal.log.Spool;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the operator what no future can, since the futures succeeded long ago: by the log and by metrics. */
final class SpoolReporter {
    private static final Logger LOG = LoggerFactory.getLogger(Spooler.class);

    final AtomicLong deadLetters = new AtomicLong();
    final AtomicLong possibleDuplicates = new AtomicLong();
    final AtomicLong lostRecords = new AtomicLong();
    final AtomicLong damagedBytes = new AtomicLong();

    private final String directory;
    private final LogThrottle throttle = new LogThrottle();

    SpoolReporter(String directory) {
        this.directory = directory;
    }

    /** Any thread may call. */
    void onDamage(Damage damage) {
        damagedBytes.addAndGet(damage.bytes());
        LOG.error(
                "Spool {}: {}. Records there cannot be sent; all others will be. A damaged file is kept, with .damaged in its name",
                directory,
                damage.describe());
    }

    void onLostSoFar(long records) {
        long more = records - lostRecords.getAndSet(records);
        if (more > 0) LOG.error("Spool {}: {} records are damaged or missing, and are passed over", directory, more);
    }

    void onOpened(Spool spool, long records) {
        if (spool.tornBytes() > 0) {
            LOG.info(
                    "Spool {}: cut off {} bytes of a write that a crash had interrupted", directory, spool.tornBytes());
        }
        if (records == 0) return;
        LOG.info("Spool {}: {} records from an earlier run will be sent", directory, records);
        if (spool.lostPower()) {
            possibleDuplicates.addAndGet(records);
            LOG.warn(
                    "Spool {}: the machine stopped while spool.sync was periodic, so the last second's records may be"
                            + " missing, and the oldest of the {} that remain may be in Kafka already",
                    directory,
                    records);
        }
    }

    void onClosed(long records) {
        if (records > 0) LOG.warn("Spool {}: {} records stay for the next start", directory, records);
    }

    void onFailed(String explanation, @Nullable Throwable cause) {
        LOG.error("Every record now fails, since {}", explanation, cause);
    }

    void onWaiting(String topic, String why, long nowNanos) {
        if (throttle.isDue("waiting " + topic, nowNanos)) {
            LOG.warn("Spool {}: records for {} wait, since {}", directory, topic, why);
        }
    }

    void onFull(String why, long nowNanos) {
        if (throttle.isDue("full", nowNanos)) LOG.warn("Sending waits, since {}", why);
    }

    void onDeadLetters(PartitionKey key, int records, Rejection first, long nowNanos) {
        deadLetters.addAndGet(records);
        if (throttle.isDue("dead letters " + key.topic(), nowNanos)) {
            LOG.error(
                    "Spool {}: {} records for {} are refused for good, and kept in {}: {}",
                    directory,
                    records,
                    key,
                    Spool.DEAD_LETTER_FILE,
                    first.explanation());
        }
    }

    void onPossibleDuplicates(PartitionKey key, long records, long nowNanos) {
        possibleDuplicates.addAndGet(records);
        if (throttle.isDue("duplicates " + key.topic(), nowNanos)) {
            LOG.warn(
                    "Spool {}: {} records for {} may be written twice, since the broker can no longer tell whether it has them",
                    directory,
                    records,
                    key);
        }
    }

    void onTopicReplaced(String topic, long nowNanos) {
        if (throttle.isDue("replaced " + topic, nowNanos)) {
            LOG.warn(
                    "Spool {}: topic {} has been deleted and made again; its records go to the new one",
                    directory,
                    topic);
        }
    }
}
