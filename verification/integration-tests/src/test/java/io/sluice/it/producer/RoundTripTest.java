package io.sluice.it.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Apache's consumer reads back from real Kafka what Sluice sent. */
class RoundTripTest {
    private static final int THREADS = 8;
    private static final int RECORDS_PER_THREAD = 2_000;

    private final RealKafka kafka = RealKafka.shared();
    private final Topics topics = kafka.topics();

    static Stream<String> codecs() {
        return Stream.of("none", "gzip", "snappy", "lz4", "zstd");
    }

    static Stream<Arguments> codecsAndAcks() {
        return codecs().flatMap(codec -> Stream.of("0", "1", "all").map(acks -> Arguments.of(codec, acks)));
    }

    @ParameterizedTest(name = "{0}, acks={1}")
    @MethodSource("codecsAndAcks")
    void eightThreadsRecordsArriveOnceInOrderWhereReported(String codec, String acks) {
        Ledger ledger = new Ledger(topics.fresh("round-trip", 4), THREADS);
        int sent = THREADS * RECORDS_PER_THREAD;

        Traffic.burst(
                Producers.open(kafka.bootstrapServers(), Map.of("compression.type", codec, "acks", acks)),
                ledger,
                RECORDS_PER_THREAD);

        assertThat(ledger.failures()).isEmpty();
        assertThat(ledger.lastOffset(0) >= 0).as("offsets are reported").isEqualTo(!acks.equals("0"));
        // With acks=0 the broker may still be reading.
        Await.until(
                "all records are in the log",
                () -> topics.endOffsets(ledger.topic()).values().stream()
                                .mapToLong(Long::longValue)
                                .sum()
                        >= sent);
        assertThat(ledger.audit(topics)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("codecs")
    void recordOfManyCodecBlocksArrivesIntact(String codec) {
        String topic = topics.fresh("large", 1);
        String value = new Random(1).longs(50_000).mapToObj(Long::toHexString).collect(Collectors.joining());

        try (var producer = Producers.open(kafka.bootstrapServers(), Map.of("compression.type", codec))) {
            producer.send(new ProducerRecord<>(topic, value)).join();
        }

        assertThat(Producers.values(topics.read(topic))).containsExactly(value);
    }

    @Test
    void nullsEmptiesHeadersAndTimestampsArriveAsSent() {
        String topic = topics.fresh("shapes", 1);
        var withHeaders = new ProducerRecord<>(topic, 0, 5_000L, "", "");
        withHeaders.headers().add("größe", "1".getBytes(UTF_8)).add("größe", null);

        try (var producer = Producers.open(kafka.bootstrapServers(), Map.of("linger.ms", 60_000))) {
            producer.send(withHeaders);
            producer.send(new ProducerRecord<String, String>(topic, 0, 0L, "tombstone", null));
            producer.send(new ProducerRecord<>(topic, 0, 1_700_000_000_000L, null, "keyless"));
        }

        var log = topics.read(topic);
        assertThat(log).extracting(ConsumerRecord::timestamp).containsExactly(5_000L, 0L, 1_700_000_000_000L);
        assertThat(log).extracting(ConsumerRecord::serializedKeySize).containsExactly(0, 9, -1);
        assertThat(log).extracting(ConsumerRecord::serializedValueSize).containsExactly(0, -1, 7);
        assertThat(log.get(0).headers()).extracting(Header::key).containsExactly("größe", "größe");
        assertThat(log.get(0).headers()).extracting(Header::value).containsExactly("1".getBytes(UTF_8), null);
    }

    @Test
    void keysGoWhereApachesClientPutsThem() {
        Ledger ledger = new Ledger(topics.fresh("keys", 7), 1);

        Traffic.burst(Producers.open(kafka.bootstrapServers(), Map.of()), ledger, 500);

        assertThat(topics.read(ledger.topic()))
                .filteredOn(record -> record.key() != null)
                .hasSize(400)
                .allMatch(record -> record.partition() == Utils.toPositive(Utils.murmur2(record.key())) % 7);
    }

    @Test
    void logAppendTimeIsReported() {
        String topic = topics.fresh("append-time", 1, Map.of("message.timestamp.type", "LogAppendTime"));

        try (var producer = Producers.open(kafka.bootstrapServers(), Map.of())) {
            RecordMetadata sent = producer.send(new ProducerRecord<>(topic, 0, 1_000L, "k", "v"))
                    .join();

            assertThat(sent.timestamp())
                    .isEqualTo(topics.read(topic).get(0).timestamp())
                    .isGreaterThan(1_000L);
        }
    }

    @Test
    void topicCreatedByTheFirstSendKeepsOrder() {
        Ledger ledger = new Ledger("created-on-demand", THREADS);

        Traffic.burst(Producers.open(kafka.bootstrapServers(), Map.of("batch.size", 2_048)), ledger, 500);

        assertThat(ledger.failures()).isEmpty();
        assertThat(ledger.audit(topics)).isEmpty();
    }
}
