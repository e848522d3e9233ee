package io.sluice.producer.internal.metrics;

import java.util.function.DoubleConsumer;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** A published metric's name and meaning, and how to work it out for any group of the right kind. */
public final class Definition {
    private final String name;
    private final String description;
    private final ToDoubleFunction<MetricGroup> formula;
    private final @Nullable CounterSource total;

    Definition(String name, String description, ToDoubleFunction<MetricGroup> formula) {
        this(name, description, formula, null);
    }

    Definition(String name, String description, Quantity quantity, Statistic statistic, double divisor) {
        this(
                name,
                description,
                group -> group.read(quantity, statistic) / divisor,
                statistic == Statistic.SUM || statistic == Statistic.COUNT
                        ? new CounterSource(quantity, statistic)
                        : null);
    }

    private Definition(
            String name, String description, ToDoubleFunction<MetricGroup> formula, @Nullable CounterSource total) {
        this.name = name;
        this.description = description;
        this.formula = formula;
        this.total = total;
    }

    public String name() {
        return name;
    }

    public String description() {
        return description;
    }

    public boolean isTotal() {
        return total != null;
    }

    public double valueIn(MetricGroup group) {
        return formula.applyAsDouble(group);
    }

    /**
     * If this is a total, gives the counter its present value and from then on each increase, and returns true. The
     * counter runs under the registry's lock, on the thread that records: it may add, and nothing more.
     */
    public boolean feed(MetricGroup group, DoubleConsumer counter) {
        if (total != null) group.feed(total.quantity, total.statistic, counter);
        return total != null;
    }

    private record CounterSource(Quantity quantity, Statistic statistic) {}
}
