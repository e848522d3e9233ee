package io.sluice.producer;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.sluice.broker.MiniBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;

/** A mini-broker and its producers, closed after each test. */
abstract class ProducerStory {
    static final Duration AN_HOUR = Duration.ofHours(1);

    final MiniBroker broker = MiniBroker.builder().nodes(3).start();
    private final List<Producer<?, ?>> producers = new ArrayList<>();

    KafkaProducer<String, String> producer() {
        return producer(builder -> builder);
    }

    KafkaProducer<String, String> producer(UnaryOperator<ProducerBuilder> settings) {
        return closedAfterwards(settings.apply(KafkaProducer.builder(broker.bootstrapServers()))
                .build(new StringSerializer(), new StringSerializer()));
    }

    <K, V> KafkaProducer<K, V> closedAfterwards(KafkaProducer<K, V> producer) {
        producers.add(producer);
        return producer;
    }

    static DeliveryException failureOf(CompletableFuture<RecordMetadata> future) {
        return assertInstanceOf(
                DeliveryException.class,
                assertThrows(CompletionException.class, future::join).getCause());
    }

    @AfterEach
    void closeAll() {
        producers.forEach(producer -> producer.close(Duration.ZERO));
        broker.close();
    }
}
