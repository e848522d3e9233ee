package io.sluice.producer.hazards;

import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.producer.Callback;
import io.sluice.producer.Delivery;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.Serializer;
import io.sluice.producer.StringSerializer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Promises 6 and 7, and KAFKA-10790: callbacks that are slow, throw, send, flush or close. */
class CallbacksTest extends Story {
    @Test
    void aSlowCallbackStopsNoIoAndFlushWaitsForIt() {
        start();
        var entered = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        try {
            producer.send(record(ORDERS, 0, "a"), (metadata, failure) -> {
                entered.complete(null);
                release.join();
            });
            entered.join();

            var later = send("b");

            broker.awaitRecords(ORDERS, 2);
            assertThat(producer.flush(Duration.ofMillis(20))).isFalse();
            assertThat(later).isNotDone();
            release.complete(null);
            assertThat(later.join().offset()).isOne();
        } finally {
            release.complete(null);
        }
    }

    @Test
    void aCallbackThatBlocksIsNamedInTheLogAndInTheFailuresThatItCauses() {
        startAndWriteFirst("buffer.memory=100000");
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        try (CapturedLog captured = new CapturedLog()) {
            producer.send(record(ORDERS, 0, "a"), (metadata, failure) -> {
                entered.complete(null);
                released.join();
            });
            entered.join();
            skip(Duration.ZERO);
            skip(Duration.ofSeconds(6));

            var refused = producer.trySend(record(ORDERS, 0, "b"));
            while (!refused.isDone()) refused = producer.trySend(record(ORDERS, 0, "b"));

            assertThat(assertFailed(refused, Reason.BUFFER_FULL, Delivery.NOT_WRITTEN))
                    .hasMessageContaining("callbacks have been running for");
            assertThat(captured.lines())
                    .filteredOn(line -> line.contains("callbacks have been running"))
                    .hasSize(1);
            assertThat(captured.text()).contains("CallbacksTest.lambda");
        } finally {
            released.complete(null);
        }
    }

    @Test
    void aPlugInMayAskItsProducerThingsWhileItIsBeingClosed() {
        List<Object> answers = new ArrayList<>();
        extraSettings.put("bootstrap.servers", broker.bootstrapServers());
        producer = new KafkaProducer<>(extraSettings, new StringSerializer(), new Serializer<String>() {
            @Override
            public byte[] serialize(String topic, String value) {
                return null;
            }

            @Override
            public void close() {
                answers.add(producer.partitionStatus());
                answers.add(producer.discardUnsent());
            }
        });

        producer.close();

        assertThat(answers).containsExactly(List.of(), 0L);
    }

    @Test
    void callbacksThatThrowChangeNoOutcomeAndLaterOnesStillRun() {
        start(LONG_LINGER);
        List<Long> calledBack = new CopyOnWriteArrayList<>();

        var futures = List.of(
                producer.send(record(ORDERS, 0, "a"), (metadata, failure) -> {
                    throw new IllegalArgumentException("planted");
                }),
                producer.send(record(ORDERS, 0, "b"), (metadata, failure) -> {
                    throw new StackOverflowError("planted");
                }),
                producer.send(record(ORDERS, 0, "c"), (metadata, failure) -> calledBack.add(metadata.offset())));
        producer.flush();

        assertThat(offsets(futures)).containsExactly(0L, 1L, 2L);
        assertThat(calledBack).containsExactly(2L);
    }

    @Test
    void aCallbackThatLeavesItsThreadInterruptedHarmsNoOther() {
        start();
        producer.send(
                        record(ORDERS, 0, "a"),
                        (metadata, failure) -> Thread.currentThread().interrupt())
                .join();

        assertThat(send("b").join().offset()).isOne();
        producer.close();
    }

    @Test
    void aCallbackMaySend() {
        start();

        assertThat(insideCallback(() -> send("from a callback")).join().offset())
                .isOne();
    }

    @Test
    void sendInACallbackFailsWhereItWouldWait() {
        start("buffer.memory=100000", "max.block.ms=" + A_DAY.toMillis());

        var refused = insideCallback(() -> {
            fillBuffer("unknown", 1);
            return send("x".repeat(50_000));
        });

        assertFailed(refused, Reason.BUFFER_FULL, NOT_WRITTEN);
    }

    @Test
    void everyWaitInACallbackThrows() {
        start();
        var unfinished = send("unknown", 0, "parked");
        var derived = unfinished.thenApply(RecordMetadata::offset).thenApply(String::valueOf);

        List<Throwable> thrown = insideCallback(() -> Arrays.asList(
                catchThrowable(producer::flush),
                catchThrowable(() -> producer.flush(A_DAY)),
                catchThrowable(unfinished::join),
                catchThrowable(unfinished::get),
                catchThrowable(() -> unfinished.get(1, TimeUnit.DAYS)),
                catchThrowable(derived::join),
                catchThrowable(() -> producer.partitionsFor("unknown")),
                catchThrowable(() -> send("b").join())));

        assertThat(thrown)
                .allSatisfy(failure -> assertThat(failure)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("inside a callback"));
    }

    @Test
    void commitAndAbortInACallbackThrowAndLeaveTheTransactionOpen() {
        start("transactional.id=billing");
        producer.initTransactions();
        producer.beginTransaction();

        List<Throwable> thrown = insideCallback(() ->
                Arrays.asList(catchThrowable(producer::commitTransaction), catchThrowable(producer::abortTransaction)));

        assertThat(thrown).allSatisfy(failure -> assertThat(failure).hasMessageContaining("inside a callback"));
        producer.commitTransaction();
        assertThat(broker.awaitRecords(ORDERS, 1)).hasSize(1);
    }

    @Test
    void aStageThatIsChainedToAFutureCountsAsACallback() {
        start(LONG_LINGER);

        var thrown = send("a").thenApply(metadata -> catchThrowable(producer::flush));
        producer.flush();

        assertThat(thrown.join()).hasMessageContaining("inside a callback");
    }

    @Test
    void aStageDerivedFromAFinishedFutureCannotBeWaitedForInACallback() {
        start();
        var finished = send("a");
        producer.flush();

        Throwable thrown = insideCallback(() -> catchThrowable(finished.thenCompose(metadata -> send("b"))::join));

        assertThat(thrown).hasMessageContaining("inside a callback");
    }

    @Test
    void aHealthCheckMayLeadToClose() {
        broker.node(0).freeze();
        start();
        var closed = producer.checkHealth().thenRun(producer::close);

        broker.node(0).thaw();

        assertThat(closed).succeedsWithin(A_DAY);
    }

    @Test
    void aFinishedFutureMayBeReadInACallback() {
        start();
        var finished = send("a");
        finished.join();

        assertThat(insideCallback(finished::join).offset()).isZero();
    }

    @Test
    void closeInACallbackReturnsAtOnceAndTheOtherRecordsStillArrive() {
        start();

        var last = insideCallback(() -> {
            var future = send("last");
            producer.close();
            return future;
        });

        assertThat(last.join().offset()).isOne();
        assertThatThrownBy(() -> send("too late")).isInstanceOf(IllegalStateException.class);
        await("the producer has let go", () -> broker.node(0).connectionCount() == 0);
    }

    @Test
    void resendingFromAFailureCallbackDoesNotRecurseWithoutBound() {
        start("max.request.size=100");
        var deepestStack = new AtomicInteger();
        var resendsLeft = new CountDownLatch(2_000);
        var oversize = record(ORDERS, 0, "x".repeat(200));
        int stackHere = new Throwable().getStackTrace().length;

        producer.send(oversize, new Callback() {
            @Override
            public void onCompletion(RecordMetadata metadata, Exception failure) {
                deepestStack.accumulateAndGet(new Throwable().getStackTrace().length, Math::max);
                resendsLeft.countDown();
                if (resendsLeft.getCount() > 0) producer.send(oversize, this);
            }
        });

        await("every resend has had its callback", () -> resendsLeft.getCount() == 0);
        assertThat(deepestStack.get()).isLessThan(stackHere + 200);
    }

    /** Sends a record, and does the work in its callback. */
    private <T> T insideCallback(Supplier<T> work) {
        var result = new CompletableFuture<T>();
        producer.send(record(ORDERS, 0, "trigger"), (metadata, failure) -> result.completeAsync(work, Runnable::run));
        return result.join();
    }
}
