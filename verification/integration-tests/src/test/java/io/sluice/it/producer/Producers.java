package io.sluice.it.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.StringSerializer;
import io.sluice.realkafka.internal.Await;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;

final class Producers {
    private Producers() {}

    static Producer<String, String> open(String bootstrapServers, Map<String, ?> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", bootstrapServers);
        return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
    }

    static DeliveryException failureOf(CompletableFuture<?> record) {
        Throwable failure = Await.result(record.handle((metadata, thrown) -> thrown));
        assertThat(failure).isInstanceOf(DeliveryException.class);
        return (DeliveryException) failure;
    }

    static List<String> values(List<ConsumerRecord<byte[], byte[]>> records) {
        return records.stream().map(record -> new String(record.value(), UTF_8)).toList();
    }
}
