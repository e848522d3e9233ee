package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.SequencingRules;
import io.sluice.producer.internal.accumulator.BatchSizing;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.sender.Scheduler;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * What all of a spool's topics and partitions work with.
 *
 * @param requestBytes how far a Produce request is filled
 */
record SpoolContext(
        DiskOrders orders,
        SpoolMemory memory,
        SpoolReporter reporter,
        SpoolEvents events,
        SequencingRules rules,
        Scheduler scheduler,
        Brokers brokers,
        Metadata metadata,
        Supplier<Backoff> backoffs,
        ProducerMetrics metrics,
        Clock clock,
        int requestBytes) {

    /** How large to make a batch from stored ones. That size is estimated, so it stays well below a request's. */
    int targetBytes(BatchSizing sizing) {
        return Math.min(sizing.targetWireBytes(), requestBytes / 2);
    }

    long ageNanos(long storedMillis) {
        return TimeUnit.MILLISECONDS.toNanos(Math.max(0, clock.currentTimeMillis() - storedMillis));
    }
}
