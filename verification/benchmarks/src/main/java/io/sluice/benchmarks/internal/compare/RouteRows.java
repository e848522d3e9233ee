package io.sluice.benchmarks.internal.compare;

import static io.sluice.benchmarks.internal.compare.Target.Bound.AT_MOST;

import io.sluice.benchmarks.internal.compare.Row.Method;
import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.Metric;
import io.sluice.benchmarks.internal.load.Workload;
import io.sluice.benchmarks.internal.load.Workload.Pattern;
import java.util.ArrayList;
import java.util.List;

/** Each way into the producer, with record sizes that nothing was tuned for. */
final class RouteRows {
    private static final List<ClientKind> ROUTES =
            List.of(ClientKind.SLUICE, ClientKind.WRITER, ClientKind.FLOW, ClientKind.AGENT);

    private RouteRows() {}

    static List<Row> all() {
        return List.of(
                routes(
                        "small",
                        "37-byte values, 7 partitions",
                        Workload.BASE.valueBytes(37).partitions(7)),
                routes(
                        "large",
                        "21,000-byte values, 30 partitions",
                        Workload.BASE.valueBytes(21_000).partitions(30)),
                framework("streams", "a whole Streams application that copies a topic", Pattern.STREAMS),
                framework("connect", "a whole Connect worker that follows a file", Pattern.CONNECT),
                FlinkRow.row());
    }

    /** The framework's own work is in both figures, so the target is only that it is no worse off. */
    private static Row framework(String name, String title, Pattern pattern) {
        Workload workload = Workload.BASE.pattern(pattern).valueBytes(230);
        return new Row(
                name,
                title,
                Method.BRIEFLY_WARMED_UP,
                List.of(Entrant.of(ClientKind.AGENT, workload), Entrant.of(ClientKind.APACHE, workload)),
                List.of(Target.ratio(Metric.CPU, AT_MOST, 1)
                        .between(ClientKind.AGENT.title(), ClientKind.APACHE.title())));
    }

    private static Row routes(String name, String title, Workload workload) {
        List<Entrant> entrants = new ArrayList<>(List.of(
                Entrant.of(ClientKind.APACHE, workload),
                Entrant.of(ClientKind.SPRING_ON_APACHE, workload),
                Entrant.of(ClientKind.SPRING_ON_SLUICE, workload),
                Entrant.sluice("Sluice with a spool", workload.pattern(Pattern.SPOOL_FLOOD))));
        ROUTES.forEach(route -> entrants.add(Entrant.of(route, workload)));
        List<Target> targets = entrants.stream()
                .filter(entrant -> entrant.client().isSluice())
                .map(RouteRows::thirdOfApaches)
                .toList();
        return new Row("routes-" + name, title, Method.BRIEFLY_WARMED_UP, entrants, targets);
    }

    private static Target thirdOfApaches(Entrant route) {
        ClientKind peer =
                route.client() == ClientKind.SPRING_ON_SLUICE ? ClientKind.SPRING_ON_APACHE : ClientKind.APACHE;
        return Target.ratio(Metric.CPU, AT_MOST, 1.0 / 3).between(route.label(), peer.title());
    }
}
