package io.sluice.producer;

import static io.sluice.broker.Api.END_TXN;
import static io.sluice.broker.Api.FETCH;
import static io.sluice.broker.Api.INIT_PRODUCER_ID;
import static io.sluice.broker.Api.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** A transaction that outlives its producer, under each protocol. */
class PreparedTransactionsTest {
    @Nested
    class UnderVersion1 extends Stories {
        UnderVersion1() {
            super(1);
        }

        @Test
        void brokersBefore25RenewTheEpochAcrossItsRollover() {
            broker.capVersion(INIT_PRODUCER_ID, 1);
            initialized().close();
            broker.setProducerEpoch(ID, (short) 32_764);
            var producer = initialized();
            for (String value : List.of("a", "b", "c", "d")) producer.commitPrepared(prepare(producer, value));

            assertCommitted("a", "b", "c", "d");
        }
    }

    @Nested
    class UnderVersion2 extends Stories {
        UnderVersion2() {
            super(2);
        }
    }

    abstract static class Stories extends TransactionStories {
        Stories(int transactionVersion) {
            super(transactionVersion);
        }

        @Test
        void theSameProducerCommitsTwiceAndGoesOn() {
            var producer = initialized();
            PreparedTransaction token = prepare(producer, "a", "b");
            assertThat(producer.prepareTransaction()).isEqualTo(token);
            assertThat(broker.committedValues(TOPIC)).isEmpty();
            assertThatThrownBy(() -> producer.send(record(0, "late"))).hasMessageContaining("is prepared");

            producer.commitPrepared(token);
            producer.commitPrepared(token);
            commit(producer, "c");

            assertCommitted("a", "b", "c");
            assertThat(broker.requestCount(FETCH)).isZero();
        }

        @Test
        void thePlainCallsEndAPreparedTransactionToo() {
            var producer = initialized();
            PreparedTransaction aborted = prepare(producer, "no");
            producer.abortTransaction();
            PreparedTransaction committed = prepare(producer, "a");
            producer.commitTransaction();

            producer.commitPrepared(committed);
            assertLost(Delivery.NOT_WRITTEN, producer, aborted);
            assertCommitted("a");
        }

        @Test
        void aNewProducerCommitsWhatAClosedOneLeftOpenWithItsOffsets() {
            var first = initialized();
            begin(first, "a", "b", "c");
            sendOffset(first);
            String stored = first.prepareTransaction().toString();
            first.close();

            var second = producer();
            second.commitPrepared(PreparedTransaction.parse(stored));
            producer("transactional.id", "another").commitPrepared(PreparedTransaction.parse(stored));
            second.initTransactions();
            commit(second, "d");

            assertCommitted("a", "b", "c", "d");
            assertThat(broker.committedOffset("readers", TOPIC, 0)).hasValue(5);
        }

        @Test
        void aNewProducerAbortsTwiceAndCannotThenCommit() {
            PreparedTransaction token = prepare(initialized(), "no");

            var second = producer();
            second.abortPrepared(token);
            second.abortPrepared(token);
            assertLost(Delivery.NOT_WRITTEN, second, token);
            second.initTransactions();
            commit(second, "a");

            assertCommitted("a");
        }

        @Test
        void aCommittedTransactionCannotBeAborted() {
            var producer = initialized();
            PreparedTransaction token = prepare(producer, "a");
            producer.commitPrepared(token);

            assertThatThrownBy(() -> producer.abortPrepared(token))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("has been committed");
            commit(producer, "b");
            assertCommitted("a", "b");
        }

        /** The usual crash: the database still holds the last token, and the next transaction is half written. */
        @Test
        void anOldTokenSucceedsWithoutCommittingTheNextTransaction() {
            var first = initialized();
            PreparedTransaction token = prepare(first, "a");
            first.commitPrepared(token);
            begin(first, "half").join();

            var second = producer();
            second.commitPrepared(token);
            second.initTransactions();
            commit(second, "b");
            second.commitPrepared(token);

            assertCommitted("a", "b");
        }

        @Test
        void aTimedOutTransactionIsLostEvenAfterASuccessorHasCommitted() {
            var first = initialized();
            PreparedTransaction token = prepare(first, "lost");
            broker.timeOutTransaction(ID);

            assertLost(Delivery.NOT_WRITTEN, first, token);
            assertThatThrownBy(first::beginTransaction).isInstanceOf(ProducerFencedException.class);
            var second = producer();
            assertLost(Delivery.NOT_WRITTEN, second, token);
            second.initTransactions();
            commit(second, "a");
            assertLost(Delivery.NOT_WRITTEN, second, token);
            assertCommitted("a");
        }

        @Test
        void aFencedTransactionIsLost() {
            var first = initialized();
            PreparedTransaction token = prepare(first, "lost");
            var second = initialized();

            assertLost(Delivery.NOT_WRITTEN, second, token);
            assertLost(Delivery.NOT_WRITTEN, first, token);
        }

        @Test
        void aProducerThatWasTakenForDeadLearnsThatItsSuccessorCommitted() {
            var first = initialized();
            PreparedTransaction token = prepare(first, "a");
            var second = producer();
            second.commitPrepared(token);
            second.initTransactions();

            first.commitPrepared(token);

            assertThatThrownBy(first::beginTransaction).isInstanceOf(ProducerFencedException.class);
            assertCommitted("a");
        }

        @Test
        void aPlainCommitDoesNotDenyWhatASuccessorCommitted() {
            var first = initialized();
            PreparedTransaction token = prepare(first, "a");
            var second = producer();
            second.commitPrepared(token);
            second.initTransactions();

            assertThatThrownBy(first::commitTransaction)
                    .isInstanceOf(ProducerFencedException.class)
                    .hasMessageContaining("may or may not have been committed");
            assertCommitted("a");
        }

        @Test
        void closeLeavesAPreparedTransactionOpenAfterItsPlainCommitWasRefused() {
            var first = initialized();
            PreparedTransaction token = prepare(first, "a");
            broker.onNext(END_TXN).failWith(KafkaError.TRANSACTION_ABORTABLE);
            assertThatThrownBy(first::commitTransaction).isInstanceOf(TransactionException.class);
            first.close();

            producer().commitPrepared(token);

            assertCommitted("a");
        }

        @Test
        void anIdleOlderInstanceDoesNotAbortItsSuccessorsPreparedTransaction() {
            var first = initialized();
            first.commitPrepared(prepare(first, "a"));
            var second = initialized();
            PreparedTransaction token = prepare(second, "b");

            assertThatThrownBy(() -> commit(first, "zombie")).isInstanceOf(TransactionException.class);
            second.commitPrepared(token);

            assertCommitted("a", "b");
        }

        @Test
        void aTransactionThatTimedOutAfterItsLastWriteIsNotPrepared() {
            var producer = initialized();
            begin(producer, "lost").join();
            broker.timeOutTransaction(ID);

            assertThatThrownBy(producer::prepareTransaction).isInstanceOf(ProducerFencedException.class);
        }

        @Test
        void aTransactionWithAFailedRecordIsNotPrepared() {
            var producer = initialized();
            broker.onNext(PRODUCE).failWith(KafkaError.TOPIC_AUTHORIZATION_FAILED);
            producer.beginTransaction();
            producer.send(record(0, "refused"));

            assertThatThrownBy(producer::prepareTransaction).isInstanceOf(AbortableTransactionException.class);
            producer.abortTransaction();
            producer.commitPrepared(prepare(producer, "a"));
            assertCommitted("a");
        }

        @Test
        void aPrepareThatTimedOutMayBeAborted() {
            var producer = initialized("max.block.ms", 100);
            Fault refusing = broker.onEvery(PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
            begin(producer, "stuck");

            assertThatThrownBy(producer::prepareTransaction).isInstanceOf(TransactionTimeoutException.class);
            repeatUntilAnswered(producer::abortTransaction);
            refusing.clear();
            begin(producer, "a");
            repeatUntilAnswered(producer::commitTransaction);
            assertCommitted("a");
        }

        @Test
        void aCommitThatTimedOutMustBeRepeatedBeforeInitTransactions() {
            PreparedTransaction token = prepare(initialized(), "a");
            var second = producer("max.block.ms", 100);
            Fault loading = broker.onEvery(END_TXN).failWith(KafkaError.COORDINATOR_LOAD_IN_PROGRESS);

            assertThatThrownBy(() -> second.commitPrepared(token)).isInstanceOf(TransactionTimeoutException.class);
            assertThatThrownBy(second::initTransactions).hasMessageContaining("outcome of commitPrepared is unknown");
            loading.clear();
            broker.onNext(END_TXN).appendThenDisconnect();
            repeatUntilAnswered(() -> second.commitPrepared(token));
            repeatUntilAnswered(second::initTransactions);
            assertCommitted("a");
        }

        @Test
        void anEmptyTransactionsTokenTouchesNoOther() {
            var first = initialized();
            PreparedTransaction empty = prepare(first);
            first.commitPrepared(PreparedTransaction.fromBytes(empty.toBytes()));
            begin(first, "half").join();

            producer().commitPrepared(empty);

            assertThat(broker.requestCount(END_TXN)).isZero();
        }

        @Test
        void aTransactionOfOffsetsAloneIsRecovered() {
            var first = initialized();
            first.beginTransaction();
            sendOffset(first);
            PreparedTransaction token = first.prepareTransaction();

            var second = producer();
            second.commitPrepared(token);
            second.initTransactions();

            assertThat(broker.committedOffset("readers", TOPIC, 0)).hasValue(5);
            assertLost(Delivery.MAYBE_WRITTEN, second, token);
        }

        @Test
        void aMarkerThatCannotBeReadIsNeverTakenForACommit() {
            PreparedTransaction token = prepare(initialized(), "a");
            var second = producer();
            second.commitPrepared(token);
            second.initTransactions();

            broker.onNext(FETCH).failWith(KafkaError.TOPIC_AUTHORIZATION_FAILED);
            assertThatThrownBy(() -> second.commitPrepared(token)).hasMessageContaining("grant Read on the topic");
            broker.deleteTopic(TOPIC);
            assertLost(Delivery.MAYBE_WRITTEN, second, token);
            broker.createTopic(TOPIC, 3);
            commit(second, "at the same offset");
            assertLost(Delivery.MAYBE_WRITTEN, second, token);
        }

        @Test
        void theSearchPassesOtherProducersRecordsAndOpenTransactionsAndFollowsTheLeader() {
            begin(initialized("transactional.id", "still-open"), "open").join();
            PreparedTransaction token = prepare(initialized(), "lost");
            var busy = initialized("transactional.id", "busy");
            for (int i = 0; i < 5; i++) commit(busy, "x".repeat(600_000));
            var second = initialized();
            broker.onNext(FETCH).failWith(KafkaError.NOT_LEADER_OR_FOLLOWER);

            assertLost(Delivery.NOT_WRITTEN, second, token);
            assertThat(broker.requestCount(FETCH)).isGreaterThan(3);
        }

        @Test
        void theLastEpochOfAProducerIdIsRecoveredLikeAnyOther() {
            PreparedTransaction token = prepare(atTheLastEpoch(), "a");

            var second = producer();
            second.commitPrepared(token);
            second.commitPrepared(token);
            second.initTransactions();
            commit(second, "b");
            second.commitPrepared(token);

            assertCommitted("a", "b");
        }

        @Test
        void aTransactionThatTimesOutAtTheLastEpochIsLost() {
            PreparedTransaction token = prepare(atTheLastEpoch(), "lost");
            broker.timeOutTransaction(ID);

            assertLost(Delivery.NOT_WRITTEN, producer(), token);
            commit(initialized(), "a");
            assertLost(Delivery.NOT_WRITTEN, producer(), token);
        }

        private Producer<String, String> atTheLastEpoch() {
            initialized().close();
            broker.setProducerEpoch(ID, (short) 32_765);
            return initialized();
        }

        static PreparedTransaction prepare(Producer<String, String> producer, String... values) {
            begin(producer, values);
            return producer.prepareTransaction();
        }

        private static void sendOffset(Producer<String, String> producer) {
            producer.sendOffsetsToTransaction(
                    Map.of(new TopicPartition(TOPIC, 0), new OffsetAndMetadata(5)),
                    new ConsumerGroupMetadata("readers"));
        }

        private static void assertLost(Delivery delivery, Producer<?, ?> producer, PreparedTransaction token) {
            assertThatThrownBy(() -> producer.commitPrepared(token))
                    .isInstanceOfSatisfying(
                            TransactionLostException.class,
                            lost -> assertThat(lost.delivery()).isEqualTo(delivery));
        }

        final void assertCommitted(String... values) {
            await(() -> broker.committedValues(TOPIC).size() >= values.length);
            assertThat(broker.committedValues(TOPIC)).containsExactlyInAnyOrder(values);
        }
    }
}
