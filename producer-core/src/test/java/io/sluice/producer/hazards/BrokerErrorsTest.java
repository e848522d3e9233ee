package io.sluice.producer.hazards;

import static io.sluice.broker.Api.METADATA;
import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.producer.Delivery.MAYBE_WRITTEN;
import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Fault;
import io.sluice.broker.FutureRequests;
import io.sluice.broker.KafkaError;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.ProducerProbe;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Every error that a Produce request can get, and what the application then sees. */
class BrokerErrorsTest extends Story {
    @ParameterizedTest
    @CsvSource({
        "CORRUPT_MESSAGE, NOT_WRITTEN, false",
        "UNKNOWN_TOPIC_OR_PARTITION, NOT_WRITTEN, true",
        "UNKNOWN_TOPIC_ID, NOT_WRITTEN, true",
        "LEADER_NOT_AVAILABLE, MAYBE_WRITTEN, true",
        "THROTTLING_QUOTA_EXCEEDED, MAYBE_WRITTEN, true",
        "NOT_LEADER_OR_FOLLOWER, MAYBE_WRITTEN, true",
        "REQUEST_TIMED_OUT, MAYBE_WRITTEN, false",
        "NOT_ENOUGH_REPLICAS, NOT_WRITTEN, false",
        "NOT_ENOUGH_REPLICAS_AFTER_APPEND, MAYBE_WRITTEN, false",
        "CONCURRENT_TRANSACTIONS, NOT_WRITTEN, false",
        "KAFKA_STORAGE_ERROR, MAYBE_WRITTEN, true",
        "UNKNOWN_PRODUCER_ID, NOT_WRITTEN, false"
    })
    void aPassingErrorIsRetriedWhileRetriesLast(KafkaError error, Delivery ifItLasts, boolean refreshes) {
        startAndWriteFirst("retries=2");
        long lookups = broker.requestCount(METADATA);
        FutureRequests twice = broker.onNext(2, PRODUCE);
        Fault passing = ifItLasts == MAYBE_WRITTEN ? twice.appendThenFailWith(error) : twice.failWith(error);

        assertThat(send("a").join().offset()).isOne();
        assertThat(passing.hits()).isEqualTo(2);
        assertThat(log()).containsExactly("first", "a");
        assertThat(ProducerProbe.producerId(producer, ORDERS).epoch()).isZero();
        await(
                "metadata is refreshed only if that can help",
                () -> broker.requestCount(METADATA) > lookups == refreshes);

        broker.onEvery(PRODUCE).failWith(error);
        DeliveryException failure = assertFailed(send("b"), Reason.RETRIES_EXHAUSTED, ifItLasts);
        assertThat(failure.attempts()).isEqualTo(3);
        assertThat(failure.brokerError()).hasValue(error.name());
    }

    @ParameterizedTest
    @CsvSource({
        "UNKNOWN_SERVER_ERROR, REJECTED, MAYBE_WRITTEN",
        "MESSAGE_TOO_LARGE, TOO_LARGE, NOT_WRITTEN",
        "INVALID_TOPIC_EXCEPTION, INVALID_TOPIC, NOT_WRITTEN",
        "RECORD_LIST_TOO_LARGE, TOO_LARGE, NOT_WRITTEN",
        "INVALID_REQUIRED_ACKS, REJECTED, NOT_WRITTEN",
        "TOPIC_AUTHORIZATION_FAILED, NOT_AUTHORIZED, NOT_WRITTEN",
        "UNSUPPORTED_FOR_MESSAGE_FORMAT, UNSUPPORTED, NOT_WRITTEN",
        "UNSUPPORTED_COMPRESSION_TYPE, UNSUPPORTED, NOT_WRITTEN",
        "INVALID_TIMESTAMP, INVALID_RECORD, NOT_WRITTEN",
        "INVALID_RECORD, INVALID_RECORD, NOT_WRITTEN",
        "INVALID_TXN_STATE, REJECTED, NOT_WRITTEN",
        "TRANSACTION_ABORTABLE, REJECTED, NOT_WRITTEN",
        "POLICY_VIOLATION, REJECTED, MAYBE_WRITTEN"
    })
    void aFinalErrorFailsItsRecordAndTheProducerGoesOn(KafkaError error, Reason reason, Delivery delivery) {
        startAndWriteFirst();
        broker.onNext(PRODUCE).failWith(error);

        DeliveryException failure = assertFailed(send("a"), reason, delivery);

        assertThat(failure.attempts()).isOne();
        assertThat(failure.brokerError()).hasValue(error.name());
        send("b").join();
        assertThat(log()).containsExactly("first", "b");
    }

    @ParameterizedTest
    @CsvSource({
        "CLUSTER_AUTHORIZATION_FAILED, NOT_AUTHORIZED",
        "TRANSACTIONAL_ID_AUTHORIZATION_FAILED, NOT_AUTHORIZED",
        "UNSUPPORTED_VERSION, UNSUPPORTED",
        "INVALID_PRODUCER_ID_MAPPING, REJECTED",
        "PRODUCER_FENCED, REJECTED"
    })
    void aFatalErrorFailsEveryPendingAndLaterRecord(KafkaError error, Reason reason) {
        startAndWriteFirst(ONE_RECORD_PER_BATCH, "max.in.flight.requests.per.connection=2");
        broker.onNext(PRODUCE).failWith(error);

        var futures = pipeline(2, "refused", "in flight", "queued");

        assertFailed(futures.get(0), reason, NOT_WRITTEN);
        assertFailed(futures.get(1), Reason.PRODUCER_FAILED, MAYBE_WRITTEN);
        assertFailed(futures.get(2), Reason.PRODUCER_FAILED, NOT_WRITTEN);
        assertThat(assertFailed(send("later"), Reason.PRODUCER_FAILED, NOT_WRITTEN)
                        .brokerError())
                .hasValue(error.name());
    }

    @ParameterizedTest
    @EnumSource(names = {"OUT_OF_ORDER_SEQUENCE_NUMBER", "INVALID_PRODUCER_EPOCH"})
    void aBrokerThatHasLostOurSequenceGetsANewEpoch(KafkaError error) {
        startAndWriteFirst(ONE_RECORD_PER_BATCH);
        broker.onNext(PRODUCE).failWith(error);

        var futures = pipeline(3, "a", "b", "c");

        assertThat(offsets(futures)).containsExactly(1L, 2L, 3L);
        assertThat(log()).containsExactly("first", "a", "b", "c");
        assertThat(ProducerProbe.producerId(producer, ORDERS).epoch()).isEqualTo((short) 1);
    }

    @Test
    void aDuplicateSequenceNumberIsNoSuccessForAFirstAttempt() {
        startAndWriteFirst();
        broker.onNext(PRODUCE).failWith(KafkaError.DUPLICATE_SEQUENCE_NUMBER);

        assertThat(send("a").join().offset()).isOne();
        assertThat(log()).containsExactly("first", "a");
    }

    @Test
    void aDuplicateSequenceNumberForARetryIsSuccessWithoutAnOffset() {
        startAndWriteFirst();
        broker.onNext(PRODUCE).appendThenDisconnect();
        broker.onNext(PRODUCE).failWith(KafkaError.DUPLICATE_SEQUENCE_NUMBER);

        assertThat(send("a").join().offset()).isEqualTo(-1);
        assertThat(send("b").join().offset()).isEqualTo(2);
    }

    @Test
    void aDisconnectLeavesDoubt() {
        startAndWriteFirst("retries=1");
        broker.onEvery(PRODUCE).disconnect();

        DeliveryException failure = assertFailed(send("a"), Reason.RETRIES_EXHAUSTED, MAYBE_WRITTEN);

        assertThat(failure).hasMessageContaining(broker.node(0).address());
        assertThat(failure.brokerError()).isEmpty();
    }

    @Test
    void aDuplicatesTimestampIsNotTakenForTheBrokers() {
        startAndWriteFirst(LONG_LINGER);
        broker.onNext(PRODUCE).appendThenDisconnect();

        var older = producer.send(new ProducerRecord<>(ORDERS, 0, 1_000L, "k", "a"));
        producer.send(new ProducerRecord<>(ORDERS, 0, 2_000L, "k", "b"));
        producer.flush();

        assertThat(older.join().timestamp()).isEqualTo(1_000);
    }

    @Test
    void aLeaderHintIsFollowedWithoutBackoff() {
        useNodes(2);
        startAndWriteFirst("retry.backoff.ms=600000", "retry.backoff.max.ms=600000");

        broker.moveLeader(ORDERS, 0, 1);

        assertThat(send("a").join().offset()).isOne();
    }

    @Test
    void withoutAcksAMovedLeaderIsFoundThroughTheClosedConnection() {
        useNodes(2);
        start("acks=0");
        send("first").join();
        broker.awaitRecords(ORDERS, 1);

        broker.moveLeader(ORDERS, 0, 1);

        await(
                "records arrive again",
                () -> send("a").handle((metadata, failure) -> log().size() > 1).join());
    }

    @Test
    void aTimeoutNamesTheRecordTheAttemptsAndTheLastRealCause() {
        startAndWriteFirst("retry.backoff.ms=7200000", "retry.backoff.max.ms=7200000");
        broker.onEvery(PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        var calledBack = new CompletableFuture<List<Object>>();
        var future = producer.send(
                new ProducerRecord<>(ORDERS, 0, 1234L, "private", "very private"),
                (metadata, failure) -> calledBack.complete(List.of(metadata.offset(), failure)));
        await("it is refused", () -> metric("record-retry-total") == 1);

        skip(DELIVERY_TIMEOUT);

        DeliveryException failure = assertFailed(future, Reason.TIMED_OUT, NOT_WRITTEN);
        assertThat(calledBack.join()).containsExactly(-1L, failure);
        assertThat(failure)
                .extracting(
                        DeliveryException::topic,
                        DeliveryException::partition,
                        DeliveryException::attempts,
                        DeliveryException::brokerError)
                .containsExactly(ORDERS, 0, 1, Optional.of("NOT_ENOUGH_REPLICAS"));
        assertThat(failure.getMessage())
                .contains(
                        "orders-0",
                        "timestamp 1234",
                        "key of 7 B",
                        "value of 12 B",
                        "after 1 attempt,",
                        "delivery.timeout.ms",
                        broker.node(0).address(),
                        "min.insync.replicas")
                .doesNotContain("private");
        assertThat(failure.getCause()).hasMessageContaining("NOT_ENOUGH_REPLICAS");
    }

    @Test
    void aTimeoutOnATopicThatDoesNotExistSaysSo() {
        startAndWriteFirst("retry.backoff.ms=7200000", "retry.backoff.max.ms=7200000");
        var future = producer.send(new ProducerRecord<>("misspelt", "a"));
        await("the topic is missed", this::anyHasAnError);

        skip(DELIVERY_TIMEOUT);

        DeliveryException failure = assertFailed(future, Reason.TIMED_OUT, NOT_WRITTEN);
        assertThat(failure.brokerError()).hasValue("UNKNOWN_TOPIC_OR_PARTITION");
        assertThat(failure.partition()).isEqualTo(-1);
    }

    @Test
    void aDeniedTopicFailsAtOnceAndWorksOnceItIsAllowed() {
        broker.denyTopic("ANONYMOUS", ORDERS);
        start();
        assertFailed(send("denied"), Reason.NOT_AUTHORIZED, NOT_WRITTEN);

        broker.allowTopic("ANONYMOUS", ORDERS);

        assertThat(send("allowed").join().offset()).isZero();
    }
}
