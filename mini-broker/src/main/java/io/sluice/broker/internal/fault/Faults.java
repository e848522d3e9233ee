package io.sluice.broker.internal.fault;

import io.sluice.broker.internal.base.Scheduler;
import io.sluice.protocol.internal.wire.ApiKey;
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

    public void clearAll() {
        List.copyOf(rules).forEach(this::clear);
    }

    /** The fault that strikes a request, which is counted as a hit. */
    public @Nullable Rule strike(ApiKey api, int node, Predicate<Target> requestMentions) {
        for (Rule rule : rules) {
            Target target = rule.target();
            if (isArmedFor(rule, api, node) && (target.topic() == null || requestMentions.test(target))) {
                return hit(rule);
            }
        }
        return null;
    }

    /**
     * Whether a request of which only the start has come is to be cut, which is counted as a hit. A fault that names a
     * topic cannot tell yet, and strikes once the request is whole.
     */
    public boolean cutsUnread(ApiKey api, int node) {
        for (Rule rule : rules) {
            if (!isArmedFor(rule, api, node)) continue;
            if (!(rule.effect() instanceof Effect.CutRequest) || rule.target().topic() != null) return false;
            hit(rule);
            return true;
        }
        return false;
    }

    private static boolean isArmedFor(Rule rule, ApiKey api, int node) {
        return !rule.isSpent() && rule.target().covers(api, node);
    }

    private Rule hit(Rule rule) {
        rule.strike();
        if (rule.isSpent() && !(rule.effect() instanceof Effect.Hold)) rules.remove(rule);
        return rule;
    }
}
