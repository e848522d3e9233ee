package io.sluice.producer.hazards;

import static io.sluice.broker.Api.METADATA;
import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.broker.Api.SASL_HANDSHAKE;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.producer.Cluster;
import io.sluice.producer.Partitioner;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the differential test saw Apache's producer do better. */
class DifferentialFindingsTest extends Story {
    @Test
    void aPartitionerIsShownNoLeaderThatHasLeftTheCluster() {
        useNodes(3);
        AtomicReference<Cluster> shown = new AtomicReference<>();
        extraSettings.put("partitioner.class", (Partitioner) (topic, key, keyBytes, value, valueBytes, cluster) -> {
            shown.set(cluster);
            return 0;
        });
        start();
        producer.send(new ProducerRecord<>(ORDERS, "a")).join();

        broker.onEvery(METADATA).failWith(KafkaError.LEADER_NOT_AVAILABLE); // lists the brokers, but no partitions
        broker.leader(ORDERS, 0).stop();
        await("the partitioner sees that a broker has left", () -> {
            var unused = producer.send(new ProducerRecord<>(ORDERS, "b"));
            return shown.get().nodes().size() == 2;
        });

        assertThat(shown.get().partitionsForTopic(ORDERS).get(0).leader()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"producer", "uncompressed"})
    void withoutAcksRecordsThatCompressWellDoNotGrowBatchesPastTheLimit(String topicCodec) {
        broker.configureTopic(ORDERS, "max.message.bytes", "20000");
        broker.configureTopic(ORDERS, "compression.type", topicCodec);
        start(LONG_LINGER, "acks=0", "compression.type=gzip");
        Random random = new Random(1);
        byte[] noise = new byte[500];

        for (int i = 0; i < 400; i++) {
            random.nextBytes(noise);
            var unused = send(i < 200 ? "0".repeat(1000) : HexFormat.of().formatHex(noise));
        }
        producer.flush();

        assertThat(broker.awaitRecords(ORDERS, 400)).hasSize(400);
    }

    @Test
    void whileAPartitionKeepsRefusingOnlyItsOldestBatchIsRetried() {
        startAndWriteFirst(ONE_RECORD_PER_BATCH, "retry.backoff.ms=60000", "retry.backoff.max.ms=60000");
        Fault refusals = broker.onEvery(PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        var futures = pipeline(5, "a", "b", "c", "d", "e");
        await("all are refused", () -> refusals.hits() == 5 && inFlight() == 0);
        skip(Duration.ofMinutes(2));
        await("the first retries are refused", () -> refusals.hits() > 5 && inFlight() == 0);
        long before = refusals.hits();

        skip(Duration.ofMinutes(2));
        await("the next is refused", () -> refusals.hits() > before && inFlight() == 0);
        assertThat(refusals.hits()).isEqualTo(before + 1);

        refusals.clear();
        skip(Duration.ofMinutes(2));
        assertThat(offsets(futures)).isEqualTo(List.of(1L, 2L, 3L, 4L, 5L));
    }

    @Test
    void aSpellOfRefusingEverythingAsTooLargeDoesNotShrinkLaterBatches() {
        startAndWriteFirst(LONG_LINGER);
        Fault refusals = broker.onEvery(PRODUCE).failWith(KafkaError.RECORD_LIST_TOO_LARGE);
        var refused = sendAll("a", "b", "c", "d");
        producer.flush();
        refused.forEach(future -> assertFailed(future, Reason.TOO_LARGE, NOT_WRITTEN));
        refusals.clear();
        long before = broker.requestCount(PRODUCE);

        for (int i = 0; i < 100; i++) {
            var unused = send("x".repeat(100));
        }
        producer.flush();

        assertThat(broker.requestCount(PRODUCE) - before).isOne();
    }

    @Test
    void aQuietProducerRepeatsARefreshThatLostItsConnection() {
        start("metadata.max.age.ms=300000");
        send("a").join();
        broker.growTopic(ORDERS, 4);
        Fault hangUp = broker.onNext(METADATA).disconnect();

        skip(Duration.ofMinutes(6));
        hangUp.awaitHit();

        await("the growth is seen", () -> producer.partitionsFor(ORDERS).size() == 4);
    }

    @Test
    void aBrokerThatKeepsHangingUpIsNotAskedEachTimeWhetherItWantsALogin() {
        startAndWriteFirst();
        broker.onEvery(METADATA).disconnect();
        Fault hangUps = broker.onEvery(PRODUCE).disconnect();

        var unused = send("a");
        await("many connections are lost", () -> hangUps.hits() >= 10);

        assertThat(broker.requestCount(SASL_HANDSHAKE)).isEqualTo(2);
    }
}
