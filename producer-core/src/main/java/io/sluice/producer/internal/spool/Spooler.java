package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.SequencingRules;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.Reason;
import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.SpoolListeners;
import io.sluice.producer.internal.config.SpoolSettings;
import io.sluice.producer.internal.config.TopicSettings.Spooling;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.metrics.Gauge;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.sender.BulkActions;
import io.sluice.producer.internal.sender.IdempotentIdentity;
import io.sluice.producer.internal.sender.Mailbox;
import io.sluice.producer.internal.sender.PartitionState;
import io.sluice.producer.internal.sender.Scheduler;
import io.sluice.producer.internal.sender.SpoolIntake;
import io.sluice.producer.internal.sender.SpoolStage;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.format.SegmentFormat;
import io.sluice.spool.internal.log.Spool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a producer's spool. Whenever the disk thread is free it gets new batches from the {@link SpoolIntake}, and whatever the
 * {@link SpooledPartition}s need stored or read. Sending their batches is the Sender's ordinary work.
 */
public final class Spooler implements SpoolStage, DiskThread.Listener {
    /** How long {@code close} lets the cluster take the backlog. */
    private static final long CLOSING_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long TICK_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Batches on their way to a broker wait for each write, so writes are short unless each pays for a sync. */
    private static final int WRITE_BYTES = 2 << 20;

    private static final int SYNCED_WRITE_BYTES = 8 << 20;

    /** The other parts of the producer that a spool works with. */
    public record Surroundings(
            SpoolEnvironment disk,
            Mailbox mailbox,
            Clock clock,
            Supplier<Backoff> backoffs,
            MemoryBudget budget,
            RecordAccumulator accumulator,
            Brokers brokers,
            Metadata metadata,
            Scheduler scheduler,
            BulkActions bulk,
            SpoolIntake intake,
            SpoolListeners listeners,
            CallbackRunner callbacks,
            ProducerMetrics metrics) {}

    private enum Stage {
        RUNNING,
        /** Nothing more is taken or sent, and the spool has yet to be closed. */
        STOPPED,
        CLOSING,
        CLOSED
    }

    private final Surroundings world;
    private final String directory;
    private final boolean syncsAlways;
    private final long closeLimitNanos;
    private final IdempotentIdentity identity;
    private final SpoolReporter reporter;
    private final DiskThread disk;
    private final Backlogs backlogs;
    private final DiskOrders orders = new DiskOrders();
    private final SpoolMemory memory;
    private final List<BacklogWait> waits = new ArrayList<>(0);
    private Stage stage = Stage.RUNNING;
    private volatile SpoolRoom room;
    private String clusterId;
    private boolean isClusterIdNew;
    private boolean isIntakeBlocked;
    private boolean mayCleanMore = true;
    private long tickNanos;
    private long metadataGraceEndNanos = PartitionState.NEVER;
    private @Nullable CompletableFuture<Void> lastWait;
    private long lastWaitEndNanos = PartitionState.NEVER;
    private long abandonNanos = PartitionState.NEVER;
    private boolean isAbandoned;
    private volatile boolean hasFailed;

    private Spooler(Settings settings, Surroundings world) {
        this.world = world;
        directory = settings.get(SpoolSettings.SPOOL_DIR);
        syncsAlways = SpoolSettings.syncsAlways(settings);
        closeLimitNanos = settings.nanos(DeliverySettings.REQUEST_TIMEOUT_MS);
        reporter = new SpoolReporter(directory);
        memory = new SpoolMemory(world.budget(), directory);
        identity = new IdempotentIdentity(world.brokers(), world.backoffs().get());
        identity.attach(world.bulk());
        SpoolIds ids = new SpoolIds(identity);
        // With one batch on the wire, a batch in the log proves the ones before it: see SpoolPolicy.
        var rules = new SequencingRules(SequencingRules.Mode.IDEMPOTENT, 1, Integer.MAX_VALUE, false, ids);
        var context = new SpoolContext(
                orders,
                memory,
                reporter,
                new SpoolEvents(world.listeners(), world.callbacks()),
                rules,
                world.scheduler(),
                world.brokers(),
                world.metadata(),
                world.backoffs(),
                world.metrics(),
                world.clock(),
                BatchSettings.requestFillBytes(settings));
        backlogs = new Backlogs(world.accumulator(), ids, context);

        Spool spool = DiskThread.open(settings, world.disk(), reporter::onDamage, backlogs::recover);
        if (backlogs.records() == 0 && !spool.clusterId().isEmpty()) spool.setClusterId("");
        clusterId = spool.clusterId();
        // With a backlog we know our cluster already, so one bootstrap address that leads elsewhere need not stop us.
        world.brokers().expectCluster(clusterId);
        room = SpoolRoom.of(spool);
        memory.onRoom(room);
        reporter.onOpened(spool, backlogs.records());
        disk = new DiskThread(spool, world.disk(), world.mailbox()::post, world.clock(), this);
        addGauges(world.metrics());
        world.mailbox().post(nowNanos -> {
            backlogs.topics().forEach(topic -> topic.assignPartitions(nowNanos));
            backlogs.partitions().forEach(partition -> world.scheduler().visit(partition, nowNanos));
        });
    }

    /** Throws a {@code ConfigException} if the directory cannot be used. */
    public static SpoolStage open(Settings settings, Surroundings world) {
        return new Spooler(settings, world);
    }

    @Override
    public boolean takes(TopicQueues topic) {
        return topic.settings().spooling() != Spooling.NEVER;
    }

    @Override
    public Collection<? extends PartitionState<?>> partitionsOf(TopicQueues topic) {
        SpooledTopic spooled = backlogs.topic(topic.name());
        return spooled == null ? List.of() : spooled.partitions.values();
    }

    @Override
    public @Nullable PartitionStatus statusOfUnassigned(TopicQueues topic, @Nullable Throwable metadataError) {
        SpooledTopic spooled = backlogs.topic(topic.name());
        return spooled == null || spooled.unassigned.records() == 0 ? null : spooled.statusOfUnassigned(metadataError);
    }

    @Override
    public boolean hasRecords() {
        return !backlogs.isEmpty();
    }

    @Override
    public boolean tryForget(TopicQueues topic) {
        return backlogs.tryForget(topic.name());
    }

    @Override
    public void onMetadata(TopicMetadata topic, long nowNanos) {
        SpooledTopic spooled = backlogs.topic(topic.name());
        if (spooled == null) return;
        spooled.assignPartitions(nowNanos);
        BrokerError error = topic.lastError();
        if (error != null && !spooled.isIdle()) {
            reporter.onWaiting(topic.name(), String.valueOf(error.getMessage()), nowNanos);
        }
    }

    @Override
    public void onConnectionFailed(ConnectionFailure cause, long nowNanos) {
        if (hasRecords()) reporter.onWaiting("the cluster", String.valueOf(cause.getMessage()), nowNanos);
    }

    @Override
    public void onClusterReplaced() {
        identity.onClusterReplaced();
    }

    @Override
    public void advance(long nowNanos) {
        if (!isOurCluster(nowNanos)) return;
        metadataGraceEndNanos = world.intake().stopWaitingForLateMetadata(nowNanos);
        identity.advance(nowNanos);
        memory.wakeReaders(world.scheduler(), nowNanos);
        if (!disk.isBusy()) {
            waits.forEach(BacklogWait::start);
            startDiskWork(nowNanos);
        }
        if (!waits.isEmpty()) waits.removeIf(BacklogWait::check);
        if (lastWait != null && (nowNanos >= lastWaitEndNanos || isClusterAway())) {
            lastWaitEndNanos = PartitionState.NEVER;
            lastWait.complete(null);
        }
    }

    @Override
    public long nextDeadlineNanos() {
        if (stage != Stage.RUNNING) return isClosed() ? PartitionState.NEVER : abandonNanos;
        long deadlineNanos = Math.min(identity.nextDeadlineNanos(), Math.min(metadataGraceEndNanos, lastWaitEndNanos));
        if (disk.isBusy()) return deadlineNanos;
        return !orders.isEmpty() ? 0 : needsTicks() ? Math.min(deadlineNanos, tickNanos) : deadlineNanos;
    }

    @Override
    public void awaitBacklog(CompletableFuture<Void> done) {
        waits.add(new BacklogWait(backlogs, done));
    }

    /** Completes when the backlog is gone, the cluster is seen to be away, or the time is up. */
    @Override
    public CompletableFuture<Void> finishBacklog(long nowNanos) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        lastWait = done;
        lastWaitEndNanos = nowNanos + CLOSING_NANOS;
        awaitBacklog(done);
        return done;
    }

    @Override
    public void advanceStopped(SluiceException cause, long nowNanos) {
        waits.forEach(wait -> wait.done.completeExceptionally(cause));
        waits.clear();
        if (stage == Stage.RUNNING) {
            stage = Stage.STOPPED;
            abandonNanos = nowNanos + closeLimitNanos;
        }
        isAbandoned = nowNanos >= abandonNanos; // a disk that hangs must not hang close
        if (stage == Stage.STOPPED && !disk.isBusy() && !disk.isSyncing()) {
            DiskWork last = orders.take();
            last.closes = true;
            stage = Stage.CLOSING;
            disk.start(last);
        }
    }

    @Override
    public boolean isClosed() {
        return isAbandoned || stage == Stage.CLOSED;
    }

    @Override
    public void release() {
        if (stage != Stage.CLOSED) disk.abandon();
    }

    @Override
    public void onWorkDone(DiskWork work, long nowNanos) {
        SpoolRoom newRoom = work.room;
        if (newRoom == null) {
            work.arrivals.forEach(arrival -> arrival.batch().unpin());
            onLastWorkDone(work, nowNanos);
            return;
        }
        room = newRoom;
        memory.onRoom(newRoom);
        reporter.onLostSoFar(work.lostRecords);
        mayCleanMore = work.mayCleanMore;
        boolean refusedSome = work.appended.size() < work.arrivals.size();
        isIntakeBlocked = !work.freedRoom && (isIntakeBlocked || refusedSome);
        if (refusedSome || newRoom.isNearlyGone()) reporter.onFull(memory.whyFull(), nowNanos);
        if (!work.arrivals.isEmpty()) {
            world.intake().onStored(work.arrivals, work.appended.size(), memory.whyFull(), nowNanos);
        }
        backlogs.onWorkDone(work, nowNanos);
        if (work.freedRoom) orders.onRoomFreed();
    }

    @Override
    public void onSyncFailed(Throwable failure, long nowNanos) {
        if (stage == Stage.CLOSED) return;
        disk.abandon();
        onDiskFailed(failure, nowNanos);
    }

    private void startDiskWork(long nowNanos) {
        DiskWork work = orders.take();
        if (!isIntakeBlocked) {
            work.arrivals = world.intake().take(syncsAlways ? SYNCED_WRITE_BYTES : WRITE_BYTES, nowNanos);
        }
        if (isClusterIdNew) work.clusterId = clusterId;
        isClusterIdNew = false;
        if (nowNanos >= tickNanos && needsTicks()) {
            tickNanos = nowNanos + TICK_NANOS;
            work.ticks = true;
            work.takesUnsynced = !syncsAlways && !disk.isSyncing();
        }
        if (!work.isEmpty() || mayCleanMore) disk.start(work);
    }

    private boolean needsTicks() {
        return room.needsTicks() || isIntakeBlocked || orders.waitsForRoom();
    }

    private void onLastWorkDone(DiskWork work, long nowNanos) {
        if (stage == Stage.CLOSED) return;
        if (work.failure != null) {
            onDiskFailed(work.failure, nowNanos);
        } else {
            work.backlogs.forEach(backlogs::update);
            stage = Stage.CLOSED;
            reporter.onClosed(backlogs.records());
        }
    }

    private void onDiskFailed(Throwable cause, long nowNanos) {
        String what = cause instanceof IOException failure ? FileDisk.explain(failure) : cause.toString();
        fail(
                "the spool in " + directory + " has failed (" + what
                        + "); close the producer, and a new one will send what the spool holds",
                cause,
                nowNanos);
        stage = Stage.CLOSED;
    }

    /** Numbers mean nothing to another cluster, and the records were not meant for it. An empty spool goes along. */
    private boolean isOurCluster(long nowNanos) {
        String answered = world.metadata().summary().clusterId();
        if (answered == null || answered.equals(clusterId)) return true;
        String id = SegmentFormat.storable(answered);
        if (id.equals(clusterId)) return true;
        if (clusterId.isEmpty() || backlogs.isEmpty()) {
            clusterId = id;
            isClusterIdNew = true;
            return true;
        }
        fail(
                "spool.dir " + directory + " holds records for cluster " + clusterId
                        + ", but the brokers are of cluster " + id
                        + "; connect to that one, or move the records with sluice spool export",
                null,
                nowNanos);
        return false;
    }

    private void fail(String explanation, @Nullable Throwable cause, long nowNanos) {
        hasFailed = true;
        reporter.onFailed(explanation, cause);
        world.bulk().stopSending(new RecordFailure(Reason.PRODUCER_FAILED, explanation, cause), nowNanos);
    }

    private boolean isClusterAway() {
        return world.brokers().lastFailure() != null && !world.brokers().anyIsConnected();
    }

    private void addGauges(ProducerMetrics metrics) {
        metrics.gauge(Gauge.SPOOL_RECORDS, backlogs::records);
        metrics.gauge(Gauge.SPOOL_BYTES, backlogs::bytes);
        metrics.gauge(Gauge.SPOOL_AGE_SECONDS, backlogs::oldestAgeSeconds);
        metrics.gauge(Gauge.SPOOL_DISK_BYTES, () -> room.usedBytes());
        metrics.gauge(
                Gauge.SPOOL_AVAILABLE_BYTES,
                () -> hasFailed ? 0 : room.availableBytes(world.budget().lastLimitedBytes()));
        metrics.gauge(Gauge.SPOOL_DEAD_LETTERS, reporter.deadLetters::get);
        metrics.gauge(Gauge.SPOOL_POSSIBLE_DUPLICATES, reporter.possibleDuplicates::get);
        metrics.gauge(Gauge.SPOOL_LOST_RECORDS, reporter.lostRecords::get);
        metrics.gauge(Gauge.SPOOL_DAMAGED_BYTES, reporter.damagedBytes::get);
    }
}
