package io.sluice.kafka;

import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Passes the core's outcomes on to Apache's interceptors and callbacks, in Apache's types. */
final class OutcomeTranslator {
    private final Interceptors<?, ?> interceptors;
    private final ClusterListeners clusterListeners;

    /** Outcomes come batch by batch, so a batch's records share this. It is immutable: a race only costs a copy. */
    private TopicPartition latestPartition = new TopicPartition("", RecordMetadata.UNKNOWN_PARTITION);

    OutcomeTranslator(Interceptors<?, ?> interceptors, ClusterListeners clusterListeners) {
        this.interceptors = interceptors;
        this.clusterListeners = clusterListeners;
    }

    /** The headers are null if there are no interceptors. */
    void tell(
            io.sluice.producer.RecordMetadata ours,
            @Nullable Exception ourFailure,
            @Nullable Headers headers,
            @Nullable Callback callback) {
        RecordMetadata metadata = translate(ours);
        Exception failure = ourFailure == null ? null : ApacheErrors.translate(ourFailure);
        if (headers != null) {
            clusterListeners.announce();
            interceptors.onAcknowledgement(metadata, failure, headers);
        }
        if (callback != null) callback.onCompletion(metadata, failure);
    }

    RecordMetadata translate(io.sluice.producer.RecordMetadata ours) {
        TopicPartition partition = latestPartition;
        if (partition.partition() != ours.partition() || !partition.topic().equals(ours.topic())) {
            partition = new TopicPartition(ours.topic(), ours.partition());
            latestPartition = partition;
        }
        return ApacheValues.of(ours, partition);
    }
}
