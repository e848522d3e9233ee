package io.sluice.examples;

import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.TopicPartition;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Consumes, transforms and produces exactly once across a crash. A worker process dies with output written and its
 * transaction open; a second one takes over. The log then holds some output twice, but its readers get each once.
 */
public final class ExactlyOnce {
    private static final int INPUTS = 100;
    private static final int RECORDS_PER_TRANSACTION = 10;

    private ExactlyOnce() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length == 3) { // a worker: address, name, and the transaction to die in
            work(args[0], args[1], Integer.parseInt(args[2]));
            return;
        }
        // A new name for the topics, the group and the transactional id, so that runs on one cluster do not meet.
        String name = "shout-" + System.currentTimeMillis();
        try (var destination = Destination.of(args, name + "-in", name + "-out")) {
            String address = destination.address();
            try (var producer = KafkaProducer.builder(address).build(new StringSerializer(), new StringSerializer())) {
                for (int i = 0; i < INPUTS; i++) {
                    var unused = producer.send(new ProducerRecord<>(name + "-in", "key-" + i, "order " + i));
                }
            }
            ChildProcess.runToItsDeath(ExactlyOnce.class, address, name, "4");
            System.out.println("The first worker crashed inside its fourth transaction.");
            ChildProcess.run(ExactlyOnce.class, address, name, "-1");
            System.out.println("The second worker finished.");

            List<String> committed = Topics.readAll(address, name + "-out", "read_committed");
            System.out.printf(
                    "%d inputs; %d outputs in the log; %d committed, %d of them distinct%n",
                    INPUTS,
                    Topics.readAll(address, name + "-out", "read_uncommitted").size(),
                    committed.size(),
                    committed.stream().distinct().count());
        }
    }

    /** If this throws, the process ends, and its successor starts from the committed offsets as after a crash. */
    private static void work(String address, String name, int fatalTransaction) {
        Map<String, Object> producing = Map.of("bootstrap.servers", address, "transactional.id", name);
        Map<String, Object> consuming = Map.of(
                "bootstrap.servers",
                address,
                "group.id",
                name,
                "group.instance.id",
                "worker", // a successor takes over at once, without a session timeout
                "isolation.level",
                "read_committed",
                "enable.auto.commit",
                false,
                "auto.offset.reset",
                "earliest",
                "max.poll.records",
                RECORDS_PER_TRANSACTION);
        try (var producer = new KafkaProducer<>(producing, new StringSerializer(), new StringSerializer());
                var consumer = new KafkaConsumer<>(consuming, new StringDeserializer(), new StringDeserializer())) {
            producer.initTransactions(); // fences the worker before us, and aborts what it left open
            consumer.subscribe(List.of(name + "-in"));
            int transactions = 0;
            while (!Topics.isAtEnd(consumer)) {
                ConsumerRecords<String, String> records = consumer.poll(Duration.ofMillis(100));
                if (records.isEmpty()) continue;
                boolean crashes = ++transactions == fatalTransaction;
                producer.inTransaction(() -> {
                    for (var record : records) {
                        String shouted = record.value().toUpperCase(Locale.ROOT);
                        // The commit throws if any record has failed, so the futures can be left alone.
                        var unused = producer.send(new ProducerRecord<>(name + "-out", record.key(), shouted));
                    }
                    producer.sendOffsetsToTransaction(nextOffsets(records), memberOf(consumer));
                    if (crashes) {
                        producer.flush();
                        ChildProcess.die();
                    }
                });
            }
        }
    }

    private static Map<TopicPartition, OffsetAndMetadata> nextOffsets(ConsumerRecords<?, ?> records) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        records.nextOffsets()
                .forEach((partition, next) -> offsets.put(
                        new TopicPartition(partition.topic(), partition.partition()),
                        new OffsetAndMetadata(next.offset(), next.leaderEpoch(), next.metadata())));
        return offsets;
    }

    private static ConsumerGroupMetadata memberOf(KafkaConsumer<?, ?> consumer) {
        var member = consumer.groupMetadata();
        return new ConsumerGroupMetadata(
                member.groupId(), member.generationId(), member.memberId(), member.groupInstanceId());
    }
}
