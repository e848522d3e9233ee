package io.sluice.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Api;
import io.sluice.broker.StoredRecord;
import io.sluice.producer.ProducerBuilder.Acks;
import io.sluice.producer.ProducerBuilder.Compression;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SendingTest extends ProducerStory {
    @Test
    void aRecordArrivesWhole() {
        broker.createTopic("orders", 3);
        var record = new ProducerRecord<>("orders", 2, 1_234L, "kéy", "value");
        record.headers().add("trace", "abc".getBytes(UTF_8)).add("empty", null);

        RecordMetadata metadata = producer().send(record).join();

        assertThat(metadata).hasToString("orders-2@0");
        assertThat(metadata.timestamp()).isEqualTo(1_234);
        assertThat(metadata.serializedKeySize()).isEqualTo(4);
        assertThat(metadata.serializedValueSize()).isEqualTo(5);
        StoredRecord stored = broker.records("orders", 2).get(0);
        assertThat(stored.keyText()).isEqualTo("kéy");
        assertThat(stored.valueText()).isEqualTo("value");
        assertThat(stored.timestamp()).isEqualTo(1_234);
        assertThat(stored.headers()).extracting(StoredRecord.Header::valueText).containsExactly("abc", null);
    }

    @Test
    void nullKeysAndTombstonesStayNull() {
        RecordMetadata metadata = producer()
                .send(new ProducerRecord<>("made-on-demand", null, null))
                .join();

        assertThat(metadata.serializedKeySize()).isEqualTo(-1);
        assertThat(metadata.serializedValueSize()).isEqualTo(-1);
        assertThat(broker.records("made-on-demand")).singleElement().satisfies(stored -> {
            assertThat(stored.key()).isNull();
            assertThat(stored.value()).isNull();
        });
    }

    @Test
    void theBrokersClockWinsOnALogAppendTimeTopic() {
        broker.createTopic("stamped", 1, Map.of("message.timestamp.type", "LogAppendTime"));

        RecordMetadata metadata = producer()
                .send(new ProducerRecord<>("stamped", 0, 5L, "k", "v"))
                .join();

        assertThat(metadata.timestamp())
                .isGreaterThan(5)
                .isEqualTo(broker.records("stamped").get(0).timestamp());
    }

    @ParameterizedTest
    @EnumSource(Compression.class)
    void recordsOfEverySizeArriveInOrderAtTheirOffsets(Compression codec) {
        broker.createTopic("orders", 1);
        var producer = producer(builder -> builder.compression(codec));
        Random random = new Random(7);
        List<String> sent = new ArrayList<>();
        List<CompletableFuture<RecordMetadata>> futures = new ArrayList<>();

        for (int i = 0; i < 600; i++) {
            int length = random.nextInt(1 << random.nextInt(17));
            StringBuilder value = new StringBuilder();
            random.ints(length, ' ', i % 2 == 0 ? '"' : '~').forEach(value::appendCodePoint);
            sent.add(value.toString());
            futures.add(producer.send(new ProducerRecord<>("orders", value.toString())));
        }
        producer.flush();

        assertThat(broker.values("orders", 0)).isEqualTo(sent);
        assertThat(futures.stream().map(future -> (int) future.getNow(null).offset()))
                .containsExactlyElementsOf(IntStream.range(0, 600).boxed().toList());
        assertThat(broker.records("orders").get(0).compression()).isEqualToIgnoringCase(codec.name());
    }

    @Test
    void withoutAcksSuccessHasNoOffset() {
        broker.createTopic("orders", 1);

        RecordMetadata metadata = producer(builder -> builder.acks(Acks.NONE))
                .send(new ProducerRecord<>("orders", "a"))
                .join();

        assertThat(metadata.hasOffset()).isFalse();
        assertThat(broker.awaitRecords("orders", 1).get(0).valueText()).isEqualTo("a");
    }

    @Test
    void manyThreadsKeepTheirOrderThroughASmallBuffer() throws InterruptedException {
        broker.createTopic("orders", 6);
        var producer = producer(builder -> builder.bufferMemory(64 * 1024));
        List<Thread> threads = IntStream.range(0, 8)
                .mapToObj(key -> new Thread(() -> {
                    for (int i = 0; i < 5_000; i++) {
                        producer.send(new ProducerRecord<>("orders", "thread " + key, Integer.toString(i)));
                    }
                }))
                .toList();

        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        producer.close();

        List<StoredRecord> stored = broker.records("orders");
        List<String> expected =
                IntStream.range(0, 5_000).mapToObj(Integer::toString).toList();
        for (int key = 0; key < 8; key++) {
            String name = "thread " + key;
            assertThat(stored.stream()
                            .filter(record -> name.equals(record.keyText()))
                            .map(StoredRecord::valueText)
                            .toList())
                    .isEqualTo(expected);
        }
    }

    @Test
    void theCallerMayReuseItsArrayEvenBeforeTheTopicIsKnown() {
        broker.createTopic("orders", 1);
        var held = broker.onNext(Api.METADATA).hold();
        var producer = closedAfterwards(KafkaProducer.builder(broker.bootstrapServers())
                .build(new ByteArraySerializer(), new ByteArraySerializer()));
        byte[] reused = new byte[3];

        for (char letter : "abc".toCharArray()) {
            Arrays.fill(reused, (byte) letter);
            producer.send(new ProducerRecord<>("orders", reused, reused));
        }
        held.clear();
        producer.flush();

        assertThat(broker.values("orders", 0)).containsExactly("aaa", "bbb", "ccc");
    }

    @Test
    void aCallbackRunsBeforeItsFutureCompletes() {
        var producer = producer(builder -> builder.linger(AN_HOUR));
        List<CompletableFuture<RecordMetadata>> futures = new CopyOnWriteArrayList<>();
        List<Boolean> doneInCallback = new CopyOnWriteArrayList<>();

        futures.add(producer.send(
                new ProducerRecord<>("orders", "a"),
                (metadata, failure) -> doneInCallback.add(futures.get(0).isDone())));
        producer.flush();

        assertThat(doneInCallback).containsExactly(false);
        assertThat(futures.get(0)).isCompleted();
    }

    @Test
    void aLingerThatWasSetHoldsEvenAnAwaitedRecord() {
        broker.createTopic("orders", 1);
        var producer = producer(builder -> builder.linger(AN_HOUR));
        var future = producer.send(new ProducerRecord<>("orders", "a"));

        assertThatThrownBy(() -> future.get(200, TimeUnit.MILLISECONDS))
                .isInstanceOf(java.util.concurrent.TimeoutException.class);
        producer.send(new ProducerRecord<>("orders", "b"));
        producer.close();

        assertThat(broker.values("orders", 0)).containsExactly("a", "b");
        assertThat(broker.requestCount(Api.PRODUCE)).isEqualTo(1);
    }

    @Test
    void aFullBatchLeavesWithoutLingering() {
        broker.createTopic("orders", 1);
        var producer = producer(builder -> builder.linger(AN_HOUR).batchSize(1_000));

        var first = producer.send(new ProducerRecord<>("orders", "a".repeat(600)));
        var second = producer.send(new ProducerRecord<>("orders", "b".repeat(600)));

        assertThat(first.join().offset()).isZero();
        assertThat(second).isNotDone();
    }

    @Test
    void aFutureCannotCallItsRecordBack() {
        broker.createTopic("orders", 1);
        var producer = producer(builder -> builder.linger(AN_HOUR));
        var outcomes = new CopyOnWriteArrayList<RecordMetadata>();
        var future = producer.send(new ProducerRecord<>("orders", "a"), (metadata, failure) -> outcomes.add(metadata));

        assertThat(future.cancel(true)).isFalse();
        assertThatThrownBy(future.orTimeout(1, TimeUnit.MILLISECONDS)::join)
                .hasCauseInstanceOf(java.util.concurrent.TimeoutException.class);
        producer.flush();

        assertThat(outcomes).singleElement().hasToString("orders-0@0");
    }

    @Test
    void aTimedFlushGivesUpAndLeavesTheRecordOnItsWay() {
        broker.createTopic("orders", 1);
        var held = broker.onNext(Api.PRODUCE).hold();
        var producer = producer();
        var future = producer.send(new ProducerRecord<>("orders", "a"));

        assertThat(producer.flush(Duration.ofMillis(50))).isFalse();
        held.clear();

        assertThat(producer.flush(AN_HOUR)).isTrue();
        assertThat(future).isCompleted();
    }

    @Test
    void aClosedProducerThrows() {
        var producer = producer();
        producer.close();

        assertThatThrownBy(() -> producer.send(new ProducerRecord<>("orders", "a")))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("closed");
    }
}
