package io.sluice.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolBypassTest extends BrokerFixture {
    @TempDir
    Path spool;

    @ParameterizedTest
    @ValueSource(strings = {"kafka_dlt-original-topic", "retry_topic-attempts", "kafka_correlationId"})
    void recordThatSpringWaitsForBypassesTheSpoolAndItsTopicDoesNot(String header) throws Exception {
        var producer = spooling();

        assertThat(producer.send(with(header, "orders")).get().offset()).isZero();
        assertThat(producer.send(order("plain")).get().hasOffset()).isFalse();
    }

    @Test
    void topicCanInsistOnTheSpool() throws Exception {
        var producer = spooling("topic.orders.spool.bypass", false);

        assertThat(producer.send(with("kafka_correlationId", "orders")).get().hasOffset())
                .isFalse();
    }

    @Test
    void bypassingRecordsWaitForAMissingTopicAsApachesDo() {
        var producer = spooling("max.block.ms", 200, "topic.quotes.spool.bypass", true);

        var deadLetter = producer.send(with("kafka_dlt-original-topic", "orders-dlt"));
        assertThat(deadLetter).isDone();
        var quote = producer.send(new ProducerRecord<>("quotes", "1"));
        assertThat(quote).isDone();

        assertThat(failureOf(deadLetter)).isInstanceOf(TimeoutException.class);
        assertThat(failureOf(quote)).isInstanceOf(TimeoutException.class);
    }

    @Test
    void flushAndCloseCoverBypassingRecords() {
        var producer = spooling("linger.ms", 60_000);

        var flushed = producer.send(with("kafka_correlationId", "orders"));
        assertThat(producer.partitionStatus()).hasSize(1);
        producer.flush();
        assertThat(flushed).isDone();
        producer.send(with("kafka_correlationId", "orders"));
        producer.close();

        assertThat(broker.records("orders")).hasSize(2);
        assertThatThrownBy(() -> producer.send(with("kafka_correlationId", "orders")))
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void closeReturnsInsideTheCallbackOfABypassingRecord() {
        var producer = spooling();
        CompletableFuture<Void> returned = new CompletableFuture<>();

        producer.send(with("kafka_correlationId", "orders"), (metadata, failure) -> {
            producer.close(Duration.ofHours(1));
            returned.complete(null);
        });

        assertThat(returned).succeedsWithin(Duration.ofMinutes(1));
        assertThatThrownBy(() -> producer.send(order("late"))).isInstanceOf(IllegalStateException.class);
    }

    private SluiceProducer<String, String> spooling(Object... pairs) {
        Object[] all = Arrays.copyOf(pairs, pairs.length + 2);
        all[pairs.length] = "spool.dir";
        all[pairs.length + 1] = spool.toString();
        return producer(all);
    }

    private static ProducerRecord<String, String> with(String header, String topic) {
        var record = new ProducerRecord<String, String>(topic, "value");
        record.headers().add(header, new byte[] {1});
        return record;
    }
}
