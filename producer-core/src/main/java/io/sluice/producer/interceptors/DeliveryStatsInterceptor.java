package io.sluice.producer.interceptors;

import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Counts each topic's outcomes and latency, record by record. Several producers may share one.
 *
 * <p>Latency runs from the record's timestamp to its acknowledgement, in whole milliseconds. That is the time since
 * {@code send}, unless you set timestamps yourself or the topic uses {@code LogAppendTime}. The producer's {@code
 * delivery-latency} metrics do not depend on timestamps.
 *
 * @param <K> the key's type
 * @param <V> the value's type
 */
public final class DeliveryStatsInterceptor<K, V> implements ProducerInterceptor<K, V> {
    /**
     * One topic's figures.
     *
     * @param acknowledged records that were written
     * @param failed records that failed or were refused
     * @param meanLatency over the acknowledged records; zero if there are none
     * @param maxLatency likewise
     */
    public record Stats(long acknowledged, long failed, Duration meanLatency, Duration maxLatency) {}

    private final Clock clock;

    /** Guarded by this. */
    private final Map<String, Tally> tallies = new HashMap<>();

    public DeliveryStatsInterceptor() {
        this(Clock.systemUTC());
    }

    DeliveryStatsInterceptor(Clock clock) {
        this.clock = clock;
    }

    @Override
    public ProducerRecord<K, V> onSend(ProducerRecord<K, V> record) {
        return record;
    }

    @Override
    public synchronized void onAcknowledgement(RecordMetadata metadata, @Nullable Exception exception) {
        Tally tally = tallies.computeIfAbsent(metadata.topic(), topic -> new Tally());
        if (exception != null) {
            tally.failed++;
            return;
        }
        tally.acknowledged++;
        if (metadata.hasTimestamp()) tally.latencyMillis.accept(Math.max(0, clock.millis() - metadata.timestamp()));
    }

    /** The figures so far, by topic. */
    public synchronized Map<String, Stats> stats() {
        Map<String, Stats> stats = new TreeMap<>();
        tallies.forEach((topic, tally) -> stats.put(topic, tally.toStats()));
        return Collections.unmodifiableMap(stats);
    }

    /** Returns the figures so far and starts again, forgetting every topic. No outcome falls between two calls. */
    public synchronized Map<String, Stats> statsAndReset() {
        Map<String, Stats> stats = stats();
        tallies.clear();
        return stats;
    }

    private static final class Tally {
        final LongSummaryStatistics latencyMillis = new LongSummaryStatistics();
        long acknowledged;
        long failed;

        Stats toStats() {
            Duration mean = Duration.ofNanos(Math.round(latencyMillis.getAverage() * 1e6));
            return new Stats(acknowledged, failed, mean, Duration.ofMillis(Math.max(0, latencyMillis.getMax())));
        }
    }
}
