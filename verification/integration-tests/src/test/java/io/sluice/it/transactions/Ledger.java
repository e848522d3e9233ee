package io.sluice.it.transactions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.PreparedTransaction;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.TransactionDescription;

/** A fresh topic and transactional id on real Kafka, and what a {@code read_committed} reader should find there. */
final class Ledger {
    private static final int PARTITIONS = 3;
    private static final int RECORDS_PER_WRITE = 30;

    final String topic;
    private final RealKafka kafka;
    private final List<ProducerRecord<String, String>> open = new ArrayList<>();
    private final List<ProducerRecord<String, String>> committed = new ArrayList<>();
    private int written;

    Ledger(RealKafka kafka) {
        this.kafka = kafka;
        this.topic = kafka.topics().fresh("ledger", PARTITIONS, Map.of("max.message.bytes", "20000"));
    }

    Producer<String, String> startInstance() {
        var producer = newInstance();
        producer.initTransactions();
        open.clear();
        return producer;
    }

    Producer<String, String> newInstance() {
        return newInstance(600_000);
    }

    Producer<String, String> newInstance(int transactionTimeoutMillis) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", kafka.bootstrapServers(),
                "transactional.id", topic,
                "transaction.timeout.ms", transactionTimeoutMillis,
                "delivery.timeout.ms", Await.LIMIT.toMillis(),
                "max.block.ms", Await.LIMIT.toMillis());
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    /** Sends to every partition, and returns a future of all the acknowledgements. */
    CompletableFuture<Void> write(Producer<String, String> producer) {
        List<CompletableFuture<RecordMetadata>> sent = new ArrayList<>();
        for (int i = 0; i < RECORDS_PER_WRITE; i++) {
            var record = new ProducerRecord<>(topic, i % PARTITIONS, "key", "entry " + written++);
            open.add(record);
            sent.add(producer.send(record));
        }
        return CompletableFuture.allOf(sent.toArray(CompletableFuture<?>[]::new));
    }

    void commit(Producer<String, String> producer) {
        producer.commitTransaction();
        committed.addAll(open);
        open.clear();
    }

    /** The token has been through its text form. */
    PreparedTransaction writeAndPrepare(Producer<String, String> producer) {
        open.clear();
        producer.beginTransaction();
        write(producer);
        return PreparedTransaction.parse(producer.prepareTransaction().toString());
    }

    void commit(Producer<String, String> producer, PreparedTransaction token) {
        producer.commitPrepared(token);
        committed.addAll(open);
        open.clear();
    }

    void abort(Producer<String, String> producer) {
        producer.abortTransaction();
        open.clear();
    }

    void writeAndCommit(Producer<String, String> producer) {
        producer.beginTransaction();
        write(producer);
        commit(producer);
    }

    void assertReaderSeesExactlyWhatWasCommitted() {
        List<String> expected = committed.stream()
                .sorted(Comparator.comparing(ProducerRecord::partition))
                .map(ProducerRecord::value)
                .toList();
        assertThat(kafka.topics().readCommitted(topic))
                .extracting(record -> new String(record.value(), UTF_8))
                .isEqualTo(expected);
    }

    void raiseEpochTo(int target) {
        int epoch = -1;
        while (epoch < target) {
            epoch = Await.result(kafka.admin().fenceProducers(List.of(topic)).epochId(topic));
        }
    }

    TransactionDescription atCoordinator() {
        return Await.result(kafka.admin().describeTransactions(List.of(topic)).description(topic));
    }
}
