package io.sluice.producer.internal.pipeline;

import io.sluice.producer.Node;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.network.Offload;
import io.sluice.producer.internal.network.Resolver;
import io.sluice.producer.internal.network.SocketNetwork;
import io.sluice.producer.internal.network.ThreadShortage;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.producer.internal.sender.Mailbox;
import io.sluice.producer.internal.sender.Sender;
import io.sluice.producer.internal.spool.SpoolEnvironment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Runs an {@link Engine} on real threads and sockets. The Sender's loop is here, and holds no decisions. */
public final class ThreadedEngine<K, V> {
    private final Plugins<K, V> plugins;
    private final Clock clock;
    private final Threads threads;
    private final Thread senderThread;
    private final Mailbox mailbox = new Mailbox(this::wakeSender);
    private final ThreadShortage shortage = new ThreadShortage(mailbox::nudge);
    private final SocketNetwork network;
    private final Engine<K, V> engine;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    /**
     * Takes the plug-ins over, and closes them when it ends or if it cannot start.
     *
     * @param spoolLog null without a spool
     */
    public ThreadedEngine(
            Settings settings,
            Plugins<K, V> plugins,
            Clock clock,
            Resolver resolver,
            SpoolEnvironment.@Nullable Opener spoolLog) {
        this.plugins = plugins;
        this.clock = clock;
        threads = new Threads(settings.clientId(), shortage);
        Offload offload = new Offload(threads.workers(), mailbox::post);
        network = new SocketNetwork(settings, offload);
        try {
            Environment world = new Environment(
                    clock,
                    new SplittableRandom(),
                    network,
                    resolver,
                    mailbox,
                    offload,
                    threads.helper(),
                    threads.completion(),
                    spoolLog == null ? null : threads.spool(spoolLog));
            engine = new Engine<>(settings, plugins, world);
            engine.metrics().startThreadsThrough(shortage.waitFor(Runnable::run));
            senderThread = threads.newThread("sender", this::run);
            senderThread.start();
        } catch (RuntimeException | Error cannotStart) {
            network.close();
            threads.shutDown();
            plugins.close();
            throw cannotStart;
        }
    }

    public Engine<K, V> engine() {
        return engine;
    }

    /** The future is completed on a thread of its own, so that what the application chains to it never runs on the Sender. */
    public CompletableFuture<List<Node>> checkHealth() {
        CompletableFuture<List<Node>> result = new CompletableFuture<>();
        var unused = engine.commands()
                .awaitMetadata(null, Routes.ANY_PARTITION)
                .whenCompleteAsync(
                        (nodes, failure) -> {
                            if (failure == null) {
                                result.complete(nodes);
                            } else {
                                result.completeExceptionally(failure);
                            }
                        },
                        threads.answers());
        return result;
    }

    /** Completes when a close has run its course. */
    public CompletableFuture<Void> ended() {
        return ended;
    }

    /** Waits until a close has run its course and the threads are gone. */
    public void awaitEnd() throws InterruptedException {
        try {
            ended.get();
        } catch (ExecutionException impossible) {
            throw new AssertionError("an end cannot fail", impossible);
        }
        threads.join();
    }

    private void run() {
        try {
            serve();
        } catch (Throwable failure) {
            mailbox.onBroken(failure);
        }
        closeSockets();
        failRecordsUntilClosed();
        while (true) {
            try {
                threads.completion().execute(this::end); // closing plug-ins is users' code, which the Sender never runs
                break;
            } catch (OutOfMemoryError heapIsFull) {
                clock.awaitMemory();
            }
        }
        // If no thread can be started, that task runs here after all, and so does whatever waited for the pools that it
        // ends.
        while (!shortage.offerAll(true)) {
            clock.awaitMemory();
        }
    }

    private void serve() {
        Sender sender = engine.sender();
        long nowNanos = clock.nanoTime();
        long deadlineNanos = takeTurn(sender, nowNanos);
        while (!mailbox.isBroken() && !sender.isFinished()) {
            long restNanos = clock.nanoTime();
            long workedNanos = restNanos - nowNanos;
            long timeoutNanos = deadlineNanos == Long.MAX_VALUE ? deadlineNanos : deadlineNanos - restNanos;
            network.await(mailbox.prepareToSleep(deadlineNanos) ? timeoutNanos : 0);
            mailbox.onAwake();
            Thread.interrupted(); // only close() ends this thread, and a flag left set would make it spin
            nowNanos = clock.nanoTime();
            network.deliver(nowNanos);
            deadlineNanos = takeTurn(sender, nowNanos);
            engine.metrics().ioTurn(nowNanos - restNanos, workedNanos, nowNanos);
        }
    }

    private long takeTurn(Sender sender, long nowNanos) {
        long deadlineNanos = sender.advance(nowNanos);
        return Math.min(deadlineNanos, shortage.retry(engine.isClosed(), nowNanos));
    }

    /** Trusts neither the selector nor the clock's time, as either may be what failed. */
    private void failRecordsUntilClosed() {
        while (!engine.sender().isFinished()) {
            mailbox.onAwake();
            engine.sender().advance(0);
            shortage.offerAll(true);
            if (mailbox.prepareToSleep(Long.MAX_VALUE) && !engine.sender().isFinished()) {
                LockSupport.park(this);
                Thread.interrupted();
            }
        }
    }

    private void closeSockets() {
        while (true) {
            try {
                network.close();
                return;
            } catch (OutOfMemoryError heapIsFull) {
                clock.awaitMemory();
            } catch (RuntimeException | Error cannotClose) {
                mailbox.onBroken(cannotClose);
                return;
            }
        }
    }

    private void wakeSender() {
        if (mailbox.isBroken()) {
            LockSupport.unpark(senderThread);
        }
        network.wakeup();
    }

    /** The engine is released first, so that a plug-in's own {@code close} gets answers from the producer. */
    private void end() {
        try (ProducerMetrics unused = engine.metrics()) {
            engine.release();
        } finally {
            try {
                engine.callbacks().runAsCallback(plugins::close);
            } finally {
                ended.complete(null);
                threads.shutDown();
            }
        }
    }
}
