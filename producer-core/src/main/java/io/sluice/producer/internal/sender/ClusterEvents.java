package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.routing.Routes;
import java.util.List;

/** What the Sender does when metadata arrives or a connection fails. */
public final class ClusterEvents implements Metadata.Listener, Brokers.Listener {
    private final IncompleteBatches incomplete;
    private final MemoryBudget budget;
    private final Brokers brokers;
    private final Metadata metadata;
    private final ProducerIdentity identity;
    private final PartitionStates partitions;
    private final PartitionIndex index;
    private final UnassignedTopics unassigned;
    private final Scheduler scheduler;
    private final BulkActions bulk;

    public ClusterEvents(
            IncompleteBatches incomplete,
            MemoryBudget budget,
            Brokers brokers,
            Metadata metadata,
            ProducerIdentity identity,
            PartitionStates partitions,
            PartitionIndex index,
            UnassignedTopics unassigned,
            Scheduler scheduler,
            BulkActions bulk) {
        this.incomplete = incomplete;
        this.budget = budget;
        this.brokers = brokers;
        this.metadata = metadata;
        this.identity = identity;
        this.partitions = partitions;
        this.index = index;
        this.unassigned = unassigned;
        this.scheduler = scheduler;
        this.bulk = bulk;
    }

    @Override
    public void onRoutes(TopicMetadata topic, Routes routes, long nowNanos) {
        scheduler.visitAll(partitions.of(topic.queues()), nowNanos);
        unassigned.onRoutes(topic.queues(), routes);
        partitions.spool().onMetadata(topic, nowNanos);
    }

    @Override
    public void onTopicError(TopicMetadata topic, BrokerError error, boolean isFinal, long nowNanos) {
        if (isFinal) {
            bulk.failUnlessInFlight(topic.queues(), error.toFailure(), nowNanos);
        } else {
            if (!partitions.spool().takes(topic.queues())) {
                unassigned.onTopicUnavailable(topic.queues());
            }
            scheduler.visitAll(partitions.of(topic.queues()), nowNanos);
        }
        partitions.spool().onMetadata(topic, nowNanos);
    }

    @Override
    public void onBrokersChanged(long nowNanos) {
        budget.onBrokersChanged(brokers.nodes().size());
        scheduler.visitAll(partitions.all(), nowNanos);
        index.forgetUnusedLeaders();
    }

    @Override
    public void onClusterReplaced() {
        identity.onClusterReplaced();
        partitions.onClusterReplaced();
        partitions.spool().onClusterReplaced();
    }

    @Override
    public boolean forget(TopicMetadata topic) {
        List<PartitionState<?>> states = partitions.of(topic.queues());
        boolean retired = partitions.tryRetire(topic.queues());
        if (retired) {
            states.forEach(index::cancelTimer);
        }
        return retired;
    }

    @Override
    public boolean hasRecords() {
        return !incomplete.isEmpty() || partitions.spool().hasRecords();
    }

    @Override
    public void onFailed(Broker broker, ConnectionFailure cause, long nowNanos) {
        metadata.onConnectionFailed(cause.step() == ConnectionFailure.Step.REQUESTS);
        for (PartitionState<?> partition : index.readyAt(broker)) {
            metadata.refresh(partition.topic, nowNanos);
            scheduler.visit(partition, nowNanos);
        }
        partitions.spool().onConnectionFailed(cause, nowNanos);
        if (cause.canHeal()) {
            return;
        }
        RecordFailure failure = BatchCompleter.failureFor(cause);
        bulk.failWaitingFor(broker, failure, nowNanos);
        if (!brokers.anyIsConnected()) {
            // Later records dial again, so mending the cause needs no restart unless the producer is transactional.
            metadata.failWaiters(cause);
            bulk.failUnlessInFlight(failure, nowNanos);
            identity.onStopped(cause);
        }
    }
}
