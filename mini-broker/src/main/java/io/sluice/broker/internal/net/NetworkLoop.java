package io.sluice.broker.internal.net;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.core.ClusterCore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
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
    private final List<Acceptor> acceptors = new ArrayList<>();
    private final Queue<Task<?>> tasks = new ConcurrentLinkedQueue<>();
    private final Thread thread = new Thread(this::run, "sluice-mini-broker");
    private final long startNanos = System.nanoTime();
    private volatile boolean closed;
    private volatile @Nullable Throwable crash;

    private NetworkLoop(ClusterCore core, NetworkOptions options) throws IOException {
        this.core = core;
        this.selector = Selector.open();
        this.connections = new Connections(selector, options);
        core.nodes().forEach(server -> acceptors.add(new Acceptor(server, selector, options)));
    }

    /** Listens for every node, and from then on owns the core. */
    public static NetworkLoop start(ClusterCore core, NetworkOptions options) throws IOException {
        NetworkLoop loop = new NetworkLoop(core, options);
        try {
            for (Acceptor acceptor : loop.acceptors) acceptor.open();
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
        try {
            return submit(work).join();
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
        changeAcceptor(id, acceptor -> {
            acceptor.server().stop();
            acceptor.refuseConnections();
        });
    }

    public void startNode(int id) {
        changeAcceptor(id, acceptor -> {
            if (acceptor.server().node().isStopped()) acceptor.open();
            acceptor.server().start();
        });
    }

    public void moveNode(int id) {
        changeAcceptor(id, acceptor -> {
            acceptor.server().dropConnections();
            acceptor.move();
        });
    }

    /** Closes a node's connections, and gives its new ones to a node of this loop or of another. */
    public void divertNode(int id, NetworkLoop target, int targetId) {
        boolean isItself = target == this && targetId == id;
        changeAcceptor(id, acceptor -> {
            acceptor.server().dropConnections();
            acceptor.divertTo(isItself ? null : channel -> target.adopt(channel, targetId));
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

    private <T extends @Nullable Object> CompletableFuture<T> submit(Work<T> work) {
        Task<T> task = new Task<>(work, new CompletableFuture<>());
        tasks.add(task);
        selector.wakeup();
        if (closed) refuseTasks();
        return task.result;
    }

    /** Serves a connection that was made to another node's address. It does not wait, as another loop may be calling. */
    private void adopt(SocketChannel channel, int id) {
        var unused = submit(owned -> {
                    connections.register(channel, owned.node(id));
                    return true;
                })
                .exceptionally(refused -> hangUp(channel));
    }

    private static boolean hangUp(SocketChannel channel) {
        try {
            channel.close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private void changeAcceptor(int id, AcceptorChange change) {
        call(owned -> {
            change.apply(acceptors.get(id));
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
                for (Task<?> task = tasks.poll(); task != null; task = tasks.poll()) perform(task);
            }
        } catch (IOException | RuntimeException | Error e) {
            crash = e;
            LoggerFactory.getLogger(NetworkLoop.class).error("The mini-broker has crashed", e);
        } finally {
            closed = true;
            refuseTasks();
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
            if (key.attachment() instanceof Acceptor acceptor) {
                connections.accept((ServerSocketChannel) key.channel(), acceptor);
            } else {
                connections.wake((Connection) key.attachment());
            }
        }
        selector.selectedKeys().clear();
    }

    private <T extends @Nullable Object> void perform(Task<T> task) {
        try {
            advance();
            T result = task.work.apply(core);
            advance();
            connections.serveAwake();
            task.result.complete(result);
        } catch (IOException | RuntimeException | Error e) {
            task.result.completeExceptionally(e);
        }
    }

    private void refuseTasks() {
        for (Task<?> task = tasks.poll(); task != null; task = tasks.poll()) {
            String state = crash == null ? "is closed" : "has crashed";
            task.result.completeExceptionally(new IllegalStateException("The mini-broker " + state, crash));
        }
    }

    private void releaseSockets() {
        try (selector) {
            connections.dropAll();
            for (Acceptor acceptor : acceptors) acceptor.release();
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

    private interface AcceptorChange {
        void apply(Acceptor acceptor) throws IOException;
    }

    private record Task<T extends @Nullable Object>(Work<T> work, CompletableFuture<T> result) {}
}
