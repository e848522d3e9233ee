package io.sluice.it.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A word count under {@code exactly_once_v2}, with its repartition and changelog topics. */
class StreamsTest {
    @ParameterizedTest
    @EnumSource
    void countsSurviveARestartWithNoLocalState(Subject subject, @TempDir Path state) {
        String lines = subject.topics().fresh("lines", 2);
        String counts = subject.topics().fresh("counts", 1);
        StockClients clients = new StockClients(subject);
        Properties settings = settings(subject, state);

        clients.send(lines, 2, "to be or", "not to be");
        assertThat(countUntil(6, subject, lines, counts, settings))
                .isEqualTo(Map.of("to", "2", "be", "2", "or", "1", "not", "1"));

        clients.send(lines, 2, "be quick");
        assertThat(countUntil(8, subject, lines, counts, settings))
                .containsEntry("be", "3")
                .containsEntry("quick", "1");
    }

    /** Runs the application until its output has this many updates, and returns the last count of each word. */
    private static Map<String, String> countUntil(
            int updates, Subject subject, String lines, String counts, Properties settings) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(lines)
                .flatMapValues(line -> List.of(line.split(" ")))
                .groupBy((key, word) -> word)
                .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")))
                .toStream()
                .mapValues(count -> Long.toString(count))
                .to(counts);
        try (KafkaStreams streams = new KafkaStreams(builder.build(), settings);
                var reader = new StockClients(subject).consumer(Map.of("isolation.level", "read_committed"))) {
            streams.start();
            reader.assign(List.of(new TopicPartition(counts, 0)));
            List<ConsumerRecord<String, String>> output = StockClients.poll(reader, updates);
            assertThat(output).hasSize(updates);
            return output.stream()
                    .collect(Collectors.toMap(ConsumerRecord::key, ConsumerRecord::value, (earlier, later) -> later));
        }
    }

    private static Properties settings(Subject subject, Path state) {
        Properties settings = new Properties();
        settings.put("bootstrap.servers", subject.bootstrapServers());
        settings.put("application.id", Subject.freshName("word-count"));
        settings.put("processing.guarantee", "exactly_once_v2");
        settings.put("group.protocol", "classic");
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        settings.put("state.dir", state.toString());
        settings.put("statestore.cache.max.bytes", 0);
        settings.put("fetch.max.wait.ms", 20);
        settings.put("transaction.timeout.ms", 120_000);
        // A static member, because Streams does not leave its group on close and the next run would wait for it.
        settings.put("group.instance.id", "only");
        return settings;
    }
}
