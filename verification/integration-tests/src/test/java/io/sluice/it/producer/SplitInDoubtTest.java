package io.sluice.it.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.FaultyProxy;
import io.sluice.realkafka.internal.FaultyProxy.Fault;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A batch loses its connection, and real Kafka then refuses its retry as larger than the topic's limit. */
class SplitInDoubtTest {
    private static final String LIMIT = "max.message.bytes";

    private final RealKafka kafka = RealKafka.shared();
    private final Topics topics = kafka.topics();

    @ParameterizedTest
    @EnumSource(names = {"CUT_REQUEST", "LOSE_RESPONSE", "DELIVER_AFTER_CUT"})
    void aBatchThatWasNeverWrittenIsSplitAndEveryRecordArrivesOnce(Fault fault) {
        String topic = topics.fresh("split-in-doubt", 1, Map.of(LIMIT, "100000"));
        List<String> values = values(1_001);

        try (FaultyProxy proxy = kafka.openProxy();
                var producer = Producers.open(proxy.bootstrapServers(), Map.of("linger.ms", 60_000))) {
            sendAll(producer, topic, values.subList(0, 1));
            AtomicInteger requests = new AtomicInteger();
            proxy.inject(() -> requests.incrementAndGet() == 1 ? fault : Fault.NONE);

            var burst = sendAll(producer, topic, values.subList(1, values.size()));

            assertThat(proxy.timesCaused(fault)).isOne();
            assertThat(burst)
                    .extracting(sent -> sent.join().offset())
                    .isEqualTo(LongStream.rangeClosed(1, 1_000).boxed().toList());
        }
        assertThat(Producers.values(topics.read(topic))).isEqualTo(values);
    }

    /** Kafka checks the size before it looks for a duplicate, so the refusal hides that the batch is in the log. */
    @Test
    void aBatchThatWasWrittenBeforeTheLimitFellIsNotWrittenAgainInParts() {
        String topic = topics.fresh("limit-falls", 1);
        List<String> values = values(152);

        try (FaultyProxy proxy = kafka.openProxy();
                var producer = Producers.open(proxy.bootstrapServers(), Map.of("linger.ms", 60_000))) {
            sendAll(producer, topic, values.subList(0, 1));
            AtomicInteger requests = new AtomicInteger();
            proxy.inject(() -> {
                int request = requests.incrementAndGet();
                if (request == 2) lowerLimit(topic);
                return request == 1 ? Fault.LOSE_RESPONSE : Fault.NONE;
            });

            var inDoubt = sendAll(producer, topic, values.subList(1, 151));
            var later = sendAll(producer, topic, values.subList(151, 152));

            assertThat(inDoubt)
                    .filteredOn(CompletableFuture::isCompletedExceptionally)
                    .extracting(Producers::failureOf)
                    .extracting(DeliveryException::delivery)
                    .doesNotContain(Delivery.NOT_WRITTEN);
            assertThat(later.get(0).join().offset()).isEqualTo(151);
        }
        assertThat(Producers.values(topics.read(topic))).isEqualTo(values);
    }

    @Test
    void aBatchThatBeginsWithANullKeyOnACompactedTopicLosesOnlyThatRecord() {
        String topic = topics.fresh("compacted-in-doubt", 1, Map.of("cleanup.policy", "compact"));
        List<String> values =
                IntStream.range(0, 5_000).mapToObj(Integer::toString).toList();

        try (FaultyProxy proxy = kafka.openProxy();
                var producer = Producers.open(proxy.bootstrapServers(), Map.of("linger.ms", 60_000))) {
            producer.partitionsFor(topic);
            AtomicInteger requests = new AtomicInteger();
            proxy.inject(() -> requests.incrementAndGet() == 1 ? Fault.CUT_REQUEST : Fault.NONE);
            var keyless = producer.send(new ProducerRecord<>(topic, values.get(0)));
            values.stream().skip(1).forEach(value -> producer.send(new ProducerRecord<>(topic, value, value)));
            producer.flush();

            assertThat(proxy.timesCaused(Fault.CUT_REQUEST)).isOne();
            assertThat(Producers.failureOf(keyless).delivery()).isEqualTo(Delivery.MAYBE_WRITTEN);
        }
        assertThat(Producers.values(topics.read(topic))).isEqualTo(values.subList(1, 5_000));
    }

    /** Returns once the broker reports the new limit. */
    private void lowerLimit(String topic) {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        var change = new AlterConfigOp(new ConfigEntry(LIMIT, "100000"), AlterConfigOp.OpType.SET);
        Await.result(kafka.admin()
                .incrementalAlterConfigs(Map.of(resource, List.of(change)))
                .all());
        Await.until(
                "the broker has the new limit",
                () -> kafka.admin()
                        .describeConfigs(List.of(resource))
                        .all()
                        .get()
                        .get(resource)
                        .get(LIMIT)
                        .value()
                        .equals("100000"));
    }

    private static List<CompletableFuture<RecordMetadata>> sendAll(
            Producer<String, String> producer, String topic, List<String> values) {
        var futures = values.stream()
                .map(value -> producer.send(new ProducerRecord<>(topic, value)))
                .toList();
        producer.flush();
        return futures;
    }

    private static List<String> values(int count) {
        return IntStream.range(0, count).mapToObj("%01000d"::formatted).toList();
    }
}
