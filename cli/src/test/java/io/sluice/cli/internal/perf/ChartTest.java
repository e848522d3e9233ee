package io.sluice.cli.internal.perf;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChartTest {
    @Test
    void noDotHidesAnotherEvenWhenAllRunsOfTheLargestSweepTie() {
        List<SweepResult> points = IntStream.rangeClosed(1, 200)
                .mapToObj(number -> new SweepResult(number, "lz4", 16_384, number, 1000, 1, 1, 5, 1, 1))
                .toList();

        List<int[]> centres = Pattern.compile("<circle cx='(\\d+)' cy='(\\d+)'")
                .matcher(new Chart(points).toSvg())
                .results()
                .map(dot -> new int[] {Integer.parseInt(dot.group(1)), Integer.parseInt(dot.group(2))})
                .toList();

        assertThat(centres).as("each run in the plot and in the key").hasSize(400);
        for (int i = 0; i < centres.size(); i++) {
            int[] dot = centres.get(i);
            assertThat(centres.subList(0, i)).noneMatch(other -> Math.hypot(dot[0] - other[0], dot[1] - other[1]) < 16);
        }
    }
}
