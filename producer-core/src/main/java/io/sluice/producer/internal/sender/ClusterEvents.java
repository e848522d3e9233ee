package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.routing.Routes;

/** What the Sender does when metadata arrives or a connection fails. */
final class ClusterEvents implements Metadata.Listener, Brokers.Listener {
    private final Sender sender;

    ClusterEvents(Sender sender) {
        this.sender = sender;
    }

    @Override
    public void onRoutes(TopicMetadata topic, Routes routes, long nowNanos) {
        sender.attendant.onRoutes(topic, routes, nowNanos);
        sender.scheduler.visitAll(sender.lanes.of(topic.queues()), nowNanos);
    }

    @Override
    public void onTopicError(TopicMetadata topic, BrokerError error, boolean isFinal, long nowNanos) {
        if (isFinal) {
            sender.attendant.fail(topic.queues(), error.toFailure(), nowNanos);
            sender.failUnlessInFlight(sender.lanes.of(topic.queues()), error.toFailure(), nowNanos);
        } else {
            sender.attendant.onTopicUnavailable(topic.queues());
            sender.scheduler.visitAll(sender.lanes.of(topic.queues()), nowNanos);
        }
    }

    @Override
    public void onBrokersChanged(long nowNanos) {
        sender.scheduler.visitAll(sender.lanes.all(), nowNanos);
        sender.rooms.dropEmptyLines();
    }

    @Override
    public void onClusterReplaced() {
        sender.identity.onClusterReplaced();
        sender.lanes.all().forEach(lane -> lane.sequencer.onLogReplaced());
    }

    @Override
    public boolean isBusy(TopicMetadata topic) {
        return topic.queues().unrouted().size() > 0
                || topic.queues().isHalted(Routes.ANY_PARTITION)
                || sender.lanes.of(topic.queues()).stream()
                        .anyMatch(lane -> lane.oldestBatch() != null || lane.queue.isHalted());
    }

    @Override
    public boolean hasRecords() {
        return !sender.outstanding.isEmpty();
    }

    @Override
    public void onFailed(Broker broker, ConnectionFailure cause, long nowNanos) {
        sender.metadata.onConnectionFailed(cause.step() == ConnectionFailure.Step.REQUESTS);
        sender.rooms.lineAt(broker).forEach(lane -> sender.metadata.refresh(lane.topic, nowNanos));
        if (cause.canHeal()) {
            return;
        }
        RecordFailure failure = Sender.failureFor(cause);
        sender.dispatcher.failLine(broker, failure, nowNanos);
        if (!sender.brokers.anyIsConnected()) {
            // Later records dial again, so mending the cause needs no restart unless the producer is transactional.
            sender.metadata.failQuestions(cause);
            sender.failUnlessInFlight(failure);
            sender.identity.onStopped(cause);
        }
    }
}
