package io.sluice.producer.internal.pipeline;

import io.sluice.producer.Callback;
import io.sluice.producer.Header;
import io.sluice.producer.Headers;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordHeaders;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.completion.RetainingCallback;
import io.sluice.producer.internal.config.HeaderUse;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes each record through the interceptors in their order, and later its outcome. */
public final class InterceptorChain<K, V> {
    private static final Logger LOG = LoggerFactory.getLogger(InterceptorChain.class);

    /** An {@link Acknowledgement}; and a header's objects beside its key and value. */
    private static final int ACKNOWLEDGEMENT_BYTES = 32;

    private static final int HEADER_OVERHEAD_BYTES = 96;

    private final List<ProducerInterceptor<K, V>> interceptors;
    private final boolean keepsHeaders;

    InterceptorChain(List<ProducerInterceptor<K, V>> interceptors) {
        this.interceptors = interceptors;
        this.keepsHeaders = interceptors.stream().anyMatch(HeaderUse::by);
    }

    ProducerRecord<K, V> onSend(ProducerRecord<K, V> record) throws Refusal {
        ProducerRecord<K, V> current = record;
        for (ProducerInterceptor<K, V> interceptor : interceptors) {
            current = onSend(interceptor, current);
        }
        return current;
    }

    /** An interceptor that throws fails the record, because it may be the one that masks what must not be sent. */
    public static <K, V> ProducerRecord<K, V> onSend(ProducerInterceptor<K, V> interceptor, ProducerRecord<K, V> record)
            throws Refusal {
        ProducerRecord<K, V> result;
        try {
            result = interceptor.onSend(record);
        } catch (Exception thrown) { // Kotlin and Scala throw checked exceptions without declaring them
            // Its message may quote the record, so only the cause carries it.
            String explanation = interceptor.getClass().getName() + " threw "
                    + thrown.getClass().getName();
            throw new Refusal(new RecordFailure(Reason.INTERCEPTOR_FAILED, explanation, thrown));
        }
        if (result == null) {
            throw new Refusal(Reason.FILTERED, interceptor.getClass().getName() + " refused it");
        }
        return result;
    }

    /** Returns a callback that tells the interceptors of a record's outcome, and then the application. */
    Callback before(@Nullable Callback callback, ProducerRecord<?, ?> record) {
        return new Acknowledgement(
                callback, keepsHeaders && record.hasHeaders() ? new RecordHeaders(record.headers()) : null);
    }

    private final class Acknowledgement extends RetainingCallback {
        private final @Nullable Callback callback;
        private final @Nullable Headers headers;
        private final int retainedBytes;

        Acknowledgement(@Nullable Callback callback, @Nullable Headers headers) {
            this.callback = callback;
            this.headers = headers;
            int bytes = ACKNOWLEDGEMENT_BYTES;
            if (headers != null) {
                for (Header header : headers) {
                    byte[] value = header.value();
                    bytes += HEADER_OVERHEAD_BYTES + header.key().length() + (value == null ? 0 : value.length);
                }
            }
            this.retainedBytes = bytes;
        }

        @Override
        protected int retainedBytes() {
            return retainedBytes;
        }

        @Override
        public void onCompletion(RecordMetadata metadata, @Nullable Exception exception) {
            for (ProducerInterceptor<K, V> interceptor : interceptors) {
                try {
                    if (keepsHeaders) {
                        interceptor.onAcknowledgement(
                                metadata, exception, headers == null ? new RecordHeaders() : headers);
                    } else {
                        interceptor.onAcknowledgement(metadata, exception);
                    }
                } catch (Throwable thrown) { // the application's callback is still owed the outcome
                    LOG.error(
                            "{} threw from onAcknowledgement; the record's outcome stands",
                            interceptor.getClass().getName(),
                            thrown);
                }
            }
            if (callback != null) {
                callback.onCompletion(metadata, exception);
            }
        }
    }
}
