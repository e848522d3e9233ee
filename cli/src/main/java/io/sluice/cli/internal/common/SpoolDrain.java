package io.sluice.cli.internal.common;

import io.sluice.producer.Metric;
import io.sluice.producer.MetricName;
import io.sluice.producer.Producer;
import io.sluice.producer.SluiceException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Watches a producer's spool empty, with a progress bar. */
public final class SpoolDrain {
    private static final Duration GLANCE = Duration.ofMillis(200);

    private final Producer<?, ?> producer;
    private final Terminal terminal;

    public SpoolDrain(Producer<?, ?> producer, Terminal terminal) {
        this.producer = producer;
        this.terminal = terminal;
    }

    public long waitingRecords() {
        return metric("spool-records");
    }

    /** How many records this producer has put into the dead-letter file. */
    public long deadLetters() {
        return metric("spool-dead-letters");
    }

    public long possibleDuplicates() {
        return metric("spool-possible-duplicates");
    }

    public long lostRecords() {
        return metric("spool-lost-records");
    }

    public long damagedBytes() {
        return metric("spool-damaged-bytes");
    }

    /**
     * Waits until the spool is empty, Ctrl-C comes, or no record has left it for so long.
     *
     * @return why records are left, or null if none is
     */
    public @Nullable String await(Duration patience, boolean showsProgress) {
        long startNanos = System.nanoTime();
        long movedNanos = startNanos;
        long totalRecords = waitingRecords();
        long totalBytes = metric("spool-bytes");
        long left = totalRecords;
        try {
            while (!producer.awaitBacklog(GLANCE)) {
                long nowNanos = System.nanoTime();
                long nowLeft = waitingRecords();
                if (nowLeft != left) movedNanos = nowNanos;
                left = nowLeft;
                if (terminal.interruption().isRaised()) return "interrupted";
                if (Duration.ofNanos(nowNanos - movedNanos).compareTo(patience) > 0) return lastError();
                if (showsProgress) {
                    long sentBytes = Math.max(1, totalBytes - metric("spool-bytes"));
                    terminal.showStatus(ProgressLine.describe(
                            terminal.columns(),
                            sentBytes,
                            totalBytes,
                            Math.max(0, totalRecords - left - deadLetters()),
                            deadLetters(),
                            (nowNanos - startNanos) / 1e9));
                }
            }
            return null;
        } catch (SluiceException | IllegalStateException stopped) {
            return String.valueOf(stopped.getMessage());
        } finally {
            terminal.clearStatus();
        }
    }

    private String lastError() {
        return producer.partitionStatus().stream()
                .flatMap(status -> status.lastError().stream())
                .findFirst()
                .orElse("the cluster does not answer");
    }

    private long metric(String name) {
        for (Map.Entry<MetricName, ? extends Metric> metric : producer.metrics().entrySet()) {
            if (metric.getKey().name().equals(name)) {
                return ((Number) metric.getValue().metricValue()).longValue();
            }
        }
        throw new IllegalArgumentException("There is no metric " + name);
    }
}
