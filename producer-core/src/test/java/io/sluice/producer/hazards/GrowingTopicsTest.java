package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.broker.StoredRecord;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Topics that gain partitions, and settings for one topic. */
class GrowingTopicsTest extends Story {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void growthIsWarnedOfOnceIfTheTopicGetsKeys(boolean keyed) {
        broker.growTopic(ORDERS, 2);
        start();
        producer.send(new ProducerRecord<>(ORDERS, keyed ? "key" : null, "a")).join();

        try (CapturedLog log = new CapturedLog()) {
            growTo(5);
            skip(A_DAY);
            producer.checkHealth().join();

            // A request that is in flight when the clock jumps times out, and logs a line of its own.
            assertThat(log.lines())
                    .filteredOn(line -> !line.contains("BrokerConnection"))
                    .hasSize(keyed ? 1 : 0)
                    .allSatisfy(line -> assertThat(line).contains("WARN", ORDERS, "from 2 to 5", "key.partitions=2"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"key.partitions=3", "topic.orders.key.partitions=3"})
    void pinnedKeysStayWhereTheyWere(String pin) {
        broker.growTopic(ORDERS, 3);
        start(pin);
        List<Integer> before = partitionsOfKeys();

        growTo(8);

        assertThat(partitionsOfKeys()).isEqualTo(before).containsOnly(0, 1, 2);
        assertThat(partitionsOfKeylessRecords()).anyMatch(partition -> partition >= 3);
    }

    @Test
    void aRecordForANewPartitionOutwaitsABrokerThatHasYetToHearOfIt() {
        startAndWriteFirst();
        clock.stop();
        broker.node(0).freezeMetadata();
        broker.growTopic(ORDERS, 2);
        long lookups = broker.requestCount(Api.METADATA);

        var future = send(ORDERS, 1, "a");
        await("two answers have lacked it", () -> {
            skip(Duration.ofMillis(1));
            return broker.requestCount(Api.METADATA) > lookups + 2;
        });
        broker.node(0).thawMetadata();
        await("it has an outcome", () -> {
            skip(Duration.ofMillis(1));
            return future.isDone();
        });

        assertThat(future.join().partition()).isOne();
    }

    @Test
    void aRecordWaitsForItsPartitionUntilMaxBlockMsHasPassed() {
        startAndWriteFirst("max.block.ms=60000");
        clock.stop();
        var inTime = send(ORDERS, 1, "its partition comes after 50 s");
        var tooLate = send(ORDERS, 2, "its partition never comes");
        skip(Duration.ofSeconds(50));
        long lookups = broker.requestCount(Api.METADATA);
        await("two more answers have lacked them", () -> {
            skip(Duration.ofMillis(20));
            return broker.requestCount(Api.METADATA) > lookups + 2;
        });

        broker.growTopic(ORDERS, 2);
        await("both have an outcome", () -> {
            skip(Duration.ofMillis(50));
            return inTime.isDone() && tooLate.isDone();
        });

        assertThat(inTime.join().partition()).isOne();
        assertFailed(tooLate, Reason.UNKNOWN_PARTITION, NOT_WRITTEN);
    }

    @Test
    void pinningMorePartitionsThanThereAreFailsTheKeysThatMiss() {
        start("key.partitions=12", "max.block.ms=0");

        var future = producer.send(new ProducerRecord<>(ORDERS, "a", "this key belongs in partition 4"));

        assertThat(assertFailed(future, Reason.UNKNOWN_PARTITION, NOT_WRITTEN))
                .hasMessageContaining("key.partitions is 12");
    }

    @Test
    void newPartitionsAreHeldBackUnlessNamed() {
        broker.growTopic(ORDERS, 2);
        start("new.partition.delay.ms=600000");
        List<Integer> before = partitionsOfKeys();
        assertThat(before).as("those of a topic's first sight are not new").containsOnly(0, 1);

        growTo(4);
        skip(Duration.ofMinutes(5));

        assertThat(partitionsOfKeys()).isEqualTo(before);
        assertThat(partitionsOfKeylessRecords()).isSubsetOf(0, 1);
        assertThat(send(ORDERS, 3, "named").join().partition()).isEqualTo(3);
        skip(Duration.ofMinutes(5));
        assertThat(partitionsOfKeys()).containsOnly(0, 1, 2, 3);
    }

    @Test
    void aTopicCanHaveItsOwnLingerAndBatchSize() {
        broker.createTopic("eu.clicks", 1);
        broker.createTopic("alerts", 1);
        start(LONG_LINGER, "topic.eu.clicks.linger.ms=0", "topic.alerts.batch.size=0");

        var lingering = send("a");
        send("eu.clicks", 0, "b").join();
        send("alerts", 0, "c").join();

        assertThat(lingering).isNotDone();
        assertThat(log()).isEmpty();
    }

    @Test
    void aTopicCanHaveItsOwnCodecAndLevel() {
        List<String> topics = List.of("fast", "small");
        topics.forEach(topic -> broker.createTopic(topic, 1));
        start(
                "compression.type=lz4",
                "topic.fast.compression.type=zstd",
                "topic.fast.compression.zstd.level=-1000",
                "topic.small.compression.type=zstd",
                "topic.small.compression.zstd.level=9");
        String value = IntStream.range(0, 2_000).mapToObj(i -> "order-" + i).collect(Collectors.joining());

        Stream.of(ORDERS, "fast", "small")
                .forEach(topic -> send(topic, 0, value).join());

        assertThat(broker.records(ORDERS)).extracting(StoredRecord::compression).containsExactly("lz4");
        assertThat(broker.records("small"))
                .extracting(StoredRecord::compression)
                .containsExactly("zstd");
        assertThat(bytesSentTo("small")).isLessThan(bytesSentTo("fast") / 2);
    }

    @Test
    void aTopicCanHaveItsOwnDeliveryTimeout() {
        broker.createTopic("quotes", 1);
        start("topic.quotes.delivery.timeout.ms=1200000");
        broker.onEvery(PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        var order = send("patient");
        var quote = send("quotes", 0, "perishable");

        skip(Duration.ofMinutes(20));

        assertThat(catchThrowable(quote::join))
                .hasMessageContaining("TIMED_OUT")
                .hasMessageContaining("(1200000)");
        broker.clearFaults();
        assertThat(order.join().offset()).isZero();
    }

    private void growTo(int partitions) {
        broker.growTopic(ORDERS, partitions);
        skip(A_DAY);
        await("the growth is seen", () -> producer.partitionsFor(ORDERS).size() == partitions);
    }

    private List<Integer> partitionsOfKeys() {
        return partitionsOf(IntStream.range(0, 50).mapToObj(i -> new ProducerRecord<>(ORDERS, "key-" + i, "a")));
    }

    /** Each is large enough to end a stint on its partition. */
    private List<Integer> partitionsOfKeylessRecords() {
        return partitionsOf(Stream.generate(() -> new ProducerRecord<String, String>(ORDERS, "x".repeat(17_000)))
                .limit(50));
    }

    private List<Integer> partitionsOf(Stream<ProducerRecord<String, String>> records) {
        return records.map(producer::send).toList().stream()
                .map(future -> future.join().partition())
                .toList();
    }

    private double bytesSentTo(String topic) {
        return producer.metrics().entrySet().stream()
                .filter(entry -> entry.getKey().name().equals("byte-total")
                        && topic.equals(entry.getKey().tags().get("topic")))
                .mapToDouble(entry -> ((Number) entry.getValue().metricValue()).doubleValue())
                .sum();
    }
}
