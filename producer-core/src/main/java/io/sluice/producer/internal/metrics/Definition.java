package io.sluice.producer.internal.metrics;

import java.util.function.ToDoubleFunction;

/** A published metric's name and meaning, and how to work it out for any group of the right kind. */
public record Definition(String name, String description, ToDoubleFunction<MetricGroup> formula) {
    public double valueIn(MetricGroup group) {
        return formula.applyAsDouble(group);
    }
}
