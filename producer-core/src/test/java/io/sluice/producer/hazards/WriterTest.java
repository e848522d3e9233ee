package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;

import io.sluice.broker.Fault;
import io.sluice.broker.StoredRecord;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.OffsetListener;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.RoundRobinPartitioner;
import io.sluice.producer.SerializationException;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.WriteListener;
import io.sluice.producer.interceptors.DeliveryStatsInterceptor;
import io.sluice.producer.interceptors.TransformInterceptor;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link RecordWriter}. Most stories run twice: straight into batches, and through an interceptor that changes nothing. */
class WriterTest extends Story {
    private final Heard heard = new Heard();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void recordsAreNumberedAndCloseWaitsForThem(boolean intercepted) {
        start(intercepted, LONG_LINGER);

        try (RecordWriter out = producer.writer(ORDERS, heard)) {
            for (int i = 0; i < 3_000; i++) {
                assertThat(out.write(null, bytes("v" + i))).isEqualTo(i);
            }
        }

        assertThat(heard.written).hasValue(3_000);
        assertThat(heard.offsets)
                .hasSize(3_000)
                .allSatisfy((number, offset) -> assertThat(offset).isEqualTo(number));
        assertThat(log().get(2_999)).isEqualTo("v2999");
        assertThat(metric("record-send-total")).isEqualTo(3_000);
        assertThat(metric("buffer-available-bytes")).isGreaterThan(metric("buffer-total-bytes") - 1_000_000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void slicesBuffersHeadersTimeAndPartitionApplyToOneRecord(boolean intercepted) {
        broker.growTopic(ORDERS, 3);
        start(intercepted);
        byte[] text = bytes("..key..value..");
        ByteBuffer direct = ByteBuffer.allocateDirect(20).put(text).position(7).limit(12);

        try (RecordWriter out = producer.writer(ORDERS, heard)) {
            out.partition(2).timestamp(1_234).header("a", bytes("1")).header("ü", null);
            out.key(text, 2, 3).value(direct).write();
            out.partition(2).key(ByteBuffer.wrap(text, 2, 3).slice()).write();
            Arrays.fill(text, (byte) 0);
        }

        List<StoredRecord> stored = broker.records(ORDERS, 2);
        assertThat(stored.get(0))
                .extracting(
                        StoredRecord::keyText, StoredRecord::valueText, StoredRecord::timestamp, r -> r.headerText("a"))
                .containsExactly("key", "value", 1_234L, "1");
        assertThat(stored.get(0).headers()).hasSize(2);
        assertThat(stored.get(1))
                .extracting(
                        StoredRecord::keyText,
                        StoredRecord::valueText,
                        r -> r.headers().size())
                .containsExactly("key", null, 0);
        assertThat(stored.get(1).timestamp()).isGreaterThan(1_234);
        assertThat(direct.position()).isEqualTo(7);
    }

    @Test
    void aKeyGoesWhereSendWouldPutIt() {
        broker.growTopic(ORDERS, 12);
        start();

        try (RecordWriter out = producer.writer(ORDERS, heard)) {
            for (int i = 0; i < 40; i++) {
                String key = "k".repeat(i);
                long number = out.key(bytes("-" + key + "-"), 1, i).write();
                int partition = producer.send(new ProducerRecord<>(ORDERS, key, "a"))
                        .join()
                        .partition();
                out.flush();
                assertThat(heard.partitions.get(number)).isEqualTo(partition);
            }
        }
    }

    @Test
    void writersAndSendShareBatchesThroughASplitAndABadRecord() {
        broker.configureTopic(ORDERS, "max.message.bytes", "10000");
        broker.configureTopic(ORDERS, "message.timestamp.before.max.ms", "3600000");
        startAndWriteFirst(LONG_LINGER);
        Heard other = new Heard();
        List<CompletableFuture<RecordMetadata>> futures = new ArrayList<>();

        try (RecordWriter out = producer.writer(ORDERS, heard);
                RecordWriter second = producer.writer(ORDERS, other)) {
            for (int i = 0; i < 1_000; i++) {
                (i == 500 ? out.timestamp(1) : out).write(null, bytes("out " + i));
                second.write(null, bytes("second " + i));
                futures.add(send("sent " + i));
            }
        }

        List<String> log = log();
        assertThat(heard.failures).containsOnlyKeys(500L);
        assertThat(heard.failures.get(500L).reason()).isEqualTo(Reason.INVALID_RECORD);
        assertThat(List.of(heard.written.get(), other.written.get())).containsExactly(999, 1_000);
        heard.offsets.forEach(
                (number, offset) -> assertThat(log.get(offset.intValue())).isEqualTo("out " + number));
        other.offsets.forEach(
                (number, offset) -> assertThat(log.get(offset.intValue())).isEqualTo("second " + number));
        assertThat(log.get((int) futures.get(999).join().offset())).isEqualTo("sent 999");
    }

    @Test
    void aListenerThatWantsNoOffsetsIsCalledOncePerBatch() {
        startAndWriteFirst(LONG_LINGER);
        WriteListener listener = mock(WriteListener.class);

        try (RecordWriter out = producer.writer(ORDERS, listener)) {
            for (int i = 0; i < 1_000; i++) out.write(null, bytes("a"));
        }

        verify(listener).onWritten(1_000);
        verifyNoMoreInteractions(listener);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachFailedRecordIsNamedWithItsTruth(boolean intercepted) {
        start(intercepted, LONG_LINGER, "retries=1", "max.request.size=5000");
        broker.onEvery(PRODUCE).appendThenDisconnect();

        try (RecordWriter out = producer.writer(ORDERS, heard)) {
            out.write(null, bytes("a"));
            assertThat(out.write(null, new byte[6_000])).isOne();
            assertThat(heard.failures.get(1L).reason()).as("refused at once").isEqualTo(Reason.TOO_LARGE);
            out.write(null, bytes("b"));
        }

        assertThat(heard.failures).containsOnlyKeys(0L, 1L, 2L);
        assertThat(heard.failures.get(2L).delivery()).isEqualTo(Delivery.MAYBE_WRITTEN);
        assertThat(heard.written).hasValue(0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tryWriteReportsAFullBufferAndSpoilsNothing(boolean intercepted) {
        start(intercepted, "buffer.memory=100000", "transactional.id=writer");
        producer.initTransactions();
        producer.beginTransaction();
        Fault held = broker.onEvery(PRODUCE).hold();

        long accepted = 0;
        try (RecordWriter out = producer.writer(ORDERS, heard)) {
            while (out.tryWrite(null, new byte[500]) != RecordWriter.FULL) accepted++;
            held.clear();
            out.flush();
            assertThat(out.tryWrite(null, new byte[500])).isEqualTo(accepted);
        }
        producer.commitTransaction();

        assertThat(heard.failures).isEmpty();
        assertThat(broker.committedValues(ORDERS)).hasSize((int) accepted + 1);
    }

    @Test
    void aWriterNeedsAnOpenProducerAndAnOpenTransaction() {
        start("transactional.id=writer");
        producer.initTransactions();
        RecordWriter out = producer.writer(ORDERS, heard);

        assertThrows(IllegalStateException.class, () -> out.write(null, null));
        producer.beginTransaction();
        assertThat(out.write(null, null)).as("no number was used up").isZero();
        producer.close();

        assertThrows(IllegalStateException.class, () -> out.write(null, null));
        out.close();
        assertThat(assertThrows(IllegalStateException.class, out::write)).hasMessageContaining("writer is closed");
    }

    @Test
    void closeDoesNotWaitForOtherRecordsOfTheProducer() {
        start();
        var stuck = send("no-such-topic", 0, "a");

        try (RecordWriter out = producer.writer(ORDERS, heard)) {
            out.write(null, bytes("a"));
        }

        assertThat(heard.written).hasValue(1);
        assertThat(stuck).isNotDone();
    }

    @Test
    void maskingIsNeverBypassed() {
        ProducerInterceptor<String, String> mask = new TransformInterceptor<>(value -> value.replaceAll("\\d", "*"));
        try (var masking = KafkaProducer.builder(broker.bootstrapServers())
                        .interceptor(mask)
                        .build(new StringSerializer(), new StringSerializer());
                RecordWriter out = masking.writer(ORDERS, heard)) {
            out.write(null, bytes("card 1234"));
            assertThrows(SerializationException.class, () -> out.write(null, new byte[] {'1', (byte) 0xff}));
        }
        try (var custom = KafkaProducer.builder(broker.bootstrapServers())
                .interceptor(mask)
                .<String, String>build((topic, key) -> null, (topic, value) -> bytes(value))) {
            assertThat(assertThrows(IllegalStateException.class, () -> custom.writer(ORDERS, heard)))
                    .hasMessageContaining("never bypassed");
        }

        assertThat(log()).containsExactly("card ****");
    }

    @Test
    void aCustomPartitionerChooses() {
        broker.growTopic(ORDERS, 3);
        start("partitioner.class=" + RoundRobinPartitioner.class.getName());

        try (RecordWriter out = producer.writer(ORDERS, heard)) {
            for (int i = 0; i < 3; i++) out.write(bytes("same key"), null);
        }

        assertThat(heard.partitions.values()).containsExactlyInAnyOrder(0, 1, 2);
    }

    @Test
    void aBusyWriterAllocatesNothingPerRecord() {
        startAndWriteFirst(LONG_LINGER);
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        byte[] value = new byte[10];
        long[] allocated = new long[3];

        try (RecordWriter out = producer.writer(ORDERS, mock(WriteListener.class))) {
            for (int round = 0; round < allocated.length; round++) {
                Fault held = broker.onEvery(PRODUCE).hold(); // so that each round needs as many chunks as the last
                allocated[round] = -threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < 100_000; i++) out.header("h", value).write(value, value);
                allocated[round] += threads.getCurrentThreadAllocatedBytes();
                held.clear();
                out.flush();
            }
        }

        assertThat(allocated[2] / 100_000.0).isLessThan(2);
    }

    private void start(boolean intercepted, String... settings) {
        if (intercepted) extraSettings.put("interceptor.classes", DeliveryStatsInterceptor.class.getName());
        start(settings);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    private static final class Heard implements OffsetListener {
        final AtomicInteger written = new AtomicInteger();
        final Map<Long, Long> offsets = new ConcurrentHashMap<>();
        final Map<Long, Integer> partitions = new ConcurrentHashMap<>();
        final Map<Long, DeliveryException> failures = new ConcurrentHashMap<>();

        @Override
        public void onOffset(long number, int partition, long offset) {
            offsets.put(number, offset);
            partitions.put(number, partition);
        }

        @Override
        public void onWritten(int count) {
            written.addAndGet(count);
        }

        @Override
        public void onFailed(long number, DeliveryException failure) {
            failures.put(number, failure);
        }
    }
}
