package io.sluice.cli.internal.perf;

import io.sluice.cli.internal.common.Units;

/** A scale from zero to a round number. */
record Axis(double step, int steps) {
    private static final int MOST_STEPS = 6;

    static Axis upTo(double greatest) {
        double top = Math.max(greatest * 1.03, 1e-3);
        double magnitude = Math.pow(10, Math.floor(Math.log10(top / MOST_STEPS)));
        double step = magnitude;
        for (int multiple : new int[] {2, 5, 10}) {
            if (top / step > MOST_STEPS) step = magnitude * multiple;
        }
        return new Axis(step, (int) Math.ceil(top / step));
    }

    /** From 0 to 1. */
    double share(double value) {
        return value / (step * steps);
    }

    String label(int tick) {
        return step >= 1
                ? Units.grouped(Math.round(step * tick))
                : Units.decimal(step * tick, (int) Math.ceil(-Math.log10(step)));
    }
}
