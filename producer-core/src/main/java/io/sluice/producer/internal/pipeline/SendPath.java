package io.sluice.producer.internal.pipeline;

import static io.sluice.producer.internal.pipeline.ProducerRecords.encodedHeaders;
import static io.sluice.producer.internal.pipeline.ProducerRecords.newFuture;
import static io.sluice.producer.internal.pipeline.ProducerRecords.requestedPartition;

import io.sluice.producer.Callback;
import io.sluice.producer.Cluster;
import io.sluice.producer.Partitioner;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.SerializationException;
import io.sluice.producer.internal.accumulator.Admission;
import io.sluice.producer.internal.accumulator.InliningBarrier;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.completion.RecordPromise;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.routing.Routes;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A record's way on the caller's thread: interceptors, serializers, partitioner, accumulator. */
public final class SendPath<K, V> {
    private static final RecordFailure NO_ROOM =
            new RecordFailure(Reason.BUFFER_FULL, "it was handed back to the application, which may try it again");

    private final Admission admission;
    private final @Nullable InterceptorChain<K, V> interceptors;
    private final SerializerPair<K, V> serializers;
    private final @Nullable Partitioner partitioner;
    private final KnownTopics knownTopics;
    private final RecordAccumulator accumulator;
    private final Clock clock;

    SendPath(
            Plugins<K, V> plugins,
            Admission admission,
            RecordAccumulator accumulator,
            KnownTopics knownTopics,
            Clock clock) {
        this.admission = admission;
        this.interceptors = plugins.interceptors().isEmpty() ? null : new InterceptorChain<>(plugins.interceptors());
        this.serializers = new SerializerPair<>(plugins);
        this.partitioner = plugins.partitioner();
        this.knownTopics = knownTopics;
        this.accumulator = accumulator;
        this.clock = clock;
    }

    /** With no time to wait, this is {@code trySend}. */
    public CompletableFuture<RecordMetadata> send(
            ProducerRecord<K, V> record, @Nullable Callback callback, long maxWaitNanos) {
        return Objects.requireNonNull(offer(record, callback, maxWaitNanos));
    }

    /**
     * Like {@link #send}, but also takes {@link RecordAccumulator#REPORT_IF_FULL}. It then returns null for a record that
     * would have to wait, of which only the interceptors hear.
     */
    public @Nullable RecordFuture offer(ProducerRecord<K, V> record, @Nullable Callback callback, long maxWaitNanos) {
        admission.checkMaySend();
        return interceptors == null
                ? serialize(record, callback, maxWaitNanos)
                : intercept(interceptors, record, callback, maxWaitNanos);
    }

    /** The rest of {@link #offer} for a record that is bytes already, on a producer with no interceptors. */
    @Nullable
    RecordFuture offerBytes(ProducerRecord<byte[], byte[]> record, Callback callback, long maxWaitNanos) {
        admission.checkMaySend();
        return append(record, record.key(), record.value(), callback, maxWaitNanos);
    }

    /** Fails a record that one of the adapter's interceptors has refused. */
    void refuseBytes(ProducerRecord<byte[], byte[]> record, Callback callback, RecordFailure failure) {
        admission.checkMaySend();
        var unused = refuse(record, callback, new Refusal(failure));
    }

    /** The adapter's way in. It has run its own interceptors and serializers, and brings its own kind of future. */
    public void send(
            String topic,
            int partition,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers,
            RecordPromise promise,
            long maxWaitNanos) {
        admission.checkMaySend();
        place(topic, partition, key, key, value, value, headers, promise, maxWaitNanos);
    }

    private @Nullable RecordFuture intercept(
            InterceptorChain<K, V> chain,
            ProducerRecord<K, V> original,
            @Nullable Callback callback,
            long maxWaitNanos) {
        ProducerRecord<K, V> record;
        try {
            record = chain.onSend(original);
        } catch (Refusal refusal) {
            return refuse(original, chain.before(callback, original), refusal);
        }
        return serialize(record, callback, maxWaitNanos);
    }

    private @Nullable RecordFuture serialize(
            ProducerRecord<K, V> record, @Nullable Callback callback, long maxWaitNanos) {
        byte[] key;
        byte[] value;
        try {
            key = serializers.keyOf(record);
            value = serializers.valueOf(record);
        } catch (RuntimeException thrown) {
            throw tellInterceptors(record, thrown instanceof ClassCastException ? wrongType(thrown) : thrown);
        }
        return append(
                record,
                key,
                value,
                interceptors == null ? callback : interceptors.before(callback, record),
                maxWaitNanos);
    }

    private @Nullable RecordFuture append(
            ProducerRecord<?, ?> record,
            byte @Nullable [] key,
            byte @Nullable [] value,
            @Nullable Callback callback,
            long maxWaitNanos) {
        RecordFuture future = newFuture(record, key, value, callback, clock);
        byte[] headers = encodedHeaders(record);
        try {
            int partition = requestedPartition(record);
            return place(
                            record.topic(),
                            partition,
                            record.key(),
                            key,
                            record.value(),
                            value,
                            headers,
                            future,
                            maxWaitNanos)
                    ? future
                    : handBack(record);
        } catch (RuntimeException thrown) {
            throw tellInterceptors(record, thrown);
        }
    }

    /** Has a record accepted or refused. Returns false only for {@link RecordAccumulator#REPORT_IF_FULL}. */
    private boolean place(
            String topic,
            int requested,
            @Nullable Object keyObject,
            byte @Nullable [] key,
            @Nullable Object valueObject,
            byte @Nullable [] value,
            byte @Nullable [] headers,
            RecordPromise promise,
            long maxWaitNanos) {
        try {
            int partition = requested;
            long waitNanos = maxWaitNanos;
            if (partitioner != null && requested == Routes.ANY_PARTITION) {
                Cluster cluster = knownTopics.clusterWith(topic);
                if (cluster == null) {
                    long startNanos = clock.nanoTime();
                    cluster = knownTopics.awaitClusterWith(topic, maxWaitNanos);
                    waitNanos -= Math.max(0, Math.min(maxWaitNanos, clock.nanoTime() - startNanos));
                }
                if (cluster == null) {
                    return false;
                }
                partition =
                        checked(partitioner, partitioner.partition(topic, keyObject, key, valueObject, value, cluster));
            }
            return InliningBarrier.appendToAccumulator(
                    accumulator, topic, partition, key, value, headers, promise, waitNanos);
        } catch (Refusal refusal) {
            admission.refuse(topic, promise, refusal.withPartitionIfUnknown(requested));
            return true;
        }
    }

    private static int checked(Partitioner chooser, int partition) {
        if (partition < 0) {
            throw new IllegalArgumentException(
                    chooser.getClass().getName() + " chose partition " + partition + ", but they are numbered from 0");
        }
        return partition;
    }

    private RecordFuture refuse(ProducerRecord<?, ?> record, Callback callback, Refusal refusal) {
        RecordFuture future = newFuture(record, null, null, callback, clock);
        admission.refuse(record.topic(), future, refusal.withPartitionIfUnknown(requestedPartition(record)));
        return future;
    }

    private @Nullable RecordFuture handBack(ProducerRecord<?, ?> record) {
        if (interceptors != null) {
            interceptors.onNotAccepted(record, NO_ROOM.toException(ProducerRecords.destination(record)));
        }
        return null;
    }

    private SerializationException wrongType(RuntimeException thrown) {
        return new SerializationException(
                "The record's key or value is not of the type that " + serializers + " takes", thrown);
    }

    private RuntimeException tellInterceptors(ProducerRecord<?, ?> record, RuntimeException failure) {
        if (interceptors != null) {
            interceptors.onNotAccepted(record, failure);
        }
        return failure;
    }
}
