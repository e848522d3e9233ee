package io.sluice.it.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.producer.AbortableTransactionException;
import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.PreparedTransaction;
import io.sluice.producer.ProducerFencedException;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.TopicPartition;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Both transaction protocols on real Kafka, judged by Apache's consumer. One node by default; with {@code
 * -Dsluice.transactions.nodes=3} the killed coordinator's work moves to another.
 */
@ParameterizedClass(name = "transaction.version={0}")
@ValueSource(ints = {1, 2})
class RealTransactionsTest {
    private static final int NODES = Integer.getInteger("sluice.transactions.nodes", 1);

    private static RealKafka kafka;

    @Parameter
    int version;

    @BeforeParameterizedClassInvocation
    static void startKafka(int version) {
        kafka = RealKafka.builder()
                .nodes(NODES)
                .transactionVersion(version)
                .property("transaction.abort.timed.out.transaction.cleanup.interval.ms", "200")
                .start();
    }

    @AfterParameterizedClassInvocation
    static void stopKafka() {
        kafka.close();
    }

    @Test
    void theClustersFeatureChoosesTheProtocol() {
        Ledger ledger = new Ledger(kafka);
        try (var producer = ledger.startInstance()) {
            int firstEpoch = ledger.atCoordinator().producerEpoch();
            for (int i = 0; i < 20; i++) {
                ledger.writeAndCommit(producer);
            }
            assertThat(ledger.atCoordinator().producerEpoch() - firstEpoch).isEqualTo(version == 2 ? 20 : 0);
        }
        ledger.assertReaderSeesExactlyWhatWasCommitted();
    }

    @Test
    void openTransactionsSurviveTheCoordinatorsDeath() {
        Ledger toCommit = new Ledger(kafka);
        Ledger toAbort = new Ledger(kafka);
        try (var committer = toCommit.startInstance();
                var aborter = toAbort.startInstance()) {
            toCommit.writeAndCommit(committer);
            committer.beginTransaction();
            aborter.beginTransaction();
            toCommit.write(committer).join();
            toAbort.write(aborter).join();

            int coordinator = toCommit.atCoordinator().coordinatorId();
            kafka.kill(coordinator);
            toCommit.write(committer);
            toAbort.write(aborter);
            if (NODES == 1) kafka.restart(coordinator);
            toCommit.commit(committer);
            toAbort.abort(aborter);

            toCommit.writeAndCommit(committer);
            toAbort.writeAndCommit(aborter);
            if (NODES > 1) kafka.restart(coordinator);
        }
        toCommit.assertReaderSeesExactlyWhatWasCommitted();
        toAbort.assertReaderSeesExactlyWhatWasCommitted();
    }

    @Test
    void aSecondInstanceFencesTheFirst() {
        Ledger ledger = new Ledger(kafka);
        try (var first = ledger.startInstance()) {
            ledger.writeAndCommit(first);
            first.beginTransaction();
            ledger.write(first).join();

            try (var second = ledger.startInstance()) {
                assertThatThrownBy(first::commitTransaction).isInstanceOf(ProducerFencedException.class);
                assertThatThrownBy(first::beginTransaction).isInstanceOf(ProducerFencedException.class);
                ledger.writeAndCommit(second);
            }
        }
        ledger.assertReaderSeesExactlyWhatWasCommitted();
    }

    @Test
    void aRefusedRecordCostsOneTransactionAndNoMore() {
        Ledger ledger = new Ledger(kafka);
        try (var producer = ledger.startInstance()) {
            producer.beginTransaction();
            ledger.write(producer).join();
            producer.send(new ProducerRecord<>(ledger.topic, 0, "key", "x".repeat(50_000)));

            assertThatThrownBy(producer::commitTransaction)
                    .isInstanceOfSatisfying(
                            AbortableTransactionException.class,
                            refused -> assertThat(refused.brokerError()).hasValue("MESSAGE_TOO_LARGE"));
            ledger.abort(producer);
            ledger.writeAndCommit(producer);
        }
        ledger.assertReaderSeesExactlyWhatWasCommitted();
    }

    @Test
    void anAbortOnTheHeelsOfACommitIsNotTakenForFencing() {
        Ledger ledger = new Ledger(kafka);
        try (var producer = ledger.startInstance()) {
            for (int i = 0; i < 30; i++) {
                ledger.writeAndCommit(producer);
                producer.beginTransaction();
                ledger.write(producer);
                Await.pause(Duration.ofMillis(i % 3)); // the Sender may have seen the records, but not yet sent them
                ledger.abort(producer);
            }
        }
        ledger.assertReaderSeesExactlyWhatWasCommitted();
    }

    @Test
    void aPreparedTransactionsTokenKeepsItsOutcome() {
        PreparedStories.tokensKeepTheirOutcomes(kafka);
    }

    @Test
    void aPreparedTransactionThatTimesOutIsLost() {
        Ledger ledger = new Ledger(kafka);
        ledger.startInstance().close(); // so that the short timeout need not cover the coordinator's start
        try (var first = ledger.newInstance(2000);
                var second = ledger.newInstance()) {
            first.initTransactions();
            PreparedTransaction token = ledger.writeAndPrepare(first);
            Await.until(
                    "the broker has aborted it",
                    () -> ledger.atCoordinator().state() == TransactionState.COMPLETE_ABORT);

            PreparedStories.assertLost(second, token);
            PreparedStories.assertLost(first, token);
            second.initTransactions();
            ledger.commit(second, ledger.writeAndPrepare(second));
            PreparedStories.assertLost(second, token);
        }
        ledger.assertReaderSeesExactlyWhatWasCommitted();
    }

    /** On the heels of a commit the producer adds its partitions itself, which must not change what a timeout costs. */
    @Test
    void underVersion2ATimeoutCostsOnlyItsTransaction() {
        assumeTrue(version == 2);
        Ledger ledger = new Ledger(kafka);
        ledger.startInstance().close();
        try (var producer = ledger.newInstance(2000)) {
            producer.initTransactions();
            for (int i = 0; i < 20; i++) ledger.writeAndCommit(producer);
            producer.beginTransaction();
            ledger.write(producer).join();
            Await.until(
                    "the broker has aborted it",
                    () -> ledger.atCoordinator().state() == TransactionState.COMPLETE_ABORT);

            ledger.abort(producer);
            ledger.writeAndCommit(producer);
        }
        ledger.assertReaderSeesExactlyWhatWasCommitted();
    }

    /** It takes 32,766 requests to reach the last epoch, and about a minute. */
    @Test
    @EnabledIfSystemProperty(named = "sluice.transactions.rollover", matches = "true")
    void aPreparedTransactionAtTheLastEpochIsRecovered() {
        Ledger ledger = new Ledger(kafka);
        ledger.raiseEpochTo(Short.MAX_VALUE - 2);
        PreparedTransaction token;
        try (var first = ledger.startInstance()) {
            token = ledger.writeAndPrepare(first);
        }
        var before = ledger.atCoordinator();
        assertThat(before.producerEpoch()).isEqualTo(Short.MAX_VALUE - 1);
        try (var second = ledger.newInstance()) {
            ledger.commit(second, token);
            second.commitPrepared(token);
            second.initTransactions();
            ledger.commit(second, ledger.writeAndPrepare(second));
            second.commitPrepared(token);
        }
        assertThat(ledger.atCoordinator().producerId()).isNotEqualTo(before.producerId());
        ledger.assertReaderSeesExactlyWhatWasCommitted();
    }

    @Test
    void closingAbortsTheOpenTransaction() {
        Ledger ledger = new Ledger(kafka);
        try (var producer = ledger.startInstance()) {
            producer.beginTransaction();
            ledger.write(producer).join();
        }
        assertThat(ledger.atCoordinator().state())
                .isIn(TransactionState.PREPARE_ABORT, TransactionState.COMPLETE_ABORT);
        ledger.assertReaderSeesExactlyWhatWasCommitted();
    }

    @Test
    void offsetsShareTheTransactionsFateAndAStaleMemberIsRefused() {
        Ledger ledger = new Ledger(kafka);
        var source = new TopicPartition(ledger.topic, 0);
        var sourceForApache = new org.apache.kafka.common.TopicPartition(ledger.topic, 0);
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", kafka.bootstrapServers(), "group.id", ledger.topic, "enable.auto.commit", false);
        try (var producer = ledger.startInstance();
                var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(ledger.topic));
            Await.until("the consumer has joined its group", () -> {
                consumer.poll(Duration.ofMillis(50));
                return !consumer.assignment().isEmpty();
            });
            var joined = consumer.groupMetadata();
            var member = new ConsumerGroupMetadata(
                    joined.groupId(), joined.generationId(), joined.memberId(), joined.groupInstanceId());
            var stale = new ConsumerGroupMetadata(
                    joined.groupId(), joined.generationId() + 1, joined.memberId(), joined.groupInstanceId());

            producer.inTransaction(
                    () -> producer.sendOffsetsToTransaction(Map.of(source, new OffsetAndMetadata(6)), member));
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(Map.of(source, new OffsetAndMetadata(8)), member);
            producer.abortTransaction();
            producer.beginTransaction();
            producer.sendOffsetsToTransaction(Map.of(source, new OffsetAndMetadata(7, "kept")), member);
            producer.commitPrepared(producer.prepareTransaction());
            assertThatThrownBy(() -> producer.inTransaction(
                            () -> producer.sendOffsetsToTransaction(Map.of(source, new OffsetAndMetadata(9)), stale)))
                    .isInstanceOfSatisfying(
                            AbortableTransactionException.class,
                            refused -> assertThat(refused.brokerError()).hasValue("ILLEGAL_GENERATION"));
            ledger.writeAndCommit(producer);

            var committed = consumer.committed(Set.of(sourceForApache)).get(sourceForApache);
            assertThat(committed.offset()).isEqualTo(7);
            assertThat(committed.metadata()).isEqualTo("kept");
        }
    }
}
