package io.sluice.it.adapter;

import static io.sluice.it.adapter.Client.committedValues;
import static io.sluice.it.adapter.Client.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TransactionAbortedException;

@SuppressWarnings("removal") // group metadata is made by hand, to spare the tests a rebalance
class TransactionBehaviourTest {
    private final RealKafka kafka = RealKafka.shared();
    private final String topic = kafka.topics().fresh("transactions", 1);
    private final TopicPartition source = new TopicPartition(topic, 0);

    @OnBothClients
    void recordsAndOffsetsCommitTogetherOrNotAtAll(Client client) throws Exception {
        var position = new OffsetAndMetadata(7, Optional.of(0), "note");
        try (Producer<String, String> producer = begin(client)) {
            producer.send(new ProducerRecord<>(topic, "kept"));
            producer.sendOffsetsToTransaction(Map.of(source, position), new ConsumerGroupMetadata(topic));
            producer.commitTransaction();

            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, "dropped"));
            producer.flush();
            producer.sendOffsetsToTransaction(
                    Map.of(source, new OffsetAndMetadata(9)), new ConsumerGroupMetadata(topic));
            producer.abortTransaction();
        }
        assertThat(committedValues(topic)).containsExactly("kept");
        Await.until(
                "the offset is committed",
                () -> position.equals(kafka.admin()
                        .listConsumerGroupOffsets(topic)
                        .partitionsToOffsetAndMetadata()
                        .get()
                        .get(source)));
    }

    @OnBothClients
    void anAbortFailsUnsentRecords(Client client) {
        try (Producer<String, String> producer = begin(client)) {
            Future<?> unsent = producer.send(new ProducerRecord<>(topic, "lingering"));
            producer.abortTransaction();

            assertThat(failureOf(unsent)).isInstanceOf(TransactionAbortedException.class);
        }
    }

    @OnBothClients
    void aFailedRecordForbidsCommitUntilAbort(Client client) {
        try (Producer<String, String> producer = begin(client)) {
            Future<?> huge = producer.send(new ProducerRecord<>(topic, "x".repeat(2_000_000)));
            assertThat(failureOf(huge)).isInstanceOf(RecordTooLargeException.class);

            assertThatThrownBy(() -> producer.send(new ProducerRecord<>(topic, "next")))
                    .isExactlyInstanceOf(KafkaException.class)
                    .hasCauseInstanceOf(RecordTooLargeException.class);
            assertThatThrownBy(producer::commitTransaction)
                    .isExactlyInstanceOf(KafkaException.class)
                    .hasCauseInstanceOf(RecordTooLargeException.class);

            producer.abortTransaction();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, "afterwards"));
            producer.commitTransaction();
        }
        assertThat(committedValues(topic)).containsExactly("afterwards");
    }

    @OnBothClients
    void aFencedProducerLearnsItFromCommit(Client client) {
        try (Producer<String, String> old = begin(client)) {
            old.send(new ProducerRecord<>(topic, "zombie"));
            old.flush();
            takeOverTheId(client);

            assertThatThrownBy(old::commitTransaction).isInstanceOf(ProducerFencedException.class);
            assertThatThrownBy(old::beginTransaction).isInstanceOf(ProducerFencedException.class);
            assertThat(failureOf(old.send(new ProducerRecord<>(topic, "more"))))
                    .isInstanceOf(ProducerFencedException.class);
        }
        assertThat(committedValues(topic)).isEmpty();
    }

    @OnBothClients
    void aFencedProducerLearnsItFromARecord(Client client) {
        try (Producer<String, String> old = begin(client)) {
            old.send(new ProducerRecord<>(topic, "zombie"));
            old.flush();
            takeOverTheId(client);
            Future<?> late = old.send(new ProducerRecord<>(topic, "late"));
            old.flush();

            assertThat(failureOf(late)).isInstanceOf(InvalidProducerEpochException.class);
            assertThat(failureOf(old.send(new ProducerRecord<>(topic, "later"))))
                    .isInstanceOf(InvalidProducerEpochException.class);
            assertThatThrownBy(old::commitTransaction).isInstanceOf(InvalidProducerEpochException.class);
            assertThatThrownBy(old::abortTransaction).isInstanceOf(ProducerFencedException.class);
        }
    }

    @OnBothClients
    void aStaleMembersOffsetsAreRefused(Client client) {
        var stale = new ConsumerGroupMetadata(topic, 3, "gone", Optional.empty());
        try (Producer<String, String> producer = begin(client)) {
            assertThatThrownBy(() -> producer.sendOffsetsToTransaction(Map.of(source, new OffsetAndMetadata(1)), stale))
                    .isInstanceOf(CommitFailedException.class);
            producer.abortTransaction();
        }
    }

    @OnBothClients
    void callsOutOfTurnAreIllegal(Client client) {
        try (Producer<String, String> plain = client.open();
                Producer<String, String> producer = begin(client)) {
            assertThatThrownBy(plain::initTransactions).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(producer::beginTransaction).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(() -> producer.sendOffsetsToTransaction(Map.of(), null))
                    .isInstanceOf(IllegalArgumentException.class);
            producer.commitTransaction();
            assertThatThrownBy(producer::commitTransaction).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(() -> producer.send(new ProducerRecord<>(topic, "v")))
                    .isInstanceOf(IllegalStateException.class);
            producer.close(Duration.ZERO); // Apache's client has queued that record, and would wait for it
        }
    }

    private void takeOverTheId(Client client) {
        begin(client).close(Duration.ZERO); // with an empty transaction open, Apache's close() takes 30 seconds
    }

    private Producer<String, String> begin(Client client) {
        Producer<String, String> producer =
                client.open("transactional.id", topic, "linger.ms", 60_000, "retry.backoff.ms", 10);
        producer.initTransactions();
        producer.beginTransaction();
        return producer;
    }
}
