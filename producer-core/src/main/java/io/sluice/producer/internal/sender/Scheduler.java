package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.PartitionSequencer;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.ProducerBatch;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.sender.PartitionState.Wait;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Works out what each partition is waiting for. Whenever anything happens to one it is visited, which fails what has run
 * out of time and files the partition where the next event that concerns it will find it.
 */
public final class Scheduler {
    private static final int STALLED = -1;
    private static final int DISK = -2;

    private final Mailbox mailbox;
    private final IncompleteBatches incomplete;
    private final MemoryBudget budget;
    private final Brokers brokers;
    private final Metadata metadata;
    private final ProducerIdentity identity;
    private final PartitionStates partitions;
    private final PartitionIndex index;
    private final BatchCompleter completer;

    /** With a spool, the disk stands in for every leader. */
    private final boolean spools;

    public Scheduler(
            Mailbox mailbox,
            IncompleteBatches incomplete,
            MemoryBudget budget,
            Brokers brokers,
            Metadata metadata,
            ProducerIdentity identity,
            PartitionStates partitions,
            PartitionIndex index,
            BatchCompleter completer) {
        this.mailbox = mailbox;
        this.incomplete = incomplete;
        this.budget = budget;
        this.brokers = brokers;
        this.metadata = metadata;
        this.identity = identity;
        this.partitions = partitions;
        this.index = index;
        this.completer = completer;
        this.spools = partitions.spools();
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
            visitAll(index.lingering(), nowNanos);
        }
        for (PartitionState due = index.pollDue(nowNanos); due != null; due = index.pollDue(nowNanos)) {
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
        return incomplete.isEmpty() ? PartitionState.NEVER : index.nextDeadlineNanos();
    }

    void visit(PartitionState partition, long nowNanos) {
        failWhatCannotGo(partition, nowNanos);
        Broker leader = spools ? null : brokers.broker(partition.leaderId());
        ProducerBatch queued = partition.queue.peek();
        Wait wait = assess(partition, leader, queued, nowNanos);
        if (wait == Wait.PERMISSION) {
            askPermission(partition);
            wait = assess(partition, leader, queued, nowNanos);
        }
        index.file(partition, wait, leader);
        index.visitBy(
                partition,
                Math.min(
                        partition.expiryNanos(),
                        wait == Wait.BACKOFF ? partition.backoffEndNanos() : PartitionState.NEVER));
        if (wait == Wait.LINGER) {
            PartitionList alike = Objects.requireNonNull(partition.waitingIn);
            alike.lingerEndNanos = Math.min(alike.lingerEndNanos, queued == null ? 0 : queued.lingerEndNanos());
        } else if (wait == Wait.LEADER) {
            metadata.refresh(partition.topic, nowNanos);
        } else if (wait == Wait.NOTHING) {
            partition.refused = false; // only another try can tell whether it still would be
            partition.leavesEarly = false;
        }

        assignBudgetGroup(
                partition, spools ? DISK : leader == null || partition.refused ? STALLED : partition.leaderId());
    }

    void visitAll(List<PartitionState> which, long nowNanos) {
        for (int i = 0; i < which.size(); i++) {
            visit(which.get(i), nowNanos);
        }
    }

    /** The last real cause of a partition's trouble, if it has had any. */
    @Nullable
    Throwable lastErrorOf(PartitionState partition) {
        if (spools) {
            return partition.lastError;
        }
        Broker leader = brokers.broker(partition.leaderId());
        Throwable cause =
                leader == null ? brokers.lastFailure() : leader.connection().lastFailure();
        if (cause == null && partition.wait == Wait.PERMISSION) {
            cause = identity.lastError();
        }
        if (cause == null) {
            cause = partition.lastError;
        }
        return cause != null ? cause : partition.topic.lastError();
    }

    /** One request for all that linger at a leader costs far less than one each, a moment apart. */
    private void endLingerIfDue(PartitionList lingering, long nowNanos) {
        List<PartitionState> alike = lingering.toList();
        boolean anyIsDue = false; // the batch that set the time may have filled up and left
        for (int i = 0; i < alike.size() && !anyIsDue; i++) {
            ProducerBatch open = alike.get(i).queue.peek();
            anyIsDue = open != null && open.lingerEndNanos() <= nowNanos;
        }
        lingering.lingerEndNanos = PartitionState.NEVER;
        for (PartitionState partition : alike) {
            partition.leavesEarly |= anyIsDue;
            visit(partition, nowNanos);
        }
    }

    private Wait assess(
            PartitionState partition, @Nullable Broker leader, @Nullable ProducerBatch queued, long nowNanos) {
        PartitionSequencer<ProducerBatch> sequencer = partition.sequencer;
        if (queued == null && sequencer.batches().isEmpty()) {
            return Wait.NOTHING;
        }
        if (leader == null) {
            return spools ? assessForDisk(partition, queued, nowNanos) : Wait.LEADER;
        }
        if (queued == null && sequencer.allInFlight()) {
            return Wait.PROGRESS;
        }
        boolean sameLeader = leader.equals(partition.lastSentTo);
        if (sameLeader && nowNanos < partition.backoffEndNanos()) {
            return Wait.BACKOFF;
        }
        if (!sameLeader && sequencer.inFlight() > 0) {
            return Wait.PROGRESS; // only one connection keeps requests in order
        }
        if (!identity.mayProduce(partition)) {
            return Wait.PERMISSION;
        }
        ProducerBatch batch = sequencer.next();
        if (batch == null && sequencer.hasRoom()) {
            batch = queued;
        }
        if (batch == null) {
            return sequencer.inFlight() == 0 ? Wait.PERMISSION : Wait.PROGRESS;
        }
        if (batch.isOpen()) {
            return isDue(partition, batch, nowNanos) ? Wait.READY_TO_SEND : Wait.LINGER;
        }
        return batch.isReady() ? Wait.READY_TO_SEND : Wait.PROGRESS;
    }

    private Wait assessForDisk(PartitionState partition, @Nullable ProducerBatch queued, long nowNanos) {
        ProducerBatch batch = partition.sequencer.next();
        if (batch == null && partition.sequencer.hasRoom()) {
            batch = queued;
        }
        if (batch != null && batch.isOpen()) {
            return isDue(partition, batch, nowNanos) ? Wait.DISK : Wait.LINGER;
        }
        return batch != null && batch.isReady() ? Wait.DISK : Wait.PROGRESS;
    }

    private boolean isDue(PartitionState partition, ProducerBatch open, long nowNanos) {
        return partition.leavesEarly
                || nowNanos >= open.lingerEndNanos()
                || budget.isExhausted()
                || partition.queue.isAwaitedByFlush()
                || (partition.sequencer.inFlight() == 0 && partition.queue.isAwaited());
    }

    /** Joins the transaction, if there is one, and takes a producer id or a new epoch, if one is needed and at hand. */
    private void askPermission(PartitionState partition) {
        identity.maybeAddPartition(partition);
        if (identity.mayProduce(partition)) {
            partition.sequencer.restartSequenceIfDue();
        }
    }

    private void failWhatCannotGo(PartitionState partition, long nowNanos) {
        RecordFailure terminal = incomplete.terminalFailure();
        if (terminal != null) {
            completer.failAll(partition, terminal, nowNanos);
            return;
        }
        if (partition.incarnation != partition.topic.incarnation()) {
            partition.incarnation = partition.topic.incarnation();
            partitions.onLogReplaced(partition);
        }
        if (partition.number() >= partition.topic.partitionCount()) {
            String explanation =
                    "the topic was made again, with a partition count of " + partition.topic.partitionCount();
            completer.failUnlessInFlight(partition, new RecordFailure(Reason.UNKNOWN_PARTITION, explanation), nowNanos);
        }
        if (partition.expiryNanos() <= nowNanos) {
            expire(partition, nowNanos);
        }
    }

    private void expire(PartitionState partition, long nowNanos) {
        Broker leader = spools ? null : brokers.broker(partition.leaderId());
        String doing =
                (spools ? Wait.DISK : partition.wait == Wait.NOTHING ? Wait.PROGRESS : partition.wait).description
                        + (leader == null ? "" : " (" + leader + ")");
        RecordFailure timedOut = BatchCompleter.timedOut(partition.settings(), doing, lastErrorOf(partition));
        String brokerError = BrokerError.nameIn(partition.lastError);
        completer.expire(partition, brokerError == null ? timedOut : timedOut.withBrokerError(brokerError), nowNanos);
    }

    private void assignBudgetGroup(PartitionState partition, int group) {
        if (partition.budgetGroup != group) {
            partition.budgetGroup = group;
            budget.assign(partition.queue.account(), group == STALLED ? budget.stalled() : budget.ledBy(group));
        }
    }
}
