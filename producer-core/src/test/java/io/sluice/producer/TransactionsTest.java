package io.sluice.producer;

import static io.sluice.broker.Api.ADD_PARTITIONS_TO_TXN;
import static io.sluice.broker.Api.API_VERSIONS;
import static io.sluice.broker.Api.END_TXN;
import static io.sluice.broker.Api.FIND_COORDINATOR;
import static io.sluice.broker.Api.INIT_PRODUCER_ID;
import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.broker.Api.TXN_OFFSET_COMMIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds under both transaction protocols. */
@ParameterizedClass(name = "transaction.version={0}")
@ValueSource(ints = {1, 2})
class TransactionsTest extends TransactionStories {
    private static final Map<TopicPartition, OffsetAndMetadata> OFFSET_5 =
            Map.of(new TopicPartition(TOPIC, 0), new OffsetAndMetadata(5));
    private static final ConsumerGroupMetadata GROUP = new ConsumerGroupMetadata("readers");

    TransactionsTest(int version) {
        super(version);
    }

    @Test
    void readersSeeWhatIsCommittedAndNotWhatIsAborted() {
        var producer = initialized();
        commit(producer, "a", "b", "c");
        begin(producer, "lost").join();
        producer.abortTransaction();
        commit(producer, "d");

        assertThat(broker.values(TOPIC)).contains("lost");
        assertThat(broker.committedValues(TOPIC)).containsExactlyInAnyOrder("a", "b", "c", "d");
    }

    @Test
    void offsetsShareTheTransactionsFate() {
        var producer = initialized();
        producer.beginTransaction();
        producer.sendOffsetsToTransaction(OFFSET_5, GROUP);
        producer.abortTransaction();
        assertThat(broker.committedOffset("readers", TOPIC, 0)).isEmpty();

        producer.inTransaction(() -> producer.sendOffsetsToTransaction(OFFSET_5, GROUP));

        assertThat(broker.committedOffset("readers", TOPIC, 0)).hasValue(5);
    }

    @Test
    void offsetsFromAMemberThatWasReplacedForceAnAbort() {
        var producer = initialized();
        begin(producer, "lost");
        broker.onNext(TXN_OFFSET_COMMIT).failWith(KafkaError.ILLEGAL_GENERATION);

        assertThrows(
                AbortableTransactionException.class,
                "ILLEGAL_GENERATION",
                () -> producer.sendOffsetsToTransaction(OFFSET_5, GROUP));

        abortAndShowThatItGoesOn(producer);
    }

    @Test
    void offsetsThatTimedOutAndAreRepeatedAreSentOnce() {
        var producer = initialized("max.block.ms", 20);
        producer.beginTransaction();
        Fault held = broker.onNext(TXN_OFFSET_COMMIT).hold();
        for (int i = 0; i < 3; i++) {
            assertThatThrownBy(() -> producer.sendOffsetsToTransaction(OFFSET_5, GROUP))
                    .isInstanceOf(TransactionTimeoutException.class);
        }
        held.awaitHit();
        held.clear();
        repeatUntilAnswered(producer::commitTransaction);

        assertThat(broker.requestCount(TXN_OFFSET_COMMIT)).isOne();
        await(() -> broker.committedOffset("readers", TOPIC, 0).orElse(-1) == 5);
    }

    @Test
    void offsetsThatNoRequestCouldCarryCostOnlyTheirCall() {
        var producer = initialized();
        begin(producer, "kept");
        String tooLong = "é".repeat(16_384);

        for (var group : List.of(
                new ConsumerGroupMetadata(tooLong),
                new ConsumerGroupMetadata("readers", 1, tooLong, Optional.empty()),
                new ConsumerGroupMetadata("readers", 1, "member", Optional.of(tooLong)))) {
            assertRefused(() -> producer.sendOffsetsToTransaction(OFFSET_5, group), "32768 bytes");
        }
        for (var offsets : List.of(
                Map.of(new TopicPartition(tooLong, 0), new OffsetAndMetadata(5)),
                Map.of(new TopicPartition(TOPIC, 0), new OffsetAndMetadata(5, tooLong)))) {
            assertRefused(() -> producer.sendOffsetsToTransaction(offsets, GROUP), "32768 bytes");
        }
        var nowhere = Map.of(new TopicPartition(TOPIC, -1), new OffsetAndMetadata(5));
        assertRefused(() -> producer.sendOffsetsToTransaction(nowhere, GROUP), "numbered from 0");
        producer.commitTransaction();

        assertThat(broker.committedValues(TOPIC)).containsExactly("kept");
    }

    @Test
    void anEmptyTransactionNeedsNoRequest() {
        var producer = initialized();
        producer.inTransaction(() -> producer.sendOffsetsToTransaction(Map.of(), GROUP));
        producer.beginTransaction();
        producer.abortTransaction();

        assertThat(broker.requestCount(END_TXN)).isZero();
    }

    /** KAFKA-9279. */
    @Test
    void aCommitThrowsIfTheBrokerRefusedARecord() {
        var producer = initialized();
        begin(producer, "a", "b").join();
        broker.onNext(PRODUCE).failWith(KafkaError.TOPIC_AUTHORIZATION_FAILED);
        producer.send(record(0, "refused"));

        assertThrows(AbortableTransactionException.class, "TOPIC_AUTHORIZATION_FAILED", producer::commitTransaction)
                .hasCauseInstanceOf(DeliveryException.class);

        abortAndShowThatItGoesOn(producer);
    }

    /** KAFKA-9279, as it was reported. */
    @Test
    void aCommitThrowsIfSendRefusedARecord() {
        var producer = initialized("max.request.size", 1000);
        begin(producer, "a").join();
        assertThat(producer.send(record(0, "x".repeat(2000)))).isCompletedExceptionally();

        assertThatThrownBy(() -> producer.send(record(0, "b"))).isInstanceOf(AbortableTransactionException.class);
        assertThatThrownBy(producer::commitTransaction)
                .isInstanceOf(AbortableTransactionException.class)
                .hasMessageContainingAll("max.request.size", "abortTransaction");

        abortAndShowThatItGoesOn(producer);
    }

    @Test
    void anAbortFailsWhatIsUnsent() {
        var producer = initialized("linger.ms", 60_000);
        producer.beginTransaction();
        var lingering = producer.send(record(0, "lingering"));
        var parked = producer.send(new ProducerRecord<>("no-such-topic", "parked"));

        producer.abortTransaction();

        for (var future : List.of(lingering, parked)) {
            assertThat(future).isDone();
            assertThatThrownBy(future::join).cause().isInstanceOfSatisfying(DeliveryException.class, failure -> {
                assertThat(failure.reason()).isEqualTo(Reason.TRANSACTION_ABORTED);
                assertThat(failure.delivery()).isEqualTo(Delivery.NOT_WRITTEN);
            });
        }
        assertThat(broker.values(TOPIC)).isEmpty();
    }

    @Test
    void afterACommitTimesOutOnlyCommitMayBeRepeated() {
        var producer = initialized("max.block.ms", 200);
        begin(producer, "a").join();
        Fault held = broker.onNext(END_TXN).hold();

        assertThatThrownBy(producer::commitTransaction)
                .isInstanceOf(TransactionTimeoutException.class)
                .hasMessageContaining("may yet commit");
        assertOnlyCommitIsLegal(producer);

        held.awaitHit();
        held.clear();
        await(() -> broker.committedValues(TOPIC).contains("a"));
        assertOnlyCommitIsLegal(producer); // the caller has still not been told
        repeatUntilAnswered(producer::commitTransaction);

        assertThat(broker.requestCount(END_TXN)).isOne();
        producer.beginTransaction();
    }

    @Test
    void anInterruptedCommitIsRepeatedLikeOneThatTimedOut() {
        var producer = initialized();
        begin(producer, "a").join();
        Fault held = broker.onNext(END_TXN).hold();

        Thread.currentThread().interrupt();
        assertThatThrownBy(producer::commitTransaction)
                .isInstanceOf(TransactionTimeoutException.class)
                .hasCauseInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertOnlyCommitIsLegal(producer);
        held.clear();
        producer.commitTransaction();

        assertThat(broker.committedValues(TOPIC)).containsExactly("a");
    }

    @Test
    void aTimeoutNamesWhatItWasWaitingFor() {
        var producer = producer("max.block.ms", 100);
        Fault loading = broker.onEvery(INIT_PRODUCER_ID).failWith(KafkaError.COORDINATOR_LOAD_IN_PROGRESS);
        while (loading.hits() < 2) {
            assertThatThrownBy(producer::initTransactions).isInstanceOf(TransactionTimeoutException.class);
        }

        assertThatThrownBy(producer::initTransactions)
                .hasMessageContainingAll("initTransactions", "transaction coordinator", "COORDINATOR_LOAD_IN_PROGRESS");
        loading.clear();
        repeatUntilAnswered(producer::initTransactions);
        producer.beginTransaction();
    }

    @Test
    void aTimeoutNamesTheConnectionThatFailed() {
        broker.onEvery(API_VERSIONS).disconnect();
        var producer = producer("max.block.ms", 20);

        await(() -> catchThrowable(producer::initTransactions).getMessage().matches(".*last error: .*:\\d+.*"));
    }

    @Test
    void aCommitWhoseAnswerIsLostSucceedsOnce() {
        var producer = initialized();
        broker.onNext(END_TXN).appendThenDisconnect();

        commit(producer, "a");
        commit(producer, "b");

        assertThat(broker.committedValues(TOPIC)).containsExactly("a", "b");
    }

    @Test
    void aSecondInstanceFencesTheFirst() {
        var first = initialized();
        begin(first, "lost").join();
        var second = initialized();

        assertThatThrownBy(first::commitTransaction).isInstanceOf(ProducerFencedException.class);
        assertThatThrownBy(first::abortTransaction).isInstanceOf(ProducerFencedException.class);
        assertThatThrownBy(() -> first.send(record(0, "late"))).isInstanceOf(ProducerFencedException.class);
        commit(second, "kept");

        assertThat(broker.committedValues(TOPIC)).containsExactly("kept");
    }

    /** KAFKA-18019. */
    @Test
    void anInstanceThatReturnsAfterItsIdExpiredIsFencedNotRevived() {
        var old = initialized();
        commit(old, "a");
        broker.expireTransactionalId(ID);
        var current = initialized();
        long initsBefore = broker.requestCount(INIT_PRODUCER_ID);

        begin(old, "stale");
        assertThrows(ProducerFencedException.class, "INVALID_PRODUCER_ID_MAPPING", old::commitTransaction);
        assertThatThrownBy(old::abortTransaction).isInstanceOf(ProducerFencedException.class);

        commit(current, "b");
        assertThat(broker.requestCount(INIT_PRODUCER_ID)).isEqualTo(initsBefore);
        assertThat(broker.committedValues(TOPIC)).containsExactly("a", "b");
    }

    @Test
    void anAbortRenewsAnExpiredIdIfTheSettingAllows() {
        var producer = initialized("transactional.id.renew.expired", true);
        commit(producer, "a");
        broker.expireTransactionalId(ID);

        begin(producer, "lost");
        assertThrows(AbortableTransactionException.class, "INVALID_PRODUCER_ID_MAPPING", producer::commitTransaction);
        producer.abortTransaction();
        commit(producer, "b");

        assertThat(broker.committedValues(TOPIC)).containsExactly("a", "b");
    }

    @Test
    void renewingAnExpiredIdDoesNotTakeItFromANewOwner() {
        var old = initialized("transactional.id.renew.expired", true);
        commit(old, "a");
        broker.expireTransactionalId(ID);
        var current = initialized();

        begin(old, "stale");
        assertThatThrownBy(old::commitTransaction).isInstanceOf(AbortableTransactionException.class);
        old.abortTransaction();
        assertThatThrownBy(() -> commit(old, "stale")).isInstanceOf(ProducerFencedException.class);

        commit(current, "b");
        assertThat(broker.committedValues(TOPIC)).containsExactly("a", "b");
    }

    @Test
    void initTransactionsWorksOnceAMissingPermissionIsGranted() {
        var producer = producer();
        String error = "TRANSACTIONAL_ID_AUTHORIZATION_FAILED";
        for (var api : List.of(FIND_COORDINATOR, INIT_PRODUCER_ID, INIT_PRODUCER_ID)) {
            broker.onNext(api).failWith(KafkaError.valueOf(error));
            assertThrows(FatalTransactionException.class, error, producer::initTransactions)
                    .hasMessageContaining("call initTransactions again");
            assertThrows(FatalTransactionException.class, error, producer::beginTransaction);
        }

        producer.initTransactions();
        commit(producer, "a");

        assertThat(broker.committedValues(TOPIC)).containsExactly("a");
    }

    @Test
    void anyErrorThatKafkaCallsRetriableIsRetriedAtACoordinator() {
        broker.onNext(INIT_PRODUCER_ID).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        broker.onNext(END_TXN).failWith(KafkaError.KAFKA_STORAGE_ERROR);

        commit(initialized(), "a");

        assertThat(broker.committedValues(TOPIC)).containsExactly("a");
    }

    @Test
    void aTransactionThatTimedOutCannotCommit() {
        var producer = initialized();
        begin(producer, "lost").join();
        broker.timeOutTransaction(ID);

        assertThatThrownBy(producer::commitTransaction)
                .isInstanceOf(FatalTransactionException.class)
                .hasMessageContaining("transaction.timeout.ms");
        assertThat(broker.committedValues(TOPIC)).isEmpty();
    }

    @Test
    void aCoordinatorThatMovesLoadsOrIsBusyIsRetried() {
        broker.onNext(2, FIND_COORDINATOR).failWith(KafkaError.COORDINATOR_NOT_AVAILABLE);
        broker.onNext(2, INIT_PRODUCER_ID).failWith(KafkaError.CONCURRENT_TRANSACTIONS);
        broker.onNext(2, ADD_PARTITIONS_TO_TXN).failWith(KafkaError.CONCURRENT_TRANSACTIONS);
        Fault busy = broker.onNext(2, END_TXN).failWith(KafkaError.CONCURRENT_TRANSACTIONS);
        var producer = initialized();

        begin(producer, "a", "b", "c").join();
        broker.moveCoordinators((broker.coordinator(ID).id() + 1) % 3, Duration.ofMillis(50));
        producer.sendOffsetsToTransaction(OFFSET_5, GROUP);
        producer.commitTransaction();
        begin(producer, "d").join();
        broker.coordinator(ID).stop();
        producer.commitTransaction();

        assertThat(busy.hits()).isEqualTo(2);
        assertThat(broker.committedValues(TOPIC)).containsExactlyInAnyOrder("a", "b", "c", "d");
        assertThat(broker.committedOffset("readers", TOPIC, 0)).hasValue(5);
    }

    @Test
    void aCallInTheWrongStateNamesTheStateAndTheLegalCalls() {
        var producer = producer();
        assertWrongState(
                producer::beginTransaction,
                "beginTransaction",
                "state UNINITIALIZED",
                "Legal now: initTransactions, commitPrepared, abortPrepared, close");
        assertWrongState(() -> producer.send(record(0, "a")), "send", "state UNINITIALIZED");

        producer.initTransactions();
        assertWrongState(
                producer::initTransactions,
                "state READY",
                "Legal now: beginTransaction, commitPrepared, abortPrepared, close");
        assertWrongState(producer::commitTransaction, "no transaction is open");
        assertWrongState(producer::abortTransaction, "no transaction is open");
        assertWrongState(() -> producer.sendOffsetsToTransaction(OFFSET_5, GROUP), "no transaction is open");

        producer.beginTransaction();
        assertWrongState(
                producer::beginTransaction,
                "state IN_TRANSACTION",
                "Legal now: send, sendOffsetsToTransaction, prepareTransaction, commitTransaction, abortTransaction, close");
        producer.commitTransaction(); // none of those mistakes spoilt the transaction
    }

    @Test
    void aTimeLimitThatTheBrokerRefusesIsFatalAndNamesTheSetting() {
        var producer = producer("transaction.timeout.ms", Duration.ofHours(1).toMillis());

        assertThrows(FatalTransactionException.class, "INVALID_TRANSACTION_TIMEOUT", producer::initTransactions)
                .hasMessageContaining("lower transaction.timeout.ms");
    }

    @Test
    void aBlockThatThrowsIsAborted() {
        var producer = initialized();
        var mistake = new ArithmeticException();

        assertThatThrownBy(() -> producer.inTransaction(() -> {
                    producer.send(record(0, "lost")).join();
                    throw mistake;
                }))
                .isSameAs(mistake);
        commit(producer, "kept");

        assertThat(broker.committedValues(TOPIC)).containsExactly("kept");
    }

    @Test
    void aBlockWhoseAbortIsFencedSaysToCloseRatherThanToGoOn() {
        var producer = initialized("max.request.size", 1_000);
        broker.onNext(END_TXN).failWith(KafkaError.PRODUCER_FENCED);

        assertThatThrownBy(() -> producer.inTransaction(() -> {
                    producer.send(record(0, "lost")).join();
                    producer.send(record(0, "x".repeat(2_000)));
                }))
                .isInstanceOf(ProducerFencedException.class)
                .satisfies(fenced -> assertThat(fenced.getSuppressed())
                        .hasOnlyElementsOfType(AbortableTransactionException.class)
                        .hasSize(1));
    }

    @Test
    void aBlockInACallbackIsRefusedBeforeItBegins() {
        var producer = initialized();
        var thrown = new CompletableFuture<Throwable>();
        producer.inTransaction(() -> producer.send(
                record(0, "kept"),
                (metadata, failure) -> thrown.complete(catchThrowable(() -> producer.inTransaction(() -> {})))));

        assertThat(thrown.join()).hasMessageContaining("inTransaction() cannot be used inside a callback");
        assertThat(broker.committedValues(TOPIC)).containsExactly("kept");
    }

    @Test
    void theNextBlockRunsOnceAnAbortThatWasInterruptedHasFinished() {
        var producer = initialized();
        Fault held = broker.onNext(END_TXN).hold();
        assertThatThrownBy(() -> producer.inTransaction(() -> {
                    producer.send(record(0, "lost")).join();
                    Thread.currentThread().interrupt();
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertWrongState(producer::beginTransaction, "Legal now: abortTransaction, close");

        held.clear();
        await(() -> catchThrowable(() -> producer.inTransaction(() -> producer.send(record(0, "kept")))) == null);

        assertThat(broker.committedValues(TOPIC)).containsExactly("kept");
    }

    @Test
    void aCallbackCannotWaitForATransaction() {
        var producer = initialized();
        producer.beginTransaction();
        var thrown = new ConcurrentLinkedQueue<Throwable>();
        producer.send(record(0, "kept"), (metadata, failure) -> {
                    thrown.add(catchThrowable(producer::commitTransaction));
                    thrown.add(catchThrowable(producer::abortTransaction));
                    thrown.add(catchThrowable(() -> producer.sendOffsetsToTransaction(OFFSET_5, GROUP)));
                })
                .join();
        producer.commitTransaction();

        assertThat(thrown).hasSize(3).allSatisfy(each -> assertThat(each).hasMessageContaining("inside a callback"));
        assertThat(broker.committedValues(TOPIC)).containsExactly("kept");
    }

    @Test
    void closingAtOnceReleasesAThreadThatIsCommitting() {
        var producer = initialized();
        begin(producer, "a").join();
        Fault held = broker.onNext(END_TXN).hold();
        var committing = CompletableFuture.runAsync(producer::commitTransaction, task -> new Thread(task).start());
        held.awaitHit();

        producer.close(Duration.ZERO);

        assertThatThrownBy(committing::join)
                .cause()
                .isInstanceOf(FatalTransactionException.class)
                .hasMessageContaining("may or may not have been committed");
    }

    @Test
    void closingAbortsIfTheCommitThatItWaitsForFails() {
        var producer = initialized("max.block.ms", 50);
        begin(producer, "lost").join();
        Fault loading = broker.onEvery(TXN_OFFSET_COMMIT).failWith(KafkaError.COORDINATOR_LOAD_IN_PROGRESS);
        assertThatThrownBy(() -> producer.sendOffsetsToTransaction(OFFSET_5, GROUP))
                .isInstanceOf(TransactionTimeoutException.class);
        assertThatThrownBy(producer::commitTransaction).isInstanceOf(TransactionTimeoutException.class);

        var closing = CompletableFuture.runAsync(producer::close, task -> new Thread(task).start());
        loading.awaitHits((int) loading.hits() + 3);
        broker.onEvery(TXN_OFFSET_COMMIT).failWith(KafkaError.ILLEGAL_GENERATION);
        loading.clear();
        closing.join();

        assertThat(broker.requestCount(END_TXN)).isOne();
        assertThat(broker.committedValues(TOPIC)).isEmpty();
    }

    @Test
    void closingAbortsAnOpenTransaction() {
        var producer = initialized();
        begin(producer, "lost").join();

        producer.close();

        assertThat(broker.requestCount(END_TXN)).isOne();
        assertThat(broker.committedValues(TOPIC)).isEmpty();
    }

    @Test
    void closingFinishesAnAbortThatTimedOut() {
        var producer = initialized("max.block.ms", 100);
        begin(producer, "lost").join();
        Fault loading = broker.onEvery(END_TXN).failWith(KafkaError.COORDINATOR_LOAD_IN_PROGRESS);
        assertThatThrownBy(producer::abortTransaction).isInstanceOf(TransactionTimeoutException.class);

        var closing = CompletableFuture.runAsync(producer::close, task -> new Thread(task).start());
        loading.awaitHits((int) loading.hits() + 5); // it is still trying
        loading.clear();
        closing.join();

        assertThat(broker.requestCount(END_TXN)).isEqualTo(loading.hits() + 1);
    }

    @Test
    void aSendThatRacesWithCommitsIsCommittedOrThrows() {
        var producer = initialized();
        var accepted = new ConcurrentLinkedQueue<String>();
        var stop = new AtomicBoolean();
        var sending = CompletableFuture.runAsync(
                () -> {
                    for (int i = 0; !stop.get(); i++) {
                        try {
                            producer.send(record(i % 3, "r" + i));
                            accepted.add("r" + i);
                        } catch (IllegalStateException betweenTransactions) {
                            Thread.yield();
                        }
                    }
                },
                task -> new Thread(task).start());
        try {
            for (int i = 0; i < 30; i++) {
                int before = accepted.size();
                producer.inTransaction(() -> await(() -> accepted.size() > before));
            }
        } finally {
            stop.set(true);
        }
        sending.join();

        assertThat(broker.committedValues(TOPIC).stream().sorted().toList())
                .isEqualTo(accepted.stream().sorted().toList());
    }

    private void assertOnlyCommitIsLegal(Producer<String, String> producer) {
        for (Runnable call : List.<Runnable>of(
                producer::abortTransaction, producer::beginTransaction, () -> producer.send(record(0, "late")))) {
            assertWrongState(call, "outcome of commitTransaction is unknown", "Legal now: commitTransaction, close");
        }
    }

    private static void assertRefused(Runnable call, String words) {
        assertThatThrownBy(call::run)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(words);
    }

    private static void assertWrongState(Runnable call, String... words) {
        assertThatThrownBy(call::run).isInstanceOf(IllegalStateException.class).hasMessageContainingAll(words);
    }

    private void abortAndShowThatItGoesOn(Producer<String, String> producer) {
        producer.abortTransaction();
        commit(producer, "next");
        assertThat(broker.committedValues(TOPIC)).containsExactly("next");
    }
}
