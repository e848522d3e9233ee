package io.sluice.benchmarks.internal.load;

import io.sluice.kafka.SluiceProducer;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Either implementation of Apache's {@link Producer}. */
final class ApacheApiClient implements Client {
    private final Producer<byte[], byte[]> producer;

    private ApacheApiClient(Producer<byte[], byte[]> producer) {
        this.producer = producer;
    }

    static Client kafkaProducer(ClientKind kind, Map<String, Object> settings) {
        var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        if (kind == ClientKind.AGENT) checkThatItIs(kind, producer);
        return new ApacheApiClient(producer);
    }

    /** The agent leaves a producer to Apache's client if it cannot switch it, and that must not be measured as Sluice. */
    static void checkThatItIs(ClientKind kind, Producer<?, ?> producer) {
        boolean isSluice = producer.metrics().entrySet().stream()
                .anyMatch(metric -> metric.getKey().name().equals("version")
                        && String.valueOf(metric.getValue().metricValue()).startsWith("sluice"));
        if (isSluice != kind.isSluice()) throw new IllegalStateException("The producer is not " + kind.title());
    }

    static Client adapter(Map<String, Object> settings) {
        return new ApacheApiClient(
                new SluiceProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    @Override
    public Outlet outlet(OutcomeListener listener) {
        Callback callback = (metadata, failure) -> listener.onOutcome(failure);
        return (topic, partition, key, value) ->
                producer.send(new ProducerRecord<>(topic, partition, key, value), callback);
    }

    @Override
    public void flush() {
        producer.flush();
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
