package io.sluice.broker.internal.net;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.core.ClusterCore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The one thread, selector and clock of a mini-broker. Other threads reach the core through {@link #call}. */
public final class NetworkLoop implements AutoCloseable {
    private final ClusterCore core;
    private final Selector selector;
    private final Connections connections;
    private final List<Doorway> doorways = new ArrayList<>();
    private final Queue<Errand<?>> errands = new ConcurrentLinkedQueue<>();
    private final Thread thread = new Thread(this::run, "sluice-mini-broker");
    private final long startNanos = System.nanoTime();
    private volatile boolean closed;
    private volatile @Nullable Throwable crash;

    private NetworkLoop(ClusterCore core, NetworkOptions options) throws IOException {
        this.core = core;
        this.selector = Selector.open();
        this.connections = new Connections(selector, options);
        core.nodes().forEach(server -> doorways.add(new Doorway(server, selector, options)));
    }

    /** Listens for every node, and from then on owns the core. */
    public static NetworkLoop start(ClusterCore core, NetworkOptions options) throws IOException {
        NetworkLoop loop = new NetworkLoop(core, options);
        try {
            for (Doorway doorway : loop.doorways) doorway.open();
        } catch (IOException | RuntimeException e) {
            loop.releaseSockets();
            throw e;
        }
        loop.thread.setDaemon(true);
        loop.thread.start();
        return loop;
    }

    /** Runs work on the loop's thread, and returns once what it set off has happened too. */
    public <T extends @Nullable Object> T call(Work<T> work) {
        checkNotOnLoop();
        Errand<T> errand = new Errand<>(work, new CompletableFuture<>());
        errands.add(errand);
        selector.wakeup();
        if (closed) refuseErrands();
        try {
            return errand.result.join();
        } catch (CompletionException e) {
            // Thrown anew, so that the stack trace is the caller's.
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (cause instanceof Refusal) throw new IllegalArgumentException(cause.getMessage());
            if (cause instanceof IOException failure) throw new UncheckedIOException(failure);
            throw new IllegalStateException(cause.getMessage(), cause);
        }
    }

    public void run(Consumer<ClusterCore> change) {
        call(owned -> {
            change.accept(owned);
            return true;
        });
    }

    public void stopNode(int id) {
        changeDoorway(id, doorway -> {
            doorway.server().stop();
            doorway.shut();
        });
    }

    public void startNode(int id) {
        changeDoorway(id, doorway -> {
            if (doorway.server().node().isStopped()) doorway.open();
            doorway.server().start();
        });
    }

    public void moveNode(int id) {
        changeDoorway(id, doorway -> {
            doorway.server().dropConnections();
            doorway.move();
        });
    }

    public boolean isClosed() {
        return closed;
    }

    /** Returns when the thread has ended and every socket is closed. */
    @Override
    public void close() {
        checkNotOnLoop();
        closed = true;
        selector.wakeup();
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) Thread.currentThread().interrupt();
    }

    private void changeDoorway(int id, DoorwayChange change) {
        call(owned -> {
            change.apply(doorways.get(id));
            return true;
        });
    }

    private void run() {
        try {
            while (!closed) {
                awaitWork();
                advance();
                takeSelectedKeys();
                connections.serveAwake();
                for (Errand<?> errand = errands.poll(); errand != null; errand = errands.poll()) perform(errand);
            }
        } catch (IOException | RuntimeException | Error e) {
            crash = e;
            LoggerFactory.getLogger(NetworkLoop.class).error("The mini-broker has crashed", e);
        } finally {
            closed = true;
            refuseErrands();
            releaseSockets();
        }
    }

    private void awaitWork() throws IOException {
        long deadlineNanos = core.nextDeadlineNanos();
        long waitNanos = deadlineNanos - nowNanos();
        if (closed
                || waitNanos <= 0
                || connections.anyAwake()
                || !selector.selectedKeys().isEmpty()) {
            selector.selectNow();
        } else {
            selector.select(deadlineNanos == Scheduler.NEVER ? 0 : TimeUnit.NANOSECONDS.toMillis(waitNanos) + 1);
        }
    }

    /** A failure in one piece of put-off work does not end the cluster. */
    private void advance() {
        try {
            core.advance(nowNanos());
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(NetworkLoop.class).error("The mini-broker could not finish a request", e);
        }
    }

    private void takeSelectedKeys() {
        for (SelectionKey key : selector.selectedKeys()) {
            if (!key.isValid()) continue;
            if (key.attachment() instanceof Doorway doorway) {
                connections.accept((ServerSocketChannel) key.channel(), doorway.server());
            } else {
                connections.wake((Connection) key.attachment());
            }
        }
        selector.selectedKeys().clear();
    }

    private <T extends @Nullable Object> void perform(Errand<T> errand) {
        try {
            advance();
            T result = errand.work.apply(core);
            advance();
            connections.serveAwake();
            errand.result.complete(result);
        } catch (IOException | RuntimeException | Error e) {
            errand.result.completeExceptionally(e);
        }
    }

    private void refuseErrands() {
        for (Errand<?> errand = errands.poll(); errand != null; errand = errands.poll()) {
            String state = crash == null ? "is closed" : "has crashed";
            errand.result.completeExceptionally(new IllegalStateException("The mini-broker " + state, crash));
        }
    }

    private void releaseSockets() {
        try (selector) {
            connections.dropAll();
            for (Doorway doorway : doorways) doorway.release();
        } catch (IOException e) {
            LoggerFactory.getLogger(NetworkLoop.class).warn("The mini-broker could not close a socket", e);
        }
    }

    private void checkNotOnLoop() {
        if (Thread.currentThread() == thread) {
            throw new IllegalStateException(
                    "A record listener cannot call the mini-broker; hand that to another thread");
        }
    }

    private long nowNanos() {
        return System.nanoTime() - startNanos;
    }

    /** Something to do with the core, on its thread. */
    public interface Work<T extends @Nullable Object> {
        T apply(ClusterCore core) throws IOException;
    }

    private interface DoorwayChange {
        void apply(Doorway doorway) throws IOException;
    }

    private record Errand<T extends @Nullable Object>(Work<T> work, CompletableFuture<T> result) {}
}
