package io.sluice.it.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.junit.jupiter.api.Test;

/** Topics on real Kafka change under a running producer. */
class TopicChangeTest {
    private final RealKafka kafka = RealKafka.shared();
    private final Topics topics = kafka.topics();

    @Test
    void sendingResumesWhenATopicIsDeletedAndCreatedAgain() {
        String topic = topics.fresh("recreated", 2);
        Ledger ledger = new Ledger(topic, 1);

        try (var producer = Producers.open(kafka.bootstrapServers(), Map.of("batch.size", 1_024))) {
            IntStream.range(0, 100).forEach(i -> producer.send(new ProducerRecord<>(topic, "key-" + i, "old")));
            producer.flush();
            topics.delete(List.of(topic));
            topics.create(List.of(topic), 2, Map.of());

            Traffic.burst(producer, ledger, 500);
        }

        assertThat(ledger.failures()).isEmpty();
        assertThat(ledger.audit(topics)).isEmpty();
    }

    @Test
    void addedPartitionTakesRecords() {
        String topic = topics.fresh("grown", 1);

        try (Producer<String, String> producer =
                Producers.open(kafka.bootstrapServers(), Map.of("metadata.max.age.ms", 100, "max.block.ms", 2000))) {
            DeliveryException early = Producers.failureOf(producer.send(new ProducerRecord<>(topic, 1, "k", "early")));
            Await.result(kafka.admin()
                    .createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                    .all());
            Await.until(
                    "the producer sees the new partition",
                    () -> producer.partitionsFor(topic).size() == 2);

            assertThat(producer.send(new ProducerRecord<>(topic, 1, "k", "late"))
                            .join()
                            .partition())
                    .isEqualTo(1);
            assertThat(early.reason()).isEqualTo(Reason.UNKNOWN_PARTITION);
            assertThat(early.delivery()).isEqualTo(Delivery.NOT_WRITTEN);
        }
        assertThat(Producers.values(topics.read(topic))).containsExactly("late");
    }
}
