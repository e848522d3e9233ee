package io.sluice.producer.hazards;

import static io.sluice.broker.Api.INIT_PRODUCER_ID;
import static io.sluice.broker.Api.METADATA;
import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.producer.Delivery.MAYBE_WRITTEN;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Fault;
import io.sluice.broker.FutureRequests;
import io.sluice.broker.KafkaError;
import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.producer.ProducerProbe;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ways in which producers have lost, doubled or misplaced records. */
class LostOrDoubledTest extends Story {
    private static final int RECORDS_IN_A_LARGE_BATCH = 900;

    /** KAFKA-19012. Had the batch's memory been reused, the rest of its request would carry the other topic's bytes. */
    @Test
    void aBatchThatExpiresHalfWrittenKeepsItsBytes() {
        broker.createTopic("audit", 1);
        startAndWriteFirst(
                LONG_LINGER,
                "batch.size=1000000",
                "send.buffer.bytes=4096",
                "retry.backoff.ms=2400000",
                "retry.backoff.max.ms=2400000");
        broker.onNext(PRODUCE).cutRequest();
        var orders = sendLargeBatch(ORDERS);
        producer.flush(Duration.ZERO);
        await("the first attempt fails", () -> metric("record-retry-total") > 0);
        producer.partitionsFor("audit"); // also makes a new connection, whose buffers are still small

        broker.node(0).freeze();
        skip(DELIVERY_TIMEOUT.minusMinutes(5));
        await("the retry is on the socket", () -> inFlight() == 1);
        skip(Duration.ofMinutes(6));
        assertFailed(orders.get(0), Reason.TIMED_OUT, MAYBE_WRITTEN);
        var audit = sendLargeBatch("audit");
        broker.node(0).thaw();
        producer.flush();

        assertThat(offsets(audit)).hasSize(RECORDS_IN_A_LARGE_BATCH).startsWith(0L);
        assertThat(log().subList(1, log().size())).isEqualTo(largeBatchOf(ORDERS));
        assertThat(broker.values("audit")).isEqualTo(largeBatchOf("audit"));
    }

    /** KAFKA-19012. */
    @Test
    void connectionsThatDropHalfWayNeverMixTopics() {
        broker.createTopic("audit", 1);
        start("batch.size=100000", "buffer.memory=500000", "send.buffer.bytes=4096");
        for (int round = 0; round < 4; round++) {
            broker.onNext(PRODUCE).cutRequest();
            broker.onNext(2, PRODUCE).delay(Duration.ZERO);
        }

        for (int i = 0; i < RECORDS_IN_A_LARGE_BATCH; i++) {
            send(ORDERS, 0, largeValue(ORDERS, i));
            send("audit", 0, largeValue("audit", i));
        }
        producer.flush();

        assertThat(metric("record-retry-total")).isPositive();
        assertThat(log()).isEqualTo(largeBatchOf(ORDERS));
        assertThat(broker.values("audit")).isEqualTo(largeBatchOf("audit"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLostResponseLeavesOneCopyAtItsOriginalOffset(boolean halfArrives) {
        startAndWriteFirst(ONE_RECORD_PER_BATCH);
        FutureRequests next = broker.onNext(PRODUCE);
        Fault loss = halfArrives ? next.cutResponse() : next.appendThenDisconnect();

        var futures = pipeline(3, "a", "b", "c");

        assertThat(offsets(futures)).containsExactly(1L, 2L, 3L);
        assertThat(log()).containsExactly("first", "a", "b", "c");
        assertThat(loss.hits()).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10})
    void aRequestThatArrivesAfterItsRetryLeavesOneCopy(int batchesInBetween) {
        start();
        Fault abandoned = broker.onNext(PRODUCE).disconnectAndHold();
        assertThat(send("a").join().offset()).isZero();
        for (int i = 0; i < batchesInBetween; i++) send("later").join();

        abandoned.clear();

        assertThat(send("last").join().offset()).isEqualTo(batchesInBetween + 1);
        assertThat(log()).containsOnlyOnce("a");
    }

    /** KAFKA-15591. A broker with no state takes any sequence, so it would take the second batch first. */
    @Test
    void aNewProducerWhoseFirstBatchIsRefusedKeepsItsOrder() {
        start(ONE_RECORD_PER_BATCH);
        producer.partitionsFor(ORDERS);
        await("the producer has asked for an id", () -> broker.requestCount(INIT_PRODUCER_ID) == 1);
        broker.onNext(PRODUCE).failWith(KafkaError.NOT_LEADER_OR_FOLLOWER);

        var futures = pipeline(1, "a", "b", "c");

        assertThat(offsets(futures)).containsExactly(0L, 1L, 2L);
        assertThat(log()).containsExactly("a", "b", "c");
    }

    /** KAFKA-18905. With a sixth batch in the log, the broker would no longer know the first one's retry. */
    @Test
    void aBatchThatKeepsBeingRetriedStaysInTheBrokersMemory() {
        startAndWriteFirst(ONE_RECORD_PER_BATCH);
        broker.onNext(PRODUCE).appendThenFailWith(KafkaError.REQUEST_TIMED_OUT);
        broker.onNext(4, PRODUCE).delay(Duration.ZERO);
        Fault retries = broker.onEvery(PRODUCE).appendThenFailWith(KafkaError.REQUEST_TIMED_OUT);

        var futures = pipeline(5, "a", "b", "c", "d", "e", "f", "g", "h");
        retries.awaitHits(5);

        assertThat(log()).containsExactly("first", "a", "b", "c", "d", "e");
        retries.clear();
        assertThat(offsets(futures)).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L);
        assertThat(log()).hasSize(9);
    }

    /** KAFKA-12152. */
    @Test
    void batchesBehindOneThatFailsForGoodArriveOnceAndInOrder() {
        startAndWriteFirst(ONE_RECORD_PER_BATCH);
        broker.onNext(PRODUCE).failWith(KafkaError.INVALID_RECORD);

        var futures = pipeline(5, "bad", "a", "b", "c", "d", "e");

        assertFailed(futures.get(0), Reason.INVALID_RECORD, NOT_WRITTEN);
        assertThat(offsets(futures.subList(1, 6))).containsExactly(1L, 2L, 3L, 4L, 5L);
        assertThat(log()).containsExactly("first", "a", "b", "c", "d", "e");
    }

    @ParameterizedTest
    @CsvSource({
        "TOPIC_AUTHORIZATION_FAILED, NOT_AUTHORIZED",
        "MESSAGE_TOO_LARGE, TOO_LARGE",
        "INVALID_RECORD, INVALID_RECORD"
    })
    void aDefiniteErrorAfterALostResponseIsStillMaybeWritten(KafkaError error, Reason reason) {
        startAndWriteFirst(LONG_LINGER);
        broker.onNext(PRODUCE).appendThenDisconnect();
        broker.onEvery(PRODUCE).failWith(error);

        var futures = sendAll("a", "b");
        producer.flush();

        futures.forEach(future -> assertFailed(future, reason, MAYBE_WRITTEN));

        assertThat(log()).containsExactly("first", "a", "b");
    }

    /** librdkafka issue 4953. Under a new epoch the broker would take the retry of "b" for a new record. */
    @Test
    void theEpochDoesNotRiseUnderABatchInDoubt() {
        startAndWriteFirst(ONE_RECORD_PER_BATCH);
        broker.onNext(PRODUCE).appendThenFailWith(KafkaError.UNKNOWN_SERVER_ERROR);
        broker.onNext(PRODUCE).appendThenDisconnect();

        var futures = pipeline(2, "a", "b");

        assertFailed(futures.get(0), Reason.REJECTED, MAYBE_WRITTEN);
        assertThat(futures.get(1).join().offset()).isEqualTo(2);
        send("c").join();
        assertThat(log()).containsExactly("first", "a", "b", "c");
        assertThat(ProducerProbe.producerId(producer, ORDERS).epoch()).isEqualTo((short) 1);
    }

    @Test
    void aBatchInDoubtBehindARefusedOneIsProvedUnwrittenAndGoesOn() {
        startAndWriteFirst(ONE_RECORD_PER_BATCH);
        broker.onNext(PRODUCE).failWith(KafkaError.INVALID_RECORD);
        broker.onNext(PRODUCE).disconnect();

        var futures = pipeline(2, "bad", "doubted");

        assertThat(futures.get(1).join().offset()).isOne();
        assertThat(log()).containsExactly("first", "doubted");
    }

    /** If the first arrived late, an old attempt at the second could follow it in. */
    @Test
    void aBatchInDoubtBehindOneThatMayYetArriveFailsAtOnceAndIsNotRenumbered() {
        startAndWriteFirst(ONE_RECORD_PER_BATCH);
        broker.onNext(PRODUCE).failWith(KafkaError.UNKNOWN_SERVER_ERROR);
        broker.onNext(PRODUCE).disconnect();

        var futures = pipeline(2, "abandoned", "doubted");

        assertThat(assertFailed(futures.get(1), Reason.REJECTED, MAYBE_WRITTEN).brokerError())
                .hasValue("OUT_OF_ORDER_SEQUENCE_NUMBER");
        send("next").join();
        assertThat(log()).containsExactly("first", "next");
    }

    @Test
    void aBackfillIsWarnedOnceThatBrokersMayForgetItsProducer() {
        startAndWriteFirst();
        long lastWeekMillis = System.currentTimeMillis() - A_DAY.multipliedBy(7).toMillis();

        try (CapturedLog captured = new CapturedLog()) {
            for (int i = 0; i < 3; i++) {
                producer.send(new ProducerRecord<>(ORDERS, 0, lastWeekMillis, null, "old"))
                        .join();
            }

            assertThat(captured.lines())
                    .filteredOn(line -> line.contains("producer.id.expiration.ms"))
                    .hasSize(1);
        }
    }

    @Test
    void sequencesOutlastATopicThatVanishesFromMetadata() {
        startAndWriteFirst();
        Fault vanished = broker.onEvery(METADATA).forTopic(ORDERS).failWith(KafkaError.UNKNOWN_TOPIC_OR_PARTITION);
        broker.onNext(PRODUCE).appendThenDisconnect();
        broker.onEvery(PRODUCE).failWith(KafkaError.UNKNOWN_TOPIC_OR_PARTITION);

        var inDoubt = send("a");
        vanished.awaitHits(2);
        broker.clearFaults();

        assertThat(offsets(List.of(inDoubt, send("b")))).containsExactly(1L, 2L);
        assertThat(log()).containsExactly("first", "a", "b");
    }

    /** Had the sequence gone back to zero, the broker would acknowledge "a" as a retry of "first", and drop it. */
    @Test
    void sequencesOutlastATopicThatIdlesOutOfTheCache() {
        startAndWriteFirst("metadata.max.idle.ms=300000");
        ProducerId before = ProducerProbe.producerId(producer, ORDERS);
        skip(Duration.ofMinutes(11));
        long lookups = broker.requestCount(METADATA);

        assertThat(send("a").join().offset()).isOne();

        assertThat(broker.requestCount(METADATA))
                .as("the topic had been forgotten")
                .isGreaterThan(lookups);
        assertThat(log()).containsExactly("first", "a");
        assertThat(ProducerProbe.producerId(producer, ORDERS)).isEqualTo(before);
    }

    /** KAFKA-13488. Version 9 is the last without topic ids. */
    @ParameterizedTest
    @ValueSource(ints = {9, 13})
    void sendingResumesWhenATopicIsMadeAgainWithLowerLeaderEpochs(int metadataVersion) {
        useNodes(3);
        broker.capVersion(METADATA, metadataVersion);
        broker.moveLeader(ORDERS, 0, 1);
        broker.moveLeader(ORDERS, 0, 2);
        startAndWriteFirst(ONE_RECORD_PER_BATCH);

        broker.deleteTopic(ORDERS);
        broker.createTopic(ORDERS, 1);

        assertThat(offsets(sendAll("a", "b", "c"))).containsExactly(0L, 1L, 2L);
        assertThat(log()).containsExactly("a", "b", "c");
    }

    @Test
    void theSequenceWrapsToZeroInsideABatch() {
        startAndWriteFirst(LONG_LINGER);
        broker.forgetProducers(ORDERS);
        ProducerProbe.age(producer, ORDERS, 0, Integer.MAX_VALUE - 2);
        send("a");
        producer.flush();
        broker.onNext(PRODUCE).appendThenDisconnect();

        var acrossTheWrap = sendAll("b", "c", "d");
        producer.flush();
        send("e");
        producer.flush();

        assertThat(offsets(acrossTheWrap)).containsExactly(2L, 3L, 4L);
        assertThat(log()).containsExactly("first", "a", "b", "c", "d", "e");
        assertThat(ProducerProbe.nextSequence(producer, ORDERS)).isEqualTo(2);
        assertThat(ProducerProbe.producerId(producer, ORDERS).epoch())
                .as("the broker refused nothing")
                .isZero();
    }

    @Test
    void afterTheLastEpochComesANewId() {
        startAndWriteFirst(ONE_RECORD_PER_BATCH);
        long firstId = ProducerProbe.producerId(producer, ORDERS).id();
        ProducerProbe.age(producer, ORDERS, Short.MAX_VALUE, 0);
        send("a").join();
        broker.onNext(PRODUCE).failWith(KafkaError.INVALID_RECORD);

        var futures = pipeline(3, "bad", "b", "c");

        assertThat(offsets(futures.subList(1, 3))).containsExactly(2L, 3L);
        assertThat(log()).containsExactly("first", "a", "b", "c");
        assertThat(ProducerProbe.producerId(producer, ORDERS).id()).isNotEqualTo(firstId);
        assertThat(ProducerProbe.producerId(producer, ORDERS).epoch()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"2, first b a", "1, first a b"})
    void withoutIdempotenceARetryIsOvertakenUnlessOneRequestIsInFlight(int maxInFlight, String expected) {
        startAndWriteFirst(
                ONE_RECORD_PER_BATCH,
                "enable.idempotence=false",
                "max.in.flight.requests.per.connection=" + maxInFlight);
        broker.onNext(PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);

        pipeline(maxInFlight, "a", "b");
        producer.flush();

        assertThat(log()).containsExactly(expected.split(" "));
    }

    private List<CompletableFuture<RecordMetadata>> sendLargeBatch(String topic) {
        return largeBatchOf(topic).stream().map(value -> send(topic, 0, value)).toList();
    }

    private static List<String> largeBatchOf(String topic) {
        return IntStream.range(0, RECORDS_IN_A_LARGE_BATCH)
                .mapToObj(i -> largeValue(topic, i))
                .toList();
    }

    private static String largeValue(String topic, int index) {
        return index + topic.substring(0, 1).repeat(1_000);
    }
}
