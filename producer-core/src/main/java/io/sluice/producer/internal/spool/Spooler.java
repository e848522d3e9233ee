package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.ProducerIdSource;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.Reason;
import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.SpoolSettings;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.metrics.Gauge;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.network.Clock;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.format.SegmentFormat;
import io.sluice.spool.internal.log.QueueSize;
import io.sluice.spool.internal.log.Spool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs a producer's spool. Each step it moves the backlog towards the brokers and, if the disk is free, gives it a turn:
 * new batches from the {@link Intake}, and whatever the backlog needs stored or read.
 */
public final class Spooler implements DiskThread.Listener {
    /** How long {@code close} lets the cluster take the backlog. */
    private static final long CLOSING_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long TICK_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Batches on their way to a broker wait for each turn, so turns are short unless each pays for a sync. */
    private static final int TURN_BYTES = 2 << 20;

    private static final int SYNCED_TURN_BYTES = 8 << 20;

    /** What a spool works with. {@code sender} runs a task on the Sender thread. */
    public record Surroundings(
            SpoolEnvironment disk,
            Consumer<LongConsumer> sender,
            Clock clock,
            RandomGenerator random,
            MemoryBudget budget,
            RecordAccumulator accumulator,
            Brokers brokers,
            Metadata metadata,
            ProducerMetrics metrics) {}

    private enum Stage {
        RUNNING,
        /** Nothing more is taken or sent, and the spool has yet to be closed. */
        STOPPED,
        CLOSING,
        CLOSED
    }

    private final Surroundings world;
    private final Intake intake;
    private final String directory;
    private final boolean syncsAlways;
    private final SpoolReporter reporter;
    private final DiskThread disk;
    private final Backlogs backlogs;
    private final DiskOrders orders;
    private final SpoolMemory memory;
    private final Forwarder forwarder;
    private final SpoolDispatcher dispatcher;
    private final List<BacklogWait> waits = new ArrayList<>(0);

    private Stage stage = Stage.RUNNING;
    private volatile SpoolRoom room;
    private List<Intake.Sealed> inTurn = List.of();
    private String clusterId;
    private boolean isClusterIdNew;
    private boolean isIntakeBlocked;
    private boolean mayCleanMore = true;
    private boolean hasStarted;
    private long tickNanos;
    private @Nullable CompletableFuture<Void> lastWait;
    private long lastWaitEndNanos = Long.MAX_VALUE;

    /** Throws a {@code ConfigException} if the directory cannot be used. */
    public Spooler(Settings settings, Surroundings world, ProducerIdSource ids, Intake intake) {
        this.world = world;
        this.intake = intake;
        directory = settings.get(SpoolSettings.SPOOL_DIR);
        syncsAlways = SpoolSettings.syncsAlways(settings);
        reporter = new SpoolReporter(directory);
        backlogs = new Backlogs(
                this::metadataOf,
                ids,
                settings.get(DeliverySettings.MAX_IN_FLIGHT),
                () -> Backoff.ofRetries(settings, world.random()));
        orders = new DiskOrders(BatchSettings.requestFillBytes(settings));
        memory = new SpoolMemory(world.budget(), directory);
        forwarder = new Forwarder(settings, backlogs, orders, world.brokers(), world.metadata(), memory, reporter);
        dispatcher =
                new SpoolDispatcher(settings, forwarder, world.metadata(), world.metrics(), reporter, world.clock());

        Spool spool = DiskThread.open(settings, world.disk(), reporter::onDamage);
        for (QueueSize size : spool.takeChanges()) {
            backlogs.recover(size, spool.cursorOf(size.key()), spool.lostPower());
        }
        if (backlogs.isEmpty() && !spool.clusterId().isEmpty()) spool.setClusterId("");
        clusterId = spool.clusterId();
        room = SpoolRoom.of(spool);
        memory.onRoom(room);
        reporter.onOpened(spool, backlogs.records());
        disk = new DiskThread(spool, world.disk(), world.sender(), world.clock(), this);
        addGauges(world.metrics());
    }

    public void advance(long nowNanos) {
        if (!hasStarted) {
            hasStarted = true;
            forwarder.visitAll(nowNanos);
        }
        if (!isOurCluster(nowNanos)) return;
        dispatcher.dispatch(nowNanos);
        if (!disk.isInTurn()) startTurn(nowNanos);
        if (!waits.isEmpty()) waits.removeIf(BacklogWait::check);
        if (lastWait != null && (nowNanos >= lastWaitEndNanos || isClusterAway())) {
            lastWaitEndNanos = Long.MAX_VALUE;
            lastWait.complete(null);
        }
    }

    public long nextDeadlineNanos() {
        if (stage != Stage.RUNNING) return Long.MAX_VALUE;
        long deadlineNanos = Math.min(forwarder.nextDeadlineNanos(), lastWaitEndNanos);
        return !disk.isInTurn() && needsTicks() ? Math.min(deadlineNanos, tickNanos) : deadlineNanos;
    }

    /** Completes the future when Kafka, or the dead-letter file, has all that the spool holds now. */
    public void awaitBacklog(CompletableFuture<Void> done) {
        waits.add(new BacklogWait(backlogs, done));
    }

    /** For {@code close}: completes when the backlog is gone, the cluster is seen to be away, or the time is up. */
    public CompletableFuture<Void> finishBacklog(long nowNanos) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        lastWait = done;
        lastWaitEndNanos = nowNanos + CLOSING_NANOS;
        awaitBacklog(done);
        return done;
    }

    /** The step of a producer that has stopped, and closed its connections. Whatever is spooled stays so. */
    public void advanceStopped(SluiceException cause) {
        waits.forEach(wait -> wait.done.completeExceptionally(cause));
        waits.clear();
        if (stage == Stage.RUNNING) stage = Stage.STOPPED;
        if (stage == Stage.STOPPED && !disk.isInTurn() && !disk.isSyncing()) {
            forwarder.stop();
            DiskTurn last = new DiskTurn();
            last.closes = true;
            orders.addCursorsTo(last);
            stage = Stage.CLOSING;
            disk.start(last);
        }
    }

    public boolean isClosed() {
        return stage == Stage.CLOSED;
    }

    /** Lets go of the directory, even if the Sender could not close the spool. */
    public void release() {
        if (stage != Stage.CLOSED) disk.abandon();
    }

    public boolean hasRecords() {
        return !backlogs.isEmpty();
    }

    public boolean hasRecords(String topic) {
        SpooledTopic spooled = backlogs.existingTopic(topic);
        return spooled != null && spooled.hasBacklog();
    }

    public boolean waitsForId() {
        return forwarder.waitsForId();
    }

    /** Hears that metadata has come for a topic, or that it cannot be had. */
    public void onMetadata(TopicMetadata topic, long nowNanos) {
        SpooledTopic spooled = backlogs.existingTopic(topic.name());
        if (spooled == null || !spooled.hasBacklog()) return;
        BrokerError error = topic.lastError();
        if (error != null) onObstacle(topic.name(), error, nowNanos);
        forwarder.visitWithPartitions(spooled, nowNanos);
    }

    public void onIdIssued(long nowNanos) {
        forwarder.onIdIssued(nowNanos);
    }

    public void onClusterReplaced() {
        for (SpooledPartition partition : backlogs.partitions()) partition.sequencer.onClusterReplaced();
    }

    public void onBrokersChanged(long nowNanos) {
        forwarder.visitAll(nowNanos);
    }

    public void onConnectionFailed(Broker broker, ConnectionFailure cause, long nowNanos) {
        forwarder.onConnectionFailed(broker, nowNanos);
        if (hasRecords()) onObstacle("the cluster", cause, nowNanos);
    }

    /** Logs, now and then, something that keeps records waiting. */
    public void onObstacle(String subject, Throwable cause, long nowNanos) {
        reporter.onWaiting(subject, String.valueOf(cause.getMessage()), nowNanos);
    }

    /** Adds the backlog to the statuses of what is still in memory. */
    public List<PartitionStatus> withBacklog(List<PartitionStatus> inMemory, @Nullable Throwable idError) {
        return new BacklogStatus(world.brokers(), idError, world.clock().currentTimeMillis()).merge(inMemory, backlogs);
    }

    @Override
    public void onTurnEnded(DiskTurn turn, long nowNanos) {
        List<Intake.Sealed> batches = inTurn;
        inTurn = List.of();
        SpoolRoom newRoom = turn.room;
        if (newRoom == null) {
            batches.forEach(batch -> batch.unpin().run());
            onLastTurnEnded(turn, nowNanos);
            return;
        }
        room = newRoom;
        memory.onRoom(newRoom);
        reporter.onLostSoFar(turn.lostRecords);
        mayCleanMore = turn.mayCleanMore;
        isIntakeBlocked = !turn.freedRoom && (isIntakeBlocked || turn.appended.size() < batches.size());
        if (turn.appended.size() < batches.size() || newRoom.isNearlyGone()) {
            reporter.onFull(memory.whyFull(), nowNanos);
        }
        if (!batches.isEmpty()) intake.onStored(turn.appended.size(), memory.whyFull(), nowNanos);

        Set<SpooledPartition> touched = forwarder.onTurn(turn, nowNanos);
        for (int i = 0; i < batches.size(); i++) {
            Intake.Sealed batch = batches.get(i);
            if (i < turn.appended.size()) {
                forwarder.offer(turn.appended.get(i), batch.arrival().batch(), batch.unpin());
            } else batch.unpin().run();
        }
        for (SpooledPartition partition : touched) forwarder.visit(partition, nowNanos);
    }

    @Override
    public void onSyncFailed(IOException failure, long nowNanos) {
        if (stage == Stage.CLOSED) return;
        disk.abandon();
        onDiskFailed(failure, nowNanos);
    }

    private void startTurn(long nowNanos) {
        DiskTurn turn = new DiskTurn();
        if (!isIntakeBlocked) inTurn = intake.take(syncsAlways ? SYNCED_TURN_BYTES : TURN_BYTES, nowNanos);
        for (Intake.Sealed batch : inTurn) turn.arrivals.add(batch.arrival());
        orders.addAllTo(turn);
        if (isClusterIdNew) turn.clusterId = clusterId;
        isClusterIdNew = false;
        if (nowNanos >= tickNanos && needsTicks()) {
            tickNanos = nowNanos + TICK_NANOS;
            turn.ticks = true;
            turn.takesUnsynced = !syncsAlways && !disk.isSyncing();
        }
        if (turn.hasOrders() || mayCleanMore) disk.start(turn);
    }

    private boolean needsTicks() {
        return room.needsTicks() || isIntakeBlocked || orders.waitsForRoom();
    }

    private void onLastTurnEnded(DiskTurn turn, long nowNanos) {
        if (stage == Stage.CLOSED) return;
        if (turn.failure != null) {
            onDiskFailed(turn.failure, nowNanos);
        } else {
            turn.backlogs.forEach(backlogs::update);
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
        forwarder.stop();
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
        reporter.onFailed(explanation, cause);
        intake.onFailed(new RecordFailure(Reason.PRODUCER_FAILED, explanation, cause), nowNanos);
    }

    private boolean isClusterAway() {
        return world.brokers().lastFailure() != null && !world.brokers().anyIsConnected();
    }

    private TopicMetadata metadataOf(String topic) {
        try {
            return world.metadata().getOrAddTopic(world.accumulator().topic(topic));
        } catch (Refusal refusal) {
            throw new IllegalStateException(
                    "The spool's records cannot be sent: " + refusal.failure().explanation(), refusal);
        }
    }

    private void addGauges(ProducerMetrics metrics) {
        metrics.gauge(Gauge.SPOOL_RECORDS, backlogs::records);
        metrics.gauge(Gauge.SPOOL_BYTES, backlogs::bytes);
        metrics.gauge(
                Gauge.SPOOL_AGE_SECONDS,
                () -> backlogs.oldestAgeMillis(world.clock().currentTimeMillis()) / 1e3);
        metrics.gauge(Gauge.SPOOL_DISK_BYTES, () -> room.usedBytes());
        metrics.gauge(Gauge.SPOOL_DEAD_LETTERS, reporter.deadLetters::get);
        metrics.gauge(Gauge.SPOOL_POSSIBLE_DUPLICATES, reporter.possibleDuplicates::get);
        metrics.gauge(Gauge.SPOOL_LOST_RECORDS, reporter.lostRecords::get);
        metrics.gauge(Gauge.SPOOL_DAMAGED_BYTES, reporter.damagedBytes::get);
    }
}
