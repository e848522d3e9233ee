package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs the start and the end of a spell of refusals, once for each topic and error. The first partition to meet the error
 * speaks for the others, of which there may be thousands.
 */
final class RefusalLog {
    private static final Logger LOG = LoggerFactory.getLogger(RefusalLog.class);

    /** An error that has not been seen for this long is news again. */
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    private record Spell(String topic, ErrorCode error) {}

    private final Map<Spell, Long> lastSeenNanos = new HashMap<>();
    private final Set<PartitionState> announced = new HashSet<>();

    void onRefused(PartitionState lane, BrokerError error, long nowNanos) {
        Long before = lastSeenNanos.put(new Spell(lane.topic.name(), error.code()), nowNanos);
        if (before == null || nowNanos - before > QUIET_NANOS) {
            announced.add(lane);
            LOG.warn("{} was refused a batch: {}", lane.queue.partition(), error.getMessage());
        }
    }

    void onAcknowledged(PartitionState lane) {
        if (announced.remove(lane)) {
            LOG.info("{} takes records again", lane.queue.partition());
        }
    }
}
