package io.sluice.kafka;

import io.sluice.producer.Reason;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * A record's way from Apache's {@code send} to the core's. Interceptors and serializers work on the application's own
 * record, as they would in Apache's client; the core is handed bytes.
 */
final class ApacheSendPath<K, V> {

    private final Engine<?, ?> engine;
    private final boolean gapless;
    private final Interceptors<K, V> interceptors;
    private final Serializer<K> keySerializer;
    private final Serializer<V> valueSerializer;
    private final @Nullable PartitionerBridge partitioner;
    private final ClusterListeners clusterListeners;
    private final LostRecords lostRecords;
    private final OutcomeTranslator outcomes;
    private final EarlyFailures earlyFailures;
    private volatile boolean closed;

    ApacheSendPath(
            ApachePlugins<K, V> plugins,
            ClusterListeners clusterListeners,
            LostRecords lostRecords,
            Engine<?, ?> engine,
            boolean gapless) {

        this.engine = engine;
        this.gapless = gapless;
        this.interceptors = plugins.interceptors();
        this.keySerializer = plugins.keySerializer();
        this.valueSerializer = plugins.valueSerializer();
        this.partitioner = plugins.partitioner();
        this.clusterListeners = clusterListeners;
        this.lostRecords = lostRecords;
        this.outcomes = new OutcomeTranslator(interceptors, clusterListeners);
        this.earlyFailures = new EarlyFailures(interceptors, lostRecords, engine.metrics());
    }

    /** Returns a {@link SentRecord}, or a failed {@link CompletableFuture} if the record never reached the core. */
    Future<RecordMetadata> send(ProducerRecord<K, V> original, @Nullable Callback callback, boolean mayWait) {
        clusterListeners.announce();
        ProducerRecord<K, V> record = original;
        try {
            record = interceptors.onSend(original);
            checkOpen();
            return handOver(record, callback, mayWait);
        } catch (RuntimeException thrown) {
            return failEarly(record, callback, thrown);
        }
    }

    /** Returns the future of room for the next record. */
    CompletableFuture<Void> sendPaced(ProducerRecord<K, V> original, Callback callback) {
        clusterListeners.announce();
        ProducerRecord<K, V> record = original;
        try {
            record = interceptors.onSend(original);
            checkOpen();
            byte[] key = serialize(keySerializer, "key", record, record.key());
            byte[] value = serialize(valueSerializer, "value", record, record.value());
            if (record.headers() instanceof RecordHeaders headers) headers.setReadOnly();

            var sent = outcomes.coreCallback(outcomes.withInterceptors(callback, record.headers()));
            return engine.pacedSendPath()
                    .sendSerialized(SluiceValues.of(record, record.key(), record.value()), key, value, sent);
        } catch (RuntimeException thrown) {
            var unused = failEarly(record, callback, thrown);
            return CompletableFuture.completedFuture(null);
        }
    }

    void close() {
        closed = true;
    }

    private void checkOpen() {
        if (closed) throw new IllegalStateException("Cannot perform operation after producer has been closed");
        lostRecords.checkNone();
    }

    private Future<RecordMetadata> failEarly(
            ProducerRecord<K, V> record, @Nullable Callback callback, RuntimeException thrown) {
        if (gapless && leavesGap(thrown)) halt(record);
        return earlyFailures.end(record, callback, thrown);
    }

    /** As in the core: a record that fails leaves a gap, unless it was filtered out. One that is thrown back does not. */
    private static boolean leavesGap(RuntimeException thrown) {
        return thrown instanceof ApiException
                || (thrown instanceof SluiceInterceptorBridge.Refusal refusal && refusal.reason != Reason.FILTERED);
    }

    /** A record that has no partition yet may belong to any, so it halts them all. */
    private void halt(ProducerRecord<K, V> failed) {
        int partition = Objects.requireNonNullElse(failed.partition(), RecordMetadata.UNKNOWN_PARTITION);
        engine.halt(new TopicPartition(failed.topic(), partition));
    }

    private SentRecord handOver(ProducerRecord<K, V> record, @Nullable Callback callback, boolean mayWait) {
        byte[] key = serialize(keySerializer, "key", record, record.key());
        byte[] value = serialize(valueSerializer, "value", record, record.value());
        if (record.headers() instanceof RecordHeaders headers) headers.setReadOnly();

        Long timestamp = record.timestamp();
        SentRecord sent = new SentRecord(
                outcomes,
                timestamp != null ? timestamp : System.currentTimeMillis(),
                RecordEncoder.lengthOf(key),
                RecordEncoder.lengthOf(value),
                outcomes.withInterceptors(callback, record.headers()));
        int partition = Objects.requireNonNullElse(record.partition(), RecordMetadata.UNKNOWN_PARTITION);
        if (partitioner != null) partitioner.nowSending(record);
        try {
            engine.sendPath()
                    .send(
                            record.topic(),
                            partition,
                            key,
                            value,
                            encode(record.headers()),
                            sent,
                            mayWait ? engine.maxBlockNanos() : 0);
        } finally {
            if (partitioner != null) partitioner.nowSending(null);
        }
        sent.throwIfInterrupted();
        return sent;
    }

    private static byte @Nullable [] encode(Headers headers) {
        Header[] all = headers.toArray(); // with none this is a shared array, where an iterator would be allocated
        return all.length == 0 ? null : RecordEncoder.encodeHeaders(Arrays.asList(all), Header::key, Header::value);
    }

    private static <T> byte @Nullable [] serialize(
            Serializer<T> serializer, String part, ProducerRecord<?, ?> record, @Nullable T data) {
        try {
            return serializer.serialize(record.topic(), record.headers(), data);
        } catch (ClassCastException e) {
            String type = data == null ? "null" : data.getClass().getName();
            throw new SerializationException(
                    "%s cannot serialize a %s of class %s; check %s.serializer"
                            .formatted(serializer.getClass().getName(), part, type, part),
                    e);
        }
    }
}
