package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;

class MockProducerTest extends ProducerStory {
    private static final TopicPartition INPUT = new TopicPartition("input", 0);
    private static final ConsumerGroupMetadata GROUP = new ConsumerGroupMetadata("billing");

    private final MockProducer<String, String> automatic = mock(true);
    private final MockProducer<String, String> manual = mock(false);

    @Test
    void recordsAreKeptAndAcknowledgedAtOnce() {
        automatic.send(order("a"));
        RecordMetadata second = automatic.trySend(order("bc")).getNow(null);

        assertThat(automatic.history()).containsExactly(order("a"), order("bc"));
        assertThat(second.offset()).isEqualTo(1);
        assertThat(second.serializedKeySize()).isEqualTo(-1);
        assertThat(second.serializedValueSize()).isEqualTo(2);
    }

    @Test
    void theTestDecidesEachOutcomeInTurn() {
        var first = manual.send(order("a"));
        var second = manual.send(order("b"));
        assertThat(first.cancel(true)).isFalse();
        assertThat(manual.partitionStatus())
                .extracting(PartitionStatus::queuedRecords)
                .containsExactly(2L);

        manual.failNext(Reason.TIMED_OUT, Delivery.MAYBE_WRITTEN);
        assertThat(failureOf(first).reason()).isEqualTo(Reason.TIMED_OUT);
        assertThat(failureOf(first).delivery()).isEqualTo(Delivery.MAYBE_WRITTEN);
        assertThat(second).isNotDone();

        assertThat(manual.completeNext()).isTrue();
        assertThat(second.getNow(null).offset()).isZero();
        assertThat(manual.completeNext()).isFalse();
    }

    @Test
    void failuresCanBePlannedForCodeThatWaits() {
        automatic.failNext(Reason.BUFFER_FULL, Delivery.NOT_WRITTEN);
        automatic.failNext(Reason.REJECTED, Delivery.NOT_WRITTEN);

        assertThat(failureOf(automatic.send(order("a"))).reason()).isEqualTo(Reason.BUFFER_FULL);
        assertThat(failureOf(automatic.send(order("a"))).reason()).isEqualTo(Reason.REJECTED);
        assertThat(automatic.send(order("a"))).isCompleted();
        assertThat(automatic.history()).hasSize(3);
    }

    @Test
    void keysGoWhereTheRealProducerPutsThem() {
        broker.createTopic("orders", 7);
        automatic.createTopic("orders", 7);
        Producer<String, String> real = producer();

        for (int i = 0; i < 30; i++) {
            var record = new ProducerRecord<>("orders", "key" + i, "value");
            assertThat(automatic.send(record).join())
                    .hasToString(real.send(record).join().toString());
        }
        assertThat(automatic.partitionsFor("orders")).hasSize(7);
        assertThat(failureOf(automatic.send(new ProducerRecord<>("orders", 7, "k", "v")))
                        .reason())
                .isEqualTo(Reason.UNKNOWN_PARTITION);
    }

    @Test
    void aSerializersFailureIsThrownAndLeavesNoTrace() {
        var producer = new MockProducer<String, String>(true, new StringSerializer(), (topic, value) -> {
            throw new SerializationException("no schema");
        });

        assertThatThrownBy(() -> producer.send(order("a"))).hasMessage("no schema");
        assertThat(producer.history()).isEmpty();
    }

    @Test
    void aWritersRecordsJoinTheHistory() {
        WriteListener listener = Mockito.mock(WriteListener.class);

        try (RecordWriter writer = manual.writer("orders", listener)) {
            manual.failNext(Reason.TOO_LARGE, Delivery.NOT_WRITTEN);
            writer.write(null, new byte[] {'a'});
            writer.write(null, new byte[] {'b'});
        }

        assertThat(manual.history()).containsExactly(order("a"), order("b"));
        Mockito.verify(listener).onFailed(Mockito.eq(0L), Mockito.any());
        Mockito.verify(listener).onWritten(1);
    }

    @Test
    void flushAndCloseAcknowledgeUnlessTheyMayNotWait() {
        var flushed = manual.send(order("a"));
        assertThat(manual.flush(Duration.ZERO)).isFalse();
        manual.flush();
        var discarded = manual.send(order("b"));
        assertThat(manual.discardUnsent()).isEqualTo(1);
        var cutOff = manual.send(order("c"));
        manual.close(Duration.ZERO);

        assertThat(flushed).isCompleted();
        assertThat(failureOf(discarded).reason()).isEqualTo(Reason.DISCARDED);
        assertThat(failureOf(cutOff).reason()).isEqualTo(Reason.CLOSED);
        assertThat(manual.closed()).isTrue();
        assertThatIllegalStateException().isThrownBy(() -> manual.send(order("d")));
    }

    @Test
    void whatWouldDeadlockARealCallbackThrowsHereToo() {
        List<Throwable> thrown = new ArrayList<>();
        automatic.send(order("a"), (metadata, exception) -> {
            thrown.add(catchThrowable(automatic::flush));
            thrown.add(catchThrowable(() ->
                    automatic.send(order("b")).thenApply(RecordMetadata::offset).join()));
        });

        assertThat(thrown).hasSize(2).allMatch(IllegalStateException.class::isInstance);
    }

    @Test
    void callbacksMaySendWithoutEndAndMayThrow() {
        AtomicInteger left = new AtomicInteger(50_000);
        Callback again = new Callback() {
            @Override
            public void onCompletion(RecordMetadata metadata, Exception exception) {
                if (left.decrementAndGet() > 0) {
                    automatic.send(order("a"), this);
                }
            }
        };
        automatic.send(order("a"), again);

        assertThat(automatic.history()).hasSize(50_000);
        assertThat(automatic.send(order("b"), (metadata, exception) -> {
                    throw new IllegalStateException("a bug in the callback");
                }))
                .isCompleted();
    }

    @Test
    void callbacksOfManyThreadsRunInOrder() {
        List<Long> offsets = new ArrayList<>();
        Runnable sendMany = () -> IntStream.range(0, 2000)
                .forEach(i -> automatic.send(order("a"), (metadata, exception) -> offsets.add(metadata.offset())));

        IntStream.range(0, 4)
                .mapToObj(i -> CompletableFuture.runAsync(sendMany, task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(offsets).isEqualTo(LongStream.range(0, 8000).boxed().toList());
    }

    @Test
    void onlyCommittedRecordsAndOffsetsCount() {
        manual.initTransactions();
        manual.beginTransaction();
        var aborted = manual.send(order("a"));
        manual.sendOffsetsToTransaction(Map.of(new TopicPartition("input", 1), new OffsetAndMetadata(1)), GROUP);
        assertThat(manual.uncommittedRecords()).containsExactly(order("a"));
        manual.abortTransaction();

        manual.inTransaction(() -> {
            manual.send(order("b"));
            manual.sendOffsetsToTransaction(Map.of(INPUT, new OffsetAndMetadata(2)), GROUP);
        });

        assertThat(failureOf(aborted).reason()).isEqualTo(Reason.TRANSACTION_ABORTED);
        assertThat(manual.history()).containsExactly(order("b"));
        assertThat(manual.committedOffsets("billing")).isEqualTo(Map.of(INPUT, new OffsetAndMetadata(2)));
        assertThat(manual.transactionInFlight()).isFalse();
    }

    @Test
    void aCommitFailsInEachOfTheThreeWays() {
        automatic.initTransactions();
        automatic.failNextCommit(new AbortableTransactionException("rebalanced", null, null));
        automatic.failNextCommit(new TransactionTimeoutException("no answer", null, null));

        assertThatThrownBy(() -> automatic.inTransaction(() -> automatic.send(order("a"))))
                .hasMessage("rebalanced");
        assertThatThrownBy(() -> automatic.inTransaction(() -> automatic.send(order("b"))))
                .hasMessage("no answer");
        assertThatIllegalStateException().isThrownBy(automatic::abortTransaction);
        automatic.commitTransaction();

        automatic.failNextCommit(new ProducerFencedException("replaced"));
        assertThatThrownBy(() -> automatic.inTransaction(() -> automatic.send(order("c"))))
                .hasMessage("replaced");
        assertThatThrownBy(automatic::beginTransaction).isInstanceOf(ProducerFencedException.class);
        assertThat(automatic.history()).containsExactly(order("b"));
    }

    @Test
    void anyOrderOfTransactionCallsEndsAsWithTheRealProducer() {
        broker.createTopic("input", 1);
        Producer<String, String> real = producer(builder -> builder.transactionalId("checkout"));
        real.initTransactions();
        automatic.initTransactions();
        List<Consumer<Producer<String, String>>> calls = List.of(
                Producer::initTransactions,
                Producer::beginTransaction,
                producer -> producer.send(order("a")).join(),
                producer -> producer.send(order("b")).join(),
                producer -> {
                    if (producer instanceof MockProducer<?, ?>) {
                        producer.send(new ProducerRecord<>("orders", 1, "k", "v"))
                                .join();
                    } else {
                        producer.send(order("x".repeat(2 << 20))).join();
                    }
                },
                producer -> producer.sendOffsetsToTransaction(Map.of(INPUT, new OffsetAndMetadata(1)), GROUP),
                Producer::commitTransaction,
                Producer::abortTransaction);

        Random random = new Random(1);
        for (int step = 0; step < 200; step++) {
            int call = random.nextInt(calls.size());
            assertThat(resultOf(calls.get(call), automatic))
                    .as("call %d at step %d", call, step)
                    .isEqualTo(resultOf(calls.get(call), real));
        }
        assertThat(automatic.history()).isNotEmpty();
        assertThat(automatic.history()).extracting(ProducerRecord::value).isEqualTo(broker.committedValues("orders"));
    }

    private static String resultOf(Consumer<Producer<String, String>> call, Producer<String, String> producer) {
        Throwable thrown = catchThrowable(() -> call.accept(producer));
        return thrown == null ? "returned" : thrown.getClass().getSimpleName();
    }

    private static MockProducer<String, String> mock(boolean autoComplete) {
        return new MockProducer<>(autoComplete, new StringSerializer(), new StringSerializer());
    }

    private static ProducerRecord<String, String> order(String value) {
        return new ProducerRecord<>("orders", value);
    }
}
