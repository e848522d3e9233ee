package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadRecordsTest extends ProducerStory {
    @Test
    void anOversizeRecordFailsOnTheCallersThread() {
        List<String> seen = new ArrayList<>();

        var future = producer(builder -> builder.maxRequestSize(1_000))
                .send(
                        new ProducerRecord<>("orders", "x".repeat(1_000)),
                        (metadata, failure) -> seen.add(Thread.currentThread().getName() + " " + metadata.offset()));

        assertThat(seen).containsExactly(Thread.currentThread().getName() + " -1");
        DeliveryException failure = failureOf(future);
        assertThat(failure.reason()).isEqualTo(Reason.TOO_LARGE);
        assertThat(failure.delivery()).isEqualTo(Delivery.NOT_WRITTEN);
        assertThat(failure).hasMessageContaining("1070 bytes").hasMessageContaining("max.request.size (1000)");
    }

    @Test
    void aRecordMayTakeNearlyAllOfTheBufferButNoMore() {
        var producer = producer(builder -> builder.bufferMemory(100_000));

        assertThat(producer.send(new ProducerRecord<>("orders", "x".repeat(99_000)))
                        .join()
                        .offset())
                .isZero();
        assertThat(failureOf(producer.send(new ProducerRecord<>("orders", "x".repeat(100_000)))))
                .hasMessageContaining("buffer.memory (100000)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "..", "two words", "ünïcode", "line\nbreak"})
    void anIllegalTopicNameFailsItsRecord(String name) {
        DeliveryException failure = failureOf(producer().send(new ProducerRecord<>(name, "a")));

        assertThat(failure.reason()).isEqualTo(Reason.INVALID_TOPIC);
        assertThat(failure.getMessage()).contains("a-z").doesNotContain("\n");
    }

    @Test
    void aPartitionThatDoesNotExistFailsOnlyItsRecord() {
        broker.createTopic("orders", 2);
        var producer = producer(builder -> builder.maxBlock(Duration.ofMillis(100)));

        var missing = producer.send(new ProducerRecord<>("orders", 2, "k", "a"));
        var present = producer.send(new ProducerRecord<>("orders", 1, "k", "b"));

        assertThat(failureOf(missing).reason()).isEqualTo(Reason.UNKNOWN_PARTITION);
        assertThat(failureOf(missing)).hasMessageContaining("orders-2").hasMessageContaining("only 2 partitions");
        assertThat(present.join().offset()).isZero();
    }

    @Test
    void aPartitionThatWasJustAddedIsFound() {
        broker.createTopic("orders", 2);
        var producer = producer();
        producer.send(new ProducerRecord<>("orders", "a")).join();
        broker.growTopic("orders", 3);

        assertThat(producer.send(new ProducerRecord<>("orders", 2, "k", "b")).join())
                .hasToString("orders-2@0");
    }

    @Test
    void withNoBrokerARecordFailsLaterAndNamesTheAddress() {
        String address = broker.bootstrapServers().split(",")[0];
        broker.node(0).stop();
        var producer = closedAfterwards(KafkaProducer.builder(address)
                .requestTimeout(Duration.ofMillis(500))
                .deliveryTimeout(Duration.ofMillis(1_500))
                .build(new StringSerializer(), new StringSerializer()));

        var future = producer.send(new ProducerRecord<>("orders", "a"));

        assertThat(future).isNotDone();
        DeliveryException failure = failureOf(future);
        assertThat(failure.reason()).isEqualTo(Reason.TIMED_OUT);
        assertThat(failure.delivery()).isEqualTo(Delivery.NOT_WRITTEN);
        assertThat(failure.getMessage()).contains(address).containsIgnoringCase("refused");
    }

    @Test
    void aSerializersFailureIsThrownToTheCaller() {
        Serializer<String> broken = (topic, data) -> {
            throw new SerializationException("no schema");
        };
        var producer = closedAfterwards(
                KafkaProducer.builder(broker.bootstrapServers()).build(new StringSerializer(), broken));

        assertThatThrownBy(() -> producer.send(new ProducerRecord<>("orders", "a")))
                .isInstanceOf(SerializationException.class)
                .hasMessage("no schema");
    }
}
