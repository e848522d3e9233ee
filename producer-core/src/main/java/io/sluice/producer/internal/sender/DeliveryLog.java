package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.accumulator.OutgoingBatch;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.network.Clock;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs what brokers' answers reveal, without flooding. Refusals are told once for each topic and error: the first
 * partition to meet the error speaks for the others, of which there may be thousands.
 */
final class DeliveryLog {
    private static final Logger LOG = LoggerFactory.getLogger(DeliveryLog.class);

    /** An error that has not been seen for this long is news again. */
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** The brokers' default for {@code producer.id.expiration.ms}. */
    private static final long PRODUCER_ID_EXPIRATION_MILLIS = TimeUnit.DAYS.toMillis(1);

    private final Clock clock;

    /** By topic and error, the least recently seen first. */
    private final Map<String, Long> lastSeenNanos = new LinkedHashMap<>(16, 0.75f, true);

    private boolean warnedOfOldTimestamps;

    DeliveryLog(Clock clock) {
        this.clock = clock;
    }

    void onRefused(PartitionState<?> partition, BrokerError error, long nowNanos) {
        Iterator<Long> oldestFirst = lastSeenNanos.values().iterator();
        while (oldestFirst.hasNext() && nowNanos - oldestFirst.next() > QUIET_NANOS) {
            oldestFirst.remove();
        }
        if (lastSeenNanos.put(partition.topic.name() + " " + error.code(), nowNanos) == null) {
            partition.troubleIsLogged = true;
            LOG.warn("{} was refused a batch: {}", partition.name, error.getMessage());
        }
    }

    /** An append time of -1 means that the topic keeps the records' own timestamps. */
    void onAcknowledged(PartitionState<?> partition, OutgoingBatch batch, long appendTimeMillis) {
        if (partition.troubleIsLogged) {
            partition.troubleIsLogged = false;
            LOG.info("{} takes records again", partition.name);
        }
        if (!warnedOfOldTimestamps
                && batch.isNumbered()
                && appendTimeMillis < 0
                && clock.currentTimeMillis() - batch.maxTimestampMillis() > PRODUCER_ID_EXPIRATION_MILLIS) {
            warnedOfOldTimestamps = true;
            LOG.warn(
                    "Records for {} have timestamps over a day old. Brokers forget a producer by its records' timestamps,"
                            + " so a retry of such records can be written twice. For a backfill, raise the brokers'"
                            + " producer.id.expiration.ms above the records' age, or use LogAppendTime on the topic",
                    partition.name);
        }
    }
}
