package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.sender.PartitionState.Wait;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Files each lane under what it waits for, so that an event finds just the lanes that it concerns. */
final class PartitionIndex {
    private final TreeSet<PartitionState> timers = new TreeSet<>(new Comparator<PartitionState>() {
        @Override
        public int compare(PartitionState a, PartitionState b) {
            return a.timerNanos != b.timerNanos
                    ? Long.compare(a.timerNanos, b.timerNanos)
                    : Long.compare(a.serial, b.serial);
        }
    });
    private final Map<Long, Set<PartitionState>> byLingerNanos = new LinkedHashMap<>();
    private final Map<Broker, Set<PartitionState>> byLeader = new LinkedHashMap<>();
    private final Set<PartitionState> forPermission = new LinkedHashSet<>();

    /** Moves a lane. One that goes on waiting for the same thing keeps its place in the line. */
    void file(PartitionState lane, Wait wait, @Nullable Broker leader, long timerNanos) {
        Broker queuedAt = wait == Wait.CONNECTION ? leader : null;
        if (lane.wait != wait || !Objects.equals(lane.queuedAt, queuedAt)) {
            Set<PartitionState> former = roomOf(lane);
            if (former != null) {
                former.remove(lane);
            }
            lane.wait = wait;
            lane.queuedAt = queuedAt;
            Set<PartitionState> room = roomOf(lane);
            if (room != null) {
                room.add(lane);
            }
        }
        if (lane.timerNanos != timerNanos) {
            timers.remove(lane);
            lane.timerNanos = timerNanos;
            if (timerNanos != PartitionState.NEVER) {
                timers.add(lane);
            }
        }
    }

    /** Sends a lane to the end of whatever line it is filed in next. */
    void leaveLine(PartitionState lane) {
        file(lane, Wait.PROGRESS, null, lane.timerNanos);
    }

    long nextTimerNanos() {
        return timers.isEmpty() ? PartitionState.NEVER : timers.first().timerNanos;
    }

    PartitionState firstDue() {
        return timers.first();
    }

    List<PartitionState> lingeringWith(PartitionState lane) {
        return List.copyOf(byLingerNanos.getOrDefault(lane.settings().lingerNanos(), Set.of()));
    }

    List<PartitionState> lingering() {
        List<PartitionState> lanes = new ArrayList<>();
        byLingerNanos.values().forEach(lanes::addAll);
        return lanes;
    }

    List<PartitionState> waitingForPermission() {
        return List.copyOf(forPermission);
    }

    /** The lanes that have a batch for this leader, in the order in which they get their turns. */
    Set<PartitionState> lineAt(Broker leader) {
        return byLeader.getOrDefault(leader, Set.of());
    }

    List<Broker> leadersWithLines() {
        List<Broker> leaders = new ArrayList<>(byLeader.size());
        for (Map.Entry<Broker, Set<PartitionState>> line : byLeader.entrySet()) {
            if (!line.getValue().isEmpty()) {
                leaders.add(line.getKey());
            }
        }
        return leaders;
    }

    /** Lets go of brokers that may have left the cluster. */
    void dropEmptyLines() {
        byLeader.values().removeIf(Set::isEmpty);
    }

    private @Nullable Set<PartitionState> roomOf(PartitionState lane) {
        return switch (lane.wait) {
            case LINGER ->
                byLingerNanos.computeIfAbsent(lane.settings().lingerNanos(), linger -> new LinkedHashSet<>());
            case CONNECTION -> byLeader.computeIfAbsent(lane.queuedAt, leader -> new LinkedHashSet<>());
            case PERMISSION -> forPermission;
            case NOTHING, BACKOFF, LEADER, PROGRESS -> null;
        };
    }
}
