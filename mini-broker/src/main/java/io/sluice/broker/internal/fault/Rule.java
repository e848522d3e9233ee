package io.sluice.broker.internal.fault;

import java.util.ArrayList;
import java.util.List;

/** One armed fault. */
public final class Rule {
    /** The number of strikes of a fault that lasts until it is cleared. */
    public static final long UNTIL_CLEARED = Long.MAX_VALUE;

    final List<Runnable> held = new ArrayList<>();

    private final Target target;
    private final Effect effect;
    private final long strikes;
    private long hits;

    Rule(Target target, Effect effect, long strikes) {
        this.target = target;
        this.effect = effect;
        this.strikes = strikes;
    }

    public Target target() {
        return target;
    }

    public Effect effect() {
        return effect;
    }

    /** How many requests it has struck. */
    public long hits() {
        return hits;
    }

    /** Keeps work back until the rule is cleared. */
    public void hold(Runnable work) {
        held.add(work);
    }

    void strike() {
        hits++;
    }

    boolean isSpent() {
        return hits >= strikes;
    }
}
