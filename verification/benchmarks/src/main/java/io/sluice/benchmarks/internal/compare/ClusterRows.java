package io.sluice.benchmarks.internal.compare;

import static io.sluice.benchmarks.internal.compare.Target.Bound.AT_LEAST;
import static io.sluice.benchmarks.internal.compare.Target.Bound.AT_MOST;

import io.sluice.benchmarks.internal.compare.Entrant.Destination;
import io.sluice.benchmarks.internal.compare.Row.Method;
import io.sluice.benchmarks.internal.compare.Target.Bound;
import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.FrozenFollowerLoad;
import io.sluice.benchmarks.internal.load.Metric;
import io.sluice.benchmarks.internal.load.Workload;
import io.sluice.benchmarks.internal.load.Workload.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** An application that sends keyed strings through Apache's API, with and without the agent, to several clusters. */
final class ClusterRows {
    /** The rates of the chart of latency, in records per second. */
    static final List<Integer> CHARTED_RATES = List.of(200, 2_000, 10_000, 30_000);

    private static final int USUAL_RATE = 2_000;
    private static final String SLUICE = ClientKind.AGENT.title();
    private static final String APACHE = ClientKind.APACHE.title();

    private static final Workload TEXT = Workload.BASE.valueBytes(400).asText();
    private static final Workload STEADY = TEXT.pacedAt(USUAL_RATE);
    private static final Workload WAITING = TEXT.pattern(Pattern.SYNCHRONOUS).threads(32);
    private static final Workload TRANSACTIONS = TEXT.inGroupsOf(10).transactional();
    private static final Workload KILOBYTES = TEXT.valueBytes(1_024);
    private static final Workload LARGE_BATCHES = KILOBYTES.setting("batch.size", 262_144);

    /** Half of the default {@code buffer.memory} every 250 ms, in records of 1 KiB per second. */
    private static final int HALF_THE_BUFFER_PER_REQUEST = (16 << 20) / 1_024 * 4;

    private ClusterRows() {}

    /** Clusters where a request takes time, so that latency and rate depend on how requests are paced. */
    static List<Row> delayed() {
        return List.of(
                latency(
                        zonesAt(USUAL_RATE),
                        "zones: 2,000 records/s",
                        Destination.ZONES,
                        STEADY,
                        ratio(Metric.P50, AT_MOST, 1.0 / 3),
                        ratio(Metric.P99, AT_MOST, 0.5)),
                latency(
                        "zones-waiting",
                        "zones: 32 threads that each wait",
                        Destination.ZONES,
                        WAITING,
                        ratio(Metric.P50, AT_MOST, 0.5),
                        ratio(Metric.THROUGHPUT, AT_LEAST, 2)),
                delayed(
                        "zones-transactions",
                        "zones: transactions of 10 records",
                        both(Destination.ZONES, TRANSACTIONS, 2),
                        ratio(Metric.P50, AT_MOST, 2.0 / 3)),
                latency(
                        "slow-2000",
                        "slow: 2,000 records/s",
                        Destination.SLOW,
                        STEADY,
                        ratio(Metric.P50, AT_MOST, 0.3)),
                delayed(
                        "slow-flood",
                        "slow: flood of 1 KB, both at `batch.size=262144`",
                        both(Destination.SLOW, LARGE_BATCHES, 3),
                        ratio(Metric.THROUGHPUT, AT_LEAST, 1.4)),
                frozenFollower(),
                latency("far-2000", "far: 2,000 records/s", Destination.FAR, STEADY, ratio(Metric.P50, AT_MOST, 1)),
                latency(
                        "far-waiting",
                        "far: 32 threads that each wait",
                        Destination.FAR,
                        WAITING,
                        ratio(Metric.THROUGHPUT, AT_LEAST, 1)),
                delayed(
                        "far-flood",
                        "far: flood of 1 KB, both at `batch.size=262144`",
                        both(Destination.FAR, LARGE_BATCHES, 2),
                        ratio(Metric.THROUGHPUT, AT_LEAST, 2)),
                objectStore("serial", Destination.SERIAL_OBJECT_STORE),
                objectStore("pipelining", Destination.PIPELINING_OBJECT_STORE));
    }

    /** The other points of the chart of latency against rate. */
    static List<Row> rates() {
        return CHARTED_RATES.stream()
                .filter(rate -> rate != USUAL_RATE)
                .map(rate -> delayed(
                        zonesAt(rate),
                        String.format(Locale.ROOT, "zones: %,d records/s", rate),
                        both(Destination.ZONES, TEXT.pacedAt(rate), 1),
                        ratio(Metric.P50, AT_MOST, 1),
                        ratio(Metric.P99, AT_MOST, 1)))
                .toList();
    }

    /** One broker on loopback, where CPU is what differs. */
    static List<Row> near() {
        return List.of(
                near(
                        "headers",
                        "three headers, 20 topics",
                        TEXT.headers(3).topics(20),
                        ratio(Metric.CPU, AT_MOST, 0.3)),
                near(
                        "transactions",
                        "transactions of 10 records",
                        TRANSACTIONS,
                        ratio(Metric.CPU, AT_MOST, 0.6),
                        ratio(Metric.P50, AT_MOST, 1),
                        // The median does not show how many transactions meet the broker's sleep of 20 ms.
                        ratio(Metric.P99, AT_MOST, 1),
                        ratio(Metric.THROUGHPUT, AT_LEAST, 1)),
                near("flush", "`flush` after each 100 records", TEXT.inGroupsOf(100), ratio(Metric.CPU, AT_MOST, 0.5)),
                near(
                        "waiting",
                        "32 threads that each wait, both at `linger.ms=0`",
                        WAITING.setting("linger.ms", 0),
                        ratio(Metric.CPU, AT_MOST, 0.6),
                        ratio(Metric.THROUGHPUT, AT_LEAST, 1.2)));
    }

    static String zonesAt(int recordsPerSecond) {
        return "zones-" + recordsPerSecond;
    }

    /** Apache's client also runs with fewer requests in flight, and Sluice is held to the best of its three results. */
    private static Row latency(String name, String title, Destination cluster, Workload workload, Target... targets) {
        // A run on the slow cluster must be long beside the half second for which Apache's records wait.
        int length = cluster == Destination.SLOW ? 2 : 1;
        List<Entrant> entrants = new ArrayList<>(both(cluster, workload, length));
        List<String> apaches = new ArrayList<>(List.of(APACHE));
        for (int inFlight = 1; inFlight <= 2; inFlight++) {
            Workload tuned = workload.setting("max.in.flight.requests.per.connection", inFlight);
            String label = APACHE + " with " + inFlight + " in flight";
            entrants.add(Entrant.of(ClientKind.APACHE, tuned)
                    .named(label)
                    .to(cluster)
                    .longer(length));
            apaches.add(label);
        }
        Target nearTheBest = ratio(Metric.P50, AT_MOST, 1.1).againstTheBestOf(apaches);
        return delayed(
                name,
                title,
                entrants,
                Stream.concat(Stream.of(targets), Stream.of(nearTheBest)).toArray(Target[]::new));
    }

    private static Row frozenFollower() {
        Workload workload = TEXT.pattern(Pattern.FROZEN_FOLLOWER).partitions(FrozenFollowerLoad.REPLICAS.size());
        return new Row(
                "frozen-follower",
                "zones: the other four partitions, while the follower of two is frozen for 8 s",
                Method.NOT_WARMED_UP,
                both(Destination.ZONES, workload, 1),
                List.of(ratio(Metric.LONGEST_WAIT, AT_MOST, 1.0 / 8)));
    }

    private static Row objectStore(String kind, Destination cluster) {
        return delayed(
                "object-store-" + kind,
                "object store, " + kind + ": flood of 1 KB",
                both(cluster, KILOBYTES.partitions(48), 3),
                Target.figure(Metric.THROUGHPUT, AT_LEAST, HALF_THE_BUFFER_PER_REQUEST)
                        .between(SLUICE, APACHE));
    }

    private static Row delayed(String name, String title, List<Entrant> entrants, Target... targets) {
        return new Row(name, title, Method.BRIEFLY_WARMED_UP, entrants, List.of(targets));
    }

    private static Row near(String name, String title, Workload workload, Target... targets) {
        return new Row("near-" + name, title, Method.WARMED_UP, both(Destination.KAFKA, workload, 1), List.of(targets));
    }

    private static List<Entrant> both(Destination cluster, Workload workload, int lengthFactor) {
        return Stream.of(ClientKind.AGENT, ClientKind.APACHE)
                .map(client -> Entrant.of(client, workload).to(cluster).longer(lengthFactor))
                .toList();
    }

    private static Target ratio(Metric metric, Bound bound, double limit) {
        return Target.ratio(metric, bound, limit).between(SLUICE, APACHE);
    }
}
