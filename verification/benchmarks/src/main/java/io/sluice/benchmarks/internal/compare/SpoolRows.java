package io.sluice.benchmarks.internal.compare;

import static io.sluice.benchmarks.internal.compare.Target.Bound.AT_LEAST;
import static io.sluice.benchmarks.internal.compare.Target.Bound.AT_MOST;
import static io.sluice.benchmarks.internal.compare.Target.figure;
import static io.sluice.benchmarks.internal.compare.Target.ratio;
import static io.sluice.benchmarks.internal.load.Workload.BASE;

import io.sluice.benchmarks.internal.compare.Entrant.Destination;
import io.sluice.benchmarks.internal.compare.Row.Method;
import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.Metric;
import io.sluice.benchmarks.internal.load.Workload;
import io.sluice.benchmarks.internal.load.Workload.Pattern;
import java.util.List;

/** What a spool costs. Apache's client has none, so most of these hold Sluice against itself. */
final class SpoolRows {
    /** Of the base workload's records, this many take 1 GB in a spool. */
    private static final int GIGABYTE_RECORDS = 8_400_000;

    private static final Entrant WITHOUT = Entrant.sluice("without a spool", BASE);
    private static final Entrant WITH = Entrant.sluice("with a spool", BASE.pattern(Pattern.SPOOL_FLOOD));

    private static final Entrant PERIODIC =
            Entrant.sluice("with `spool.sync=periodic`", WITH.workload().setting("spool.sync", "periodic"));

    private SpoolRows() {}

    static List<Row> all() {
        return List.of(healthy(), down(), restart(), waiting());
    }

    private static Row healthy() {
        return new Row(
                "spool",
                "base with a spool, until Kafka has it all",
                Method.WARMED_UP,
                List.of(WITH, PERIODIC, WITHOUT, Entrant.of(ClientKind.APACHE, BASE)),
                List.of(
                        ratio(Metric.CPU, AT_MOST, 1.5).between(WITH.label(), WITHOUT.label()),
                        ratio(Metric.THROUGHPUT, AT_LEAST, 0.6).between(WITH.label(), WITHOUT.label()),
                        ratio(Metric.THROUGHPUT, AT_LEAST, 0.8).between(WITH.label(), PERIODIC.label())));
    }

    private static Row down() {
        Entrant large = outage("cluster gone, 1 GB", Pattern.SPOOL_CLUSTER_GONE, GIGABYTE_RECORDS);
        Entrant small = outage("cluster gone, 100 MB", Pattern.SPOOL_CLUSTER_GONE, GIGABYTE_RECORDS / 10);
        Entrant cold = outage("cluster never reached, 1 GB", Pattern.SPOOL_NO_CLUSTER, GIGABYTE_RECORDS);
        return new Row(
                "spool-down",
                "filling a spool while the cluster is down",
                Method.WARMED_UP,
                List.of(large, small, cold, WITH),
                List.of(
                        ratio(Metric.THROUGHPUT, AT_LEAST, 1).between(large.label(), WITH.label()),
                        ratio(Metric.THROUGHPUT, AT_LEAST, 1).between(cold.label(), WITH.label()),
                        ratio(Metric.RETAINED, AT_MOST, 1.25).between(large.label(), small.label())));
    }

    private static Row restart() {
        Entrant backlog = Entrant.sluice(
                "draining 1 GB", BASE.pattern(Pattern.SPOOL_RESTART).lines(GIGABYTE_RECORDS));
        return new Row(
                "spool-restart",
                "restart on a backlog of 1 GB",
                Method.WARMED_UP,
                List.of(backlog, WITHOUT),
                List.of(
                        figure(Metric.START_UP, AT_MOST, 2_000).between(backlog.label(), backlog.label()),
                        ratio(Metric.THROUGHPUT, AT_LEAST, 0.8).between(backlog.label(), WITHOUT.label())));
    }

    private static Row waiting() {
        Workload waiting = BASE.pattern(Pattern.SPOOL_WAITERS);
        Entrant many = Entrant.sluice("64 threads", waiting.threads(64));
        Entrant one = Entrant.sluice("1 thread", waiting);
        return new Row(
                "spool-waiting",
                "with a spool, each thread waiting for its record",
                Method.WARMED_UP,
                List.of(many, one),
                List.of(ratio(Metric.THROUGHPUT, AT_LEAST, 20).between(many.label(), one.label())));
    }

    private static Entrant outage(String label, Pattern pattern, int records) {
        return Entrant.sluice(label, BASE.pattern(pattern).lines(records)).to(Destination.OWN_MINI_BROKER);
    }
}
