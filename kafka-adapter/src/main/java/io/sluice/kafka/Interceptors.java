package io.sluice.kafka;

import io.sluice.producer.internal.accumulator.Refusal;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs interceptors by Apache's rule, which is not the core's: one that throws is logged and passed over. */
final class Interceptors<K, V> {
    private static final Logger LOG = LoggerFactory.getLogger(Interceptors.class);

    /** Since kafka-clients 4.1. */
    private static final boolean ACKNOWLEDGES_WITH_HEADERS = Arrays.stream(ProducerInterceptor.class.getMethods())
            .anyMatch(method -> method.getName().equals("onAcknowledgement") && method.getParameterCount() == 3);

    private final List<ProducerInterceptor<K, V>> chain;

    Interceptors(List<ProducerInterceptor<K, V>> chain) {
        this.chain = List.copyOf(chain);
    }

    boolean isEmpty() {
        return chain.isEmpty();
    }

    ProducerRecord<K, V> onSend(ProducerRecord<K, V> original) throws Refusal {
        ProducerRecord<K, V> record = original;
        for (int i = 0; i < chain.size(); i++) {
            ProducerInterceptor<K, V> interceptor = chain.get(i);
            record = interceptor instanceof SluiceInterceptorBridge<K, V> ours
                    ? ours.onSendOrRefuse(record)
                    : onSend(interceptor, record);
        }
        return record;
    }

    static <K, V> ProducerRecord<K, V> onSend(ProducerInterceptor<K, V> interceptor, ProducerRecord<K, V> record) {
        ProducerRecord<K, V> result = record;
        try {
            result = interceptor.onSend(record);
        } catch (Exception e) {
            LOG.warn("{} threw from onSend; the record goes on without it", interceptor.getClass(), e);
        }
        if (result == null) throw new NullPointerException(interceptor.getClass() + " returned null from onSend");
        return result;
    }

    void onAcknowledgement(RecordMetadata metadata, @Nullable Exception failure, Headers headers) {
        for (int i = 0; i < chain.size(); i++) {
            ProducerInterceptor<K, V> interceptor = chain.get(i);
            try {
                if (ACKNOWLEDGES_WITH_HEADERS) interceptor.onAcknowledgement(metadata, failure, headers);
                else interceptor.onAcknowledgement(metadata, failure);
            } catch (Exception e) {
                LOG.warn("{} threw from onAcknowledgement", interceptor.getClass(), e);
            }
        }
    }
}
