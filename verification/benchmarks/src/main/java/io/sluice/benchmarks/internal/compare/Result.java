package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.load.Metric;
import io.sluice.benchmarks.internal.load.Sample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Every run of one row. Its file says where it was measured, then has a line per run: the entrant and its sample. */
final class Result {
    private final Row row;
    private final String conditions;
    private final Map<String, List<Sample>> samples = new LinkedHashMap<>();

    Result(Row row, String conditions) {
        this.row = row;
        this.conditions = conditions;
    }

    static Optional<Result> load(Row row, Path folder) throws IOException {
        Path file = file(row, folder);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        List<String> lines = Files.readString(file)
                .replace("\uFEFF", "")
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
        try {
            Result result = new Result(row, lines.get(0));
            for (String line : lines.subList(1, lines.size())) {
                String[] labelAndSample = line.split(": ", 2);
                result.add(labelAndSample[0], Sample.parse(labelAndSample[1]));
            }
            return Optional.of(result);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new IOException(
                    "%s is not as the comparison wrote it; run the row %s again".formatted(file, row.name()), e);
        }
    }

    void save(Path folder) throws IOException {
        List<String> lines = new ArrayList<>(List.of(conditions));
        samples.forEach((label, runs) -> runs.forEach(sample -> lines.add(label + ": " + sample)));
        Files.createDirectories(folder);
        Files.write(file(row, folder), lines);
    }

    void add(String label, Sample sample) {
        samples.computeIfAbsent(label, unused -> new ArrayList<>()).add(sample);
    }

    Row row() {
        return row;
    }

    String conditions() {
        return conditions;
    }

    List<String> labels() {
        return row.entrants().stream()
                .map(Entrant::label)
                .filter(samples::containsKey)
                .toList();
    }

    /** The reported metrics that some entrant has. */
    List<Metric> metrics() {
        return Stream.of(Metric.values())
                .filter(metric -> metric.isReported()
                        && labels().stream()
                                .anyMatch(label -> figures(label, metric).isPresent()))
                .toList();
    }

    Optional<Figures> figures(String label, Metric metric) {
        List<Double> runs = samples.getOrDefault(label, List.of()).stream()
                .filter(sample -> sample.figures().containsKey(metric))
                .map(sample -> sample.orZero(metric))
                .toList();
        return runs.isEmpty() ? Optional.empty() : Optional.of(new Figures(runs));
    }

    private static Path file(Row row, Path folder) {
        return folder.resolve(row.name() + ".txt");
    }
}
