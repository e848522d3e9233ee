package io.sluice.kafka.internal;

import java.util.List;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/**
 * What the Java agent needs of a producer so that other vendors' agents can trace it. Some of them hook the step of
 * Apache's {@code send} that follows the interceptors, so here {@code send} comes in those two steps.
 *
 * @param <K> the key's type
 * @param <V> the value's type
 */
public interface AgentAccess<K, V> {
    /**
     * Under this name the agent passes a {@code Consumer<AgentAccess>}, which the producer's constructor calls. If the
     * constructor fails, the agent goes on to Apache's producer.
     */
    String SETTING = "sluice.internal.agent";

    /** Runs the interceptors. If one fails the record, that shows when the result is sent. */
    ProducerRecord<K, V> intercept(ProducerRecord<K, V> record);

    /** Does the rest of {@code send} with the result of {@link #intercept}. */
    Future<RecordMetadata> sendIntercepted(ProducerRecord<K, V> record, @Nullable Callback callback);

    /** The upper bound that Apache's client would have put on the size of this record, alone in a batch. */
    int apachesSizeEstimate(ProducerRecord<K, V> record, Future<RecordMetadata> sent);

    String clientId();

    /** With config providers applied. */
    List<String> bootstrapServers();

    /** Null until a broker has named it. */
    @Nullable
    String clusterId();

    Metrics metrics();
}
