package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.pacing.WaitingCallers;
import java.util.HashMap;
import java.util.Map;

/** The {@link LeaderLanes} of every broker that leads a partition in use. */
final class Lanes {
    /** What the settings allow at each leader. */
    record Limits(int sharedLanes, boolean hasSlowLane, int maxInFlight, long timeoutNanos) {}

    private final Settings settings;
    private final MemoryBudget budget;
    private final Limits limits;
    private final WaitingCallers callers = new WaitingCallers();
    private final Map<Broker, LeaderLanes> byLeader = new HashMap<>();

    Lanes(Settings settings, MemoryBudget budget) {
        this.budget = budget;
        this.settings = settings;
        // With acks=0 nothing tells when a partition's batches have arrived, so it could never change connection.
        int connections = settings.acks() == 0 ? 1 : settings.get(DeliverySettings.MAX_CONNECTIONS_PER_BROKER);
        // A transaction's commit waits for its slowest partition in any case.
        boolean hasSlowLane = connections > 1
                && DeliverySettings.resendsFreely(settings)
                && settings.orNull(DeliverySettings.TRANSACTIONAL_ID) == null;
        this.limits = new Limits(
                hasSlowLane ? connections - 1 : connections,
                hasSlowLane,
                settings.get(DeliverySettings.MAX_IN_FLIGHT),
                settings.nanos(DeliverySettings.REQUEST_TIMEOUT_MS));
    }

    /** The lane that a partition's next batch should take to its leader. */
    Lane laneFor(PartitionState<?> partition, Broker leader, long nowNanos) {
        LeaderLanes lanes = partition.lanes;
        if (lanes == null || !lanes.broker.equals(leader)) {
            lanes = to(leader);
            lanes.add(partition);
        }
        return lanes.laneFor(partition, nowNanos);
    }

    private LeaderLanes to(Broker leader) {
        LeaderLanes known = byLeader.get(leader);
        if (known != null) {
            return known;
        }
        byLeader.keySet().removeIf(Broker::isForgotten);
        LeaderLanes added = new LeaderLanes(leader, limits, new RequestSizing(settings), budget, callers);
        byLeader.put(leader, added);
        leader.showPacing(added.main.pacer, added::fillBytes);
        return added;
    }
}
