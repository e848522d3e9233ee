package io.sluice.it.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.kafka.SluiceClientSupplier;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamsTest {
    private final RealKafka kafka = RealKafka.shared();
    private final String lines = kafka.topics().fresh("lines", 2);
    private final String counts = kafka.topics().fresh("counts", 2);

    @Test
    void wordsAreCountedExactlyOnceEvenWhenTheProducerIsFenced(@TempDir Path state) throws Exception {
        try (KafkaStreams streams = new KafkaStreams(wordCount(), settings(state));
                Producer<String, String> input = Client.SLUICE.open()) {
            streams.start();
            input.send(new ProducerRecord<>(lines, "to be or not to be"));
            Await.until("the first line is counted", () -> total() >= 6);
            // A commit that races the fence can get INVALID_TXN_STATE, which ends Streams (KAFKA-20785).
            Await.until("Streams has nothing left to commit", this::hasCommittedAllInput);

            // Streams must recognise the exception, take a new producer, and count again from its last commit.
            List<String> ids = kafka.admin().listTransactions().all().get().stream()
                    .map(transaction -> transaction.transactionalId())
                    .filter(id -> id.startsWith(counts + "-"))
                    .toList();
            assertThat(ids).hasSize(1);
            kafka.admin().fenceProducers(ids).all().get();
            input.send(new ProducerRecord<>(lines, "not to worry"));
            Await.until("the second line is counted", () -> total() >= 9);

            assertThat(streams.metrics().keySet()).anyMatch(name -> name.name().equals("delivery-latency-p99"));
        }
        assertThat(latestCounts()).isEqualTo(Map.of("to", 3L, "be", 2L, "or", 1L, "not", 2L, "worry", 1L));
    }

    private Topology wordCount() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(lines)
                .flatMapValues(line -> List.of(line.split(" ")))
                .groupBy((key, word) -> word)
                .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")))
                .toStream()
                .to(counts, Produced.with(Serdes.String(), Serdes.Long()));
        return builder.build();
    }

    private Properties settings(Path state) {
        Properties settings = new Properties();
        settings.put("default.client.supplier", SluiceClientSupplier.class);
        settings.put("processing.guarantee", "exactly_once_v2");
        settings.put("application.id", counts);
        settings.put("bootstrap.servers", kafka.bootstrapServers());
        settings.put("state.dir", state.toString());
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        settings.put("consumer.fetch.max.wait.ms", 50);
        settings.put("consumer.group.instance.id", "only"); // or rejoining waits out the old member's session
        return settings;
    }

    private boolean hasCommittedAllInput() throws Exception {
        var committed = kafka.admin()
                .listConsumerGroupOffsets(counts)
                .partitionsToOffsetAndMetadata()
                .get();
        return committed.keySet().stream().anyMatch(input -> input.topic().endsWith("-repartition"))
                && committed.entrySet().stream()
                        .allMatch(input -> input.getValue().offset() == endOf(input.getKey()));
    }

    private long endOf(TopicPartition partition) {
        return kafka.topics().endOffsets(partition.topic()).get(partition);
    }

    private long total() {
        return latestCounts().values().stream().mapToLong(Long::longValue).sum();
    }

    private Map<String, Long> latestCounts() {
        Map<String, Long> latest = new HashMap<>();
        for (var record : kafka.topics().readCommitted(counts)) {
            latest.put(
                    new String(record.key(), UTF_8),
                    ByteBuffer.wrap(record.value()).getLong());
        }
        return latest;
    }
}
