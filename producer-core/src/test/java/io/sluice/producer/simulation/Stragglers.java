package io.sluice.producer.simulation;

import java.util.ArrayList;
import java.util.List;

/**
 * Has one producer's unanswered requests arrive at the worst moment: when it has given up their numbers, just before its
 * first batch under a new epoch, which would fence them.
 */
final class Stragglers {
    private record Straggler(List<Attempt> batches, Runnable arrival) {}

    private final World world;
    private final boolean strikes;
    private final List<Straggler> waiting = new ArrayList<>();

    Stragglers(World world) {
        this.world = world;
        this.strikes = world.scenario.isStormy() && world.dice.percent(50);
    }

    /** Call before a request reaches its broker. {@code arriveLate} hands it over on a connection that has been left. */
    void onArriving(List<Attempt> batches, Runnable arriveLate) {
        if (!strikes || batches.isEmpty() || !batches.get(0).isNumbered()) return;
        waiting.removeIf(old -> old.batches().get(0).answer != null);
        for (Straggler old : List.copyOf(waiting)) {
            if (old.batches().stream().anyMatch(batch -> isFencedByAny(batch, batches) && !world.logs.holds(batch))) {
                waiting.remove(old);
                world.note("network: a lost request arrived just before a new epoch");
                old.arrival().run();
            }
        }
        waiting.add(new Straggler(batches, arriveLate));
    }

    private static boolean isFencedByAny(Attempt old, List<Attempt> batches) {
        return batches.stream()
                .anyMatch(batch ->
                        batch.topic.equals(old.topic) && batch.partition == old.partition && batch.epoch > old.epoch);
    }
}
