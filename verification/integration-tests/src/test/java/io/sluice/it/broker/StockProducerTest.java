package io.sluice.it.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Apache's producer, read back by Apache's consumer. */
@ParameterizedClass
@EnumSource(Subject.class)
class StockProducerTest {
    private final Topics topics;
    private final StockClients clients;

    StockProducerTest(Subject subject) {
        topics = subject.topics();
        clients = new StockClients(subject);
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void recordsComeBackAsTheyWereSent(String codec) {
        String topic = topics.fresh("stock", 1);
        long now = System.currentTimeMillis();
        List<Future<RecordMetadata>> sent = new ArrayList<>();
        try (var producer = clients.producer(Map.of("compression.type", codec, "batch.size", 512))) {
            for (int i = 0; i < 200; i++) {
                var record = new ProducerRecord<>(topic, null, now - i, "key" + i, "value" + i);
                record.headers().add("index", new byte[] {(byte) i});
                sent.add(producer.send(record));
            }
        }

        List<ConsumerRecord<byte[], byte[]>> read = topics.read(topic);

        assertThat(read).hasSize(200);
        for (int i = 0; i < 200; i++) {
            assertThat(read.get(i).offset()).isEqualTo(Await.result(sent.get(i)).offset());
            assertThat(read.get(i).timestamp()).isEqualTo(now - i);
            assertThat(read.get(i).key()).asString(UTF_8).isEqualTo("key" + i);
            assertThat(read.get(i).value()).asString(UTF_8).isEqualTo("value" + i);
            assertThat(read.get(i).headers().lastHeader("index").value()).containsExactly(i);
        }
    }

    @Test
    void onlyCommittedTransactionsAreRead() {
        String topic = topics.fresh("stock", 2);
        try (var producer = clients.producer(Map.of("transactional.id", Subject.freshName("stock")))) {
            producer.initTransactions();
            for (String value : List.of("first", "aborted", "last")) {
                producer.beginTransaction();
                producer.send(new ProducerRecord<>(topic, 0, null, value));
                producer.send(new ProducerRecord<>(topic, 1, null, value));
                producer.flush();
                if (value.equals("aborted")) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }

        assertThat(StockClients.valuesOf(topics.readCommitted(topic)))
                .containsExactly("first", "last", "first", "last");
        assertThat(topics.read(topic)).hasSize(6);
    }

    @Test
    void secondInstanceFencesTheFirst() {
        String topic = topics.fresh("stock", 1);
        Map<String, Object> sameId = Map.of("transactional.id", Subject.freshName("stock"));
        try (var first = clients.producer(sameId);
                var second = clients.producer(sameId)) {
            first.initTransactions();
            first.beginTransaction();
            Await.result(first.send(new ProducerRecord<>(topic, "zombie")));

            second.initTransactions();

            assertThatThrownBy(first::commitTransaction).isInstanceOf(ProducerFencedException.class);
        }
        assertThat(topics.readCommitted(topic)).isEmpty();
    }

    @Test
    void offsetsShareTheirTransactionsFate() {
        TopicPartition input = new TopicPartition(topics.fresh("stock", 1), 0);
        clients.send(input.topic(), 1, "a", "b");
        try (var consumer = clients.consumer(
                        Map.of("group.id", Subject.freshName("stock"), "isolation.level", "read_committed"));
                var producer = clients.producer(Map.of("transactional.id", Subject.freshName("stock")))) {
            consumer.subscribe(List.of(input.topic()));
            StockClients.poll(consumer, 2);
            producer.initTransactions();

            producer.beginTransaction();
            producer.sendOffsetsToTransaction(
                    Map.of(input, new OffsetAndMetadata(1, "kept")), consumer.groupMetadata());
            producer.commitTransaction();
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(Map.of(input, new OffsetAndMetadata(2)), consumer.groupMetadata());
            producer.abortTransaction();

            assertThat(consumer.committed(Set.of(input))).containsEntry(input, new OffsetAndMetadata(1, "kept"));
        }
    }
}
