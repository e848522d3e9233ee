package io.sluice.producer.internal.sender;

import io.sluice.producer.Reason;
import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.Metadata;
import java.util.List;
import java.util.Objects;

/**
 * What is done to many partitions' records at once. These are rare events: the ordinary step never looks at them all. Where
 * records in memory fail, spooled ones wait.
 */
public final class BulkActions {
    private final IncompleteBatches incomplete;
    private final RecordAccumulator accumulator;
    private final Metadata metadata;
    private final ProducerIdentity identity;
    private final PartitionStates partitions;
    private final PartitionIndex index;
    private final UnassignedTopics unassigned;
    private final Scheduler scheduler;
    private final BatchCompleter completer;

    public BulkActions(
            IncompleteBatches incomplete,
            RecordAccumulator accumulator,
            Metadata metadata,
            ProducerIdentity identity,
            PartitionStates partitions,
            PartitionIndex index,
            UnassignedTopics unassigned,
            Scheduler scheduler,
            BatchCompleter completer) {
        this.incomplete = incomplete;
        this.accumulator = accumulator;
        this.metadata = metadata;
        this.identity = identity;
        this.partitions = partitions;
        this.index = index;
        this.unassigned = unassigned;
        this.scheduler = scheduler;
        this.completer = completer;
    }

    /** What a call that is not about one record throws, once nothing more can be sent. */
    static SluiceException exceptionFor(RecordFailure failure) {
        return new SluiceException("Nothing can be sent: " + failure.explanation(), failure.cause());
    }

    boolean anyWaitsForPermission() {
        return !index.waitingForPermission().isEmpty();
    }

    void retryWaitingForPermission(long nowNanos) {
        scheduler.visitAll(index.waitingForPermission().toList(), nowNanos);
    }

    void failWaitingForPermission(RecordFailure failure, long nowNanos) {
        failUnlessInFlight(index.waitingForPermission().toList(), failure, nowNanos);
    }

    /** Fails what is waiting for a leader that cannot be used. */
    void failWaitingFor(Broker leader, RecordFailure failure, long nowNanos) {
        List<PartitionState<?>> waiting = index.readyAt(leader);
        for (PartitionState<?> partition : waiting) {
            partition.lastError = failure.cause();
            partition.lastSentTo = leader;
        }
        failUnlessInFlight(waiting, failure, nowNanos);
    }

    void failUnlessInFlight(TopicQueues topic, RecordFailure failure, long nowNanos) {
        if (!partitions.spool().takes(topic)) {
            unassigned.fail(topic, failure, nowNanos);
        }
        failUnlessInFlight(partitions.of(topic), failure, nowNanos);
    }

    void failUnlessInFlight(RecordFailure failure, long nowNanos) {
        accumulator.topics().forEach(topic -> failUnlessInFlight(topic, failure, nowNanos));
    }

    /** Fails the records that no broker can have, and returns their number. */
    long discardUnsent(long nowNanos) {
        RecordFailure failure = new RecordFailure(Reason.DISCARDED, "the application called discardUnsent()");
        long records = 0;
        for (TopicQueues topic : accumulator.topics()) {
            records += unassigned.fail(topic, failure, nowNanos);
            for (MemoryPartition partition : partitions.getOrAdd(topic)) {
                records += completer.discard(partition, failure, nowNanos);
                scheduler.visit(partition, nowNanos);
            }
        }
        return records;
    }

    /** Fails every record, now and from now on. */
    public void stopSending(RecordFailure failure, long nowNanos) {
        incomplete.stop(failure);
        RecordFailure first = Objects.requireNonNull(incomplete.terminalFailure());
        identity.onStopped(first.cause() != null ? first.cause() : exceptionFor(first));
        metadata.failWaiters(exceptionFor(first));
        accumulator.topics().forEach(topic -> unassigned.fail(topic, first, nowNanos));
        scheduler.visitAll(partitions.all(), nowNanos);
    }

    private void failUnlessInFlight(List<PartitionState<?>> which, RecordFailure failure, long nowNanos) {
        for (PartitionState<?> partition : which) {
            partition.onObstacle(failure, nowNanos);
            scheduler.visit(partition, nowNanos);
        }
    }
}
