package io.sluice.kafka;

import io.sluice.producer.TransactionException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * A record's way from Apache's {@code send} to the core's. Interceptors and serializers work on the application's own
 * record, as they would in Apache's client; the core is handed bytes.
 */
final class SendPath<K, V> {
    private final io.sluice.producer.Producer<byte[], byte[]> core;
    private final Interceptors<K, V> interceptors;
    private final Serializer<K> keySerializer;
    private final Serializer<V> valueSerializer;
    private final @Nullable PartitionerBridge partitioner;
    private final ClusterListeners clusterListeners;
    private volatile boolean closed;

    /** A record of the open transaction that failed before the core saw it, and so must be kept from committing here. */
    private volatile @Nullable ApiException lostRecord;

    SendPath(
            io.sluice.producer.Producer<byte[], byte[]> core,
            Plugins<K, V> plugins,
            ClusterListeners clusterListeners) {
        this.core = core;
        this.interceptors = plugins.interceptors();
        this.keySerializer = plugins.keySerializer();
        this.valueSerializer = plugins.valueSerializer();
        this.partitioner = plugins.partitioner();
        this.clusterListeners = clusterListeners;
    }

    /** Sorts failures as Apache does: an {@link ApiException} fails the record, and anything else is thrown. */
    Future<RecordMetadata> send(ProducerRecord<K, V> original, @Nullable Callback callback) {
        clusterListeners.announce();
        ProducerRecord<K, V> record = original;
        try {
            record = interceptors.onSend(original);
            if (closed) throw new IllegalStateException("Cannot perform operation after producer has been closed");
            return handOver(record, callback);
        } catch (SluiceInterceptorBridge.Refusal refusal) {
            return fail(record, callback, refusal);
        } catch (ApiException failure) {
            lostRecord = failure;
            return fail(record, callback, failure);
        } catch (TransactionException refusal) {
            KafkaException failure = ApacheErrors.translate(refusal);
            if (failure instanceof ProducerFencedException || failure instanceof InvalidProducerEpochException) {
                return fail(record, callback, failure);
            }
            // Streams expects the transaction's trouble as the direct cause of a plain KafkaException.
            boolean isWrapped = failure.getClass() == KafkaException.class;
            throw report(record, isWrapped ? failure : new KafkaException(failure.getMessage(), failure));
        } catch (RuntimeException failure) {
            throw report(record, failure);
        }
    }

    void close() {
        closed = true;
    }

    void forgetLostRecord() {
        lostRecord = null;
    }

    void checkNoRecordWasLost() {
        ApiException failure = lostRecord;
        if (failure != null) throw new KafkaException("A record of this transaction failed; abort it", failure);
    }

    private Future<RecordMetadata> handOver(ProducerRecord<K, V> record, @Nullable Callback callback) {
        byte[] key = serialize(keySerializer, "key", record, record.key());
        byte[] value = serialize(valueSerializer, "value", record, record.value());
        if (record.headers() instanceof RecordHeaders headers) headers.setReadOnly();

        Callback listener = interceptors.isEmpty() ? callback : afterInterceptors(record.headers(), callback);
        SentRecord sent = new SentRecord(listener);
        CompletableFuture<io.sluice.producer.RecordMetadata> outcome;
        if (partitioner != null) partitioner.nowSending(record);
        try {
            outcome = core.send(SluiceValues.of(record, key, value), listener == null ? null : sent);
        } finally {
            if (partitioner != null) partitioner.nowSending(null);
        }
        if (outcome.isCompletedExceptionally()) throwIfInterrupted(outcome);
        sent.follow(outcome);
        return sent;
    }

    private static void throwIfInterrupted(CompletableFuture<?> failed) {
        Throwable failure = failed.handle((metadata, thrown) -> thrown).getNow(null);
        if (SentRecord.wasInterrupted(failure)) {
            InterruptedException cause = new InterruptedException();
            cause.initCause(failure);
            throw new InterruptException(failure.getMessage(), cause);
        }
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

    private Callback afterInterceptors(Headers headers, @Nullable Callback callback) {
        return (metadata, failure) -> {
            clusterListeners.announce();
            interceptors.onAcknowledgement(metadata, failure, headers);
            if (callback != null) callback.onCompletion(metadata, failure);
        };
    }

    private Future<RecordMetadata> fail(
            ProducerRecord<K, V> record, @Nullable Callback callback, KafkaException failure) {
        report(record, failure);
        if (callback != null) callback.onCompletion(metadataOfUnsent(record), failure);
        return CompletableFuture.failedFuture(failure);
    }

    private RuntimeException report(ProducerRecord<K, V> record, RuntimeException failure) {
        interceptors.onAcknowledgement(metadataOfUnsent(record), failure, record.headers());
        return failure;
    }

    static RecordMetadata metadataOfUnsent(ProducerRecord<?, ?> record) {
        int partition = record.partition() == null ? RecordMetadata.UNKNOWN_PARTITION : record.partition();
        return new RecordMetadata(new TopicPartition(record.topic(), partition), -1, -1, -1, -1, -1);
    }
}
