package io.sluice.producer.internal.telemetry;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import io.sluice.protocol.internal.message.GetTelemetrySubscriptionsResponse;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Turns readings into what a subscription asks for. One thread at a time, and never the Sender: it runs users' gauges. */
final class Payloads {
    /** A metric's identity to the broker. */
    record Series(String name, Map<String, String> attributes) {}

    /** The totals as they stood at a push, from which the next push's deltas are taken. */
    record Baseline(Map<Series, Double> totals, long timeMillis) {}

    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, passed on and never compared.
    record Payload(Codec codec, byte[] bytes, Baseline baseline) {}

    private final Map<String, String> resourceAttributes;
    private final long startMillis;
    private boolean hasWarned;

    Payloads(Map<String, String> resourceAttributes, long startMillis) {
        this.resourceAttributes = resourceAttributes;
        this.startMillis = startMillis;
    }

    Payload build(
            List<Reading> readings, GetTelemetrySubscriptionsResponse subscription, Baseline previous, long nowMillis) {
        boolean isDelta = subscription.deltaTemporality();
        long startNanos = TimeUnit.MILLISECONDS.toNanos(isDelta ? previous.timeMillis() : startMillis);
        MetricsData data = new MetricsData(resourceAttributes, TimeUnit.MILLISECONDS.toNanos(nowMillis));
        Set<Series> seen = new HashSet<>();
        Map<Series, Double> totals = new HashMap<>();
        for (Reading reading : readings) {
            Series series = seriesOf(reading);
            if (!isRequested(series.name(), subscription)
                    || !seen.add(series)
                    || !(read(reading) instanceof Number value)) {
                continue;
            }
            if (reading.isTotal()) {
                double total = value.doubleValue();
                double before = previous.totals().getOrDefault(series, 0.0);
                // A total below the last one has started again, as when a topic went idle and came back.
                data.addSum(
                        series.name(),
                        series.attributes(),
                        isDelta && before <= total ? total - before : total,
                        isDelta,
                        startNanos);
                totals.put(series, total);
            } else {
                data.addGauge(series.name(), series.attributes(), value);
            }
        }
        // Gzip is in the JDK, so a producer that compresses nothing else loads no native library for this.
        Codec codec =
                subscription.acceptedCompressionTypes().contains((byte) Codec.GZIP.id()) ? Codec.GZIP : Codec.NONE;
        return new Payload(codec, compress(codec, data.toBytes()), new Baseline(totals, nowMillis));
    }

    /** KIP-714 turns {@code producer-node-metrics}, {@code request-rate} into {@code ...producer.node.request.rate}. */
    private static Series seriesOf(Reading reading) {
        String name = "org.apache.kafka." + normalize(reading.group(), '.').replace(".metrics", "") + "."
                + normalize(reading.name(), '.');
        Map<String, String> attributes = new TreeMap<>();
        reading.tags().forEach((tag, value) -> attributes.put(normalize(tag, '_'), String.valueOf(value)));
        attributes.remove("client_id"); // The broker adds it.
        return new Series(name, attributes);
    }

    private static String normalize(String name, char separator) {
        return name.toLowerCase(Locale.ROOT).replace('-', separator);
    }

    /** For all metrics the KIP has one empty prefix, and Kafka's brokers send a star. */
    private static boolean isRequested(String name, GetTelemetrySubscriptionsResponse subscription) {
        return subscription.requestedMetrics().stream()
                .anyMatch(prefix -> prefix.equals("*") || name.startsWith(prefix));
    }

    private @Nullable Object read(Reading reading) {
        try {
            return reading.value().get();
        } catch (RuntimeException e) {
            if (!hasWarned) {
                hasWarned = true;
                LoggerFactory.getLogger(Payloads.class)
                        .warn("The metric {} threw, and is left out of the push to the broker", reading.name(), e);
            }
            return null;
        }
    }

    private static byte[] compress(Codec codec, byte[] plain) {
        try (Compressor compressor = codec.newCompressor(codec.defaultLevel())) {
            byte[] target = new byte[compressor.maxCompressedBytes(plain.length)];
            return Arrays.copyOf(target, compressor.compress(plain, 0, plain.length, target, 0));
        }
    }
}
