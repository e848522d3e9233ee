package io.sluice.producer.simulation;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Finds on the wire the batches that were split while in doubt, and counts the hard cases among them. */
final class SplitCoverage {
    private SplitCoverage() {}

    static String event(Scenario scenario, String what) {
        String mode = scenario.transactional ? "transactional" : scenario.gapless ? "gapless" : "idempotent";
        return "split in doubt, " + mode + ": " + what;
    }

    static void count(World world, History history) {
        for (SentRecord first : history.records) {
            List<Attempt> attempts = first.attempts();
            boolean inDoubt = false;
            for (int i = 1; i < attempts.size(); i++) {
                Attempt whole = attempts.get(i - 1);
                inDoubt |= whole.leftDoubt();
                if (inDoubt
                        && whole.records.get(0) == first.number
                        && attempts.get(i).isPartOf(whole)) {
                    count(world, whole, first.wiretap);
                }
            }
        }
    }

    private static void count(World world, Attempt whole, Wiretap wiretap) {
        Scenario scenario = world.scenario;
        BrokerLogs logs = world.logs;
        if (!whole.isNumbered()) {
            world.events.add("split in doubt, without idempotence");
            return;
        }
        world.events.add(event(scenario, "any"));
        if (logs.holds(whole)) world.events.add(event(scenario, "the whole was written"));
        if (logs.hadNoStateBefore(whole)) world.events.add(event(scenario, "the broker had no state yet"));
        if (logs.recordsWrittenInPartsOf(whole) == whole.records.size()) {
            world.events.add(event(scenario, "every part was written"));
        }

        // The parts, and the batches that were already on their way behind the whole.
        Set<Integer> sequences = new LinkedHashSet<>();
        for (Attempt other : wiretap.attempts) {
            boolean behind = other.sentNanos <= whole.sentNanos
                    && other.topic.equals(whole.topic)
                    && other.partition == whole.partition
                    && other.producerId == whole.producerId
                    && other.epoch == whole.epoch
                    && other.baseSequence > whole.baseSequence;
            if (behind || other.isPartOf(whole)) sequences.add(other.baseSequence);
        }
        if (sequences.size() > 5) world.events.add(event(scenario, "the parts overfilled the window"));
    }
}
