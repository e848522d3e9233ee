package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.accumulator.OutgoingBatch;
import io.sluice.producer.internal.log.LogThrottle;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.network.Clock;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs what brokers' answers reveal, without flooding. A refusal is logged once a minute for each topic and error, under
 * the name of the first partition that meets it, since thousands of others may meet it too.
 */
final class DeliveryLog {
    private static final Logger LOG = LoggerFactory.getLogger(DeliveryLog.class);

    /** The brokers' default for {@code producer.id.expiration.ms}. */
    private static final long PRODUCER_ID_EXPIRATION_MILLIS = TimeUnit.DAYS.toMillis(1);

    private final Clock clock;

    private final LogThrottle throttle = new LogThrottle();
    private boolean warnedOfOldTimestamps;

    DeliveryLog(Clock clock) {
        this.clock = clock;
    }

    static boolean hasOldTimestamps(OutgoingBatch batch, Clock clock) {
        return clock.currentTimeMillis() - batch.maxTimestampMillis() > PRODUCER_ID_EXPIRATION_MILLIS;
    }

    void onRefused(PartitionState<?> partition, BrokerError error, long nowNanos) {
        if (throttle.isDue(partition.topic.name() + " " + error.code(), nowNanos)) {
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
        if (!warnedOfOldTimestamps && batch.isNumbered() && appendTimeMillis < 0 && hasOldTimestamps(batch, clock)) {
            warnedOfOldTimestamps = true;
            LOG.warn(
                    "Records for {} have timestamps over a day old. Brokers forget a producer by its records' timestamps,"
                            + " so a retry of such records can be written twice. For a backfill, raise the brokers'"
                            + " producer.id.expiration.ms above the records' age, or use LogAppendTime on the topic",
                    partition.name);
        }
    }
}
