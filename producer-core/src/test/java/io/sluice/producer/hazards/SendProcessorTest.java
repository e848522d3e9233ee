package io.sluice.producer.hazards;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.producer.AbortableTransactionException;
import io.sluice.producer.Delivery;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.MockProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordOutcome;
import io.sluice.producer.SendProcessor;
import io.sluice.producer.Serializer;
import io.sluice.producer.StringSerializer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the TCK cannot know: how the stream meets the buffer, failed records and the producer's end. */
class SendProcessorTest extends Story {
    private static final int ENDLESS = Integer.MAX_VALUE;
    private static final String PADDING = "x".repeat(200);

    @Test
    void outcomesKeepTheOrderOfRecordsAcrossPartitionsThroughASmallBuffer() {
        useNodes(3);
        broker.createTopic("wide", 6);
        start("buffer.memory=65536");

        Listener listener = stream(new Source(20_000, i -> record("wide", i % 6, i + PADDING)));

        assertThat(listener.end.join()).isNull();
        assertThat(listener.outcomes.stream().map(outcome -> outcome.record().value()))
                .isEqualTo(IntStream.range(0, 20_000).mapToObj(i -> i + PADDING).toList());
        assertThat(listener.outcomes.stream().map(outcome -> outcome.metadata().offset()))
                .isEqualTo(IntStream.range(0, 20_000).mapToObj(i -> i / 6L).toList());
        assertThat(metric("bufferpool-wait-time-ns-total")).isZero();
    }

    @Test
    void demandStopsWhileTheBufferIsFull() {
        startAndWriteFirst("buffer.memory=65536");
        broker.node(0).freeze();
        Source source = new Source(2_000, i -> record(ORDERS, 0, PADDING));

        Listener listener = stream(source); // which returns, so it blocked no thread

        assertThat(source.given.get()).isBetween(100, 65536 / 200 + 64);
        broker.node(0).thaw();
        assertThat(listener.end.join()).isNull();
        assertThat(listener.outcomes).hasSize(2_000).allMatch(outcome -> outcome.failure() == null);
    }

    @Test
    void aFailedRecordIsAnElement() {
        start();
        List<ProducerRecord<String, String>> records = List.of(
                record(ORDERS, 0, "a"),
                record(ORDERS, 0, "x".repeat(2 << 20)),
                record("no spaces", 0, "c"),
                record(ORDERS, 0, "d"));

        Listener listener = stream(new Source(4, records::get));

        assertThat(listener.end.join()).isNull();
        assertThat(listener.reasons()).containsExactly(null, Reason.TOO_LARGE, Reason.INVALID_TOPIC, null);
        assertThat(log()).containsExactly("a", "d");
    }

    @Test
    void aCheckedExceptionFromASerializerOrPartitionerIsAnElementToo() {
        Serializer<String> json = (topic, value) -> value.equals("no JSON") ? throwChecked() : new byte[1];
        producer = KafkaProducer.builder(broker.bootstrapServers())
                .partitioner((topic, key, keyBytes, value, bytes, cluster) ->
                        value.equals("no route") ? SendProcessorTest.<Integer, RuntimeException>throwChecked() : 0)
                .build(new StringSerializer(), json);
        List<String> values = List.of("no route", "no JSON", "fine");
        IntFunction<ProducerRecord<String, String>> records = i -> new ProducerRecord<>(ORDERS, values.get(i));
        var mock = new MockProducer<>(true, new StringSerializer(), json);

        Listener real = stream(new Source(3, records));
        Listener mocked = stream(new Source(3, records), new SendProcessor<>(mock));

        assertThat(real.end.join()).isNull();
        assertThat(real.reasons()).containsExactly(Reason.INVALID_RECORD, Reason.INVALID_RECORD, null);
        assertThat(mocked.end.join()).isNull();
        assertThat(mocked.reasons()).containsExactly(null, Reason.INVALID_RECORD, null);
    }

    @Test
    void aSubscriberThatThrowsCancelsTheSource() {
        start();
        Source source = new Source(ENDLESS, i -> record(ORDERS, 0, "v"));

        stream(source, new SendProcessor<>(producer), new Listener(Long.MAX_VALUE) {
            @Override
            public void onNext(RecordOutcome<String, String> outcome) {
                throwChecked();
            }
        });

        await("the source is cancelled", () -> source.cancelled);
    }

    @Test
    void outcomesBehindAStalledRecordAreLimitedInNumber() {
        start();
        Source source = new Source(ENDLESS, i -> record(i == 0 ? "no-such-topic" : ORDERS, 0, "v"));

        Listener listener = stream(source, new SendProcessor<>(producer, ForkJoinPool.commonPool(), 500));

        broker.awaitRecords(ORDERS, 499);
        assertThat(source.given).hasValue(500);
        assertThat(listener.outcomes).isEmpty();
        listener.subscription.cancel();
        await("the source is cancelled", () -> source.cancelled);
    }

    @Test
    void outcomesThatNobodyAsksForAreLimitedInBytes() {
        var mock = new MockProducer<>(true, new StringSerializer(), new StringSerializer());
        String megabyte = "x".repeat(1 << 20);
        Source source = new Source(1_000, i -> record(ORDERS, 0, megabyte));
        var processor = new SendProcessor<>(mock, Runnable::run, 16_384);

        source.subscribe(processor);
        processor.subscribe(new Listener(1));

        assertThat(source.given.get()).isBetween(32, 32 + 64 + 1);
    }

    @Test
    void aSlowSourcesRecordIsSentAndReportedWhileItWorksOnTheNext() {
        start();
        Listener listener = new Listener(Long.MAX_VALUE);
        var processor = new SendProcessor<>(producer, task -> new Thread(task).start(), 100);
        new Source(3, i -> {
                    await("the last outcome is out", () -> listener.outcomes.size() == i);
                    return record(ORDERS, 0, "v");
                })
                .subscribe(processor);

        processor.subscribe(listener);

        assertThat(listener.end.join()).isNull();
    }

    @Test
    void theSourcesErrorFollowsTheOutcomesOfItsRecords() {
        start();
        RuntimeException broken = new IllegalStateException("the file ended early");

        Listener listener = stream(new Source(ENDLESS, i -> {
            if (i == 100) throw broken;
            return record(ORDERS, 0, "v");
        }));

        assertThat(listener.end.join()).isSameAs(broken);
        assertThat(listener.outcomes).hasSize(100);
    }

    @Test
    void closeEndsTheStreamAndEveryRecordInTheLogHasItsOutcome() {
        start("buffer.memory=65536");
        Source source = new Source(ENDLESS, i -> record(ORDERS, 0, PADDING));
        Listener listener = new Listener(Long.MAX_VALUE);
        inBackground(() -> stream(source, new SendProcessor<>(producer), listener));
        broker.awaitRecords(ORDERS, 1_000);

        producer.close();

        assertThat(listener.end.join()).hasMessageContaining("closed");
        assertThat(listener.reasons()).filteredOn(reason -> reason == null).hasSameSizeAs(log());
        await("the source is cancelled", () -> source.cancelled);
    }

    @Test
    void aFatalErrorEndsAnEndlessStream() {
        startAndWriteFirst("buffer.memory=65536");
        broker.onEvery(Api.PRODUCE).failWith(KafkaError.CLUSTER_AUTHORIZATION_FAILED);

        Listener listener = stream(new Source(ENDLESS, i -> record(ORDERS, 0, PADDING)));

        assertThat(listener.end.join()).hasMessageContaining("PRODUCER_FAILED");
    }

    @Test
    void aTransactionThatCannotCommitEndsTheStream() {
        var mock = new MockProducer<>(true, new StringSerializer(), new StringSerializer());
        mock.initTransactions();
        mock.beginTransaction();
        mock.failNext(Reason.TIMED_OUT, Delivery.MAYBE_WRITTEN);

        Listener listener = stream(new Source(ENDLESS, i -> record(ORDERS, 0, "v")), new SendProcessor<>(mock));

        assertThat(listener.end.join()).isInstanceOf(AbortableTransactionException.class);
        assertThat(listener.reasons()).containsExactly(Reason.TIMED_OUT);
    }

    @Test
    void aMockHoldsTheStreamBackAndReportsASerializersFailure() {
        var mock = new MockProducer<String, String>(
                false, new StringSerializer(), (topic, value) -> new byte[Integer.parseInt(value)]);
        List<String> values = List.of("1", "two", "3");
        Listener listener = stream(
                new Source(3, i -> record(ORDERS, 0, values.get(i))), new SendProcessor<>(mock, Runnable::run, 10));
        assertThat(mock.history()).hasSize(1);

        mock.completeNext();
        mock.completeNext();

        assertThat(listener.end).isCompletedWithValue(null);
        assertThat(listener.reasons()).containsExactly(null, Reason.INVALID_RECORD, null);
    }

    @Test
    void theStreamOutlivesItsExecutor() {
        start("buffer.memory=65536");
        SendProcessor<String, String> processor = new SendProcessor<>(
                producer,
                task -> {
                    throw new RejectedExecutionException();
                },
                1_000);

        Listener listener = stream(new Source(2_000, i -> record(ORDERS, 0, PADDING)), processor);

        assertThat(listener.end.join()).isNull();
        assertThat(log()).hasSize(2_000);
    }

    @Test
    void aSecondSubscriberIsRefused() {
        start();
        SendProcessor<String, String> processor = new SendProcessor<>(producer);
        Listener second = new Listener(1);

        processor.subscribe(new Listener(1));
        processor.subscribe(second);

        assertThat(second.end.join()).hasMessageContaining("one subscriber");
    }

    private Listener stream(Source source) {
        return stream(source, new SendProcessor<>(producer));
    }

    private static Listener stream(Source source, SendProcessor<String, String> processor) {
        return stream(source, processor, new Listener(Long.MAX_VALUE));
    }

    private static Listener stream(Source source, SendProcessor<String, String> processor, Listener listener) {
        source.subscribe(processor);
        processor.subscribe(listener);
        return listener;
    }

    /** As Kotlin and Scala do, with no declaration. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T, E extends Exception> T throwChecked() throws E {
        throw (E) new IOException("not declared");
    }

    /** Emits from inside {@code request}, as most sources do. */
    private static final class Source implements Flow.Subscription {
        final AtomicInteger given = new AtomicInteger();
        volatile boolean cancelled;
        private final int count;
        private final IntFunction<ProducerRecord<String, String>> records;
        private SendProcessor<String, String> processor;

        Source(int count, IntFunction<ProducerRecord<String, String>> records) {
            this.count = count;
            this.records = records;
        }

        void subscribe(SendProcessor<String, String> subscriber) {
            processor = subscriber;
            subscriber.onSubscribe(this);
        }

        @Override
        public void request(long wanted) {
            try {
                for (long i = 0; i < wanted && given.get() < count; i++) {
                    processor.onNext(records.apply(given.getAndIncrement()));
                }
                if (given.get() == count) processor.onComplete();
            } catch (RuntimeException failure) {
                processor.onError(failure);
            }
        }

        @Override
        public void cancel() {
            cancelled = true;
        }
    }

    private static class Listener implements Flow.Subscriber<RecordOutcome<String, String>> {
        final LinkedBlockingQueue<RecordOutcome<String, String>> outcomes = new LinkedBlockingQueue<>();

        /** The error, or null for a stream that completed. */
        final CompletableFuture<Throwable> end = new CompletableFuture<>();

        private final long wanted;
        volatile Flow.Subscription subscription;

        Listener(long wanted) {
            this.wanted = wanted;
        }

        List<Reason> reasons() {
            return outcomes.stream()
                    .map(outcome ->
                            outcome.failure() == null ? null : outcome.failure().reason())
                    .toList();
        }

        @Override
        public void onSubscribe(Flow.Subscription given) {
            subscription = given;
            given.request(wanted);
        }

        @Override
        public void onNext(RecordOutcome<String, String> outcome) {
            outcomes.add(outcome);
        }

        @Override
        public void onError(Throwable error) {
            end.complete(error);
        }

        @Override
        public void onComplete() {
            end.complete(null);
        }
    }
}
