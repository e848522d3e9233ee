package io.sluice.producer.internal.sender;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.Batch;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.sender.PartitionState.Wait;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a lane is waiting for. Whenever anything happens to a lane it is visited, which fails what has run out
 * of time and files the lane where the next event that concerns it will find it.
 */
final class Scheduler {
    private static final int STALLED = -1;

    private final PartitionIndex rooms;
    private final Brokers brokers;
    private final Metadata metadata;
    private final Identity identity;
    private final MemoryBudget budget;
    private final Outcomes outcomes;

    Scheduler(
            PartitionIndex rooms,
            Brokers brokers,
            Metadata metadata,
            Identity identity,
            MemoryBudget budget,
            Outcomes outcomes) {
        this.rooms = rooms;
        this.brokers = brokers;
        this.metadata = metadata;
        this.identity = identity;
        this.budget = budget;
        this.outcomes = outcomes;
    }

    void visit(PartitionState lane, long nowNanos) {
        failWhatCannotGo(lane, nowNanos);
        Broker leader = brokers.broker(lane.leaderId());
        Batch queued = lane.queue.peek();
        Wait wait = assess(lane, leader, queued, nowNanos);
        long timerNanos = switch (wait) {
            case LINGER -> queued == null ? 0 : lingerEndNanos(lane, queued);
            case BACKOFF -> lane.backoffEndNanos;
            case NOTHING, LEADER, PERMISSION, PROGRESS, CONNECTION -> PartitionState.NEVER;
        };
        if (wait == Wait.LEADER) {
            metadata.refresh(lane.topic, nowNanos);
        } else if (wait == Wait.NOTHING) {
            lane.refused = false; // only another try can tell whether it still would be
            lane.ridesAlong = false;
        }
        rooms.file(lane, wait, leader, Math.min(timerNanos, lane.expiryNanos()));
        assignBudgetGroup(lane, leader == null || lane.refused ? STALLED : lane.leaderId());
    }

    void visitAll(List<PartitionState> lanes, long nowNanos) {
        for (PartitionState lane : lanes) {
            visit(lane, nowNanos);
        }
    }

    void fireTimers(long nowNanos) {
        while (rooms.nextTimerNanos() <= nowNanos) {
            PartitionState lane = rooms.firstDue();
            if (lane.wait == Wait.LINGER) {
                // One request for all that linger at this leader costs far less than one each, a moment apart.
                for (PartitionState other : rooms.lingeringWith(lane)) {
                    if (other.leaderId() == lane.leaderId()) {
                        other.ridesAlong = true;
                        visit(other, nowNanos);
                    }
                }
            } else {
                visit(lane, nowNanos);
            }
        }
    }

    /** The last real cause of a lane's trouble, if it has had any. */
    @Nullable
    Throwable lastErrorOf(PartitionState lane) {
        Broker leader = brokers.broker(lane.leaderId());
        Throwable cause =
                leader == null ? brokers.lastFailure() : leader.connection().lastFailure();
        if (cause == null && lane.wait == Wait.PERMISSION) {
            cause = identity.lastError();
        }
        if (cause == null) {
            cause = lane.lastError;
        }
        return cause != null ? cause : lane.topic.lastError();
    }

    private void failWhatCannotGo(PartitionState lane, long nowNanos) {
        RecordFailure terminal = outcomes.terminalFailure();
        if (terminal != null) {
            outcomes.failAll(lane, terminal, nowNanos);
            return;
        }
        if (lane.incarnation != lane.topic.incarnation()) {
            lane.incarnation = lane.topic.incarnation();
            lane.sequencer.onLogReplaced();
        }
        if (lane.partition() >= lane.topic.partitionCount()) {
            String explanation = "the topic was made again, with a partition count of " + lane.topic.partitionCount();
            outcomes.failUnlessInFlight(lane, new RecordFailure(Reason.UNKNOWN_PARTITION, explanation), nowNanos);
        }
        if (lane.expiryNanos() <= nowNanos) {
            Broker leader = brokers.broker(lane.leaderId());
            String doing = (lane.wait == Wait.NOTHING ? Wait.PROGRESS : lane.wait).description
                    + (leader == null ? "" : " (" + leader + ")");
            RecordFailure timedOut = Outcomes.timedOut(lane.settings(), doing, lastErrorOf(lane));
            String brokerError = BrokerError.nameIn(lane.lastError);
            outcomes.expire(lane, brokerError == null ? timedOut : timedOut.withBrokerError(brokerError), nowNanos);
        }
    }

    private Wait assess(PartitionState lane, @Nullable Broker leader, @Nullable Batch queued, long nowNanos) {
        if (queued == null && lane.sequencer.batches().isEmpty()) {
            return Wait.NOTHING;
        }
        if (leader == null) {
            return Wait.LEADER;
        }
        if (queued == null && lane.sequencer.allInFlight()) {
            return Wait.PROGRESS;
        }
        boolean sameLeader = leader.equals(lane.lastSentTo);
        if (sameLeader && nowNanos < lane.backoffEndNanos) {
            return Wait.BACKOFF;
        }
        if (!sameLeader && lane.sequencer.inFlight() > 0) {
            return Wait.PROGRESS; // only one connection keeps requests in order
        }
        identity.maybeAddPartition(lane);
        if (!identity.mayProduce(lane)) {
            return Wait.PERMISSION;
        }
        Batch next = lane.sequencer.next();
        if (next == null && (queued == null || !lane.sequencer.hasRoom())) {
            return lane.sequencer.inFlight() == 0 ? Wait.PERMISSION : Wait.PROGRESS;
        }
        Batch batch = next != null ? next : queued;
        if (batch != null && batch.isOpen()) {
            return isDue(lane, batch, nowNanos) ? Wait.CONNECTION : Wait.LINGER;
        }
        return batch != null && batch.isReady() ? Wait.CONNECTION : Wait.PROGRESS;
    }

    private boolean isDue(PartitionState lane, Batch open, long nowNanos) {
        return lane.ridesAlong
                || nowNanos >= lingerEndNanos(lane, open)
                || open.isFlushed()
                || budget.waitingThreads() > 0
                || (open.isAwaited() && lane.sequencer.inFlight() == 0);
    }

    private static long lingerEndNanos(PartitionState lane, Batch open) {
        // With no linger a batch is due at once, even if it was made after this turn read the clock.
        return lane.settings().lingerNanos() == 0
                ? 0
                : open.createdNanos() + lane.settings().lingerNanos();
    }

    private void assignBudgetGroup(PartitionState lane, int group) {
        if (lane.budgetGroup != group) {
            lane.budgetGroup = group;
            budget.assign(lane.queue.account(), group == STALLED ? budget.stalled() : budget.ledBy(group));
        }
    }
}
