package io.sluice.benchmarks.internal.load;

import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Collectors;

/** The figures of one run. A worker prints it as one line, such as {@code sample CPU=0.4 RECORDS=2000000}. */
public final class Sample {
    public static final String PREFIX = "sample ";

    private final Map<Metric, Double> figures = new EnumMap<>(Metric.class);

    public static Sample parse(String line) {
        Sample sample = new Sample();
        for (String figure : line.substring(PREFIX.length()).split(" ", -1)) {
            String[] nameAndValue = figure.split("=", 2);
            sample.with(Metric.valueOf(nameAndValue[0]), Double.parseDouble(nameAndValue[1]));
        }
        return sample;
    }

    public Sample with(Metric metric, double value) {
        figures.put(metric, value);
        return this;
    }

    public double orZero(Metric metric) {
        return figures.getOrDefault(metric, 0.0);
    }

    public Map<Metric, Double> figures() {
        return figures;
    }

    @Override
    public String toString() {
        return figures.entrySet().stream().map(Object::toString).collect(Collectors.joining(" ", PREFIX, ""));
    }
}
