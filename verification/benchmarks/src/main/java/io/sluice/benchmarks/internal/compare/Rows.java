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
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Everything that is compared, with the targets. Each client is at its defaults unless a row says otherwise. */
final class Rows {
    static final String BASE_NAME = "base";

    /** Cost per record counts as flat when ten times the load raises it by no more than this factor. */
    private static final double FLAT = 1.25;

    private static final int SMALL_BUFFER_MIB = 8;
    private static final int MILLION = 1_000_000;

    static final List<Section> SECTIONS = List.of(
            new Section("rates", ClusterRows.rates()),
            new Section("clusters", ClusterRows.delayed()),
            new Section("applications", ClusterRows.near()),
            new Section("base", List.of(base())),
            new Section("routes", RouteRows.all()),
            new Section("workloads", throughput()),
            new Section("early", early()),
            new Section("latency", latency()),
            new Section("scaling", scaling()),
            new Section("outages", outages()),
            new Section("spool", SpoolRows.all()),
            new Section("mini-broker", miniBroker()),
            new Section("command", commands()));

    static final List<Row> ALL =
            SECTIONS.stream().flatMap(section -> section.rows().stream()).toList();

    /** Many records, and many small requests. It is not reported. */
    static final Row BROKER_WARM_UP = new Row(
            "warm-up",
            "warm-up",
            Method.NOT_WARMED_UP,
            List.of(
                    Entrant.of(ClientKind.BARE_LOOP, BASE),
                    Entrant.of(ClientKind.SLUICE, batchesOf(1_024)).longer(3)),
            List.of());

    private Rows() {}

    static Optional<Row> named(String name) {
        return ALL.stream().filter(row -> row.name().equalsIgnoreCase(name)).findFirst();
    }

    private static List<Row> throughput() {
        Target sameWire = ratio(Metric.WIRE, AT_MOST, 1);
        return List.of(
                row(
                        "batch-256k",
                        "both at `batch.size=262144`, `linger.ms=5`",
                        both(batchesOf(262_144)),
                        cpuShare(3),
                        ratio(Metric.THROUGHPUT, AT_LEAST, 2)),
                row("batch-16k", "both at `batch.size=16384`, `linger.ms=5`", both(batchesOf(16_384)), cpuShare(3)),
                row("no-keys", "no keys", both(BASE.withoutKeys()), cpuShare(4)),
                row("threads", "8 threads", both(BASE.threads(8)), cpuShare(4)),
                row(
                        "virtual-threads",
                        "10,000 virtual threads, JDK 25",
                        both(BASE.threads(10_000).onVirtualThreads()),
                        cpuShare(4)),
                row("partitions", "1,000 partitions", both(BASE.partitions(1_000)), cpuShare(4)),
                row("large-values", "4 KiB values", both(BASE.valueBytes(4_096)), cpuShare(3)),
                row("lz4", "lz4", both(BASE.setting("compression.type", "lz4")), cpuShare(2), sameWire),
                row("zstd", "zstd", both(BASE.setting("compression.type", "zstd")), cpuShare(2), sameWire),
                row("tls", "over TLS", both(BASE, entrant -> entrant.to(Destination.KAFKA_OVER_TLS)), cpuShare(3)));
    }

    private static List<Row> early() {
        Target threeTenths = ratio(Metric.CPU, AT_MOST, 0.3);
        Workload snappy =
                BASE.setting("compression.type", "snappy").valueBytes(700).threads(3);
        return List.of(
                early("base", "base", BASE, 3, threeTenths),
                early(
                        "new-threads",
                        "a second burst, from 4 new threads",
                        BASE.threads(4).fromNewThreads(),
                        1,
                        threeTenths),
                early("no-keys", "no keys", BASE.withoutKeys(), 3, threeTenths),
                early("threads", "8 threads", BASE.threads(8), 3, threeTenths),
                early(
                        "batch-16k",
                        "both at `batch.size=16384`",
                        BASE.setting("batch.size", 16_384),
                        3,
                        ratio(Metric.CPU, AT_MOST, 0.4)),
                early("lz4", "lz4", BASE.setting("compression.type", "lz4"), 1, cpuShare(2)),
                early("snappy", "snappy, 700-byte values, 3 threads", snappy, 1, cpuShare(2)),
                early("partitions", "1,000 partitions", BASE.partitions(1_000), 1, cpuShare(2)),
                new Row(
                        "first-million",
                        "the first million, constructor included",
                        Method.EARLY,
                        both(BASE.early(0, MILLION)),
                        List.of(cpuShare(3))),
                inliningBarrier());
    }

    /** What keeping the JIT from inlining the slow path into every caller gains. */
    private static Row inliningBarrier() {
        Workload early = BASE.early(MILLION, MILLION);
        Entrant with = Entrant.sluice("with it", early);
        Entrant without = Entrant.sluice("without", early.jvmOption("-Dsluice.internal.inline=true"));
        return new Row(
                "inlining-barrier",
                "early (1 million): Sluice's `InliningBarrier`",
                Method.EARLY,
                List.of(with, without),
                List.of(ratio(Metric.CPU, AT_MOST, 0.9).between(with.label(), without.label())));
    }

    private static Row early(String name, String title, Workload workload, int millions, Target target) {
        return new Row(
                "early-" + name,
                "early (" + millions + " million): " + title,
                Method.EARLY,
                both(workload.early(millions * MILLION, millions * MILLION)),
                List.of(target));
    }

    private static Row base() {
        String writer = ClientKind.WRITER.title();
        String adapter = ClientKind.ADAPTER.title();
        String apache = ClientKind.APACHE.title();
        String bareLoop = ClientKind.BARE_LOOP.title();
        return row(
                BASE_NAME,
                "base",
                Stream.of(
                                ClientKind.SLUICE,
                                ClientKind.APACHE,
                                ClientKind.ADAPTER,
                                ClientKind.WRITER,
                                ClientKind.LIBRDKAFKA,
                                ClientKind.BARE_LOOP)
                        .map(client -> Entrant.of(client, BASE))
                        .toList(),
                ratio(Metric.CPU, AT_MOST, 0.3),
                ratio(Metric.THROUGHPUT, AT_LEAST, 2.5),
                figure(Metric.ALLOCATED, AT_MOST, 128),
                ratio(Metric.CPU, AT_MOST, 0.4).between(adapter, apache),
                figure(Metric.ALLOCATED, AT_MOST, 160).between(adapter, apache),
                ratio(Metric.CPU, AT_MOST, 1.4).between(writer, bareLoop),
                ratio(Metric.THROUGHPUT, AT_LEAST, 0.9).between(writer, bareLoop),
                figure(Metric.ALLOCATED, AT_MOST, 2).between(writer, apache));
    }

    private static List<Row> latency() {
        Workload synchronous = BASE.pattern(Pattern.SYNCHRONOUS);
        Target sameP99 = ratio(Metric.P99, AT_MOST, 1);
        return List.of(
                row("sync", "synchronous send", both(synchronous), ratio(Metric.P50, AT_MOST, 1.0 / 8)),
                row(
                        "spring-sync",
                        "`KafkaTemplate.send(...).get()`",
                        List.of(
                                Entrant.of(ClientKind.SPRING_ON_SLUICE, synchronous),
                                Entrant.of(ClientKind.SPRING_ON_APACHE, synchronous)),
                        ratio(Metric.P50, AT_MOST, 1.0 / 8)
                                .between(ClientKind.SPRING_ON_SLUICE.title(), ClientKind.SPRING_ON_APACHE.title())),
                row(
                        "sync-no-linger",
                        "synchronous send, both at `linger.ms=0`",
                        both(synchronous.setting("linger.ms", 0)),
                        ratio(Metric.P50, AT_MOST, 1),
                        sameP99),
                // Longer, because the process's CPU clock moves in steps of 10 ms and little CPU is used.
                row(
                        "paced",
                        "paced at 100,000 records/s",
                        both(BASE.pacedAt(100_000), entrant -> entrant.longer(2)),
                        sameP99,
                        cpuShare(2)),
                new Row(
                        "cold-start",
                        "new JVM, constructor to first acknowledgement",
                        Method.NEW_PRODUCER_EACH_RUN,
                        both(BASE),
                        List.of(ratio(Metric.START_UP, AT_MOST, 1.0 / 3))));
    }

    private static List<Row> scaling() {
        return List.of(
                flat(
                        "records",
                        Entrant.sluice("short runs", BASE),
                        Entrant.sluice("runs ten times as long", BASE).longer(10)),
                flat(
                        "threads",
                        Entrant.sluice("8 threads", BASE.threads(8)),
                        Entrant.sluice("80 threads", BASE.threads(80))),
                flat("topics", Entrant.sluice("1 topic", BASE), Entrant.sluice("10 topics", BASE.topics(10))),
                new Row(
                        "idle",
                        "idle after a send",
                        Method.NOT_WARMED_UP,
                        both(BASE.pattern(Pattern.IDLE), entrant -> entrant.longer(2)),
                        List.of(figure(Metric.IDLE_CPU, AT_MOST, 100))));
    }

    private static List<Row> outages() {
        return List.of(frozen(2), frozen(500), down(1, 1), down(1, 10_000), down(100_000, 1), down(100_000, 10_000));
    }

    private static List<Row> miniBroker() {
        Entrant real = Entrant.sluice("Apache Kafka", BASE);
        Entrant mini = Entrant.sluice("mini-broker", BASE).to(Destination.MINI_BROKER);
        Entrant three = Entrant.sluice("mini-broker with 3 nodes", BASE)
                .to(Destination.MINI_BROKER)
                .onNodes(3);
        Target tenth = ratio(Metric.START_UP, AT_MOST, 0.1);
        return List.of(
                new Row(
                        "mini-broker-start",
                        "new JVM, from nothing to a broker's first acknowledgement",
                        Method.NEW_BROKER_EACH_RUN,
                        List.of(mini, three, real),
                        List.of(tenth.between(mini.label(), real.label()), tenth.between(three.label(), real.label()))),
                row(
                        "mini-broker-ingest",
                        "base, from Sluice into either broker",
                        List.of(mini, real),
                        ratio(Metric.THROUGHPUT, AT_LEAST, 1).between(mini.label(), real.label())));
    }

    private static List<Row> commands() {
        Workload gigabyte = BASE.lines(10_000_000);
        Workload oneLine = BASE.lines(1);
        Entrant tenth = Entrant.sluice("100 MB", BASE.lines(1_000_000));
        String sluice = ClientKind.SLUICE.title();
        Target third = ratio(Metric.DURATION, AT_MOST, 1.0 / 3).between(sluice, ClientKind.CONSOLE_PRODUCER.title());
        return List.of(
                new Row(
                        "file",
                        "`sluice produce`, 1 GB of lines",
                        Method.NEW_COMMAND_EACH_RUN,
                        List.of(
                                Entrant.of(ClientKind.SLUICE, gigabyte),
                                Entrant.of(ClientKind.CONSOLE_PRODUCER, gigabyte),
                                Entrant.of(ClientKind.KCAT, gigabyte),
                                tenth),
                        List.of(
                                third,
                                ratio(Metric.DURATION, AT_MOST, 1).between(sluice, ClientKind.KCAT.title()),
                                ratio(Metric.DURATION, AT_MOST, 10 * FLAT).between(sluice, tenth.label()))),
                new Row(
                        "one-line",
                        "`sluice produce`, one line",
                        Method.NEW_COMMAND_EACH_RUN,
                        List.of(
                                Entrant.of(ClientKind.SLUICE, oneLine),
                                Entrant.of(ClientKind.CONSOLE_PRODUCER, oneLine)),
                        List.of(third)));
    }

    private static Row flat(String what, Entrant small, Entrant large) {
        Target flat = ratio(Metric.CPU, AT_MOST, FLAT).between(large.label(), small.label());
        return row(what + "-x10", "Sluice at ten times the " + what, List.of(large, small), flat);
    }

    private static Row frozen(int partitions) {
        return new Row(
                "frozen-" + partitions,
                "sending to healthy partitions while a broker that leads " + partitions + " is frozen",
                Method.NOT_WARMED_UP,
                both(
                        BASE.pattern(Pattern.FROZEN_BROKER).partitions(partitions),
                        entrant -> entrant.to(Destination.OWN_MINI_BROKER)),
                List.of(figure(Metric.RATE_KEPT, AT_LEAST, 80)));
    }

    private static Row down(int valueBytes, int partitions) {
        Workload workload = BASE.pattern(Pattern.CLUSTER_DOWN)
                .valueBytes(valueBytes)
                .partitions(partitions)
                .setting("buffer.memory", SMALL_BUFFER_MIB << 20);
        return new Row(
                "down-" + valueBytes + "b-" + partitions + "p",
                String.format(
                        Locale.ROOT,
                        "cluster down, %d MiB buffer full of %,d-byte records for %,d partition%s",
                        SMALL_BUFFER_MIB,
                        valueBytes,
                        partitions,
                        partitions == 1 ? "" : "s"),
                Method.NOT_WARMED_UP,
                both(workload, entrant -> entrant.to(Destination.OWN_MINI_BROKER)),
                List.of(figure(Metric.RETAINED, AT_MOST, 1.5 * SMALL_BUFFER_MIB)));
    }

    private static Row row(String name, String title, List<Entrant> entrants, Target... targets) {
        return new Row(name, title, Method.WARMED_UP, entrants, List.of(targets));
    }

    private static List<Entrant> both(Workload workload) {
        return both(workload, UnaryOperator.identity());
    }

    private static List<Entrant> both(Workload workload, UnaryOperator<Entrant> change) {
        return Stream.of(ClientKind.SLUICE, ClientKind.APACHE)
                .map(client -> Entrant.of(client, workload))
                .map(change)
                .toList();
    }

    private static Workload batchesOf(int bytes) {
        return BASE.setting("batch.size", bytes).setting("linger.ms", 5);
    }

    private static Target cpuShare(int oneIn) {
        return ratio(Metric.CPU, AT_MOST, 1.0 / oneIn);
    }
}
