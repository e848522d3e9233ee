package io.sluice.producer.internal.flow;

import io.sluice.producer.Callback;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.RecordOutcome;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One stream's way from its source, through the producer, to its subscriber, in three steps: request, send and emit.
 *
 * <p>Each step is serial by itself, and none holds up another. A source may emit from inside {@code request} and take
 * its time over it; meanwhile each of its records must be sent as it comes, and outcomes must go out.
 */
public final class RecordStream<K, V> {
    private static final Logger LOG = LoggerFactory.getLogger(RecordStream.class);

    /** Records asked for ahead of sending. One at a time would cost a source on another thread a hand-over for each. */
    private static final int PREFETCH = 64;

    /** An outcome that waits for an earlier one keeps its record, which {@code buffer.memory} no longer counts. */
    private static final long MAX_WAITING_BYTES = 32L << 20;

    private final Producer<K, V> producer;
    private final Executor executor;
    private final int maxPending;

    private final SerialStep requesting = new SerialStep(this::request);
    private final SerialStep sending = new SerialStep(this::send);
    private final SerialStep emitting = new SerialStep(this::emit);
    private final AtomicBoolean wakeScheduled = new AtomicBoolean();

    private final Queue<ProducerRecord<K, V>> unsent = new ConcurrentLinkedQueue<>();
    private final Queue<Sent> unreported = new ConcurrentLinkedQueue<>();
    private final AtomicLong waitingBytes = new AtomicLong();
    private final AtomicLong demand = new AtomicLong();

    private final AtomicReference<Flow.@Nullable Subscription> source = new AtomicReference<>();
    private final AtomicBoolean hasHadSubscriber = new AtomicBoolean();
    private final AtomicReference<@Nullable Throwable> error = new AtomicReference<>();

    /** Null until its {@code onSubscribe} has returned, and again once it is to hear nothing more. */
    private volatile Flow.@Nullable Subscriber<? super RecordOutcome<K, V>> subscriber;

    private volatile boolean awaitsRoom;
    private volatile boolean sourceEnded;
    private volatile boolean sendsNoMore;
    private volatile boolean lastIsSent;
    private volatile boolean cancelled;
    private volatile @Nullable IllegalArgumentException badRequest;

    // Each is written by its own step alone.
    private long requestedCount;
    private volatile long sentCount;
    private volatile long emittedCount;

    public RecordStream(Producer<K, V> producer, Executor executor, int maxPending) {
        this.producer = producer;
        this.executor = executor;
        this.maxPending = maxPending;
    }

    public void attachSource(Flow.Subscription subscription) {
        if (source.compareAndSet(null, subscription)) {
            requesting.run();
        } else {
            subscription.cancel();
        }
    }

    public void attachSubscriber(Flow.Subscriber<? super RecordOutcome<K, V>> candidate) {
        if (hasHadSubscriber.getAndSet(true)) {
            candidate.onSubscribe(new Refused());
            candidate.onError(new IllegalStateException("A SendProcessor has one subscriber; make a new one for each"));
            return;
        }
        candidate.onSubscribe(new Demand());
        subscriber = candidate;
        advance();
    }

    public void onRecord(ProducerRecord<K, V> record) {
        unsent.add(record);
        advance();
    }

    public void onSourceEnded(@Nullable Throwable failure) {
        error.compareAndSet(null, failure);
        sourceEnded = true;
        advance();
    }

    /** A thread that finds a step running leaves it the later steps too, so no step starts inside an earlier one. */
    private void advance() {
        if (sending.run() && emitting.run()) {
            requesting.run();
        }
    }

    /** Continues on another thread, since on the completion thread the source and the subscriber would delay other callbacks. */
    private void wake() {
        if (wakeScheduled.get() || wakeScheduled.getAndSet(true)) {
            return;
        }
        Runnable resume = () -> {
            wakeScheduled.set(false);
            advance();
        };
        try {
            executor.execute(resume);
        } catch (RejectedExecutionException shutDown) {
            resume.run();
        }
    }

    private void request() {
        Flow.Subscription subscription = source.get();
        if (subscription == null || sourceEnded) {
            return;
        }
        if (sendsNoMore) {
            sourceEnded = true;
            subscription.cancel();
        } else if (subscriber != null && !awaitsRoom && waitingBytes.get() < MAX_WAITING_BYTES) {
            long ahead = requestedCount - sentCount;
            long more = Math.min(PREFETCH - ahead, maxPending - (requestedCount - emittedCount));
            if (more >= PREFETCH / 2 || (more > 0 && ahead == 0)) {
                requestedCount += more;
                subscription.request(more);
            }
        }
    }

    private void send() {
        while (!awaitsRoom && !sendsNoMore) {
            ProducerRecord<K, V> record = unsent.poll();
            if (record == null) {
                break;
            }
            send(record);
        }
        if (sendsNoMore || (sourceEnded && unsent.isEmpty())) {
            unsent.clear();
            lastIsSent = true;
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    private void send(ProducerRecord<K, V> record) {
        Sent sent = new Sent(record);
        CompletableFuture<Void> room;
        try {
            room = producer.sendPaced(record, sent);
        } catch (Throwable takesNoMore) {
            stopSending(takesNoMore);
            return;
        }
        unreported.add(sent);
        sentCount++;
        if (!room.isDone()) {
            awaitsRoom = true;
            var unused = room.whenComplete((ready, failure) -> {
                awaitsRoom = false;
                wake();
            });
        }
    }

    private void stopSending(Throwable cause) {
        error.compareAndSet(null, cause);
        sendsNoMore = true;
    }

    private void emit() {
        Flow.Subscriber<? super RecordOutcome<K, V>> listener = subscriber;
        try {
            if (listener != null) {
                emitOutcomes(listener);
                emitEnd(listener);
            }
        } catch (Throwable broken) {
            LOG.error("A subscriber threw, which the Flow rules forbid; its stream is cancelled", broken);
            sendsNoMore = true;
            cancelled = true;
        }
        if (cancelled) {
            subscriber = null;
            unreported.clear();
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    private void emitOutcomes(Flow.Subscriber<? super RecordOutcome<K, V>> listener) {
        while (!cancelled && badRequest == null && emittedCount < demand.get()) {
            Sent oldest = unreported.peek();
            RecordOutcome<K, V> outcome = oldest == null ? null : oldest.outcome;
            if (outcome == null) {
                return;
            }
            unreported.remove();
            waitingBytes.addAndGet(-sizeOf(outcome.metadata()));
            emittedCount++;
            listener.onNext(outcome);
        }
    }

    private void emitEnd(Flow.Subscriber<? super RecordOutcome<K, V>> listener) {
        Throwable failure = badRequest;
        if (cancelled || (failure == null && !(lastIsSent && unreported.isEmpty()))) {
            return;
        }
        cancelled = true; // as the rules have it, once a stream has ended
        failure = failure != null ? failure : error.get();
        if (failure == null) {
            listener.onComplete();
        } else {
            listener.onError(failure);
        }
    }

    private static long sizeOf(RecordMetadata record) {
        return (long) Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
    }

    /** A record's place in the order of outcomes. */
    private final class Sent implements Callback {
        private final ProducerRecord<K, V> record;
        private volatile @Nullable RecordOutcome<K, V> outcome;

        Sent(ProducerRecord<K, V> record) {
            this.record = record;
        }

        @Override
        public void onCompletion(RecordMetadata metadata, @Nullable Exception exception) {
            DeliveryException failure = exception == null ? null : asDeliveryException(exception, metadata);
            if (failure != null && (failure.reason() == Reason.CLOSED || failure.reason() == Reason.PRODUCER_FAILED)) {
                stopSending(failure);
            }
            waitingBytes.addAndGet(sizeOf(metadata));
            outcome = new RecordOutcome<>(record, metadata, failure);
            wake();
        }

        /** Only an application's own {@link Producer} reports anything else, and says nothing of the log. */
        private DeliveryException asDeliveryException(Exception exception, RecordMetadata metadata) {
            return exception instanceof DeliveryException known
                    ? known
                    : new DeliveryException(
                            "see the cause", Reason.REJECTED, Delivery.MAYBE_WRITTEN, metadata, 0, null, exception);
        }
    }

    /** The subscriber's end. {@code demand} is the sum of all that it has asked for. */
    private final class Demand implements Flow.Subscription {
        @Override
        public void request(long count) {
            if (count > 0) {
                demand.accumulateAndGet(count, (sum, more) -> sum + more < 0 ? Long.MAX_VALUE : sum + more);
            } else {
                badRequest = new IllegalArgumentException(
                        "Cannot request " + count + " outcomes; ask for 1 or more (Reactive Streams rule 3.9)");
                sendsNoMore = true;
            }
            advance();
        }

        @Override
        public void cancel() {
            cancelled = true;
            sendsNoMore = true;
            advance();
        }
    }

    /** What a second subscriber gets before its error. */
    private static final class Refused implements Flow.Subscription {
        @Override
        public void request(long count) {}

        @Override
        public void cancel() {}
    }
}
