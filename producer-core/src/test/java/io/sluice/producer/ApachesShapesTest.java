package io.sluice.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What programs written for Apache's client do with its types, beyond sending. */
class ApachesShapesTest {
    @Test
    void theProducerAndTheStockPluginsCanBeExtended() {
        var shouting = new StringSerializer() {
            @Override
            public byte[] serialize(String topic, Headers headers, String text) {
                headers.add("tone", "loud".getBytes(UTF_8));
                return serialize(topic, text.toUpperCase(Locale.ROOT));
            }
        };
        try (MiniBroker broker = MiniBroker.start()) {
            broker.createTopic("orders", 1);
            var settings = Map.of(
                    "bootstrap.servers",
                    broker.bootstrapServers(),
                    "partitioner.class",
                    new RoundRobinPartitioner() {});

            try (var producer = new KafkaProducer<Void, String>(settings, new VoidSerializer(), shouting) {
                @Override
                public CompletableFuture<RecordMetadata> send(ProducerRecord<Void, String> record, Callback callback) {
                    return super.send(new ProducerRecord<>(record.topic(), record.value() + "!"), callback);
                }
            }) {
                producer.send(new ProducerRecord<>("orders", "tea")).join();
            }

            assertThat(broker.values("orders")).containsExactly("TEA!");
            assertThat(broker.records("orders").get(0).headerText("tone")).isEqualTo("loud");
        }
    }

    @Test
    void exceptionsHaveApachesConstructors() {
        var cause = new IOException("no schema");

        assertThat(new SerializationException(cause)).hasCause(cause).hasMessageContaining("no schema");
        assertThat(new TimeoutException(cause)).hasCause(cause);
        assertThat(new ConfigException("shards", 0)).hasMessage("Invalid value \"0\" for shards");
        assertThat(new ProducerFencedException("fenced").brokerError()).isEmpty();
        assertThat(new InterruptException("stop")).hasMessage("stop");
        assertThat(Thread.interrupted()).isTrue();
    }
}
