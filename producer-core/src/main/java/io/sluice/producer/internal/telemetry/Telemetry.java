package io.sluice.producer.internal.telemetry;

import io.sluice.producer.internal.config.MetricSettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metrics.Definition;
import io.sluice.producer.internal.metrics.MetricGroup;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.network.Offload;
import io.sluice.protocol.internal.wire.ApiKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Starts a {@link MetricsPush} once a broker lists its requests, which only one with a telemetry plug-in does. Until then
 * it sends nothing, sets no timer and loads no other class. Sender thread only, except where noted.
 */
public final class Telemetry {
    private static final long NEVER = Long.MAX_VALUE;

    /** What a {@link MetricsPush} works with. */
    public record Surroundings(
            Settings settings, Brokers brokers, Offload offload, Clock clock, RandomGenerator random) {}

    private final Surroundings surroundings;
    private final Brokers brokers;
    private final ProducerMetrics metrics;
    private final boolean isEnabled;
    private final long startMillis;

    /** Replaced if it was completed as empty and a broker then gains the plug-in. */
    private volatile CompletableFuture<Optional<UUID>> instanceId = new CompletableFuture<>();

    private volatile @Nullable Supplier<List<Reading>> applicationMetrics;
    private volatile boolean isIdWanted;
    private @Nullable MetricsPush push;
    private long connectionsSeen;

    public Telemetry(Surroundings surroundings, ProducerMetrics metrics) {
        this.surroundings = surroundings;
        this.brokers = surroundings.brokers();
        this.metrics = metrics;
        this.isEnabled = surroundings.settings().get(MetricSettings.ENABLE_METRICS_PUSH);
        this.startMillis = surroundings.clock().currentTimeMillis();
    }

    /**
     * The id that the cluster gives this producer, or empty if it takes no metrics. Any thread; the caller wakes the Sender.
     *
     * @throws IllegalStateException if pushing is turned off
     */
    public CompletableFuture<Optional<UUID>> instanceId() {
        if (!isEnabled) {
            throw new IllegalStateException("There is no client instance id; set enable.metrics.push=true to get one");
        }
        isIdWanted = true;
        return instanceId;
    }

    /** Offers these beside the producer's own. The supplier is called on a worker thread. Any thread. */
    public void alsoOffer(Supplier<List<Reading>> readings) {
        applicationMetrics = readings;
    }

    public void advance(long nowNanos) {
        if (push == null && isEnabled) {
            startIfOffered(nowNanos);
        }
        if (push != null) {
            push.advance(nowNanos);
        }
    }

    public long nextDeadlineNanos() {
        return push == null ? NEVER : push.nextDeadlineNanos();
    }

    /** Sends the last push, if a broker is subscribed and connected. The future never fails. */
    public CompletableFuture<Void> finish(long nowNanos) {
        return push == null ? CompletableFuture.completedFuture(null) : push.finish(nowNanos);
    }

    /** The producer has closed or broken. Any thread. */
    public void release() {
        instanceId.complete(Optional.empty());
    }

    private void startIfOffered(long nowNanos) {
        if (connectionsSeen != brokers.connectionsMade()) {
            connectionsSeen = brokers.connectionsMade();
            if (brokers.connectedOffering(ApiKey.GET_TELEMETRY_SUBSCRIPTIONS) != null) {
                if (instanceId.isDone()) {
                    instanceId = new CompletableFuture<>();
                }
                push = new MetricsPush(surroundings, this::readings, instanceId, startMillis);
            } else if (brokers.anyIsConnected()) {
                instanceId.complete(Optional.empty());
            }
        }
        if (isIdWanted && !instanceId.isDone()) {
            brokers.anyReady(nowNanos); // It dials, since a producer that has sent nothing has no connection.
        }
    }

    private List<Reading> readings() {
        List<Reading> readings = new ArrayList<>();
        for (MetricGroup group : metrics.groups()) {
            Map<String, String> tags = group.tags();
            for (Definition metric : group.definitions()) {
                readings.add(
                        new Reading(group.name(), metric.name(), tags, metric.isTotal(), () -> metric.valueIn(group)));
            }
        }
        Supplier<List<Reading>> application = applicationMetrics;
        if (application != null) {
            readings.addAll(application.get());
        }
        return readings;
    }
}
