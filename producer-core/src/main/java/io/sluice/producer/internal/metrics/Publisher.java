package io.sluice.producer.internal.metrics;

import io.sluice.producer.internal.network.ThreadShortage.NoThreadError;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Tells a {@link Subscriber} which groups came and went. Subscribers are slow (the first MBean costs over 100 ms) or
 * run users' code, so a thread does it, a second after the change. That thread lives only while there are changes.
 */
public final class Publisher {
    private static final long DELAY_NANOS = 1_000_000_000L;

    private final ProducerMetrics registry;
    private final Subscriber subscriber;

    /** Guards {@link #published} and is held while the subscriber runs. */
    private final ReentrantLock publishing = new ReentrantLock();

    private Set<MetricGroup> published = new HashSet<>();
    private volatile long publishedGeneration = -1;
    private volatile boolean closed;

    /** The latest thread, and whether it will look for changes again. Guarded by this. */
    private @Nullable Thread thread;

    private boolean watching;

    Publisher(ProducerMetrics registry, Subscriber subscriber) {
        this.registry = registry;
        this.subscriber = subscriber;
    }

    /** Brings the subscriber up to date on this thread. With no change it costs two volatile reads. */
    public void publishNow() {
        if (publishedGeneration == registry.generation() || publishing.isHeldByCurrentThread()) return;
        publishing.lock();
        try {
            long generation = registry.generation();
            if (!closed) publish(registry.groups());
            publishedGeneration = generation;
        } finally {
            publishing.unlock();
        }
    }

    void publishSoon() {
        synchronized (this) {
            if (watching || closed) return;
            watching = true;
        }
        registry.threadStarter().execute(this::startThread);
    }

    private synchronized void startThread() {
        if (closed) return;
        Thread previous = thread;
        Thread next = new Thread(() -> publishUntilUpToDate(previous), "sluice-metrics | ".concat(registry.clientId()));
        next.setDaemon(true);
        try {
            next.start();
        } catch (OutOfMemoryError noThread) {
            throw new NoThreadError(noThread.getMessage());
        }
        thread = next;
    }

    void close() {
        Thread running;
        synchronized (this) {
            closed = true;
            running = thread;
        }

        LockSupport.unpark(running);
        publishing.lock();
        try {
            subscriber.close();
        } finally {
            publishing.unlock();
        }
        awaitEnd(running);
    }

    private static void awaitEnd(@Nullable Thread retiring) {
        try {
            if (retiring != null) retiring.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt(); // it has nothing left to do, and ends by itself
        }
    }

    private void publishUntilUpToDate(@Nullable Thread previous) {
        awaitEnd(previous); // so that close has only the latest to wait for
        do {
            if (!closed) LockSupport.parkNanos(DELAY_NANOS);
            publishNow();
        } while (!retireIfUpToDate());
    }

    private synchronized boolean retireIfUpToDate() {
        if (!closed && publishedGeneration != registry.generation()) return false;
        watching = false;
        return true;
    }

    private void publish(List<MetricGroup> groups) {
        Set<MetricGroup> before = published;
        published = new LinkedHashSet<>(groups);
        // Removals go first: a topic that left and came back has a new group under its old name.
        for (MetricGroup group : before) {
            if (!published.contains(group)) tell(group, false);
        }
        for (MetricGroup group : groups) {
            if (!before.contains(group)) tell(group, true);
        }
    }

    private void tell(MetricGroup group, boolean isAdded) {
        try {
            if (isAdded) subscriber.added(group);
            else subscriber.removed(group);
        } catch (RuntimeException | LinkageError e) { // a trimmed JDK may have no java.management
            LoggerFactory.getLogger(Publisher.class).warn("Could not publish {} {}", group.name(), group.tags(), e);
        }
    }
}
