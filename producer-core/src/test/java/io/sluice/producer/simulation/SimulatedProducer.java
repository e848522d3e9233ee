package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.broker.internal.base.Scheduler;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.Callback;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.network.Offload;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.producer.internal.pipeline.Environment;
import io.sluice.producer.internal.sender.Mailbox;
import io.sluice.producer.internal.sender.Sender;
import io.sluice.producer.internal.transaction.TransactionManager;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The real producer, with tasks in simulated time for threads. The Sender takes a turn only when its real loop would,
 * so a wake-up that goes missing shows as a late outcome.
 */
final class SimulatedProducer {
    private static final int MAX_TURNS_IN_AN_INSTANT = 1000;

    final int instance;

    private final World world;
    private final Mailbox mailbox = new Mailbox(this::wakeSender);
    private final SimulatedNetwork network;
    private final SimulatedThread completionThread;
    private final Engine<byte[], byte[]> engine;
    private final Sender sender;
    private Scheduler.@Nullable Timer nextTurn;
    private long nextTurnNanos = Long.MAX_VALUE;
    private long lastTurnNanos;
    private int turnsInThisInstant;
    private boolean ended;

    SimulatedProducer(World world, int instance) {
        this.world = world;
        this.instance = instance;
        network = new SimulatedNetwork(world, this::wakeSender);
        boolean slowCallbacks = world.scenario.isStormy() && world.dice.percent(15);
        completionThread = new SimulatedThread(slowCallbacks ? 60 * MILLISECOND : MILLISECOND);
        Settings settings = Settings.parse(world.scenario.settings);
        engine = new Engine<>(
                settings,
                new Plugins<>(settings, new ByteArraySerializer(), new ByteArraySerializer()),
                new Environment(
                        world,
                        world.dice.split(),
                        network,
                        host -> List.of(InetAddress.getLoopbackAddress()),
                        mailbox,
                        new Offload(new SimulatedThread(MILLISECOND), mailbox::post),
                        new SimulatedThread(5 * MILLISECOND),
                        completionThread));
        sender = engine.sender();
        wakeSender();
    }

    CompletableFuture<RecordMetadata> trySend(ProducerRecord<byte[], byte[]> record, Callback callback) {
        return engine.sendPath().send(record, callback, 0);
    }

    /** Inside a callback: when the Sender handed its outcome over. */
    long decidedNanos() {
        return completionThread.runningTaskQueuedNanos;
    }

    CompletableFuture<Void> flush() {
        return engine.commands().flush();
    }

    void discardUnsent() {
        engine.commands().discardUnsent();
    }

    void resume(String topic) {
        engine.resume(new TopicPartition(topic, RecordMetadata.UNKNOWN_PARTITION));
    }

    TransactionManager transactions() {
        return engine.transactions();
    }

    void close() {
        engine.commands().close(Long.MAX_VALUE);
    }

    void closeAtOnce() {
        world.note("fault: closed without waiting");
        engine.commands().close(0);
    }

    boolean isClosing() {
        return engine.isClosed();
    }

    /** Also checks that it has given back all that it took. */
    void awaitClosed() {
        world.runUntil("the producer closed", () -> ended);
        world.runFor(100 * MILLISECOND); // a codec may still hold a batch that has failed
        Promises.require(network.openLinks() == 0, "Links are left open", network.openLinks());
        long leakedBytes = engine.budget().capacityBytes() - engine.budget().freeBytes();
        Promises.require(leakedBytes == 0, "Promise 5: bytes of the budget were never given back", leakedBytes);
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
        long nowNanos = world.nanoTime();
        turnsInThisInstant = nowNanos == lastTurnNanos ? turnsInThisInstant + 1 : 0;
        Promises.require(turnsInThisInstant < MAX_TURNS_IN_AN_INSTANT, "The Sender spins at", nowNanos);
        lastTurnNanos = nowNanos;
        nextTurn = null;
        nextTurnNanos = Long.MAX_VALUE;
        mailbox.onAwake();
        long deadlineNanos = sender.advance(nowNanos);
        if (sender.isFinished()) {
            ended = true;
            engine.release();
            return;
        }

        takeTurnAt(mailbox.maySleepUntil(deadlineNanos) ? Math.max(deadlineNanos, nowNanos) : nowNanos);
    }

    /** Runs tasks in order, each after a delay. */
    private final class SimulatedThread implements Executor {
        private final long maxDelayNanos;
        private long busyUntilNanos;
        long runningTaskQueuedNanos;

        SimulatedThread(long maxDelayNanos) {
            this.maxDelayNanos = maxDelayNanos;
        }

        @Override
        public void execute(Runnable task) {
            long nowNanos = world.nanoTime();
            busyUntilNanos = Math.max(busyUntilNanos, nowNanos + world.dice.skewedNanosUpTo(maxDelayNanos));
            world.after(busyUntilNanos - nowNanos, () -> {
                runningTaskQueuedNanos = nowNanos;
                task.run();
            });
        }
    }
}
