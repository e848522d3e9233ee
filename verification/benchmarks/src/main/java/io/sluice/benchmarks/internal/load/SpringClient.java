package io.sluice.benchmarks.internal.load;

import io.sluice.kafka.SluiceProducerFactory;
import java.util.Map;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;

/** Spring's template, on either producer. Its futures are its own, so the producer cannot see a caller wait. */
final class SpringClient implements Client {
    private final DefaultKafkaProducerFactory<byte[], byte[]> factory;
    private final KafkaTemplate<byte[], byte[]> template;

    private SpringClient(DefaultKafkaProducerFactory<byte[], byte[]> factory) {
        this.factory = factory;
        this.template = new KafkaTemplate<>(factory);
    }

    static Client apache(Map<String, Object> settings) {
        return new SpringClient(
                new DefaultKafkaProducerFactory<>(settings, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    static Client sluice(Map<String, Object> settings) {
        return new SpringClient(
                new SluiceProducerFactory<>(settings, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    @Override
    public Outlet outlet(OutcomeListener listener) {
        return (topic, partition, key, value) -> template.send(
                        new org.apache.kafka.clients.producer.ProducerRecord<>(topic, partition, key, value))
                .whenComplete((result, failure) -> listener.onOutcome((Exception) failure));
    }

    @Override
    public void flush() {
        template.flush();
    }

    @Override
    public void close() {
        factory.destroy();
    }
}
