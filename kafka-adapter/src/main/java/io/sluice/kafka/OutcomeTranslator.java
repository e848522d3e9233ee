package io.sluice.kafka;

import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Passes the core's outcomes on to Apache's interceptors and callbacks, in Apache's types. */
final class OutcomeTranslator {
    // What buffer.memory is charged: a callback of ours; a list of headers; a header's objects beside its key and
    // value.
    private static final int CALLBACK_BYTES = 32;
    private static final int HEADERS_BYTES = 48;
    private static final int HEADER_OVERHEAD_BYTES = 96;

    private final Interceptors<?, ?> interceptors;
    private final ClusterListeners clusterListeners;

    /** Outcomes come batch by batch, so a batch's records share this. It is immutable: a race only costs a copy. */
    private TopicPartition latestPartition = new TopicPartition("", RecordMetadata.UNKNOWN_PARTITION);

    OutcomeTranslator(Interceptors<?, ?> interceptors, ClusterListeners clusterListeners) {
        this.interceptors = interceptors;
        this.clusterListeners = clusterListeners;
    }

    /** Returns a callback that tells the interceptors, if there are any, before this one. */
    @Nullable
    Callback withInterceptors(@Nullable Callback callback, Headers headers) {
        return interceptors.isEmpty() ? callback : new Intercepted(callback, headers);
    }

    /** What a callback from {@link #withInterceptors} keeps alive, which {@code buffer.memory} must cover. */
    static int bytesRetainedBy(@Nullable Callback callback) {
        return callback instanceof Intercepted intercepted ? intercepted.retainedBytes : 0;
    }

    RecordMetadata translate(io.sluice.producer.RecordMetadata ours) {
        return ApacheValues.of(ours, partition(ours.topic(), ours.partition()));
    }

    TopicPartition partition(String topic, int number) {
        TopicPartition partition = latestPartition;
        if (partition.partition() != number || !partition.topic().equals(topic)) {
            partition = new TopicPartition(topic, number);
            latestPartition = partition;
        }
        return partition;
    }

    private final class Intercepted implements Callback {
        private final @Nullable Callback callback;
        private final Headers headers;
        private final int retainedBytes;

        Intercepted(@Nullable Callback callback, Headers headers) {
            this.callback = callback;
            this.headers = headers;
            int bytes = CALLBACK_BYTES + HEADERS_BYTES;
            for (Header header : headers.toArray()) {
                byte[] value = header.value();
                bytes += HEADER_OVERHEAD_BYTES + header.key().length() + (value == null ? 0 : value.length);
            }
            this.retainedBytes = bytes;
        }

        @Override
        public void onCompletion(RecordMetadata metadata, @Nullable Exception failure) {
            clusterListeners.announce();
            interceptors.onAcknowledgement(metadata, failure, headers);
            if (callback != null) callback.onCompletion(metadata, failure);
        }
    }
}
