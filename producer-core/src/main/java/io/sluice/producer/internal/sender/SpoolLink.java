package io.sluice.producer.internal.sender;

import io.sluice.producer.PartitionStatus;
import io.sluice.producer.internal.accumulator.AdaptiveLinger;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.producer.internal.spool.Spooler;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Joins a spool to the Sender. The scheduler then treats the disk as every partition's leader, and what happens in the
 * cluster concerns the spool alone: no trouble there fails a record.
 */
public final class SpoolLink implements SpoolStage, Metadata.Listener, Brokers.Listener, IdWaiters {
    /** A healthy cluster answers in this time, so that a topic's first records get their partitions as usual. */
    private static final long METADATA_GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** The parts of the Sender that a spool works with. */
    public record SenderParts(
            IncompleteBatches incomplete,
            PartitionStates partitions,
            PartitionIndex index,
            UnroutedTopics unrouted,
            Scheduler scheduler,
            BulkActions bulk,
            BatchCompleter completer,
            BatchPreparer preparer,
            AdaptiveLinger linger,
            ClusterEvents events) {}

    private final SenderParts parts;
    private final Spooler.Surroundings world;
    private final IdempotentIdentity identity;
    private final Spooler spooler;
    private final long closeLimitNanos;
    private long graceEndNanos = PartitionState.NEVER;
    private long abandonNanos = PartitionState.NEVER;
    private boolean isAbandoned;

    private SpoolLink(Settings settings, SenderParts parts, Spooler.Surroundings world) {
        this.parts = parts;
        this.world = world;
        this.identity = new IdempotentIdentity(world.brokers(), Backoff.ofRetries(settings, world.random()));
        this.closeLimitNanos = settings.nanos(DeliverySettings.REQUEST_TIMEOUT_MS);
        this.spooler = new Spooler(settings, world, identity, new DiskDispatcher(parts));
    }

    /** Opens the spool, and has it hear the cluster's news in the Sender's place. */
    public static SpoolStage join(Settings settings, SenderParts parts, Spooler.Surroundings world) {
        SpoolLink link = new SpoolLink(settings, parts, world);
        link.identity.attachWaiters(link);
        world.brokers().listen(link);
        world.metadata().listen(link);
        return link;
    }

    @Override
    public void advance(long nowNanos) {
        graceEndNanos = PartitionState.NEVER;
        for (TopicQueues topic : parts.unrouted().topics()) spoolIfMetadataIsLate(topic, nowNanos);
        spooler.advance(nowNanos);
        identity.advance(nowNanos);
    }

    @Override
    public void advanceStopped(long nowNanos) {
        spooler.advanceStopped(BulkActions.exceptionFor(
                Objects.requireNonNull(parts.incomplete().terminalFailure())));
        if (abandonNanos == PartitionState.NEVER) abandonNanos = nowNanos + closeLimitNanos;
        isAbandoned = nowNanos >= abandonNanos; // a disk that hangs must not hang close
    }

    @Override
    public long nextDeadlineNanos() {
        if (abandonNanos != PartitionState.NEVER) return isClosed() ? PartitionState.NEVER : abandonNanos;
        return Math.min(graceEndNanos, Math.min(spooler.nextDeadlineNanos(), identity.nextDeadlineNanos()));
    }

    @Override
    public void awaitBacklog(CompletableFuture<Void> done) {
        spooler.awaitBacklog(done);
    }

    @Override
    public CompletableFuture<Void> finishBacklog(long nowNanos) {
        return spooler.finishBacklog(nowNanos);
    }

    @Override
    public List<PartitionStatus> withBacklog(List<PartitionStatus> inMemory) {
        return spooler.withBacklog(inMemory, identity.lastError());
    }

    @Override
    public boolean isClosed() {
        return isAbandoned || spooler.isClosed();
    }

    @Override
    public void release() {
        spooler.release();
    }

    @Override
    public void onRoutes(TopicMetadata topic, Routes routes, long nowNanos) {
        parts.events().onRoutes(topic, routes, nowNanos);
        spooler.onMetadata(topic, nowNanos);
    }

    @Override
    public void onTopicError(TopicMetadata topic, BrokerError error, boolean isFinal, long nowNanos) {
        spooler.onMetadata(topic, nowNanos);
    }

    @Override
    public void onBrokersChanged(long nowNanos) {
        parts.events().onBrokersChanged(nowNanos);
        spooler.onBrokersChanged(nowNanos);
    }

    @Override
    public void onClusterReplaced() {
        identity.onClusterReplaced();
        spooler.onClusterReplaced();
    }

    @Override
    public boolean forget(TopicMetadata topic) {
        return !spooler.hasRecords(topic.name()) && parts.events().forget(topic);
    }

    @Override
    public boolean hasRecords() {
        return spooler.hasRecords() || parts.events().hasRecords();
    }

    @Override
    public void onFailed(Broker broker, ConnectionFailure cause, long nowNanos) {
        world.metadata().onConnectionFailed(cause.step() == ConnectionFailure.Step.REQUESTS);
        if (!cause.canHeal() && !world.brokers().anyIsConnected()) {
            world.metadata().failWaiters(cause);
        }
        spooler.onConnectionFailed(broker, cause, nowNanos);
    }

    @Override
    public boolean anyWaitsForPermission() {
        return spooler.waitsForId();
    }

    @Override
    public void retryWaitingForPermission(long nowNanos) {
        spooler.onIdIssued(nowNanos);
    }

    @Override
    public void failWaitingForPermission(RecordFailure failure, long nowNanos) {
        spooler.onObstacle("the cluster", BulkActions.exceptionFor(failure), nowNanos);
    }

    private void spoolIfMetadataIsLate(TopicQueues topic, long nowNanos) {
        long oldestNanos = topic.unrouted().oldestNanos();
        if (topic.routes() != null || oldestNanos == PartitionState.NEVER) return;
        long endNanos =
                oldestNanos + Math.min(METADATA_GRACE_NANOS, topic.settings().deliveryTimeoutNanos() / 2);
        if (nowNanos >= endNanos || parts.unrouted().lastErrorOf(topic) != null) {
            world.accumulator().acceptWithoutRoutes(topic);
        } else {
            graceEndNanos = Math.min(graceEndNanos, endNanos);
        }
    }
}
