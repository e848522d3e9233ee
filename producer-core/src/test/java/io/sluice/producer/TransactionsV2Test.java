package io.sluice.producer;

import static io.sluice.broker.Api.ADD_OFFSETS_TO_TXN;
import static io.sluice.broker.Api.ADD_PARTITIONS_TO_TXN;
import static io.sluice.broker.Api.END_TXN;
import static io.sluice.broker.Api.INIT_PRODUCER_ID;
import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.broker.Api.TXN_OFFSET_COMMIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Api;
import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.broker.MiniBroker;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Under version 2 (KIP-890) every transaction has an epoch of its own. */
class TransactionsV2Test extends TransactionStories {
    TransactionsV2Test() {
        super(2);
    }

    @Test
    void oneLeaderAddsItsPartitionsItself() {
        var producer = initialized();
        begin(producer, "a");
        producer.sendOffsetsToTransaction(
                Map.of(new TopicPartition(TOPIC, 0), new OffsetAndMetadata(5)), new ConsumerGroupMetadata("readers"));
        producer.commitTransaction();

        assertThat(broker.committedValues(TOPIC)).containsExactly("a");
        assertThat(broker.requestCount(ADD_PARTITIONS_TO_TXN)).isZero();
        assertThat(broker.requestCount(ADD_OFFSETS_TO_TXN)).isZero();
    }

    @Test
    void theProducerAddsThePartitionsOfSeveralLeadersAndWritesThoughThatIsRefused() {
        var producer = initialized();
        Fault refusing = broker.onEvery(ADD_PARTITIONS_TO_TXN).failWith(KafkaError.PRODUCER_FENCED);
        int transactions = 0;
        // It starts to add them once an answer has come quickly, which on a busy machine need not be the first.
        for (; refusing.hits() == 0 && transactions < 1000; transactions++) commit(producer, "a", "b", "c");

        assertThat(refusing.hits()).isPositive();
        assertThat(broker.committedValues(TOPIC)).hasSize(3 * transactions);
    }

    /** The broker refuses an old epoch, and a new one that does not start at sequence 0. Either would show as a retry. */
    @Test
    void noBatchLeavesWithTheEpochThatEndTxnReplaced() {
        var producer = initialized("linger.ms", 0);
        for (int i = 0; i < 50; i++) commit(producer, "r" + i);

        assertThat(broker.committedValues(TOPIC)).hasSize(50);
        assertThat(broker.requestCount(PRODUCE)).isEqualTo(50);
    }

    /** The coordinator answers such an abort with PRODUCER_FENCED, until it has written the markers. */
    @Test
    void anAbortOnTheHeelsOfACommitIsNotTakenForFencing() {
        var producer = initialized();
        begin(producer, "a").join();
        broker.node(1).holdReplication(); // so the commit's marker is not replicated
        producer.commitTransaction();
        Fault refusing = broker.onEvery(PRODUCE).failWith(KafkaError.CONCURRENT_TRANSACTIONS);
        begin(producer, "lost");
        await(() -> refusing.hits() > 0 || broker.requestCount(ADD_PARTITIONS_TO_TXN) > 0);

        var aborting = CompletableFuture.runAsync(producer::abortTransaction, task -> new Thread(task).start());
        await(() -> aborting.isDone() || broker.requestCount(END_TXN) > 3);
        broker.node(1).resumeReplication();
        aborting.join();
        refusing.clear();
        commit(producer, "b");

        assertThat(broker.committedValues(TOPIC)).containsExactly("a", "b");
    }

    @Test
    void anAbortByAnInstanceThatIsReallyFencedSaysSo() {
        var first = initialized();
        commit(first, "a");
        begin(first, "lost").join();
        initialized();

        assertThrows(ProducerFencedException.class, "PRODUCER_FENCED", first::abortTransaction);
    }

    @ParameterizedTest
    @CsvSource({"END_TXN, 4", "PRODUCE, 11", "TXN_OFFSET_COMMIT, 4"})
    void aClusterThatFinalizesVersion2WithoutOfferingItsRequestsGetsVersion1(Api api, int newest) {
        broker.capVersion(api, newest);
        broker.finalizeTransactionVersion(2);

        runThreeTransactions();

        assertThat(broker.requestCount(INIT_PRODUCER_ID)).isOne();
    }

    /** Each node leads one partition, and one of them is each coordinator. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void oneBrokerWithoutVersion2FailsNoTransaction(int node) {
        broker.node(node).capVersion(PRODUCE, 11);
        broker.node(node).capVersion(TXN_OFFSET_COMMIT, 4);
        broker.node(node).capVersion(END_TXN, 4);
        broker.finalizeTransactionVersion(2);

        runThreeTransactions();

        assertThat(broker.requestCount(INIT_PRODUCER_ID)).isLessThanOrEqualTo(2);
    }

    private void runThreeTransactions() {
        var producer = initialized();
        var group = new ConsumerGroupMetadata("readers");
        producer.beginTransaction();
        for (int i = 0; i < 6; i++) producer.send(record(i % 3, "a" + i)).join();
        producer.sendOffsetsToTransaction(Map.of(new TopicPartition(TOPIC, 0), new OffsetAndMetadata(5)), group);
        producer.commitTransaction();
        begin(producer, "lost", "lost", "lost").join();
        producer.abortTransaction();
        commit(producer, "b0", "b1", "b2");

        assertThat(broker.committedValues(TOPIC))
                .containsExactlyInAnyOrder("a0", "a1", "a2", "a3", "a4", "a5", "b0", "b1", "b2");
        assertThat(broker.committedOffset("readers", TOPIC, 0)).hasValue(5);
        assertThat(broker.requestCount(ADD_PARTITIONS_TO_TXN)).isPositive();
    }

    @Test
    void aRefusedLoginIsFatalRatherThanWorthRepeating() {
        try (var guarded = MiniBroker.builder().user("app", "right").start();
                var producer = KafkaProducer.builder(guarded.bootstrapServers())
                        .set("transactional.id", ID)
                        .set("security.protocol", "SASL_PLAINTEXT")
                        .set("sasl.mechanism", "PLAIN")
                        .set("sasl.username", "app")
                        .set("sasl.password", "wrong")
                        .build(new StringSerializer(), new StringSerializer())) {
            assertThatThrownBy(producer::initTransactions)
                    .isInstanceOf(FatalTransactionException.class)
                    .hasMessageContaining(guarded.bootstrapServers());
        }
    }

    @Test
    void aBatchAwaitingItsRetryDoesNotOutliveAnAbort() {
        var producer = initialized();
        Fault refusing = broker.onEvery(PRODUCE).appendThenFailWith(KafkaError.REQUEST_TIMED_OUT);
        var inDoubt = begin(producer, "lost");
        refusing.awaitHit();

        producer.abortTransaction();
        assertThat(inDoubt).isCompletedExceptionally();
        refusing.clear();
        commit(producer, "kept");

        assertThat(broker.committedValues(TOPIC)).containsExactly("kept");
        assertThat(broker.requestCount(INIT_PRODUCER_ID)).isOne();
    }
}
