package io.sluice.benchmarks.internal.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.benchmarks.internal.load.Metric;
import io.sluice.benchmarks.internal.load.Sample;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xml.sax.InputSource;

class ReportTest {
    private static final Row BASE = Rows.ALL.get(0);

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
        Row restart = Rows.ALL.stream()
                .filter(row -> row.name().equals("spool-restart"))
                .findFirst()
                .orElseThrow();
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
    void onlyTheMarkedPartOfAPageIsReplaced(@TempDir Path folder) throws IOException {
        Path page =
                Files.writeString(folder.resolve("page.md"), "top\n" + Page.BEGIN + "\nold\n" + Page.END + "\nend\n");

        Page.fill(page, "new\n", "<svg/>");

        assertThat(page).hasContent("top\n" + Page.BEGIN + "\n\nnew\n\n" + Page.END + "\nend\n");
        assertThat(folder.resolve("performance.svg")).hasContent("<svg/>");
    }

    @Test
    void pageWithoutMarksIsRefused(@TempDir Path folder) throws IOException {
        Path page = Files.writeString(folder.resolve("page.md"), Page.BEGIN);

        assertThatThrownBy(() -> Page.fill(page, "", "")).hasMessageContaining(Page.END);
    }

    @Test
    void chartIsWellFormedAndShowsTheShare() throws Exception {
        var svg = new InputSource(new StringReader(Chart.draw(List.of(madeUpResult()))));

        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(svg)
                        .getDocumentElement()
                        .getTextContent())
                .contains("25%: 0.5 of 2 µs");
    }

    @Test
    void everyTargetNamesEntrantsOfItsRow() {
        for (Row row : Rows.ALL) {
            assertThat(row.targets())
                    .isNotEmpty()
                    .allSatisfy(target -> assertThat(row.entrants())
                            .extracting(Entrant::label)
                            .contains(target.subject(), target.baseline()));
        }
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
