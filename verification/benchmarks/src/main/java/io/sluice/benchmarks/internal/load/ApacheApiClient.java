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

    static Client apache(Map<String, Object> settings) {
        return new ApacheApiClient(new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()));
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
