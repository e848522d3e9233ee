package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.accumulator.AdaptiveLinger;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.sender.PartitionState.WaitReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Works out what each partition is waiting for. Whenever anything happens to one it is visited, which fails what has run
 * out of time and files the partition where the next event that concerns it will find it.
 */
public final class Scheduler {
    private final Mailbox mailbox;
    private final IncompleteBatches incomplete;
    private final Brokers brokers;
    private final Metadata metadata;
    private final ProducerIdentity identity;
    private final PartitionStates partitions;
    private final PartitionIndex index;
    private final Lanes lanes;
    private final BatchPreparer preparer;
    private final AdaptiveLinger linger;

    /**
     * When a linger that was cut short would have ended. The Sender still wakes then, so a caller that flushes again and
     * again need not wake it for each new batch just to set a timer.
     */
    private long cutLingerEndNanos = PartitionState.NEVER;

    public Scheduler(
            Mailbox mailbox,
            IncompleteBatches incomplete,
            Brokers brokers,
            Metadata metadata,
            ProducerIdentity identity,
            PartitionStates partitions,
            PartitionIndex index,
            BatchPreparer preparer,
            AdaptiveLinger linger) {
        this.mailbox = mailbox;
        this.incomplete = incomplete;
        this.brokers = brokers;
        this.metadata = metadata;
        this.identity = identity;
        this.partitions = partitions;
        this.index = index;
        this.lanes = partitions.lanes;
        this.preparer = preparer;
        this.linger = linger;
    }

    /** Visits the partitions that the accumulator has signalled, and those whose timers are due. */
    void advance(long nowNanos) {
        PartitionQueue next = mailbox.takeChanged();
        while (next != null) {
            PartitionQueue queue = next;
            next = queue.nextChanged;
            queue.nextChanged = null;
            queue.clearSignal();
            if (!queue.topic().isRetired()) {
                visit(partitions.getOrAdd(queue), nowNanos);
            }
        }
        if (mailbox.takeLingerEnded()) {
            cutLingerEndNanos = Math.min(cutLingerEndNanos, index.nextLingerEndNanos());
            visitAll(index.lingering(), nowNanos);
        }
        if (cutLingerEndNanos <= nowNanos) {
            cutLingerEndNanos = PartitionState.NEVER;
        }
        for (PartitionState<?> due = index.pollDue(nowNanos); due != null; due = index.pollDue(nowNanos)) {
            visit(due, nowNanos);
        }
        PartitionList lingering = index.nextToStopLingering();
        while (lingering != null && lingering.lingerEndNanos <= nowNanos) {
            endLingerIfDue(lingering, nowNanos);
            lingering = index.nextToStopLingering();
        }
    }

    /** With no records at all, the timers that are left over need not wake an idle producer. */
    long nextDeadlineNanos() {
        boolean isIdle = incomplete.isEmpty() && !partitions.spool().hasRecords();
        return isIdle ? cutLingerEndNanos : Math.min(cutLingerEndNanos, index.nextDeadlineNanos());
    }

    public void visit(PartitionState<?> partition, long nowNanos) {
        Broker leader = leaderOf(partition);
        RecordFailure terminal = incomplete.terminalFailure();
        if (terminal != null) {
            partition.stop(terminal, nowNanos);
        } else {
            partition.beforeVisit(nowNanos);
            if (partition.expiryNanos() <= nowNanos) {
                partition.expire(timedOut(partition, leader), nowNanos);
            }
        }
        Lane lane = leader == null ? null : lanes.laneFor(partition, leader, nowNanos);
        partition.lane = lane;
        WaitReason wait = terminal != null ? WaitReason.NOTHING : assess(partition, lane, nowNanos);
        if (wait == WaitReason.PERMISSION) {
            askPermission(partition);
            wait = assess(partition, lane, nowNanos);
        }
        index.file(partition, wait, lane);
        index.visitBy(
                partition,
                Math.min(
                        partition.expiryNanos(),
                        wait == WaitReason.BACKOFF ? partition.backoffEndNanos() : PartitionState.NEVER));
        if (wait == WaitReason.LINGER) {
            PartitionList alike = Objects.requireNonNull(partition.waitingIn);
            alike.lingerEndNanos = Math.min(alike.lingerEndNanos, partition.lingerEndNanos());
        } else if (wait == WaitReason.LEADER) {
            metadata.refresh(partition.topic, nowNanos);
        } else if (wait == WaitReason.NOTHING) {
            partition.refused = false; // only another try can tell whether it still would be
            partition.leavesEarly = false;
        }
        partition.afterVisit(wait, leader);
    }

    void visitAll(List<? extends PartitionState<?>> which, long nowNanos) {
        for (int i = 0; i < which.size(); i++) {
            visit(which.get(i), nowNanos);
        }
    }

    /**
     * Visits the partitions that have just had their turn in a request, or in a write to the spool. A batch that was taken
     * while still open has yet to be compressed, and goes in a later one.
     */
    void afterTurns(List<PartitionState<?>> served, int recordsTaken, long nowNanos) {
        if (recordsTaken > 0 && served.get(0) instanceof MemoryPartition first) {
            linger.onRequest(recordsTaken, first.settings().lingerNanos(), nowNanos);
        }
        List<PartitionQueue> toCompress = new ArrayList<>(0);
        for (PartitionState<?> partition : served) {
            if (partition instanceof MemoryPartition memory && memory.queue.hasBatchToCompress()) {
                toCompress.add(memory.queue);
            }
        }
        preparer.compressLater(toCompress);
        visitAll(served, nowNanos);
    }

    /** The lane's batches have waited for their turn, which has gathered records, so an unset linger has nothing to add. */
    void endUnsetLinger(Lane lane, long nowNanos) {
        for (PartitionState<?> partition : index.lingeringOn(lane)) {
            if (partition.settings().lingerIsAdaptive()) {
                partition.leavesEarly = true;
                visit(partition, nowNanos);
            }
        }
    }

    /** The last real cause of a partition's trouble, if it has had any. */
    @Nullable
    Throwable lastErrorOf(PartitionState<?> partition) {
        if (partition.goesToSpool()) {
            return partition.lastError;
        }
        Broker leader = leaderOf(partition);
        Throwable cause =
                leader == null ? brokers.lastFailure() : leader.connection().lastFailure();
        if (cause == null && partition.wait == WaitReason.PERMISSION) {
            cause = identity.lastError();
        }
        if (cause == null) {
            cause = partition.lastError;
        }
        return cause != null ? cause : partition.topic.lastError();
    }

    private @Nullable Broker leaderOf(PartitionState<?> partition) {
        return partition.goesToSpool() ? null : brokers.broker(partition.leaderId());
    }

    /** One request for all that linger at a leader costs far less than one each, a moment apart. */
    private void endLingerIfDue(PartitionList lingering, long nowNanos) {
        List<PartitionState<?>> alike = lingering.toList();
        boolean anyIsDue = false; // the batch that set the time may have filled up and left
        for (int i = 0; i < alike.size() && !anyIsDue; i++) {
            anyIsDue = alike.get(i).lingerEndNanos() <= nowNanos;
        }
        lingering.lingerEndNanos = PartitionState.NEVER;
        for (PartitionState<?> partition : alike) {
            partition.leavesEarly |= anyIsDue;
            visit(partition, nowNanos);
        }
    }

    private WaitReason assess(PartitionState<?> partition, @Nullable Lane lane, long nowNanos) {
        if (partition.isEmpty()) {
            return WaitReason.NOTHING;
        }
        if (lane == null) {
            return partition.goesToSpool() ? partition.nextBatchWait(null, nowNanos) : WaitReason.LEADER;
        }
        if (!partition.hasMoreToSend()) {
            return WaitReason.PROGRESS;
        }
        if (lane.broker().equals(partition.lastSentTo) && nowNanos < partition.backoffEndNanos()) {
            return WaitReason.BACKOFF;
        }
        if (!lane.equals(partition.lastSentOn) && partition.sequencer().inFlight() > 0) {
            return WaitReason.PROGRESS; // requests keep their order only within one connection
        }
        if (!identity.mayProduce(partition)) {
            return WaitReason.PERMISSION;
        }
        WaitReason wait = partition.nextBatchWait(lane.broker(), nowNanos);
        // If each batch left as it filled, requests would stay small, and each takes a slow broker as long as a large
        // one.
        boolean gathersFullBatches = wait == WaitReason.READY_TO_SEND && lane.leader.width.usesLargeRequests();
        return gathersFullBatches && !partition.isPressed() ? WaitReason.TURN : wait;
    }

    /** Joins the transaction, if there is one, and takes a producer id or a new epoch, if one is needed and at hand. */
    private void askPermission(PartitionState<?> partition) {
        identity.maybeAddPartition(partition);
        if (identity.mayProduce(partition)) {
            partition.sequencer().restartSequenceIfDue();
        }
    }

    private RecordFailure timedOut(PartitionState<?> partition, @Nullable Broker leader) {
        WaitReason wait = partition.goesToSpool()
                ? WaitReason.DISK
                : partition.wait == WaitReason.NOTHING ? WaitReason.PROGRESS : partition.wait;
        String doing = wait.description + (leader == null ? "" : " (" + leader + ")");
        RecordFailure timedOut = BatchCompleter.timedOut(partition.settings(), doing, lastErrorOf(partition));
        String brokerError = BrokerError.nameIn(partition.lastError);
        return brokerError == null ? timedOut : timedOut.withBrokerError(brokerError);
    }
}
