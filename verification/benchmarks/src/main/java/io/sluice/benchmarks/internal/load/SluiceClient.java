package io.sluice.benchmarks.internal.load;

import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.Callback;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import java.time.Duration;
import java.util.Map;

final class SluiceClient implements Client {
    private final Producer<byte[], byte[]> producer;

    SluiceClient(Map<String, Object> settings) {
        producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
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
