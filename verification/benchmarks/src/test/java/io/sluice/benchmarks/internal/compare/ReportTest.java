package io.sluice.benchmarks.internal.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.benchmarks.internal.load.Metric;
import io.sluice.benchmarks.internal.load.Sample;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xml.sax.InputSource;

class ReportTest {
    private static final Row BASE = Rows.named("base").orElseThrow();
    private static final Section FIRST = new Section("first", List.of());
    private static final Section SECOND = new Section("second", List.of());

    @Test
    void targetsAreJudgedOnMedians() {
        assertThat(Tables.targets(List.of(madeUpResult())))
                .contains("| base | CPU per record, µs | 0.5 (0.4–9) | 2 (2–2) | 0.25× | ≤ 0.3× | met |")
                .contains(
                        "| 2,000,000 (2,000,000–2,000,000) | 1,000,000 (1,000,000–1,000,000) | 2× | ≥ 2.5× | **missed** |")
                .contains("| ≤ 128 B | not measured |");
    }

    @Test
    void figureWithNoPeerGetsNoRatio() {
        Row restart = Rows.named("spool-restart").orElseThrow();
        Result result = new Result(restart, "made up");
        result.add("draining 1 GB", new Sample().with(Metric.START_UP, 300));

        assertThat(Tables.targets(List.of(result))).contains("300 (300–300) | – | – | ≤ 2,000 ms | met |");
    }

    @Test
    void savedResultsGiveTheSameReport(@TempDir Path folder) throws IOException {
        Result result = madeUpResult();
        result.save(folder);

        assertThat(Tables.report(List.of(Result.load(BASE, folder).orElseThrow())))
                .isEqualTo(Tables.report(List.of(result)));
    }

    @Test
    void damagedResultsAreRefusedByName(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("base.txt"), "somewhere\nSluice: sample CPU=fast\n");

        assertThatThrownBy(() -> Result.load(BASE, folder)).hasMessageContaining("base.txt");
    }

    @Test
    void sluiceIsHeldToTheBestOfApachesSettings() {
        Result result = new Result(Rows.named("zones-2000").orElseThrow(), "made up");
        result.add("Sluice through the agent", new Sample().with(Metric.P50, 30));
        result.add("kafka-clients", new Sample().with(Metric.P50, 100));
        result.add("kafka-clients with 1 in flight", new Sample().with(Metric.P50, 25));
        result.add("kafka-clients with 2 in flight", new Sample().with(Metric.P50, 40));

        assertThat(Tables.targets(List.of(result)))
                .contains("| 30 (30–30) | 100 (100–100) | 0.3× | ≤ 0.333× | met |")
                .contains("| 30 (30–30) | kafka-clients with 1 in flight: 25 (25–25) | 1.2× | ≤ 1.1× | **missed** |");
    }

    @Test
    void onlyTheMarkedPartOfAPageIsReplaced(@TempDir Path folder) throws IOException {
        String first = "top\n<!-- compare:first -->\nkept\n" + Page.END + "\n<!-- compare:second -->\n";
        Path page = Files.writeString(folder.resolve("page.md"), first + "old\n" + Page.END + "\nend\n");

        Page.read(page, List.of(FIRST, SECOND)).fill(SECOND, "new\n");

        assertThat(page).hasContent(first + "\nnew\n\n" + Page.END + "\nend\n");
    }

    @Test
    void pageWithoutMarksIsRefused(@TempDir Path folder) throws IOException {
        Path page = Files.writeString(folder.resolve("page.md"), Page.beginning(FIRST));

        assertThatThrownBy(() -> Page.read(page, List.of(FIRST))).hasMessageContaining(Page.END);
    }

    @Test
    void cpuChartShowsTheShare() throws Exception {
        assertThat(textOf(CpuChart.draw(List.of(madeUpResult())))).contains("25%: 0.5 of 2 µs");
    }

    @Test
    void latencyChartNeedsEveryRateAndFitsTheLongestWait() throws Exception {
        List<Result> results = new ArrayList<>();
        for (int rate : ClusterRows.CHARTED_RATES) {
            assertThat(LatencyChart.draw(results)).isEmpty();
            Result result = new Result(Rows.named(ClusterRows.zonesAt(rate)).orElseThrow(), "made up");
            result.add(
                    "Sluice through the agent",
                    new Sample().with(Metric.P50, 20).with(Metric.P99, 30));
            result.add("kafka-clients", new Sample().with(Metric.P50, 80).with(Metric.P99, 130));
            results.add(result);
        }

        assertThat(textOf(LatencyChart.draw(results).orElseThrow())).contains("150 ms", "2,000", "Sluice, p99");
    }

    @Test
    void everyTargetNamesEntrantsOfItsRow() {
        for (Row row : Rows.ALL) {
            assertThat(row.targets())
                    .isNotEmpty()
                    .allSatisfy(target -> assertThat(row.entrants())
                            .extracting(Entrant::label)
                            .contains(target.subject())
                            .containsAll(target.baselines()));
        }
    }

    private static String textOf(String svg) throws Exception {
        return DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(svg)))
                .getDocumentElement()
                .getTextContent();
    }

    private static Result madeUpResult() {
        Result result = new Result(BASE, "made up");
        for (double micros : new double[] {9, 0.4, 0.5}) {
            result.add("Sluice", new Sample().with(Metric.CPU, micros).with(Metric.THROUGHPUT, 2e6));
            result.add("kafka-clients", new Sample().with(Metric.CPU, 2).with(Metric.THROUGHPUT, 1e6));
        }
        return result;
    }
}
