package io.sluice.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.NotEnoughReplicasException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.junit.jupiter.api.Test;

class FailureTest extends BrokerFixture {
    private static final String LARGE = "x".repeat(200_000);

    @Test
    void aMissingTopicIsTheDirectCauseOfItsTimeout() {
        var producer =
                producer("linger.ms", 0, "request.timeout.ms", 1000, "delivery.timeout.ms", 1000, "max.block.ms", 1000);
        repeatWhileItTimesOut(() -> producer.partitionsFor("orders")); // so that the limits need not cover connecting
        Future<?> future = producer.send(new ProducerRecord<>("missing", "v"));

        assertThatThrownBy(() -> producer.partitionsFor("missing"))
                .isInstanceOf(TimeoutException.class)
                .hasCauseInstanceOf(UnknownTopicOrPartitionException.class);
        assertThat(failureOf(future))
                .isInstanceOf(TimeoutException.class)
                .hasCauseInstanceOf(UnknownTopicOrPartitionException.class);
        assertThat(SluiceProducer.deliveryOf(failureOf(future))).contains(Delivery.NOT_WRITTEN);
    }

    @Test
    void theLastErrorIsReportedWhenRetriesRunOut() {
        var producer = producer("retries", 0);
        broker.onNext(Api.PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        assertThat(failureOf(producer.send(order("a")))).isInstanceOf(NotEnoughReplicasException.class);

        broker.onNext(Api.PRODUCE).appendThenDisconnect();
        Throwable lost = failureOf(producer.send(order("b")));
        assertThat(lost).isInstanceOf(NetworkException.class);
        assertThat(SluiceProducer.deliveryOf(new RuntimeException(lost))).contains(Delivery.MAYBE_WRITTEN);
    }

    @Test
    void aLastAttemptThatIsNeverAnsweredIsATimeout() {
        var producer = producer("retries", 0, "request.timeout.ms", 500);
        producer.partitionsFor("orders");
        broker.onNext(Api.PRODUCE).goSilent();

        Throwable unanswered = failureOf(producer.send(order("a")));

        assertThat(unanswered).isInstanceOf(TimeoutException.class);
        assertThat(SluiceProducer.deliveryOf(unanswered)).contains(Delivery.MAYBE_WRITTEN);
    }

    @Test
    void aForbiddenTopicIsNamed() {
        broker.onNext(Api.PRODUCE).failWith(KafkaError.TOPIC_AUTHORIZATION_FAILED);

        assertThat(failureOf(producer().send(order("a"))))
                .isInstanceOfSatisfying(
                        TopicAuthorizationException.class,
                        failure -> assertThat(failure.unauthorizedTopics()).containsExactly("orders"));
    }

    @Test
    void aFullBufferHasFailedTheRecordWhenSendReturns() {
        var producer = producer("buffer.memory", 1 << 20, "max.block.ms", 0);
        producer.trySend(order("first")).join();
        broker.onEvery(Api.PRODUCE).hold();

        Future<?> last;
        do {
            last = producer.send(order(LARGE));
        } while (!last.isDone());

        assertThat(failureOf(last)).isInstanceOf(BufferExhaustedException.class);
    }

    @Test
    void anInterruptedSendThrowsWithoutCallingBack() {
        var producer = producer("buffer.memory", 1 << 20);
        producer.partitionsFor("orders");
        broker.onEvery(Api.PRODUCE).hold();
        AtomicBoolean calledBack = new AtomicBoolean();

        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 10; i++) producer.send(order(LARGE), (metadata, e) -> calledBack.set(true));
                })
                .isInstanceOf(InterruptException.class);
        assertThatThrownBy(producer::flush).isInstanceOf(InterruptException.class);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(calledBack).isFalse();
    }

    @Test
    void aCommitThatTimesOutCanBeRepeated() {
        var producer = producer("transactional.id", "till", "max.block.ms", 1000);
        repeatWhileItTimesOut(producer::initTransactions);
        producer.beginTransaction();
        producer.send(order("paid"));
        var held = broker.onNext(Api.END_TXN).hold();

        assertThatThrownBy(producer::commitTransaction).isInstanceOf(TimeoutException.class);
        held.clear();
        repeatWhileItTimesOut(producer::commitTransaction);

        assertThat(broker.committedValues("orders")).containsExactly("paid");
    }

    @Test
    void aCoordinatorsRefusalsAreThrownBare() {
        broker.onNext(Api.INIT_PRODUCER_ID).failWith(KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
        assertThatThrownBy(producer("transactional.id", "forbidden")::initTransactions)
                .isInstanceOf(TransactionalIdAuthorizationException.class);

        var producer = producer("transactional.id", "till");
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(order("paid"));
        broker.onNext(Api.END_TXN).failWith(KafkaError.INVALID_PRODUCER_ID_MAPPING);
        assertThatThrownBy(producer::commitTransaction).isInstanceOf(InvalidPidMappingException.class);
        assertThatThrownBy(() -> producer.send(order("more")))
                .isExactlyInstanceOf(KafkaException.class)
                .hasCauseInstanceOf(InvalidPidMappingException.class);
    }

    @Test
    void recordsThatAFailedTransactionDropsGetTheClassOfItsFailure() {
        broker.finalizeTransactionVersion(1);
        var producer = producer("transactional.id", "till", "max.request.size", 1000, "linger.ms", 60_000);
        producer.initTransactions();

        producer.beginTransaction();
        Future<?> neighbour = producer.send(order("small"));
        producer.send(order(LARGE));
        assertThat(failureOf(neighbour)).isInstanceOf(RecordTooLargeException.class);
        assertThat(ApacheErrors.find(DeliveryException.class, failureOf(neighbour))
                        .map(DeliveryException::reason))
                .contains(Reason.TRANSACTION_ABORTED);
        producer.abortTransaction();

        producer.beginTransaction();
        Future<?> aborted = producer.send(order("unwanted"));
        producer.abortTransaction();
        assertThat(failureOf(aborted)).isInstanceOf(TransactionAbortedException.class);

        broker.onNext(Api.ADD_PARTITIONS_TO_TXN).failWith(KafkaError.TOPIC_AUTHORIZATION_FAILED);
        producer.beginTransaction();
        assertThat(failureOf(producer.send(order("forbidden"))))
                .isInstanceOfSatisfying(
                        TopicAuthorizationException.class,
                        denied -> assertThat(denied.unauthorizedTopics()).containsExactly("orders"));
        producer.abortTransaction();

        broker.onNext(Api.ADD_PARTITIONS_TO_TXN).failWith(KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
        producer.beginTransaction();
        assertThat(failureOf(producer.send(order("last")))).isInstanceOf(TransactionalIdAuthorizationException.class);
    }

    @Test
    void aRecordThatASerializerFailedKeepsItsTransactionFromCommitting() {
        var flaky = new EarlyFailuresTest.Flaky();
        try (var producer = new SluiceProducer<String, String>(settings("transactional.id", "till"), null, flaky)) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(order("half"));
            producer.send(order("lost"));

            assertThatThrownBy(producer::commitTransaction).hasCauseInstanceOf(NetworkException.class);
            producer.abortTransaction();
            producer.beginTransaction();
            producer.send(order("whole"));
            producer.commitTransaction();
        }
        assertThat(broker.committedValues("orders")).containsExactly("whole");
    }

    @Test
    void everyReasonWithEveryErrorKeepsItsMessageAndDelivery() {
        var record = new RecordMetadata(new TopicPartition("orders", 0), -1, -1, -1, -1);
        for (Reason reason : Reason.values()) {
            for (ErrorCode error : ErrorCode.values()) {
                var ours = new DeliveryException("why", reason, Delivery.MAYBE_WRITTEN, record, 1, error.name(), null);

                KafkaException apaches = ApacheErrors.translate(ours);

                assertThat(apaches).hasMessage(ours.getMessage());
                assertThat(SluiceProducer.deliveryOf(apaches)).contains(Delivery.MAYBE_WRITTEN);
            }
        }
    }

    /** A busy machine may need more than one short {@code max.block.ms}. */
    private static void repeatWhileItTimesOut(Runnable call) {
        try {
            call.run();
        } catch (TimeoutException again) {
            repeatWhileItTimesOut(call);
        }
    }
}
