package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.sender.PartitionState.WaitReason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Files each partition under what it waits for, so that an event finds just the partitions that it concerns. */
public final class PartitionIndex {
    private final TreeSet<PartitionState<?>> timers = new TreeSet<>(new Comparator<PartitionState<?>>() {
        @Override
        public int compare(PartitionState<?> a, PartitionState<?> b) {
            return a.timerNanos != b.timerNanos
                    ? Long.compare(a.timerNanos, b.timerNanos)
                    : Integer.compare(a.timerSerial, b.timerSerial);
        }
    });
    private final PartitionList forPermission = new PartitionList();

    private final Map<@Nullable Lane, Waiting> byLane = new LinkedHashMap<>();

    /** All the lists of {@link Waiting#lingering}. */
    private final List<PartitionList> lingering = new ArrayList<>();

    private long nextTimerNanos = PartitionState.NEVER;
    private int timersSet;

    /** Those that wait on one lane. Those that go to the spool are filed under no lane. */
    private static final class Waiting {
        final PartitionList ready = new PartitionList();

        /** One list for each value of {@code linger.ms}. */
        final List<PartitionList> lingering = new ArrayList<>(1);
    }

    /** Moves a partition. One that goes on waiting for the same thing keeps its turn. */
    @SuppressWarnings("ReferenceEquality")
    void file(PartitionState<?> partition, WaitReason wait, @Nullable Lane lane) {
        PartitionList list = switch (wait) {
            case LINGER -> lingeringAt(lane, partition.settings().lingerNanos());
            case READY_TO_SEND, TURN -> readyFor(lane);
            case PERMISSION -> forPermission;
            case NOTHING, BACKOFF, LEADER, PROGRESS, DISK -> null;
        };
        if (partition.wait == WaitReason.READY_TO_SEND) {
            Objects.requireNonNull(partition.waitingIn).unpaced--;
        }
        if (wait == WaitReason.READY_TO_SEND) {
            Objects.requireNonNull(list).unpaced++;
        }
        partition.wait = wait;
        if (list != partition.waitingIn) {
            if (partition.waitingIn != null) {
                partition.waitingIn.remove(partition);
            }
            partition.waitingIn = list;
            if (list != null) {
                list.add(partition);
            }
        }
    }

    /** Puts a partition behind the others, whatever it waits for next. */
    void endTurn(PartitionState<?> partition) {
        file(partition, WaitReason.PROGRESS, null);
    }

    /** Has a partition visited by then. A timer is not put back when its batch leaves: a needless visit costs less. */
    void visitBy(PartitionState<?> partition, long nanos) {
        if (nanos < partition.timerNanos) {
            setTimer(partition, nanos);
        }
    }

    void cancelTimer(PartitionState<?> partition) {
        setTimer(partition, PartitionState.NEVER);
    }

    @Nullable
    PartitionState<?> pollDue(long nowNanos) {
        PartitionState<?> due = nextTimerNanos <= nowNanos ? timers.first() : null;
        if (due != null) {
            cancelTimer(due);
        }
        return due;
    }

    /** The lingering partitions whose time may be up first, if any. */
    @Nullable
    PartitionList nextToStopLingering() {
        PartitionList next = null;
        for (int i = 0; i < lingering.size(); i++) {
            PartitionList list = lingering.get(i);
            next = next == null || list.lingerEndNanos < next.lingerEndNanos ? list : next;
        }
        return next;
    }

    long nextLingerEndNanos() {
        PartitionList next = nextToStopLingering();
        return next == null ? PartitionState.NEVER : next.lingerEndNanos;
    }

    long nextDeadlineNanos() {
        return Math.min(nextTimerNanos, nextLingerEndNanos());
    }

    List<PartitionState<?>> lingering() {
        List<PartitionState<?>> all = new ArrayList<>();
        for (PartitionList alike : lingering) {
            all.addAll(alike.toList());
        }
        return all;
    }

    PartitionList waitingForPermission() {
        return forPermission;
    }

    /** The partitions that have a batch for this lane, or with none for the spool, in the order of their turns. */
    PartitionList readyFor(@Nullable Lane lane) {
        return at(lane).ready;
    }

    /** The partitions that have a batch for any lane to this leader. */
    List<PartitionState<?>> readyAt(Broker leader) {
        return lanesWithReadyPartitions().stream()
                .filter(lane -> lane.broker().equals(leader))
                .flatMap(lane -> readyFor(lane).toList().stream())
                .toList();
    }

    /** The partitions that linger on a lane. */
    List<PartitionState<?>> lingeringOn(Lane lane) {
        List<PartitionState<?>> all = new ArrayList<>();
        for (PartitionList alike : at(lane).lingering) {
            all.addAll(alike.toList());
        }
        return all;
    }

    List<Lane> lanesWithReadyPartitions() {
        List<Lane> lanes = new ArrayList<>(0);
        for (Map.Entry<@Nullable Lane, Waiting> at : byLane.entrySet()) {
            if (at.getKey() != null && !at.getValue().ready.isEmpty()) {
                lanes.add(at.getKey());
            }
        }
        return lanes;
    }

    /** Lets go of brokers that may have left the cluster. */
    void forgetUnusedLeaders() {
        lingering.removeIf(PartitionList::isEmpty);
        byLane.values().forEach(waiting -> waiting.lingering.removeIf(PartitionList::isEmpty));
        byLane.values().removeIf(waiting -> waiting.ready.isEmpty() && waiting.lingering.isEmpty());
    }

    private Waiting at(@Nullable Lane lane) {
        Waiting waiting = byLane.get(lane);
        if (waiting == null) {
            waiting = new Waiting();
            byLane.put(lane, waiting);
        }
        return waiting;
    }

    private PartitionList lingeringAt(@Nullable Lane lane, long lingerNanos) {
        List<PartitionList> lists = at(lane).lingering;
        for (int i = 0; i < lists.size(); i++) {
            if (lists.get(i).lingerNanos == lingerNanos) {
                return lists.get(i);
            }
        }
        PartitionList added = new PartitionList();
        added.lingerNanos = lingerNanos;
        lists.add(added);
        lingering.add(added);
        return added;
    }

    private void setTimer(PartitionState<?> partition, long nanos) {
        timers.remove(partition);
        partition.timerNanos = nanos;
        partition.timerSerial = ++timersSet;
        if (nanos != PartitionState.NEVER) {
            timers.add(partition);
        }
        nextTimerNanos = timers.isEmpty() ? PartitionState.NEVER : timers.first().timerNanos;
    }
}
