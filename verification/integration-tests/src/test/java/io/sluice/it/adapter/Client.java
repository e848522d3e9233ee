package io.sluice.it.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.kafka.SluiceProducer;
import io.sluice.realkafka.internal.RealKafka;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The two producers that the behaviour suite runs on. They differ in one constructor. */
enum Client {
    APACHE,
    SLUICE;

    <K, V> Producer<K, V> open(Object... settingPairs) {
        Map<String, Object> settings = settings(settingPairs);
        return this == APACHE ? new KafkaProducer<>(settings) : new SluiceProducer<>(settings);
    }

    /** Text keys and values, to the shared broker, unless the pairs say otherwise. */
    static Map<String, Object> settings(Object... pairs) {
        Map<String, Object> settings = new HashMap<>();
        settings.put("bootstrap.servers", RealKafka.shared().bootstrapServers());
        settings.put("key.serializer", StringSerializer.class);
        settings.put("value.serializer", StringSerializer.class.getName());
        for (int i = 0; i < pairs.length; i += 2) settings.put((String) pairs[i], pairs[i + 1]);
        return settings;
    }

    static Throwable failureOf(Future<?> future) {
        Throwable thrown = catchThrowable(future::get);
        assertThat(thrown).isInstanceOf(ExecutionException.class);
        return thrown.getCause();
    }

    static List<String> committedValues(String topic) {
        return RealKafka.shared().topics().readCommitted(topic).stream()
                .map(record -> new String(record.value(), UTF_8))
                .toList();
    }
}
