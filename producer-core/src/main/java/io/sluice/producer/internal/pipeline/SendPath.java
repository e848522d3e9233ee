package io.sluice.producer.internal.pipeline;

import io.sluice.producer.Callback;
import io.sluice.producer.Header;
import io.sluice.producer.Partitioner;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.SerializationException;
import io.sluice.producer.Serializer;
import io.sluice.producer.SluiceException;
import io.sluice.producer.TimeoutException;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.HeaderUse;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.producer.internal.sender.Sender;
import io.sluice.producer.internal.transaction.TransactionManager;
import io.sluice.protocol.internal.record.RecordWriter;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A record's way on the caller's thread: interceptors, serializers, partitioner, accumulator. */
final class SendPath<K, V> {
    private final Sender sender;
    private final RecordAccumulator accumulator;
    private final @Nullable TransactionManager transactions;
    private final @Nullable InterceptorChain<K, V> interceptors;
    private final Serializer<K> keySerializer;
    private final Serializer<V> valueSerializer;
    private final boolean serializersUseHeaders;
    private final @Nullable Partitioner partitioner;
    private final KnownTopics knownTopics;
    private final ProducerMetrics metrics;
    private final Clock clock;
    private final boolean gapless;

    SendPath(
            Settings settings,
            Plugins<K, V> plugins,
            Sender sender,
            KnownTopics knownTopics,
            ProducerMetrics metrics,
            Clock clock) {
        this.sender = sender;
        this.accumulator = sender.accumulator();
        this.transactions = sender.transactions();
        this.interceptors = plugins.interceptors().isEmpty() ? null : new InterceptorChain<>(plugins.interceptors());
        this.keySerializer = plugins.keySerializer();
        this.valueSerializer = plugins.valueSerializer();
        this.serializersUseHeaders = HeaderUse.by(keySerializer) || HeaderUse.by(valueSerializer);
        this.partitioner = plugins.partitioner();
        this.knownTopics = knownTopics;
        this.metrics = metrics;
        this.clock = clock;
        this.gapless = settings.get(DeliverySettings.ENABLE_GAPLESS_GUARANTEE);
    }

    CompletableFuture<RecordMetadata> send(
            ProducerRecord<K, V> record, @Nullable Callback callback, long maxWaitNanos) {
        if (sender.isClosed()) {
            throw new IllegalStateException("The producer is closed; make a new one to send more");
        }
        if (transactions != null) {
            transactions.checkMaySend();
        }
        if (interceptors == null) {
            return serializeAndAppend(record, callback, maxWaitNanos);
        }
        try {
            return serializeAndAppend(interceptors.onSend(record), callback, maxWaitNanos);
        } catch (Refusal refusal) {
            RecordFuture future = newFuture(record, null, null, callback);
            refuse(record, future, refusal);
            return future;
        }
    }

    private RecordFuture serializeAndAppend(
            ProducerRecord<K, V> record, @Nullable Callback callback, long maxWaitNanos) {
        byte[] key;
        byte[] value;
        try {
            key = serializersUseHeaders
                    ? keySerializer.serialize(record.topic(), record.headers(), record.key())
                    : keySerializer.serialize(record.topic(), record.key());
            value = serializersUseHeaders
                    ? valueSerializer.serialize(record.topic(), record.headers(), record.value())
                    : valueSerializer.serialize(record.topic(), record.value());
        } catch (RuntimeException thrown) {
            throw thrownAt(record, thrown instanceof ClassCastException ? wrongType(thrown) : thrown);
        }
        RecordFuture future = newFuture(record, key, value, callback);
        try {
            append(record, key, value, future, maxWaitNanos);
        } catch (Refusal refusal) {
            refuse(record, future, refusal);
        } catch (RuntimeException thrown) {
            throw thrownAt(record, thrown);
        }
        return future;
    }

    private void append(
            ProducerRecord<K, V> record,
            byte @Nullable [] key,
            byte @Nullable [] value,
            RecordFuture future,
            long maxWaitNanos)
            throws Refusal {
        RecordFailure terminal = sender.terminalFailure();
        if (terminal != null) {
            throw new Refusal(terminal);
        }
        TopicQueues topic = accumulator.topic(record.topic());
        int partition = requestedPartition(record);
        long waitNanos = maxWaitNanos;
        if (partitioner != null && partition == Routes.ANY_PARTITION) {
            Routes routes = topic.routes();
            if (routes == null) {
                long startNanos = clock.nanoTime();
                routes = awaitRoutes(topic, maxWaitNanos);
                waitNanos = Math.max(0, maxWaitNanos - (clock.nanoTime() - startNanos));
            }
            partition = partitioner.partition(
                    record.topic(), record.key(), key, record.value(), value, knownTopics.clusterWith(topic, routes));
            if (partition < 0) {
                throw new IllegalArgumentException(partitioner.getClass().getName() + " chose partition " + partition
                        + ", but they are numbered from 0");
            }
        }
        byte[] headers =
                record.hasHeaders() ? RecordWriter.encodeHeaders(record.headers(), Header::key, Header::value) : null;
        accumulator.append(topic, partition, key, value, headers, future, waitNanos);
    }

    private RecordFuture newFuture(
            ProducerRecord<K, V> record, byte @Nullable [] key, byte @Nullable [] value, @Nullable Callback callback) {
        Long timestamp = record.timestamp();
        return new RecordFuture(
                timestamp != null ? timestamp : clock.currentTimeMillis(),
                key == null ? -1 : key.length,
                value == null ? -1 : value.length,
                interceptors == null ? callback : interceptors.before(callback, record));
    }

    /** A topic may have grown while it was idle, so its former routes are used only when new ones cannot be had. */
    private Routes awaitRoutes(TopicQueues topic, long maxWaitNanos) throws Refusal {
        Routes former = topic.formerRoutes();
        if (maxWaitNanos == 0 || sender.callbacks().isInsideCallback()) {
            knownTopics.fetch(topic);
            if (former != null) {
                return former;
            }
            throw new Refusal(
                    Reason.UNKNOWN_PARTITION,
                    "partitioner.class needs the topic's metadata, which this call may not wait for; call partitionsFor first");
        }
        try {
            return knownTopics.await(topic);
        } catch (InterruptedException interrupted) {
            throw Refusal.interrupted("the topic's metadata");
        } catch (TimeoutException late) {
            if (former != null) {
                return former;
            }
            throw new Refusal(new RecordFailure(Reason.TIMED_OUT, String.valueOf(late.getMessage()), late.getCause())
                    .withBrokerError(BrokerError.nameIn(late.getCause())));
        } catch (BrokerError refused) {
            throw new Refusal(refused.toFailure());
        } catch (ConnectionFailure unusable) {
            throw new Refusal(Sender.failureFor(unusable));
        } catch (SluiceException stopped) {
            throw new Refusal(Objects.requireNonNull(sender.terminalFailure()));
        }
    }

    private void refuse(ProducerRecord<K, V> record, RecordFuture future, Refusal refusal) {
        RecordFailure failure = refusal.failure();
        int number = refusal.partition() == Routes.ANY_PARTITION ? requestedPartition(record) : refusal.partition();
        TopicPartition partition = new TopicPartition(record.topic(), number);
        boolean leavesGap = failure.reason() != Reason.FILTERED; // a filter means to leave records out
        // A record that has no partition yet may belong to any, so it halts them all.
        if (leavesGap && gapless && (failure.reason() != Reason.PARTITION_HALTED || number < 0)) {
            accumulator.halt(partition);
        }
        if (leavesGap && transactions != null) {
            transactions.recordRefused(failure.toException(future.withoutOffset(partition)));
        }
        TopicQueues topic = accumulator.existingTopic(record.topic());
        if (topic == null || topic.routes() == null) {
            metrics.failed(failure.reason(), 1, clock.nanoTime());
        } else {
            metrics.topic(record.topic()).failed(failure.reason(), 1, clock.nanoTime());
        }
        sender.callbacks().refuse(future, partition, failure);
    }

    private SerializationException wrongType(RuntimeException thrown) {
        return new SerializationException(
                "The record's key or value is not of the type that key.serializer ("
                        + keySerializer.getClass().getName() + ") or value.serializer ("
                        + valueSerializer.getClass().getName() + ") takes",
                thrown);
    }

    /** When {@code send} throws, the interceptors that saw the record hear how it ended, and the callback does not. */
    private RuntimeException thrownAt(ProducerRecord<K, V> record, RuntimeException failure) {
        if (interceptors != null) {
            TopicPartition partition = new TopicPartition(record.topic(), requestedPartition(record));
            interceptors.before(null, record).onCompletion(new RecordMetadata(partition, -1, -1, -1, -1), failure);
        }
        return failure;
    }

    private static int requestedPartition(ProducerRecord<?, ?> record) {
        Integer partition = record.partition();
        return partition == null ? Routes.ANY_PARTITION : partition;
    }
}
