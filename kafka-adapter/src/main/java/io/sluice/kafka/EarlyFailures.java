package io.sluice.kafka;

import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Reason;
import io.sluice.producer.TransactionException;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Ends the records that the core never accepted, on the sending thread: each is failed, or thrown back. */
final class EarlyFailures {
    /** A callback that resends a refused record is called again from inside itself. This deep, and no deeper. */
    private static final int MAX_DEPTH = 8;

    private final Interceptors<?, ?> interceptors;
    private final LostRecords lostRecords;
    private final ProducerMetrics metrics;

    @SuppressWarnings("ThreadLocalUsage") // one per producer, as a callback may send through another
    private final ThreadLocal<Integer> depth = ThreadLocal.withInitial(() -> 0);

    EarlyFailures(Interceptors<?, ?> interceptors, LostRecords lostRecords, ProducerMetrics metrics) {
        this.interceptors = interceptors;
        this.lostRecords = lostRecords;
        this.metrics = metrics;
    }

    /** Sorts failures as Apache does: an {@link ApiException} fails the record, and anything else is thrown. */
    Future<RecordMetadata> end(ProducerRecord<?, ?> record, @Nullable Callback callback, RuntimeException thrown) {
        if (thrown instanceof SluiceInterceptorBridge.Refusal refusal) {
            if (refusal.reason != Reason.FILTERED) lostRecords.add(refusal); // a filter means to leave records out
            return fail(record, callback, refusal, refusal.reason);
        }
        if (thrown instanceof ApiException failure) {
            lostRecords.add(failure);
            return fail(record, callback, failure, null);
        }
        if (!(thrown instanceof TransactionException trouble)) throw report(record, thrown);

        KafkaException failure = ApacheErrors.translate(trouble);
        if (failure instanceof ProducerFencedException || failure instanceof InvalidProducerEpochException) {
            Reason reason = Reason.PRODUCER_FAILED;
            String error = Errors.forException(failure).name();
            DeliveryException fenced = unsent(record, reason, String.valueOf(trouble.getMessage()), error, trouble);
            return fail(record, callback, ApacheErrors.translate(fenced), reason);
        }
        // Streams expects the transaction's trouble as the direct cause of a plain KafkaException.
        boolean isWrapped = failure.getClass() == KafkaException.class;
        throw report(record, isWrapped ? failure : new KafkaException(failure.getMessage(), failure));
    }

    /** The failure of a record that no broker has seen. */
    static DeliveryException unsent(
            ProducerRecord<?, ?> record,
            Reason reason,
            String explanation,
            @Nullable String brokerError,
            @Nullable Throwable cause) {
        return new DeliveryException(
                explanation, reason, Delivery.NOT_WRITTEN, SluiceValues.of(metadataOf(record)), 0, brokerError, cause);
    }

    private Future<RecordMetadata> fail(
            ProducerRecord<?, ?> record, @Nullable Callback callback, KafkaException failure, @Nullable Reason reason) {
        metrics.failedInAdapter(record.topic(), reason);
        report(record, failure);
        if (callback != null) callBack(callback, metadataOf(record), failure);
        return CompletableFuture.failedFuture(failure);
    }

    private void callBack(Callback callback, RecordMetadata metadata, KafkaException failure) {
        int outer = depth.get();
        if (outer == MAX_DEPTH) {
            throw new IllegalStateException(
                    "Callbacks have resent a record %d times, and it was refused at once each time; resend later, or give up"
                            .formatted(MAX_DEPTH),
                    failure);
        }
        depth.set(outer + 1);
        try {
            callback.onCompletion(metadata, failure);
        } finally {
            depth.set(outer);
        }
    }

    private RuntimeException report(ProducerRecord<?, ?> record, RuntimeException failure) {
        interceptors.onAcknowledgement(metadataOf(record), failure, record.headers());
        return failure;
    }

    private static RecordMetadata metadataOf(ProducerRecord<?, ?> record) {
        int partition = record.partition() == null ? RecordMetadata.UNKNOWN_PARTITION : record.partition();
        return new RecordMetadata(new TopicPartition(record.topic(), partition), -1, -1, -1, -1, -1);
    }
}
