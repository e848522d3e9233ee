package io.sluice.producer.internal.pacing;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** A steady stream of records on one connection, in simulated time, to a broker that serves requests in turn. */
final class ModelConnection {
    static final long MILLISECOND = 1_000_000;
    private static final long TICK_NANOS = MILLISECOND / 4;

    /** Service times vary evenly by {@code jitter} to both sides, and one request in 200 also meets a pause. */
    record Cluster(double roundTripMillis, double serviceMillis, double jitter, double pauseMillis) {}

    private record Request(long sentNanos, long answerNanos, List<Long> records) {}

    private final @Nullable Pacer pacer;
    private final int maxInFlight;
    private final SplittableRandom random;
    private final ArrayDeque<Request> inFlight = new ArrayDeque<>();
    private List<Long> open = new ArrayList<>();
    private long nowNanos;
    private long brokerFreeNanos;
    private boolean held;

    /** With no pacer, a request leaves whenever the in-flight limit allows. */
    ModelConnection(@Nullable Pacer pacer, int maxInFlight, long seed) {
        this.pacer = pacer;
        this.maxInFlight = maxInFlight;
        this.random = new SplittableRandom(seed);
    }

    /** Returns the latencies of the records that were acknowledged in this time. */
    Latencies run(Cluster cluster, int recordsPerSecond, double millis) {
        List<Long> latencies = new ArrayList<>();
        for (long endNanos = nowNanos + nanos(millis); nowNanos < endNanos; nowNanos += TICK_NANOS) {
            if (random.nextDouble() < recordsPerSecond * TICK_NANOS / 1e9) open.add(nowNanos);
            while (!inFlight.isEmpty() && inFlight.element().answerNanos() <= nowNanos) {
                Request answered = inFlight.remove();
                answered.records().forEach(createdNanos -> latencies.add(nowNanos - createdNanos));
                if (pacer != null) pacer.onAnswered(answered.sentNanos(), nowNanos);
            }
            if (open.isEmpty()) continue;
            if (inFlight.size() < maxInFlight && (pacer == null || pacer.nextRequestNanos() <= nowNanos)) {
                send(cluster);
            } else {
                held = true;
            }
        }
        return new Latencies(latencies.stream().sorted().toList());
    }

    private void send(Cluster cluster) {
        double serviceMillis = cluster.serviceMillis() * (1 + cluster.jitter() * random.nextDouble(-1, 1))
                + (random.nextInt(200) == 0 ? cluster.pauseMillis() : 0);
        long oneWayNanos = nanos(cluster.roundTripMillis() / 2);
        brokerFreeNanos = Math.max(brokerFreeNanos, nowNanos + oneWayNanos) + nanos(serviceMillis);
        inFlight.add(new Request(nowNanos, brokerFreeNanos + oneWayNanos, open));
        if (pacer != null) pacer.onSent(held, nowNanos);
        open = new ArrayList<>();
        held = false;
    }

    private static long nanos(double millis) {
        return (long) (millis * MILLISECOND);
    }

    record Latencies(List<Long> sortedNanos) {
        double millisAt(double quantile) {
            return (double) sortedNanos.get((int) (quantile * sortedNanos.size())) / MILLISECOND;
        }
    }
}
