package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.broker.internal.cluster.Topics;
import io.sluice.broker.internal.core.NodeServer;
import io.sluice.broker.internal.fault.Effect;
import io.sluice.broker.internal.fault.Rule;
import io.sluice.broker.internal.fault.Target;
import io.sluice.producer.ConfigException;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.spool.internal.log.Spool;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An application with a spool, which is killed again and again and started anew on the same disk. To the storm's faults
 * it adds another writer, long outages, a stalled partition, a full disk, failed syncs and power losses.
 */
final class SpoolApplication {
    private static final long SECOND = 1000 * MILLISECOND;
    private static final long MAX_SPOOL_BYTES = 64 * 1024;

    private final World world;
    private final Dice dice;
    private final History history;
    private final SimulatedDisk disk;
    private final SpoolPromises promises;
    private final Map<String, Object> settings;
    private final int powerLossPercent;
    private final boolean stalls;

    /** Records are sent, and the process is killed, until then. */
    private final long busyNanos;

    private @Nullable SimulatedProducer producer;
    private boolean isRecovering;
    private boolean isUp;
    private long startedNanos;
    private int lives;

    SpoolApplication(World world, History history) {
        this.world = world;
        this.dice = world.dice;
        this.history = history;
        long maxBytes = dice.oneOf(1, 1, 1, 4) * MAX_SPOOL_BYTES;
        boolean syncsAlways = dice.percent(50);
        disk = new SimulatedDisk(world, maxBytes);
        promises = new SpoolPromises(world, history, syncsAlways);
        powerLossPercent = syncsAlways ? 60 : dice.oneOf(0, 0, 50);
        busyNanos = dice.percent(25) ? dice.between(2500, 4500) * MILLISECOND : world.scenario.busyNanos;
        stalls = dice.percent(busyNanos > SECOND ? 50 : 5);
        settings = new HashMap<>(world.scenario.settings);
        settings.putAll(Map.of("acks", "all", "enable.idempotence", true, "enable.gapless.guarantee", false));
        settings.remove("retries");
        settings.putAll(Map.of(
                "spool.dir",
                "simulated",
                "spool.max.bytes",
                maxBytes,
                "spool.sync",
                syncsAlways ? "always" : "periodic"));
        world.trace(() -> "spool: " + new TreeMap<>(settings));
    }

    void run() {
        world.storm.batchFaults.leaveOutClashes();
        if (dice.percent(70)) OtherWriter.start(world);
        scheduleFaults();
        scheduleRecords();
        start();
        world.runFor(busyNanos);
        world.runUntil("the storm ended", world.storm::isOver);
        disk.killAfter(-1);
        disk.failNextSync(false);
        restorePartitions();
        drainAndClose();
        world.runFor(10 * world.scenario.requestTimeoutNanos());
        world.checkNoComplaints();
        clearAway();
        Promises.require(disk.fileNames().isEmpty(), "An empty spool has left files", disk.fileNames());
        world.logs.findCopiesOf(history.records);
        promises.check();
    }

    private void scheduleRecords() {
        int burst = stalls ? 25 : dice.oneOf(3, 3, 10, 25);
        for (int bursts = dice.between(stalls ? 30 : 5, stalls ? 60 : 30); bursts > 0; bursts--) {
            world.after(dice.nanosUpTo(busyNanos), () -> {
                for (int left = dice.between(1, burst); left > 0 && isOpen(); left--) {
                    history.send(producer, history.any(producer));
                }
                if (isOpen() && dice.percent(10)) history.flush(producer, () -> {});
            });
        }
    }

    private void scheduleFaults() {
        for (int crashes = dice.between(0, busyNanos > SECOND ? 3 : 6); crashes > 0; crashes--) {
            sometime(dice.oneOf(
                    List.<Runnable>of(this::kill, this::kill, this::armDisk, this::armDisk, this::closeAndRestart)));
        }
        if (stalls && dice.percent(60)) world.storm.later(2 * SECOND, () -> disk.killAtNextCopy());
        if (dice.percent(25)) outage();
        if (dice.percent(30)) sometime(this::outage);
        if (stalls) stallAPartition();
        if (dice.percent(20)) sometime(this::fillDisk);
        if (dice.percent(5)) sometime(() -> disk.failNextSync(true));
    }

    private void sometime(Runnable fault) {
        world.storm.later(dice.nanosUpTo(busyNanos), fault);
    }

    private void armDisk() {
        disk.killAfter(dice.between(0, 12));
    }

    private void outage() {
        world.note(world.nanoTime() == 0 ? "fault: the cluster was down at the start" : "fault: the cluster went down");
        world.brokers.nodes().forEach(NodeServer::stop);
        world.storm.later(dice.nanosUpTo(busyNanos), () -> world.brokers.nodes().forEach(NodeServer::start));
    }

    private void stallAPartition() {
        world.note("fault: one partition stalled");
        Target target = Target.of(ApiKey.PRODUCE)
                .forPartition(world.scenario.topics.get(0).name(), 0);
        Rule rule = world.brokers
                .faults()
                .arm(target, new Effect.Fail(ErrorCode.NOT_ENOUGH_REPLICAS, false), Rule.UNTIL_CLEARED);
        world.storm.later(busyNanos, () -> world.brokers.faults().clear(rule));
    }

    private void fillDisk() {
        world.note("fault: the disk filled up");
        disk.fillUp();
        world.storm.later(dice.nanosUpTo(busyNanos), disk::makeRoom);
    }

    private boolean isOpen() {
        return producer != null && !producer.isClosing();
    }

    private void start() {
        world.trace(() -> "process " + lives + " starts");
        if (lives > 0 && dice.percent(70)) world.storm.batchFaults.armRestartForGood();
        isUp = true;
        isRecovering = true;
        startedNanos = world.nanoTime();
        try {
            producer = new SimulatedProducer(world, lives++, settings, disk.open(this::kill));
        } catch (SimulatedDisk.Killed killed) {
            // It will be started again.
        } catch (ConfigException refused) {
            Promises.require(world.events.contains("disk: a sync failed"), "The spool did not open", refused);
            kill();
        }
        isRecovering = false;
    }

    private void kill() {
        if (!isUp) return;
        world.note(isRecovering ? "crash: during recovery" : "crash: the process was killed");
        if (producer != null) producer.kill();
        if (dice.percent(15)) disk.killAfter(dice.between(0, 5));
        onEnded(dice.percent(powerLossPercent));
    }

    private void closeAndRestart() {
        if (!isOpen()) return;
        if (dice.percent(50)) producer.close();
        else producer.closeAtOnce();
        restartOnceEnded(producer);
    }

    private void restartOnceEnded(SimulatedProducer closing) {
        world.storm.later(20 * MILLISECOND, () -> {
            if (producer != closing) return;
            if (!closing.hasEnded()) {
                restartOnceEnded(closing);
                return;
            }
            world.note("spool: closed, and started again");
            onEnded(dice.percent(powerLossPercent));
        });
    }

    private void onEnded(boolean losesPower) {
        promises.onProcessEnded(producer, startedNanos);
        producer = null;
        isUp = false;
        world.storm.later(dice.nanosUpTo(30 * MILLISECOND), () -> {
            if (losesPower) {
                world.note("crash: the machine lost power");
                promises.onPowerLost(disk.recordsBySegment());
                disk.losePower();
            }
            start();
        });
    }

    /** A producer whose sync has failed is finished, and only another can drain the spool. */
    private void drainAndClose() {
        world.runUntil("a process was up", () -> producer != null);
        CompletableFuture<Void> drained = producer.awaitBacklog();
        while (!drained.isDone()) {
            world.runUntil("the spool was drained", timeOr(drained));
            clearAway();
        }
        if (drained.isCompletedExceptionally()) {
            Promises.require(world.events.contains("disk: a sync failed"), "The producer failed", drained);
            Promises.require(lives < 50, "No producer can drain the spool", drained);
            kill();
            disk.killAfter(-1);
            drainAndClose();
            return;
        }
        producer.close();
        producer.awaitClosed();
        promises.onProcessEnded(producer, startedNanos);
    }

    /** Records wait for a partition that a topic lost when it was made again, until an operator adds it. */
    private void restorePartitions() {
        Topics topics = world.brokers.cluster().topics();
        for (Scenario.Topic topic : world.scenario.topics) {
            if (world.logs.wasDeleted(topic) && world.events.contains("fault: partition added")) {
                topics.grow(topics.find(topic.name()), 30);
            }
        }
    }

    private BooleanSupplier timeOr(CompletableFuture<Void> done) {
        long untilNanos = world.nanoTime() + 2 * SECOND;
        return () -> done.isDone() || world.nanoTime() > untilNanos;
    }

    /** What an operator does, since these files take room from the spool. */
    private void clearAway() {
        promises.onDeadLetters(disk.takeAway(Spool.DEAD_LETTER_FILE));
        for (String file : disk.fileNames()) {
            if (file.endsWith(".damaged")) {
                promises.onDamagedFile(file);
                disk.takeAway(file);
            }
        }
    }
}
