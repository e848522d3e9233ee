package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.broker.internal.base.Scheduler;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.Callback;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.WriteListener;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.metrics.Gauge;
import io.sluice.producer.internal.network.Offload;
import io.sluice.producer.internal.network.ThreadShortage;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.producer.internal.pipeline.Environment;
import io.sluice.producer.internal.pipeline.Wait;
import io.sluice.producer.internal.sender.Mailbox;
import io.sluice.producer.internal.sender.Sender;
import io.sluice.producer.internal.spool.SpoolEnvironment;
import io.sluice.producer.internal.transaction.TransactionManager;
import io.sluice.spool.internal.disk.Disk;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The real producer, with tasks in simulated time for threads. The Sender takes a turn only when its real loop would,
 * so a wake-up that goes missing shows as a late outcome.
 */
final class SimulatedProducer {
    private static final int MAX_TURNS_IN_AN_INSTANT = 1000;

    static final String ON_CREDIT = "paced: a record was accepted on credit";
    static final String CLOSED_AT_ONCE = "fault: closed without waiting";

    final int instance;

    private final World world;
    private final Mailbox mailbox = new Mailbox(this::wakeSender);
    private final SimulatedNetwork network;
    private final ThreadShortage threadShortage = new ThreadShortage(mailbox::nudge);
    private final Engine<byte[], byte[]> engine;
    private final Sender sender;
    private final List<CompletableFuture<?>> questions = new ArrayList<>();
    private final Set<String> topicsUsed = new HashSet<>();
    private Scheduler.@Nullable Timer nextTurn;
    private long nextTurnNanos = Long.MAX_VALUE;
    private long lastTurnNanos;
    private long callbacksQueuedNanos;
    private int turnsInThisInstant;
    private boolean hasBrokenDown;
    private boolean ended;
    private boolean isKilled;

    SimulatedProducer(World world, int instance) {
        this(world, instance, world.scenario.settings, null);
    }

    /** With a disk, the settings must name a spool. */
    SimulatedProducer(World world, int instance, Map<String, Object> given, @Nullable Disk disk) {
        this.world = world;
        this.instance = instance;
        network = new SimulatedNetwork(world, mailbox, this::wakeSender);
        boolean slowCallbacks = world.scenario.isStormy() && world.dice.percent(15);
        Executor completionThread = thread("callbacks", slowCallbacks ? 60 * MILLISECOND : MILLISECOND);
        Settings settings = Settings.parse(given);
        engine = new Engine<>(
                settings,
                new Plugins<>(settings, new ByteArraySerializer(), new ByteArraySerializer()),
                new Environment(
                        world,
                        world.dice.split(),
                        network,
                        host -> List.of(InetAddress.getLoopbackAddress()),
                        mailbox,
                        new Offload(
                                threadShortage.waitFor(new SimulatedThread("lookups", MILLISECOND, true)),
                                mailbox::post),
                        thread("compression", 5 * MILLISECOND),
                        task -> completionThread.execute(notingWhenQueued(task)),
                        disk == null ? null : spoolOn(disk)));
        sender = engine.sender();
        wakeSender();
    }

    CompletableFuture<RecordMetadata> trySend(ProducerRecord<byte[], byte[]> record, Callback callback) {
        return engine.sendPath().send(record, callback, Wait.NEVER_BUT_FAIL);
    }

    /** The simulated application ignores the future of room, but it must complete. */
    void sendPaced(ProducerRecord<byte[], byte[]> record, Callback callback) {
        CompletableFuture<Void> room = engine.sendPath().sendPaced(record, callback);
        if (room.isDone()) return;
        world.note(ON_CREDIT);
        questions.add(room);
    }

    RecordWriter writer(String topic, WriteListener listener) {
        return engine.writers().open(topic, listener);
    }

    /** Counts it for coverage if the Sender has had the topic's first partition, and has let it go. */
    void noteUseOf(String topic) {
        if (engine.partitions().find(topic, 0) != null) {
            topicsUsed.add(topic);
        } else if (topicsUsed.remove(topic)) {
            world.note("idle: a retired topic was used again");
        }
    }

    /** Inside a callback: when the Sender handed its outcome over. */
    long decidedNanos() {
        return callbacksQueuedNanos;
    }

    CompletableFuture<Void> flush() {
        return Heap.repeatUntilItFits(() -> engine.commands().flush());
    }

    void discardUnsent() {
        CompletableFuture<Long> answer =
                Heap.repeatUntilItFits(() -> engine.commands().discardUnsent());
        questions.add(answer);
    }

    void resume(String topic) {
        Heap.repeatUntilItFits(() -> engine.resume(new TopicPartition(topic, RecordMetadata.UNKNOWN_PARTITION)));
    }

    TransactionManager transactions() {
        return engine.transactions();
    }

    void close() {
        Heap.repeatUntilItFits(() -> engine.commands().close(Long.MAX_VALUE));
    }

    void closeAtOnce() {
        world.note(CLOSED_AT_ONCE);
        Heap.repeatUntilItFits(() -> engine.commands().close(0));
    }

    /** Nothing of it runs any more, and the system closes its sockets. */
    void kill() {
        isKilled = true;
        ended = true;
        network.close();
    }

    boolean hasEnded() {
        return ended;
    }

    CompletableFuture<Void> awaitBacklog() {
        return flush().thenCompose(flushed -> engine.commands().awaitBacklog());
    }

    boolean foundDamage() {
        return engine.metrics().read(Gauge.SPOOL_DAMAGED_BYTES)
                        + engine.metrics().read(Gauge.SPOOL_LOST_RECORDS)
                > 0;
    }

    long possibleDuplicates() {
        return (long) engine.metrics().read(Gauge.SPOOL_POSSIBLE_DUPLICATES);
    }

    Wiretap wiretap() {
        return network.wiretap;
    }

    boolean isBroken() {
        return mailbox.isBroken();
    }

    boolean isClosing() {
        return engine.isClosed();
    }

    /** Also checks that it has given back all that it took. */
    void awaitClosed() {
        world.runUntil("the producer closed", () -> ended);
        world.runFor(100 * MILLISECOND); // a codec may still hold a batch that has failed
        Promises.require(network.openLinks() == 0, "Links are left open", network.openLinks());
        Promises.require(questions.stream().allMatch(CompletableFuture::isDone), "A call never returned", questions);
        if (isBroken()) return; // its budget is of no more use
        Promises.require(!engine.budget().isExhausted(), "A debt is still in line", instance);
        long leakedBytes = engine.budget().capacityBytes() - engine.budget().freeBytes();
        Promises.require(leakedBytes == 0, "Promise 5: bytes of the budget were never given back", leakedBytes);
    }

    private SpoolEnvironment spoolOn(Disk disk) {
        long slownessNanos = world.dice.oneOf(1, 1, 5, 30) * MILLISECOND;
        return new SpoolEnvironment(
                directory -> disk, thread("spool", slownessNanos), thread("spool-sync", slownessNanos));
    }

    private Executor thread(String role, long maxDelayNanos) {
        Executor thread = new SimulatedThread(role, maxDelayNanos, false);
        return Heap.repeatUntilItFits(() -> threadShortage.waitForUntilClosing(thread));
    }

    private Runnable notingWhenQueued(Runnable callbacks) {
        long queuedNanos = world.nanoTime();
        return () -> {
            callbacksQueuedNanos = queuedNanos;
            callbacks.run();
        };
    }

    private void wakeSender() {
        takeTurnAt(world.nanoTime());
    }

    private void takeTurnAt(long nanos) {
        if (ended || nanos >= nextTurnNanos) return;
        if (nextTurn != null) nextTurn.cancel();
        nextTurnNanos = nanos;
        nextTurn = world.after(nanos - world.nanoTime(), this::takeTurn);
    }

    private void takeTurn() {
        if (isKilled) return;
        long nowNanos = world.nanoTime();
        turnsInThisInstant = nowNanos == lastTurnNanos ? turnsInThisInstant + 1 : 0;
        Promises.require(turnsInThisInstant < MAX_TURNS_IN_AN_INSTANT, "The Sender spins at", nowNanos);
        lastTurnNanos = nowNanos;
        nextTurn = null;
        nextTurnNanos = Long.MAX_VALUE;
        mailbox.onAwake();
        long deadlineNanos = sender.advance(nowNanos);
        try {
            deadlineNanos = Math.min(deadlineNanos, threadShortage.retry(isBroken() || isClosing(), nowNanos));
        } catch (SimulatedDisk.Killed inTheSendersHands) {
            return;
        }
        if (isBroken() && !hasBrokenDown) onBreakdown();
        if (sender.isFinished()) {
            ended = true;
            Heap.repeatUntilItFits(engine::release);
            return;
        }

        takeTurnAt(mailbox.prepareToSleep(deadlineNanos) ? Math.max(deadlineNanos, nowNanos) : nowNanos);
    }

    /** Only a full heap is a reason to break down. Anything else is a bug, or a check that failed inside the Sender. */
    private void onBreakdown() {
        hasBrokenDown = true;
        network.close();
        world.note("memory: the producer broke down");
        Throwable cause = Heap.repeatUntilItFits(() -> engine.commands().awaitMetadata(null, -1))
                .handle((nodes, failure) -> failure.getCause())
                .getNow(new AssertionError("A call to a producer that had broken down did not return"));
        if (!(cause instanceof OutOfMemoryError)) throw new AssertionError("The producer broke down: " + cause, cause);
    }

    /** Runs tasks in order, each after a delay. */
    private final class SimulatedThread implements Executor {
        private final String role;
        private final long maxDelayNanos;
        private final boolean startsForEachTask;
        private long busyUntilNanos;
        private boolean hasStarted;

        SimulatedThread(String role, long maxDelayNanos, boolean startsForEachTask) {
            this.role = role;
            this.startsForEachTask = startsForEachTask;
            this.maxDelayNanos = maxDelayNanos;
        }

        @Override
        public void execute(Runnable task) {
            if (!hasStarted || startsForEachTask) world.shortages.startThread(role);
            hasStarted = true;
            long nowNanos = world.nanoTime();
            busyUntilNanos = Math.max(busyUntilNanos, nowNanos + world.dice.skewedNanosUpTo(maxDelayNanos));
            world.after(busyUntilNanos - nowNanos, () -> {
                if (isKilled) return;
                try {
                    task.run();
                } catch (SimulatedDisk.Killed ignored) {
                    // The process has ended.
                } catch (OutOfMemoryError error) {
                    // The thread goes on. If this was a lookup, its connection waits for the setup timeout.
                    world.faultTimes.add(world.nanoTime(), world.nanoTime() + 2 * world.scenario.requestTimeoutNanos());
                }
            });
        }
    }
}
