package io.sluice.producer.internal.config;

import io.sluice.producer.DeadLetter;
import io.sluice.producer.Header;
import io.sluice.producer.SpoolDelivery;
import io.sluice.producer.SpoolListener;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A producer's {@link SpoolListener}s, and the events that wait for them. The engines that drain the logs of absent producers
 * report here too. Each engine's completion thread tells whatever waits, one thread at a time, so events keep their order.
 */
public final class SpoolListeners {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolListeners.class);

    /** A slow listener must neither stop the spool from draining nor fill the heap, so past this it misses events. */
    private static final long MAX_WAITING_BYTES = 32 << 20;

    private static final int EVENT_BYTES = 128;

    private record Event(Consumer<SpoolListener> call, long bytes) {}

    private final List<SpoolListener> listeners;
    private final Queue<Event> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicLong waitingBytes = new AtomicLong();
    private final AtomicBoolean isDropping = new AtomicBoolean();
    private final AtomicInteger engines = new AtomicInteger(1);

    public SpoolListeners(List<SpoolListener> listeners) {
        this.listeners = listeners;
    }

    public boolean isEmpty() {
        return listeners.isEmpty();
    }

    /** Listeners are called only under this object's lock, on whichever engine's thread. */
    public boolean isInsideListener() {
        return !isEmpty() && Thread.holdsLock(this);
    }

    public void onDelivered(SpoolDelivery delivery, Executor completionThread) {
        add(new Event(listener -> listener.onDelivered(delivery), EVENT_BYTES), completionThread);
    }

    public void onDeadLetter(DeadLetter letter, Executor completionThread) {
        long bytes = (long) EVENT_BYTES
                + lengthOf(letter.record().key())
                + lengthOf(letter.record().value());
        for (Header header : letter.record().headers()) bytes += header.key().length() + lengthOf(header.value());
        add(new Event(listener -> listener.onDeadLetter(letter), bytes), completionThread);
    }

    /** Completes when the listeners have heard all events so far. */
    public CompletableFuture<Void> afterEvents(Executor completionThread) {
        if (isEmpty()) return CompletableFuture.completedFuture(null);
        CompletableFuture<Void> told = new CompletableFuture<>();
        completionThread.execute(() -> {
            tellWaiting();
            told.complete(null);
        });
        return told;
    }

    /** Adds an engine that reports here. It must call {@link #release} when it ends. */
    public SpoolListeners retain() {
        engines.incrementAndGet();
        return this;
    }

    /** The last engine to end closes the listeners. */
    public synchronized void release() {
        tellWaiting();
        if (engines.decrementAndGet() == 0) tell(SpoolListener::close);
    }

    private void add(Event event, Executor completionThread) {
        if (waitingBytes.get() < MAX_WAITING_BYTES) {
            waiting.add(event);
            waitingBytes.addAndGet(event.bytes());
            completionThread.execute(this::tellWaiting);
        } else if (!isDropping.getAndSet(true)) {
            LOG.error(
                    "A listener of spool.listeners is {} MiB of events behind, and misses events until it catches up;"
                            + " hand its work to another thread. No record is affected",
                    MAX_WAITING_BYTES >> 20);
        }
    }

    private synchronized void tellWaiting() {
        for (Event event = waiting.poll(); event != null; event = waiting.poll()) {
            waitingBytes.addAndGet(-event.bytes());
            tell(event.call());
        }
        isDropping.set(false);
    }

    private void tell(Consumer<SpoolListener> call) {
        for (SpoolListener listener : listeners) {
            try {
                call.accept(listener);
            } catch (Throwable thrown) {
                LOG.error("A listener of spool.listeners threw; no record is affected", thrown);
            }
        }
    }

    private static int lengthOf(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
