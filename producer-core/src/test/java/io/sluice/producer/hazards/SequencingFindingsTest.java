package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.producer.Delivery.MAYBE_WRITTEN;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.BrokerNode;
import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the differential test saw Apache's producer do better with a batch's numbers or its size. */
class SequencingFindingsTest extends Story {
    /** The last version in which a broker does not name a bad record, and calls its batch corrupt. */
    private static final int PRODUCE_OF_KAFKA_2_3 = 7;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBatchInDoubtThatBeginsWithABadRecordLosesOnlyThatOne(boolean brokerNamesIt) {
        if (!brokerNamesIt) broker.capVersion(PRODUCE, PRODUCE_OF_KAFKA_2_3);
        startAndWriteFirst(LONG_LINGER);
        broker.configureTopic(ORDERS, "cleanup.policy", "compact");
        Fault lost = broker.onNext(PRODUCE).disconnect();

        var keyless = send("keyless");
        var good = sendKeyed(4_999);
        var flushed = inBackground(() -> producer.flush(A_DAY));
        if (!brokerNamesIt) letCorruptionLast();

        assertThat(flushed.join()).isTrue();
        assertThat(lost.hits()).isOne();
        assertFailed(keyless, Reason.INVALID_RECORD, MAYBE_WRITTEN);
        assertThat(offsets(good))
                .isEqualTo(LongStream.rangeClosed(1, 4_999).boxed().toList());
        assertThat(log()).hasSize(5_000);
    }

    @Test
    void aBatchInDoubtThatWasWrittenIsNotWrittenAgainWithoutItsBadRecord() {
        startAndWriteFirst(LONG_LINGER, "retry.backoff.ms=60000", "retry.backoff.max.ms=60000");
        Fault lost = broker.onNext(PRODUCE).appendThenFailWith(KafkaError.REQUEST_TIMED_OUT);
        var keyless = send("keyless");
        var good = sendKeyed(3);
        var flushed = inBackground(() -> producer.flush(A_DAY));
        lost.awaitHit();
        await("the answer has come", this::anyHasAnError);

        broker.configureTopic(ORDERS, "cleanup.policy", "compact");
        skip(Duration.ofMinutes(2));

        assertThat(flushed.join()).isTrue();
        assertFailed(keyless, Reason.INVALID_RECORD, MAYBE_WRITTEN);
        good.forEach(future -> assertFailed(future, Reason.REJECTED, MAYBE_WRITTEN));
        assertThat(log()).containsExactly("first", "keyless", "0", "1", "2");
    }

    @Test
    void aBatchInDoubtThatAForgetfulBrokerPassedOverIsDelivered() {
        startAndWriteFirst(ONE_RECORD_PER_BATCH);
        broker.forgetProducers(ORDERS);
        broker.onNext(PRODUCE).failWith(KafkaError.NOT_LEADER_OR_FOLLOWER);

        var futures = pipeline(2, "a", "b");

        assertThat(offsets(futures)).containsExactlyInAnyOrder(1L, 2L);
        assertThat(log()).containsExactlyInAnyOrder("first", "a", "b");
    }

    @ParameterizedTest
    @CsvSource({"11000, 1", "200, 100000"})
    void afterAPauseNoBatchCanOvertakeTheFirstAtABrokerThatHasForgottenUs(long pauseMillis, int recordBytes) {
        start(ONE_RECORD_PER_BATCH);
        List<String> values = Stream.of("a", "b", "c")
                .map(letter -> letter.repeat(recordBytes))
                .toList();
        send(values.get(0)).join();
        skip(Duration.ofMillis(pauseMillis));
        broker.forgetProducers(ORDERS);
        Fault refusal = broker.onNext(PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        BrokerNode leader = broker.leader(ORDERS, 0);

        leader.freeze();
        var futures = sendAll(values.get(1), values.get(2));
        await("a batch is in flight", () -> inFlight() > 0);
        skip(Duration.ofMillis(1));
        leader.thaw();

        assertThat(offsets(futures)).containsExactly(1L, 2L);
        assertThat(refusal.hits()).isOne();
    }

    @Test
    void anOldBrokersSpellOfCallingEverythingCorruptFailsNoRecord() {
        broker.capVersion(PRODUCE, PRODUCE_OF_KAFKA_2_3);
        startAndWriteFirst(LONG_LINGER);
        Fault corruption = broker.onEvery(PRODUCE).failWith(KafkaError.CORRUPT_MESSAGE);

        var futures = sendKeyed(4);
        var flushed = inBackground(() -> producer.flush(A_DAY));
        corruption.awaitHits(20);
        corruption.clear();

        assertThat(flushed.join()).isTrue();
        assertThat(offsets(futures)).containsExactly(1L, 2L, 3L, 4L);
    }

    @Test
    void aRecordThatAnOldBrokerCallsCorruptFailsAtOnceIfItsBatchMatesGetThrough() {
        broker.capVersion(PRODUCE, PRODUCE_OF_KAFKA_2_3);
        startAndWriteFirst(LONG_LINGER);
        broker.configureTopic(ORDERS, "cleanup.policy", "compact");

        var before = sendKeyed(2);
        var keyless = send("keyless");
        producer.flush();

        assertThat(offsets(before)).containsExactly(1L, 2L);
        assertFailed(keyless, Reason.INVALID_RECORD, NOT_WRITTEN);
    }

    @Test
    void theBurstAfterALimitIsRaisedTriesLargerBatches() {
        broker.configureTopic(ORDERS, "max.message.bytes", "20000");
        startAndWriteFirst(LONG_LINGER, "batch.size=65536");
        long underTheLimit = requestsForABurst();

        broker.configureTopic(ORDERS, "max.message.bytes", "100000");

        assertThat(requestsForABurst()).isLessThan(underTheLimit * 2 / 3);
    }

    /** The leader reads nothing until all the records are in batches, as when a burst outruns the network. */
    private long requestsForABurst() {
        long before = broker.requestCount(PRODUCE);
        broker.leader(ORDERS, 0).freeze();
        IntStream.range(0, 1_200).forEach(i -> send("x".repeat(1_000)));
        broker.leader(ORDERS, 0).thaw();
        producer.flush();
        return broker.requestCount(PRODUCE) - before;
    }

    /** Waits until the bad record is alone and keeps being refused, and then lets half of its time pass. */
    private void letCorruptionLast() {
        await("the batch has been halved to its first record", () -> broker.requestCount(PRODUCE) > 25);
        skip(DELIVERY_TIMEOUT.dividedBy(2).plusSeconds(1));
    }

    private List<CompletableFuture<RecordMetadata>> sendKeyed(int records) {
        return IntStream.range(0, records)
                .mapToObj(i -> producer.send(new ProducerRecord<>(ORDERS, 0, "key-" + i, Integer.toString(i))))
                .toList();
    }
}
