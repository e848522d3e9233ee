package io.sluice.producer.simulation;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** In how many seeds each thing of interest happened. A clean run proves little unless these are large. */
final class Coverage {
    private final Map<String, Integer> seedsByEvent = new HashMap<>();
    private final Set<String> failedAllocations = new HashSet<>();

    void add(Simulation.Result seed) {
        seed.events().forEach(event -> seedsByEvent.merge(event, 1, Integer::sum));
        failedAllocations.addAll(seed.failedAllocations());
    }

    /** At how many places in the code an allocation has failed. */
    int failedAllocations() {
        return failedAllocations.size();
    }

    int seedsWith(String event) {
        return seedsByEvent.getOrDefault(event, 0);
    }

    @Override
    public String toString() {
        return new TreeMap<>(seedsByEvent)
                        .entrySet().stream()
                                .map(event -> "%8d  %s".formatted(event.getValue(), event.getKey()))
                                .collect(Collectors.joining("\n"))
                + (failedAllocations.isEmpty() ? "" : "\nAllocations failed at " + failedAllocations() + " places");
    }
}
