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

/** Files each partition under what it waits for, so that an event finds just the partitions that it concerns. */
public final class PartitionIndex {
    private final TreeSet<PartitionState> timers = new TreeSet<>(new Comparator<PartitionState>() {
        @Override
        public int compare(PartitionState a, PartitionState b) {
            return a.timerNanos != b.timerNanos
                    ? Long.compare(a.timerNanos, b.timerNanos)
                    : Long.compare(a.serial, b.serial);
        }
    });
    private final Map<Broker, Waiting> byLeader = new LinkedHashMap<>();
    private final Waiting atDisk = new Waiting();
    private final Set<PartitionState> forPermission = new LinkedHashSet<>();

    /** Those that wait at one leader. */
    private static final class Waiting {
        final Set<PartitionState> ready = new LinkedHashSet<>();
        final Map<Long, Set<PartitionState>> byLingerNanos = new LinkedHashMap<>();

        Set<PartitionState> lingeringFor(long lingerNanos) {
            Set<PartitionState> lingering = byLingerNanos.get(lingerNanos);
            if (lingering == null) {
                lingering = new LinkedHashSet<>();
                byLingerNanos.put(lingerNanos, lingering);
            }
            return lingering;
        }

        boolean isEmpty() {
            return ready.isEmpty() && byLingerNanos.values().stream().allMatch(Set::isEmpty);
        }
    }

    /** Moves a partition. One that goes on waiting for the same thing keeps its turn. */
    @SuppressWarnings("ReferenceEquality") // the very set, not one with equal members
    void file(PartitionState partition, Wait wait, @Nullable Broker leader, long timerNanos) {
        partition.wait = wait;
        Set<PartitionState> waiting = setFor(partition, leader);
        if (waiting != partition.waitingWith) {
            if (partition.waitingWith != null) {
                partition.waitingWith.remove(partition);
            }
            partition.waitingWith = waiting;
            if (waiting != null) {
                waiting.add(partition);
            }
        }
        if (partition.timerNanos != timerNanos) {
            timers.remove(partition);
            partition.timerNanos = timerNanos;
            if (timerNanos != PartitionState.NEVER) {
                timers.add(partition);
            }
        }
    }

    /** Puts a partition behind the others, whatever it waits for next. */
    void endTurn(PartitionState partition) {
        file(partition, Wait.PROGRESS, null, partition.timerNanos);
    }

    long nextTimerNanos() {
        return timers.isEmpty() ? PartitionState.NEVER : timers.first().timerNanos;
    }

    PartitionState firstDue() {
        return timers.first();
    }

    List<PartitionState> lingering() {
        List<PartitionState> lingering = new ArrayList<>();
        for (Waiting waiting : byLeader.values()) {
            for (Set<PartitionState> alike : waiting.byLingerNanos.values()) {
                lingering.addAll(alike);
            }
        }
        for (Set<PartitionState> alike : atDisk.byLingerNanos.values()) {
            lingering.addAll(alike);
        }
        return lingering;
    }

    Set<PartitionState> readyForDisk() {
        return atDisk.ready;
    }

    Set<PartitionState> waitingForPermission() {
        return forPermission;
    }

    /** The partitions that have a batch for this leader, in the order in which they get their turns. */
    Set<PartitionState> readyFor(Broker leader) {
        Waiting waiting = byLeader.get(leader);
        return waiting == null ? Set.of() : waiting.ready;
    }

    List<Broker> leadersWithReadyPartitions() {
        List<Broker> leaders = new ArrayList<>(0);
        for (Map.Entry<Broker, Waiting> leader : byLeader.entrySet()) {
            if (!leader.getValue().ready.isEmpty()) {
                leaders.add(leader.getKey());
            }
        }
        return leaders;
    }

    /** Lets go of brokers that may have left the cluster. */
    void forgetUnusedLeaders() {
        byLeader.values().removeIf(Waiting::isEmpty);
    }

    private @Nullable Set<PartitionState> setFor(PartitionState partition, @Nullable Broker leader) {
        return switch (partition.wait) {
            case LINGER ->
                (leader == null ? atDisk : at(leader))
                        .lingeringFor(partition.settings().lingerNanos());
            case CONNECTION -> at(leader).ready;
            case DISK -> atDisk.ready;
            case PERMISSION -> forPermission;
            case NOTHING, BACKOFF, LEADER, PROGRESS -> null;
        };
    }

    private Waiting at(@Nullable Broker leader) {
        Waiting waiting = byLeader.get(leader);
        if (waiting == null) {
            waiting = new Waiting();
            byLeader.put(Objects.requireNonNull(leader), waiting);
        }
        return waiting;
    }
}
