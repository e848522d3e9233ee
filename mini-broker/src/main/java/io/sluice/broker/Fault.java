package io.sluice.broker;

import io.sluice.broker.internal.fault.Rule;
import io.sluice.broker.internal.net.NetworkLoop;
import java.time.Duration;

/** A fault that has been armed. Closing it clears it, so one that lasts can be scoped by try-with-resources. */
public final class Fault implements AutoCloseable {
    private final NetworkLoop loop;
    private final Rule rule;

    Fault(NetworkLoop loop, Rule rule) {
        this.loop = loop;
        this.rule = rule;
    }

    /** How many requests it has struck. */
    public long hits() {
        return loop.call(core -> rule.hits());
    }

    /** Waits until it has struck a request; an {@link AssertionError} after 30 seconds. */
    public void awaitHit() {
        awaitHits(1);
    }

    /** Waits until it has struck this many requests; an {@link AssertionError} after 30 seconds. */
    public void awaitHits(int count) {
        Checks.within("The count", count, 0, Integer.MAX_VALUE);
        Polling.await(
                Polling.DEFAULT,
                this::hits,
                count,
                "requests struck by the fault on " + rule.target().api());
    }

    /** Strikes no more requests, and lets those that it holds go on. */
    public void clear() {
        loop.run(core -> core.faults().clear(rule));
    }

    /** {@linkplain #clear Clears} the fault once this much time has passed from now, and returns it at once. */
    public Fault clearAfter(Duration time) {
        Checks.notNegative("The time", time);
        loop.run(core -> core.faults().clearAfter(rule, time));
        return this;
    }

    /** Clears the fault, if its broker is still there. */
    @Override
    public void close() {
        if (!loop.isClosed()) clear();
    }
}
