package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.Metric;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Results as Markdown. */
final class Tables {
    private static final String ABSENT = "–";

    private static final List<String> COLUMNS =
            List.of("Workload", "Measure", "Sluice", "kafka-clients", "Ratio", "Target", "Result");
    private static final int RATIO_COLUMNS = COLUMNS.indexOf("Ratio") + 1;

    private Tables() {}

    /** The summary, and then every figure of every row. */
    static String report(List<Result> results) {
        StringBuilder page = new StringBuilder(
                "# Comparison\n\n" + summary(results) + "\n## Targets\n\n" + targets(results) + "\n## All figures\n");
        results.forEach(result -> page.append("\n### " + result.row().title() + "\n\n" + details(result)));
        return page.toString();
    }

    /** For users: the ratios, the conditions, and the entrants that no target is about. */
    static String summary(List<Result> results) {
        StringBuilder text = new StringBuilder(table(results, RATIO_COLUMNS)).append("\n");
        Map<String, List<String>> rowsByConditions = results.stream()
                .collect(Collectors.groupingBy(
                        Result::conditions,
                        LinkedHashMap::new,
                        Collectors.mapping(result -> result.row().name(), Collectors.toList())));
        rowsByConditions.forEach((conditions, rows) ->
                text.append(conditions + (rowsByConditions.size() > 1 ? " " + rows : "") + ".\n"));
        for (Result result : results) {
            List<String> peers = new ArrayList<>(result.labels());
            for (Target target : result.row().targets()) {
                peers.remove(target.subject());
                peers.removeAll(target.baselines());
            }
            if (!peers.isEmpty()) {
                text.append("\nIn the same runs as \"" + result.row().title() + "\":\n\n");
                text.append(details(result, peers, List.of(Metric.CPU, Metric.THROUGHPUT)));
            }
        }
        return text.toString();
    }

    static String targets(List<Result> results) {
        return table(results, COLUMNS.size());
    }

    private static String table(List<Result> results, int columns) {
        StringBuilder table = new StringBuilder(header(COLUMNS.subList(0, columns)));
        for (Result result : results) {
            result.row()
                    .targets()
                    .forEach(target ->
                            table.append(line(targetCells(result, target).subList(0, columns))));
        }
        return table.toString();
    }

    static String details(Result result) {
        return details(result, result.labels(), result.metrics());
    }

    private static String details(Result result, List<String> labels, List<Metric> metrics) {
        List<String> titles = new ArrayList<>(List.of("Measure"));
        titles.addAll(labels);
        StringBuilder table = new StringBuilder(header(titles));
        for (Metric metric : metrics) {
            List<String> cells = new ArrayList<>(List.of(title(metric)));
            labels.forEach(label -> cells.add(
                    result.figures(label, metric).map(Figures::withSpread).orElse(ABSENT)));
            table.append(line(cells));
        }
        return table.toString();
    }

    private static List<String> targetCells(Result result, Target target) {
        Optional<Figures> subject = result.figures(target.subject(), target.metric());
        String baselineLabel = target.baselineIn(result);
        Optional<Figures> baseline = result.figures(baselineLabel, target.metric());
        String ratio = ABSENT;
        String verdict = "not measured";
        if (subject.isPresent() && baseline.isPresent()) {
            double ours = subject.get().median();
            double theirs = baseline.get().median();
            ratio = theirs > 0 ? Figures.format(ours / theirs) + "×" : ABSENT;
            verdict = target.isMet(ours, theirs) ? "met" : "**missed**";
        }
        boolean standsAlone = target.subject().equals(baselineLabel);
        return List.of(
                result.row().title(),
                title(target.metric()) + (target.baselines().size() > 1 ? ", against its best setting" : ""),
                cell(subject, target.subject(), subjectOf(result.row())),
                standsAlone ? ABSENT : cell(baseline, baselineLabel, ClientKind.APACHE),
                standsAlone ? ABSENT : ratio,
                target.describe(),
                verdict);
    }

    /** Where only the agent stands for Sluice, naming it in each cell would say nothing. */
    private static ClientKind subjectOf(Row row) {
        return row.entrants().get(0).client() == ClientKind.AGENT ? ClientKind.AGENT : ClientKind.SLUICE;
    }

    /** Names the entrant where it is not the client that heads the column. */
    private static String cell(Optional<Figures> figures, String label, ClientKind column) {
        return (label.equals(column.title()) ? "" : label + ": ")
                + figures.map(Figures::withSpread).orElse(ABSENT);
    }

    private static String title(Metric metric) {
        return metric.title() + ", " + metric.unit();
    }

    private static String header(List<String> titles) {
        return line(titles) + line(Collections.nCopies(titles.size(), "---"));
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
