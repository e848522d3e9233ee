package io.sluice.producer;

import io.sluice.producer.internal.flow.RecordStream;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.ForkJoinPool;

/**
 * Sends a stream of records and publishes their outcomes, in the same order, without blocking a thread. It asks for
 * records only while {@code buffer.memory} has room, so a slow cluster slows the stream rather than failing it.
 *
 * <p>A record that fails is an element like any other. The stream ends with an error only if the publisher's does, or
 * if the producer takes no more records: it is closed, has failed, or has no transaction that can commit. Either way
 * every record that was sent has its outcome first, and a record without one was not sent.
 *
 * <p>A processor serves one publisher and one subscriber, and sends nothing until it has both. After the subscriber
 * cancels, records that were sent go on, unreported. It never flushes or closes the producer, which may be shared.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class SendProcessor<K, V> implements Flow.Processor<ProducerRecord<K, V>, RecordOutcome<K, V>> {
    private static final int DEFAULT_MAX_PENDING = 16_384;

    private final RecordStream<K, V> stream;

    /** Makes a processor that runs on the common pool, with up to 16,384 records pending. */
    public SendProcessor(Producer<K, V> producer) {
        this(producer, ForkJoinPool.commonPool(), DEFAULT_MAX_PENDING);
    }

    /**
     * Makes a processor.
     *
     * @param executor where the stream goes on after an outcome, or once there is room. If it rejects the task, the
     *     producer's callback thread does the work.
     * @param maxPending how many records may have been asked for whose outcomes the subscriber has not had
     */
    public SendProcessor(Producer<K, V> producer, Executor executor, int maxPending) {
        if (maxPending < 1) {
            throw new IllegalArgumentException("maxPending is " + maxPending + "; give 1 or more");
        }
        stream = new RecordStream<>(
                Objects.requireNonNull(producer, "producer"), Objects.requireNonNull(executor, "executor"), maxPending);
    }

    @Override
    public void subscribe(Flow.Subscriber<? super RecordOutcome<K, V>> subscriber) {
        stream.attachSubscriber(Objects.requireNonNull(subscriber, "subscriber"));
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        stream.attachSource(Objects.requireNonNull(subscription, "subscription"));
    }

    @Override
    public void onNext(ProducerRecord<K, V> record) {
        stream.onRecord(Objects.requireNonNull(record, "record"));
    }

    @Override
    public void onError(Throwable error) {
        stream.onSourceEnded(Objects.requireNonNull(error, "error"));
    }

    @Override
    public void onComplete() {
        stream.onSourceEnded(null);
    }
}
