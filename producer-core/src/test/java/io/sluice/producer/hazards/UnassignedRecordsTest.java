package io.sluice.producer.hazards;

import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.StoredRecord;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.ProducerProbe;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.WriteListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Records that are sent before the cluster has ever answered. */
class UnassignedRecordsTest extends Story {
    private static final int BUFFER_BYTES = 8 << 20;
    private static final int PARTITIONS = 12;

    enum Way {
        KEYLESS,
        TO_PARTITIONS_IN_TURN,
        WRITER
    }

    private static final WriteListener NOBODY = new WriteListener() {
        @Override
        public void onWritten(int count) {}

        @Override
        public void onFailed(long number, DeliveryException failure) {}
    };

    @ParameterizedTest
    @EnumSource
    void theBufferTakesAtLeastHalfAsManyAsOnceTheClusterHasBeenReached(Way way) {
        broker.growTopic(ORDERS, PARTITIONS);
        var held = broker.onEvery(Api.METADATA).hold();
        start("buffer.memory=" + BUFFER_BYTES);
        int neverReached = fill(way);

        var heldRecords = broker.onEvery(Api.PRODUCE).hold();
        held.clear();
        await(
                "they are in batches",
                () -> producer.partitionStatus().stream()
                        .allMatch(status -> status.partition().partition() >= 0));
        assertThat(ProducerProbe.engineOf(producer).budget().freeBytes()).isNotNegative();
        heldRecords.clear();
        producer.flush();
        assertThat(broker.values(ORDERS)).hasSize(neverReached);
        for (int partition = 0; partition < PARTITIONS; partition++) {
            assertThat(broker.values(ORDERS, partition)).isSorted();
        }

        broker.onEvery(Api.PRODUCE).hold();
        int reached = fill(way);
        assertThat(neverReached).isGreaterThanOrEqualTo(reached / 2);
    }

    @Test
    void eachKeepsItsOwnFieldsAndOutcomeThoughTheyArePackedTogether() {
        broker.growTopic(ORDERS, 2);
        var held = broker.onEvery(Api.METADATA).hold();
        start("max.block.ms=0");
        List<CompletableFuture<RecordMetadata>> futures = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            var record = new ProducerRecord<>(ORDERS, i % 3, 1000L * (300 - i), key(i), i % 7 == 0 ? null : "v" + i);
            if (i % 2 == 0) record.headers().add("h", ("h" + i).getBytes(UTF_8));
            futures.add(producer.send(record));
        }

        held.clear();
        producer.flush();

        for (int i = 0; i < 300; i++) {
            if (i % 3 == 2) {
                assertThat(assertFailed(futures.get(i), Reason.UNKNOWN_PARTITION, NOT_WRITTEN)
                                .partition())
                        .isEqualTo(2);
                continue;
            }
            StoredRecord stored = broker.records(ORDERS, i % 3)
                    .get((int) futures.get(i).join().offset());
            assertThat(stored.offset()).isEqualTo(i / 3);
            assertThat(stored.timestamp()).isEqualTo(1000L * (300 - i));
            assertThat(stored.keyText()).isEqualTo(key(i));
            assertThat(stored.valueText()).isEqualTo(i % 7 == 0 ? null : "v" + i);
            assertThat(stored.headers()).hasSize(i % 2 == 0 ? 1 : 0);
        }
        await("all memory is back", () -> metric("buffer-available-bytes") == metric("buffer-total-bytes"));
    }

    @Test
    void onlyThoseThatHaveWaitedTooLongTimeOut() {
        broker.node(0).stop();
        start();
        clock.stop();
        var old = sendAll("a", "b", "c", "d");
        skip(Duration.ofMillis(10));
        var young = sendAll("e", "f");
        skip(DELIVERY_TIMEOUT.minusMillis(5));

        old.forEach(future -> assertFailed(future, Reason.TIMED_OUT, NOT_WRITTEN));
        assertThat(metric("record-error-total")).isEqualTo(4);
        assertThat(young).noneMatch(CompletableFuture::isDone);
        skip(Duration.ofMillis(10));
        young.forEach(future -> assertFailed(future, Reason.TIMED_OUT, NOT_WRITTEN));
    }

    /** Apache's client sends it, as it counts none of its bookkeeping. */
    @Test
    void aRecordThatNearlyFillsTheBufferIsSentBeforeAndAfterMetadata() {
        start("buffer.memory=1500");

        assertThat(send("x".repeat(1400)).join().offset()).isZero();
        assertThat(send("x".repeat(1400)).join().offset()).isOne();
        assertFailed(send("x".repeat(1500)), Reason.TOO_LARGE, NOT_WRITTEN);
    }

    private static String key(int i) {
        return i % 5 == 0 ? null : "k".repeat(i);
    }

    /** Returns how many ten-byte records the buffer took. */
    private int fill(Way way) {
        RecordWriter writer = producer.writer(ORDERS, NOBODY);
        IntPredicate isTaken = i -> {
            String value = Long.toString(1_000_000_000L + i);
            Integer partition = way == Way.TO_PARTITIONS_IN_TURN ? i % PARTITIONS : null;
            return way == Way.WRITER
                    ? writer.tryWrite(null, value.getBytes(UTF_8)) != RecordWriter.FULL
                    : !producer.trySend(new ProducerRecord<>(ORDERS, partition, null, value))
                            .isDone();
        };
        return (int) IntStream.iterate(0, isTaken, i -> i + 1).count();
    }
}
