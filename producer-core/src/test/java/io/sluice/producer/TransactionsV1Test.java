package io.sluice.producer;

import static io.sluice.broker.Api.ADD_PARTITIONS_TO_TXN;
import static io.sluice.broker.Api.END_TXN;
import static io.sluice.broker.Api.INIT_PRODUCER_ID;
import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.broker.Api.TXN_OFFSET_COMMIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Under version 1 the epoch outlasts a transaction, so the producer must know when to give it up. */
class TransactionsV1Test extends TransactionStories {
    private static final TopicPartition SOURCE = new TopicPartition(TOPIC, 0);

    TransactionsV1Test() {
        super(1);
    }

    @Test
    void aPartitionIsAddedOncePerTransactionAndTheEpochIsKept() {
        var producer = initialized();
        begin(producer, "a").join();
        producer.send(record(0, "b"));
        producer.commitTransaction();
        commit(producer, "c");

        assertThat(broker.requestCount(ADD_PARTITIONS_TO_TXN)).isEqualTo(2);
        assertThat(broker.requestCount(INIT_PRODUCER_ID)).isOne();
        assertThat(broker.committedValues(TOPIC)).containsExactly("a", "b", "c");
    }

    @Test
    void aRecordThatWaitsForItsPartitionToBeAddedSaysWhy() {
        var producer = initialized();
        broker.onEvery(ADD_PARTITIONS_TO_TXN).failWith(KafkaError.COORDINATOR_LOAD_IN_PROGRESS);
        begin(producer, "stuck");

        await(() -> producer.partitionStatus().stream()
                .anyMatch(status -> status.lastError().orElse("").contains("COORDINATOR_LOAD_IN_PROGRESS")));
    }

    /** KAFKA-17754. */
    @Test
    void anUnansweredEndTxnThatArrivesDuringTheNextTransactionEndsNothing() {
        var producer = initialized();
        Fault late = broker.onNext(END_TXN).disconnectAndHold();
        commit(producer, "a");

        begin(producer, "lost").join();
        late.clear();
        assertThat(broker.committedValues(TOPIC)).containsExactly("a");
        producer.abortTransaction();
        commit(producer, "b");

        assertThat(late.hits()).isOne();
        assertThat(broker.committedValues(TOPIC)).containsExactly("a", "b");
    }

    @Test
    void unansweredOffsetsThatArriveDuringTheNextTransactionAreNotCommittedWithIt() {
        var producer = initialized();
        var group = new ConsumerGroupMetadata("readers");
        Fault late = broker.onNext(TXN_OFFSET_COMMIT).disconnectAndHold();
        producer.beginTransaction();
        producer.sendOffsetsToTransaction(Map.of(SOURCE, new OffsetAndMetadata(99)), group);
        producer.abortTransaction();

        producer.beginTransaction();
        producer.sendOffsetsToTransaction(Map.of(SOURCE, new OffsetAndMetadata(5)), group);
        late.clear();
        producer.commitTransaction();

        assertThat(broker.committedOffset("readers", TOPIC, 0)).hasValue(5);
    }

    @Test
    void renewingTheEpochDoesNotFenceANewerInstance() {
        var first = initialized();
        broker.onNext(END_TXN).disconnect();
        Fault renewal = broker.onNext(INIT_PRODUCER_ID).hold();
        commit(first, "a");
        renewal.awaitHit();
        var second = initialized();
        first.beginTransaction();
        var stale = first.send(record(0, "stale"));

        renewal.clear();

        assertThatThrownBy(first::commitTransaction).isInstanceOf(ProducerFencedException.class);
        assertThatThrownBy(stale::join).hasCauseInstanceOf(DeliveryException.class);
        commit(second, "b");
        assertThat(broker.committedValues(TOPIC)).containsExactly("a", "b");
    }

    @Test
    void aRecordThatFailedUnsentRaisesTheEpochToo() {
        assertThat(initsAfterARefusedRecord()).isEqualTo(2);
    }

    @Test
    void beforeKafka25ARecordThatFailedUnsentCostsOnlyItsTransaction() {
        broker.capVersion(INIT_PRODUCER_ID, 1);

        assertThat(initsAfterARefusedRecord()).isOne();
    }

    private long initsAfterARefusedRecord() {
        var producer = initialized("max.request.size", 1000);
        begin(producer, "lost").join();
        producer.send(record(0, "x".repeat(1000)));
        producer.abortTransaction();
        commit(producer, "kept");

        assertThat(broker.committedValues(TOPIC)).containsExactly("kept");
        return broker.requestCount(INIT_PRODUCER_ID);
    }

    @Test
    void beforeKafka25ALostAnswerCostsNothing() {
        broker.capVersion(INIT_PRODUCER_ID, 1);
        var producer = initialized();
        broker.onNext(END_TXN).disconnect();

        commit(producer, "a");
        commit(producer, "b");

        assertThat(broker.committedValues(TOPIC)).containsExactly("a", "b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void beforeKafka25AFailedBatchCostsOnlyItsTransaction(boolean appended) {
        broker.capVersion(INIT_PRODUCER_ID, 1);
        var producer = initialized();
        commit(producer, "a");
        if (appended) {
            broker.onNext(PRODUCE).appendThenFailWith(KafkaError.UNKNOWN_SERVER_ERROR);
        } else {
            broker.onNext(PRODUCE).failWith(KafkaError.MESSAGE_TOO_LARGE);
        }
        begin(producer, "lost");
        assertThatThrownBy(producer::commitTransaction).isInstanceOf(AbortableTransactionException.class);

        producer.abortTransaction();
        commit(producer, "b");

        assertThat(broker.committedValues(TOPIC)).containsExactly("a", "b");
    }

    @Test
    void beforeKafka25RenewingTheEpochDoesNotReviveAReplacedInstance() {
        broker.capVersion(INIT_PRODUCER_ID, 1);
        var old = initialized();
        broker.onNext(PRODUCE).failWith(KafkaError.MESSAGE_TOO_LARGE);
        begin(old, "lost");
        assertThatThrownBy(old::commitTransaction).isInstanceOf(AbortableTransactionException.class);
        Fault renewal = broker.onNext(INIT_PRODUCER_ID).hold();
        old.abortTransaction();
        renewal.awaitHit();
        commit(initialized(), "a");

        renewal.clear();

        assertThatThrownBy(() -> commit(old, "a")).isInstanceOf(ProducerFencedException.class);
        assertThat(broker.committedValues(TOPIC)).containsExactly("a");
    }

    @Test
    void beforeKafka25AGroupsMemberIsRefusedRatherThanLeftUnchecked() {
        broker.capVersion(TXN_OFFSET_COMMIT, 2);
        var producer = initialized();
        var offsets = Map.of(SOURCE, new OffsetAndMetadata(5));
        producer.inTransaction(() -> producer.sendOffsetsToTransaction(offsets, new ConsumerGroupMetadata("readers")));

        producer.beginTransaction();
        var member = new ConsumerGroupMetadata("readers", 3, "member-1", Optional.empty());

        assertThrows(
                        FatalTransactionException.class,
                        "UNSUPPORTED_VERSION",
                        () -> producer.sendOffsetsToTransaction(offsets, member))
                .hasMessageContaining("group id alone");
    }
}
