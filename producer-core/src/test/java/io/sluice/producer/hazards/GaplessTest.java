package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.producer.Delivery.MAYBE_WRITTEN;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.TopicPartition;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code enable.gapless.guarantee}: nothing is written after a failed record until the application says so. */
class GaplessTest extends Story {
    private static final String GAPLESS = "enable.gapless.guarantee=true";
    private static final TopicPartition ORDERS_0 = new TopicPartition(ORDERS, 0);

    @Test
    void aFailureHaltsItsPartitionAloneUntilItIsResumed() {
        broker.growTopic(ORDERS, 2);
        startAndWriteFirst(GAPLESS, ONE_RECORD_PER_BATCH);
        broker.onNext(PRODUCE).failWith(KafkaError.INVALID_RECORD);

        var futures = pipeline(1, "a", "b");

        assertFailed(futures.get(0), Reason.INVALID_RECORD, NOT_WRITTEN);
        assertFailed(futures.get(1), Reason.PARTITION_HALTED, NOT_WRITTEN);
        assertThat(assertFailed(send("c"), Reason.PARTITION_HALTED, NOT_WRITTEN))
                .hasMessageContaining("resume()");
        assertThat(send(ORDERS, 1, "elsewhere").join().offset()).isZero();
        assertThat(producer.partitionStatus())
                .filteredOn(PartitionStatus::halted)
                .extracting(PartitionStatus::partition)
                .containsExactly(ORDERS_0);

        producer.resume(ORDERS_0);
        offsets(sendAll("a", "b", "c"));
        assertThat(log()).containsExactly("first", "a", "b", "c");
    }

    /** A second batch in flight would follow on from the first, and be written after a record that failed. */
    @Test
    void nothingIsInFlightBehindABatchThatMayFail() {
        startAndWriteFirst(GAPLESS, ONE_RECORD_PER_BATCH);
        broker.onNext(PRODUCE).appendThenFailWith(KafkaError.UNKNOWN_SERVER_ERROR);

        var futures = pipeline(1, "a", "b");

        assertFailed(futures.get(0), Reason.REJECTED, MAYBE_WRITTEN);
        assertThat(assertFailed(futures.get(1), Reason.PARTITION_HALTED, NOT_WRITTEN)
                        .attempts())
                .isZero();
        assertThat(log()).containsExactly("first", "a");
    }

    @Test
    void aBatchThatExpiredInFlightCannotArriveAfterWhatIsSentOnResuming() {
        startAndWriteFirst(GAPLESS, "retry.backoff.ms=7200000", "retry.backoff.max.ms=7200000");
        Fault abandoned = broker.onNext(PRODUCE).disconnectAndHold();
        var expired = send("expired");
        await("its connection is lost", () -> metric("record-retry-total") == 1);
        skip(DELIVERY_TIMEOUT.multipliedBy(3));
        assertFailed(expired, Reason.TIMED_OUT, MAYBE_WRITTEN);

        producer.resume(ORDERS_0);
        send("a").join();
        abandoned.clear();
        send("b").join();

        assertThat(log()).containsExactly("first", "a", "b");
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 12})
    void ofABatchOnlyTheRecordsBeforeTheBadOneAreWritten(int produceVersion) {
        broker.capVersion(PRODUCE, produceVersion);
        broker.configureTopic(ORDERS, "cleanup.policy", "compact");
        start(GAPLESS, LONG_LINGER);

        var futures = Stream.of("a", "b", "c", null, "d", "e")
                .map(key -> producer.send(new ProducerRecord<>(ORDERS, key, String.valueOf(key))))
                .toList();
        producer.flush();

        assertThat(log()).containsExactly("a", "b", "c");
        assertFailed(futures.get(3), Reason.INVALID_RECORD, NOT_WRITTEN);
        futures.subList(4, 6).forEach(future -> assertFailed(future, Reason.PARTITION_HALTED, NOT_WRITTEN));
    }

    @Test
    void aRecordThatIsRefusedAtTheDoorHaltsLaterOnesButNotEarlierOnes() {
        startAndWriteFirst(GAPLESS, LONG_LINGER, "max.request.size=1000");

        var futures = sendAll("earlier", "x".repeat(2_000), "later");
        producer.flush();

        assertFailed(futures.get(1), Reason.TOO_LARGE, NOT_WRITTEN);
        assertFailed(futures.get(2), Reason.PARTITION_HALTED, NOT_WRITTEN);
        assertThat(log()).containsExactly("first", "earlier");
    }

    @Test
    void aRecordThatFailsBeforeItHasAPartitionHaltsItsTopic() {
        start(GAPLESS);
        var parked = producer.send(new ProducerRecord<>("late", "key", "a"));
        skip(DELIVERY_TIMEOUT);
        assertFailed(parked, Reason.TIMED_OUT, NOT_WRITTEN);
        broker.createTopic("late", 2);

        assertFailed(send("late", 0, "b"), Reason.PARTITION_HALTED, NOT_WRITTEN);
        assertFailed(send("late", 1, "b"), Reason.PARTITION_HALTED, NOT_WRITTEN);
        producer.resume("late");

        assertThat(send("late", 1, "a").join().offset()).isZero();
    }

    @Test
    void thePartitionThatAFailureNamesCanBeResumedBeforeItsTopicIsKnown() {
        start(GAPLESS);
        var parked = send("late", 0, "a");
        skip(DELIVERY_TIMEOUT);
        DeliveryException failure = assertFailed(parked, Reason.TIMED_OUT, NOT_WRITTEN);
        broker.createTopic("late", 2);

        producer.resume(new TopicPartition(failure.topic(), failure.partition()));

        assertThat(send("late", 0, "a").join().offset()).isZero();
    }

    @Test
    void aHaltOutlastsIdleness() {
        startAndWriteFirst(GAPLESS, "metadata.max.idle.ms=300000");
        broker.onNext(PRODUCE).failWith(KafkaError.INVALID_RECORD);
        assertFailed(send("a"), Reason.INVALID_RECORD, NOT_WRITTEN);

        skip(Duration.ofMinutes(11));

        assertFailed(send("b"), Reason.PARTITION_HALTED, NOT_WRITTEN);
    }

    @Test
    void aResumedPartitionOfAHaltedTopicOutlastsIdleness() {
        broker.growTopic(ORDERS, 2);
        start(GAPLESS, "metadata.max.idle.ms=300000", "max.request.size=1000");
        assertFailed(producer.send(new ProducerRecord<>(ORDERS, "x".repeat(2_000))), Reason.TOO_LARGE, NOT_WRITTEN);
        producer.resume(ORDERS_0);
        send("a").join();

        skip(Duration.ofMinutes(11));

        assertThat(send("b").join().offset()).isOne();
        assertFailed(send(ORDERS, 1, "c"), Reason.PARTITION_HALTED, NOT_WRITTEN);
    }

    @Test
    void retriesAndFiltersHaltNothing() {
        ProducerInterceptor<String, String> filter = record -> record.value().equals("noise") ? null : record;
        extraSettings.put("interceptor.classes", List.of(filter));
        startAndWriteFirst(GAPLESS);
        broker.onNext(2, PRODUCE).appendThenDisconnect();

        sendAll("a", "noise", "b");
        producer.flush();

        assertThat(log()).containsExactly("first", "a", "b");
    }
}
