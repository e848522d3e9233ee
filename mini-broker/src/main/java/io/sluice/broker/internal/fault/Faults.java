package io.sluice.broker.internal.fault;

import io.sluice.broker.internal.base.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The armed faults. A request is struck by at most one: the oldest that is aimed at it. */
public final class Faults {
    private final Scheduler scheduler;
    private final List<Rule> rules = new ArrayList<>();

    public Faults(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Arms a fault for a number of requests, or {@link Rule#UNTIL_CLEARED}. */
    public Rule arm(Target target, Effect effect, long strikes) {
        Rule rule = new Rule(target, effect, strikes);
        rules.add(rule);
        return rule;
    }

    /** Disarms a fault, and lets the requests that it holds go on. */
    public void clear(Rule rule) {
        rules.remove(rule);
        rule.held.forEach(scheduler::soon);
        rule.held.clear();
    }

    public void clearAfter(Rule rule, Duration time) {
        scheduler.after(time, () -> clear(rule));
    }

    public void clearAll() {
        List.copyOf(rules).forEach(this::clear);
    }

    /** The fault that strikes a request, which is counted as a hit. */
    public @Nullable Rule strike(RequestSummary request, Predicate<Target> namesTarget) {
        for (Rule rule : rules) {
            Target target = rule.target();
            if (isArmedFor(rule, request) && (target.topic() == null || namesTarget.test(target))) {
                return hit(rule);
            }
        }
        return null;
    }

    /**
     * Whether a request of which only the start has come is to be cut, which is counted as a hit. A fault that names a
     * topic cannot tell yet, and strikes once the request is whole.
     */
    public boolean cutsUnread(RequestSummary request) {
        for (Rule rule : rules) {
            if (!isArmedFor(rule, request)) continue;
            if (!(rule.effect() instanceof Effect.CutRequest) || rule.target().topic() != null) return false;
            hit(rule);
            return true;
        }
        return false;
    }

    /**
     * The fault that ends the connection of a request whose version is not offered, which is counted as a hit. Such a
     * request cannot be parsed, so only a fault that was aimed by version applies.
     */
    public @Nullable Rule strikeTooNew(RequestSummary request) {
        for (Rule rule : rules) {
            boolean ends = rule.effect() instanceof Effect.Disconnect || rule.effect() instanceof Effect.Reset;
            if (ends && rule.target().versionAbove() != Target.ANY && isArmedFor(rule, request)) return hit(rule);
        }
        return null;
    }

    private static boolean isArmedFor(Rule rule, RequestSummary request) {
        return !rule.isSpent() && rule.target().covers(request);
    }

    private Rule hit(Rule rule) {
        rule.strike();
        if (rule.isSpent() && !(rule.effect() instanceof Effect.Hold)) rules.remove(rule);
        return rule;
    }
}
