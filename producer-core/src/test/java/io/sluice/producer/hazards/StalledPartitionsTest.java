package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.ProducerRecord;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Promise 6: trouble in one place leaves the rest alone. */
class StalledPartitionsTest extends Story {
    /** librdkafka issue 2677. */
    @ParameterizedTest
    @ValueSource(ints = {1, 500})
    void aBrokerThatStopsReadingCannotTakeTheWholeBuffer(int stalledPartitions) {
        useNodes(2);
        broker.createTopic("stalled", stalledPartitions);
        for (int partition = 0; partition < stalledPartitions; partition++) broker.moveLeader("stalled", partition, 1);
        broker.createTopic("healthy", 1, 1, Map.of());
        start("buffer.memory=1000000", "max.block.ms=" + A_DAY.toMillis());
        send("stalled", 0, "first").join();
        broker.node(1).freeze();

        var stuck = fillBuffer("stalled", stalledPartitions);
        var waiter = inBackground(() -> send("stalled", 0, "x".repeat(20_000)));
        await("a send to the frozen broker waits", () -> metric("waiting-threads") == 1);

        assertFlows("healthy");
        assertThat(waiter).isNotDone();
        broker.node(1).thaw();
        waiter.join().join();
        assertThat(offsets(stuck)).hasSize(broker.values("stalled").size() - 2);
    }

    @Test
    void aPartitionThatItsLeaderRefusesLeavesRoomForThatLeadersOthers() {
        broker.createTopic("healthy", 1);
        startAndWriteFirst("buffer.memory=1000000");
        Fault refusal = broker.onEvery(PRODUCE).forTopic(ORDERS).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        send("refused");
        refusal.awaitHits(2);

        fillBuffer(ORDERS, 1);

        assertFlows("healthy");
    }

    @Test
    void partitionsThatStallOneAfterAnotherCannotNibbleTheReserveAway() {
        broker.createTopic("healthy", 1);
        broker.growTopic(ORDERS, 12);
        startAndWriteFirst("buffer.memory=4000000", "retry.backoff.ms=600000", "retry.backoff.max.ms=600000");
        broker.onEvery(PRODUCE).forTopic(ORDERS).failWith(KafkaError.NOT_ENOUGH_REPLICAS);

        for (int partition = 0; partition < 12; partition++) {
            broker.node(0).freeze();
            var stalling = record(ORDERS, partition, "x".repeat(1_000));
            int accepted = 0;
            while (!producer.trySend(stalling).isDone()) accepted++;
            broker.node(0).thaw();
            assertThat(accepted).as("each partition gets to try").isPositive();
            await(
                    "it is refused",
                    () -> producer.partitionStatus().stream()
                            .allMatch(status -> status.lastError().isPresent()));
        }

        assertThat(send("healthy", 0, "proof").join().offset()).isZero();
        assertThat(producer.trySend(record("healthy", 0, "x".repeat(100_000)))
                        .join()
                        .offset())
                .isOne();
    }

    @Test
    void aClustersOnlyBrokerMayUseNearlyAllOfTheBuffer() {
        startAndWriteFirst("buffer.memory=1000000");
        broker.node(0).freeze();

        fillBuffer(ORDERS, 1);

        assertThat(metric("buffer-available-bytes")).isLessThan(80_000);
    }

    @Test
    void aTopicThatDoesNotExistLeavesRoomForThoseThatDo() {
        broker.createTopic("healthy", 1);
        start("buffer.memory=1000000");

        fillBuffer("misspelt", 1);
        await("the topic is missed", this::anyHasAnError);

        assertFlows("healthy");
    }

    @Test
    void keylessRecordsGoAroundAStalledPartition() {
        useNodes(2);
        broker.createTopic("events", 2, 1, Map.of());
        start("buffer.memory=1000000");
        send("events", 0, "first").join();
        broker.node(0).freeze();
        fillBuffer("events", 1);

        for (int i = 0; i < 300; i++) producer.send(new ProducerRecord<>("events", "x".repeat(5_000)));

        assertThat(broker.awaitRecords("events", 280))
                .filteredOn(record -> record.partition() == 1)
                .hasSizeGreaterThan(270);
    }

    /** From version 8 the broker names the bad records; before it they are found by bisection. */
    @ParameterizedTest
    @CsvSource({"7, none", "7, lz4", "12, none", "12, zstd"})
    void badRecordsDoNotFailTheirBatchMates(int produceVersion, String codec) {
        broker.capVersion(PRODUCE, produceVersion);
        broker.createTopic("compacted", 1, Map.of("cleanup.policy", "compact"));
        start(LONG_LINGER, "compression.type=" + codec);
        List<String> calledBack = new CopyOnWriteArrayList<>();

        for (String value : List.of("bad0", "a", "b", "bad1", "bad2", "c", "bad3")) {
            producer.send(
                    new ProducerRecord<>("compacted", value.startsWith("bad") ? null : value, value),
                    (metadata, failure) -> calledBack.add(value + " "
                            + (failure instanceof DeliveryException refused
                                    ? refused.reason() + " " + refused.delivery()
                                    : metadata.offset())));
        }
        producer.flush();

        String refused = " INVALID_RECORD NOT_WRITTEN";
        assertThat(calledBack)
                .containsExactly(
                        "bad0" + refused, "a 0", "b 1", "bad1" + refused, "bad2" + refused, "c 2", "bad3" + refused);
        assertThat(broker.values("compacted")).containsExactly("a", "b", "c");
    }

    /** More than the whole buffer passes through, and no record has to wait for room. */
    private void assertFlows(String topic) {
        for (int round = 0; round < 60; round++) {
            offsets(Stream.generate(() -> producer.trySend(record(topic, 0, "x".repeat(1_000))))
                    .limit(20)
                    .toList());
        }
        assertThat(send(topic, 0, "last").join().offset()).isEqualTo(1_200);
    }
}
