package io.sluice.producer.hazards;

import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.broker.Api;
import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.producer.Callback;
import io.sluice.producer.Cluster;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Partitioner;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.interceptors.TransformInterceptor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code sendPaced}: a full buffer slows the caller, and neither blocks it nor fails a record. */
class PacedSendingTest extends Story {
    private static final String SMALL_BUFFER = "buffer.memory=65536";
    private static final String PADDING = "x".repeat(200);

    private record Paced(CompletableFuture<Void> room, CompletableFuture<RecordMetadata> outcome) {}

    @Test
    void aRecordThatFitsHasRoomAtOnce() {
        start();

        Paced sent = pace(record(ORDERS, 0, "a"));

        assertThat(sent.room()).isCompleted();
        assertThat(sent.outcome().join().offset()).isZero();
    }

    @Test
    void roomComesWhenTheBrokerAnswersAndNotOnTheSendersThread() {
        startAndWriteFirst(SMALL_BUFFER, "max.block.ms=0");
        broker.node(0).freeze();
        Paced last = paceUntilFull(ORDERS, 0);
        var inStage = last.room().thenApply(room -> catchThrowable(producer::flush));
        assertThat(metric("waiting-threads")).isZero();
        assertThat(last.room()).isNotDone();

        broker.node(0).thaw();

        await("the stage has run", inStage::isDone); // a join could run the stage on this thread
        assertThat(inStage.join()).hasMessageContaining("inside a callback");
        assertThat(last.outcome().join().offset()).isEqualTo(log().size() - 1);
    }

    @Test
    void aLoopOfCompletionsSendsEverythingInOrderThoughBatchesWouldLinger() {
        start(SMALL_BUFFER, LONG_LINGER, "enable.gapless.guarantee=true");

        paceAll(5_000, i -> record(ORDERS, 0, i + PADDING)).join();
        producer.flush();

        assertThat(log())
                .isEqualTo(IntStream.range(0, 5_000).mapToObj(i -> i + PADDING).toList());
        await("all memory is back", () -> metric("buffer-available-bytes") == 65536);
    }

    @Test
    void recordsSentWithoutWaitingKeepTheirOrderAndFlushCoversThem() {
        start(SMALL_BUFFER);
        producer.partitionsFor(ORDERS);
        broker.node(0).freeze();
        List<Paced> sent = IntStream.range(0, 250)
                .mapToObj(i -> pace(record(ORDERS, 0, i + PADDING)))
                .toList();
        assertThat(sent.get(249).room()).isNotDone();

        broker.node(0).thaw();
        producer.flush();

        assertThat(log())
                .isEqualTo(IntStream.range(0, 250).mapToObj(i -> i + PADDING).toList());
        sent.forEach(paced -> paced.room().join());
        await("all memory is back", () -> metric("buffer-available-bytes") == 65536);
    }

    @Test
    void aCallerThatIgnoresTheSignalRunsOutOfCredit() {
        startAndWriteFirst("buffer.memory=1048576");
        broker.node(0).freeze();
        String large = "x".repeat(100 << 10);

        int accepted = 0;
        Paced last;
        while (!(last = pace(record(ORDERS, 0, large))).outcome().isDone()) {
            assertThat(++accepted).isLessThanOrEqualTo(21);
        }

        assertThat(accepted).isGreaterThan(18);
        assertThat(assertFailed(last.outcome(), Reason.BUFFER_FULL, NOT_WRITTEN))
                .hasMessageContaining("sendPaced");
        assertThat(last.room()).isCompleted();
    }

    @Test
    void creditTakesNothingFromTheReserve() {
        useNodes(2);
        broker.createTopic("wide", 2, 1, Map.of());
        start(SMALL_BUFFER);
        send("wide", 1, "first");
        producer.flush(); // its memory comes back after its future completes, and could cover a loan
        broker.leader("wide", 0).freeze();
        Paced stuck = paceUntilFull("wide", 0);
        IntStream.range(0, 100).forEach(i -> pace(record("wide", 0, PADDING)));

        producer.trySend(record("wide", 1, PADDING)).join();
        paceAll(1_000, i -> record("wide", 1, PADDING)).join();

        broker.awaitRecords("wide", 1_002);
        assertThat(stuck.room()).isNotDone();
    }

    @Test
    void recordsThatMayGoAnywhereGoRoundAFrozenBroker() {
        useNodes(2);
        broker.createTopic("wide", 2, 1, Map.of());
        start(SMALL_BUFFER);
        send("wide", 1, "first").join();
        broker.leader("wide", 0).freeze();

        paceAll(10_000, i -> new ProducerRecord<>("wide", PADDING)).join();

        assertThat(broker.values("wide", 1)).hasSizeGreaterThan(9_000);
    }

    @Test
    void aRecordThatCanNeverFitFailsAtOnceAndOneThatBarelyFitsIsSent() {
        start(SMALL_BUFFER);

        Paced tooLarge = pace(record(ORDERS, 0, "x".repeat(70_000)));
        assertThat(tooLarge.room()).isCompleted();
        assertFailed(tooLarge.outcome(), Reason.TOO_LARGE, NOT_WRITTEN);

        paceAll(20, i -> record(ORDERS, 0, "x".repeat(60_000))).join();
        producer.flush();
        assertThat(log()).hasSize(20);
    }

    @Test
    void theWaitEndsWhenTheRecordsTimeOut() {
        start(SMALL_BUFFER);
        Paced last = paceUntilFull("no-such-topic", 0);

        skip(DELIVERY_TIMEOUT.plusSeconds(1));

        last.room().join();
        assertFailed(last.outcome(), Reason.TIMED_OUT, NOT_WRITTEN);
    }

    @Test
    void closeDeliversTheRecordOnCreditAndEndsTheWait() {
        startAndWriteFirst(SMALL_BUFFER);
        broker.node(0).freeze();
        Paced last = paceUntilFull(ORDERS, 0);

        broker.node(0).thaw();
        producer.close();

        assertThat(last.room()).isCompleted();
        assertThat(last.outcome()).isCompleted();
        assertThatIllegalStateException().isThrownBy(() -> pace(record(ORDERS, 0, "late")));
    }

    @Test
    void aForcedCloseEndsTheWait() {
        startAndWriteFirst(SMALL_BUFFER);
        broker.node(0).freeze();
        Paced last = paceUntilFull(ORDERS, 0);

        producer.close(Duration.ZERO);

        assertThat(last.room()).isCompleted();
        assertThat(catchThrowable(last.outcome()::join)).hasMessageContaining("CLOSED");
    }

    @Test
    void aFatalErrorEndsTheWait() {
        startAndWriteFirst(SMALL_BUFFER);
        broker.node(0).freeze();
        Paced last = paceUntilFull(ORDERS, 0);

        broker.onEvery(Api.PRODUCE).failWith(KafkaError.CLUSTER_AUTHORIZATION_FAILED);
        broker.node(0).thaw();

        last.room().join();
        assertThat(catchThrowable(last.outcome()::join)).isNotNull();
    }

    @Test
    void aCallbackMaySendIntoAFullBufferButNotWaitForRoom() {
        start(SMALL_BUFFER);
        var thrown = new CompletableFuture<Throwable>();
        List<Paced> resent = new ArrayList<>();

        producer.send(record(ORDERS, 0, "first"), (metadata, exception) -> {
            Paced full = paceUntilFull(ORDERS, 0);
            IntStream.range(0, 50).forEach(i -> resent.add(pace(record(ORDERS, 0, PADDING))));
            thrown.complete(catchThrowable(full.room()::join));
        });

        assertThat(thrown.join()).hasMessageContaining("inside a callback");
        assertThat(resent.stream().map(paced -> paced.outcome().join().offset()))
                .hasSize(50)
                .isSorted();
    }

    @Test
    void aCommitIncludesTheRecordsOnCredit() {
        start(SMALL_BUFFER, "transactional.id=paced");
        producer.initTransactions();

        producer.inTransaction(() -> {
            producer.partitionsFor(ORDERS);
            broker.node(0).freeze();
            paceUntilFull(ORDERS, 0);
            pace(record(ORDERS, 0, "on credit"));
            broker.node(0).thaw();
        });

        assertThat(broker.committedValues(ORDERS)).endsWith("on credit");
    }

    @Test
    void aSerializersExceptionFailsTheRecordAndLeavesNoSilentGap() {
        producer = KafkaProducer.builder(broker.bootstrapServers())
                .gaplessGuarantee(true)
                .build(new StringSerializer(), (topic, value) -> new byte[Integer.parseInt(value)]);

        Paced bad = pace(record(ORDERS, 0, "not a number"));

        assertThat(assertFailed(bad.outcome(), Reason.INVALID_RECORD, NOT_WRITTEN))
                .hasCauseInstanceOf(NumberFormatException.class);
        assertFailed(pace(record(ORDERS, 0, "1")).outcome(), Reason.PARTITION_HALTED, NOT_WRITTEN);
    }

    @Test
    void aPartitionersFirstRecordsWaitForMetadataInOrderAndMeetEachPlugInOnce() {
        AtomicInteger intercepted = new AtomicInteger();
        AtomicInteger serialized = new AtomicInteger();
        AtomicInteger partitioned = new AtomicInteger();
        byte[] reused = new byte[1];
        Fault noMetadata = broker.onEvery(Api.METADATA).hold();
        producer = KafkaProducer.builder(broker.bootstrapServers())
                .maxBlock(Duration.ZERO)
                .partitioner(countingPartitioner(partitioned))
                .interceptor(new TransformInterceptor<String, String>(record -> {
                    intercepted.incrementAndGet();
                    return record;
                }))
                .build(new StringSerializer(), (topic, value) -> {
                    serialized.incrementAndGet();
                    reused[0] = (byte) value.charAt(0);
                    return reused;
                });

        Paced first = pace(new ProducerRecord<>(ORDERS, "a"));
        pace(record(ORDERS, 0, "b"));
        pace(new ProducerRecord<>(ORDERS, "c"));
        noMetadata.awaitHit();
        assertThat(first.outcome()).isNotDone();
        assertThat(producer.flush(Duration.ofMillis(20))).isFalse();
        noMetadata.clear();
        producer.flush();

        assertThat(log()).containsExactly("a", "b", "c");
        assertThat(List.of(intercepted.get(), serialized.get(), partitioned.get()))
                .containsExactly(3, 3, 2);
    }

    @Test
    void aPartitionerThatThrowsLateFailsItsRecordAndLeavesNoSilentGap() {
        Fault noMetadata = broker.onEvery(Api.METADATA).hold();
        extraSettings.put("partitioner.class", (Partitioner)
                (topic, key, keyBytes, value, valueBytes, cluster) -> Integer.parseInt((String) value));
        start("enable.gapless.guarantee=true");
        Paced before = pace(new ProducerRecord<>(ORDERS, "0"));
        Paced bad = pace(new ProducerRecord<>(ORDERS, "not a number"));
        Paced named = pace(record(ORDERS, 0, "behind"));
        Paced behind = pace(new ProducerRecord<>(ORDERS, "00"));

        noMetadata.clear();
        producer.flush();

        assertThat(before.outcome()).isCompleted();
        assertThat(assertFailed(bad.outcome(), Reason.INVALID_RECORD, NOT_WRITTEN))
                .hasCauseInstanceOf(NumberFormatException.class);
        assertFailed(named.outcome(), Reason.PARTITION_HALTED, NOT_WRITTEN);
        assertFailed(behind.outcome(), Reason.PARTITION_HALTED, NOT_WRITTEN);
        assertThat(log()).containsExactly("0");
    }

    @Test
    void blockedThreadsAndPacedCallersShareTheBuffer() {
        useNodes(3);
        broker.createTopic("wide", 6);
        start(SMALL_BUFFER, "compression.type=lz4");

        List<CompletableFuture<?>> senders = new ArrayList<>();
        for (int sender = 0; sender < 6; sender++) {
            int partition = sender;
            IntFunction<ProducerRecord<String, String>> records = i -> record("wide", partition, "x".repeat(i % 3_000));
            senders.add(inBackground(() -> paceAll(2_000, records).join()));
            senders.add(inBackground(() -> IntStream.range(0, 2_000)
                    .mapToObj(i -> producer.send(records.apply(i)))
                    .toList()));
        }
        senders.forEach(CompletableFuture::join);
        producer.flush();

        assertThat(broker.records("wide")).hasSize(24_000);
        await("all memory is back", () -> metric("buffer-available-bytes") == 65536);
    }

    @Test
    void aPartitionersRecordForAMissingTopicTimesOut() {
        extraSettings.put("partitioner.class", countingPartitioner(new AtomicInteger()));
        start();
        Paced sent = pace(new ProducerRecord<>("no-such-topic", "a"));

        skip(DELIVERY_TIMEOUT.plusSeconds(1));

        assertFailed(sent.outcome(), Reason.TIMED_OUT, NOT_WRITTEN);
        sent.room().join();
    }

    @Test
    void aPartitionersRecordIsNeverLeftOutOfItsTransaction() {
        extraSettings.put("partitioner.class", countingPartitioner(new AtomicInteger()));
        start("transactional.id=paced");
        producer.initTransactions();

        producer.inTransaction(() -> pace(new ProducerRecord<>(ORDERS, "a")));

        assertThat(broker.committedValues(ORDERS)).containsExactly("a");
    }

    private Paced pace(ProducerRecord<String, String> record) {
        CompletableFuture<RecordMetadata> outcome = new CompletableFuture<>();
        Callback keep = (metadata, exception) -> {
            if (exception == null) outcome.complete(metadata);
            else outcome.completeExceptionally(exception);
        };
        return new Paced(producer.sendPaced(record, keep), outcome);
    }

    /** Returns the first record that did not fit. */
    private Paced paceUntilFull(String topic, int partition) {
        while (true) {
            Paced sent = pace(record(topic, partition, PADDING));
            assertThat(sent.outcome()).isNotCompletedExceptionally();
            if (!sent.room().isDone()) return sent;
        }
    }

    /** Sends as an application should: on until there is no room, and on again from the signal. */
    private CompletableFuture<Void> paceAll(int count, IntFunction<ProducerRecord<String, String>> records) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        paceFrom(0, count, records, done);
        return done;
    }

    private void paceFrom(
            int first, int count, IntFunction<ProducerRecord<String, String>> records, CompletableFuture<Void> done) {
        for (int i = first; i < count; i++) {
            Paced sent = pace(records.apply(i));
            sent.outcome().exceptionally(failure -> {
                done.completeExceptionally(failure);
                return null;
            });
            if (!sent.room().isDone()) {
                int next = i + 1;
                sent.room().thenRun(() -> paceFrom(next, count, records, done));
                return;
            }
        }
        done.complete(null);
    }

    private static Partitioner countingPartitioner(AtomicInteger calls) {
        return new Partitioner() {
            @Override
            public int partition(
                    String topic, Object key, byte[] keyBytes, Object value, byte[] valueBytes, Cluster cluster) {
                calls.incrementAndGet();
                return cluster.partitionCountForTopic(topic) - 1;
            }
        };
    }
}
