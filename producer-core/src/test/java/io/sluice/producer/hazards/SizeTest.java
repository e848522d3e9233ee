package io.sluice.producer.hazards;

import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.broker.StoredRecord;
import io.sluice.producer.Header;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordHeader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches, heaps and responses that are too large. */
class SizeTest extends Story {
    /** Left to itself, a full collection keeps some garbage in place to save moving what follows it. */
    private static final List<String> SMALL_HEAP = List.of("-Xmx64m", "-XX:MarkSweepDeadRatio=0");

    /** KAFKA-8350. */
    @Test
    void splittingEndsAndTheTopicsLimitIsRemembered() {
        broker.configureTopic(ORDERS, "max.message.bytes", "3000");
        start(LONG_LINGER, "batch.size=100000");
        List<String> values =
                IntStream.range(0, 500).mapToObj(i -> i + "x".repeat(100)).toList();
        values.forEach(this::send);
        producer.flush();
        double splits = metric("batch-split-total");

        values.forEach(this::send);
        producer.flush();

        assertThat(splits).isPositive();
        assertThat(metric("batch-split-total")).isEqualTo(splits);
        assertThat(log())
                .isEqualTo(Stream.concat(values.stream(), values.stream()).toList());
    }

    @Test
    void aRecordOverTheTopicsLimitFailsAlone() {
        broker.configureTopic(ORDERS, "max.message.bytes", "3000");
        startAndWriteFirst(LONG_LINGER);

        var futures = sendAll("a", "b", "x".repeat(5_000), "c", "d");
        producer.flush();

        assertThat(assertFailed(futures.get(2), Reason.TOO_LARGE, NOT_WRITTEN))
                .hasMessageContaining("max.message.bytes");
        assertThat(log()).containsExactly("first", "a", "b", "c", "d");
    }

    /** KAFKA-5700 and KAFKA-19479. */
    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void aSplitKeepsHeadersAndTimestampsAndFlushWaitsForEveryPart(String codec) {
        broker.configureTopic(ORDERS, "max.message.bytes", "2000");
        start(LONG_LINGER, "compression.type=" + codec);
        Random random = new Random(1);
        List<ProducerRecord<String, String>> records = IntStream.range(0, 300)
                .mapToObj(i -> recordWithAHeader(i, random))
                .toList();
        List<Long> calledBack = new CopyOnWriteArrayList<>();

        var futures = records.stream()
                .map(record -> producer.send(record, (metadata, failure) -> calledBack.add(metadata.offset())))
                .toList();
        producer.flush();

        assertThat(futures).allMatch(CompletableFuture::isDone);
        assertThat(calledBack).isEqualTo(LongStream.range(0, 300).boxed().toList());
        assertThat(metric("batch-split-total")).isPositive();
        List<StoredRecord> stored = broker.records(ORDERS);
        assertThat(stored).hasSameSizeAs(records);
        for (int i = 0; i < records.size(); i++) {
            ProducerRecord<String, String> sent = records.get(i);
            assertThat(stored.get(i))
                    .extracting(
                            StoredRecord::keyText,
                            StoredRecord::valueText,
                            StoredRecord::timestamp,
                            StoredRecord::compression,
                            record -> record.headerText("trace"))
                    .containsExactly(sent.key(), sent.value(), sent.timestamp(), codec, "trace-" + i);
            assertThat(futures.get(i).join().timestamp()).isEqualTo(sent.timestamp());
        }
    }

    @ParameterizedTest(name = "{0} records of {1} B on {2} known partitions")
    @CsvSource({"1000000, 1, 1", "200000, 1, 10000", "200000, 1, 0", "10000, 100000, 1", "10000, 100000, 10000"})
    void withTheClusterDownTheHeapStaysNearBufferMemory(
            String records, String valueBytes, String partitions, @TempDir Path folder) throws Exception {
        String[] result = ChildJvm.run(
                        System.getProperty("java.home"),
                        folder,
                        SMALL_HEAP,
                        Flood.class,
                        records,
                        valueBytes,
                        partitions)
                .split(" ");

        long grownBytes = Long.parseLong(result[0]);
        System.out.printf(
                "%s B on %s partitions: %.2f MiB for %s records%n",
                valueBytes, partitions, grownBytes / 1048576.0, result[1]);
        assertThat(Integer.parseInt(result[1])).as("records held").isGreaterThan(50);
        assertThat(grownBytes).isLessThan(Flood.BUFFER_BYTES * 3L / 2);
    }

    /** KAFKA-4090. As lengths, these first bytes announce 352 MB, 1.2 GB and 2.1 GB. */
    @ParameterizedTest
    @CsvSource({
        "15030300020250, expects TLS",
        "485454502f312e3120343030, speaks HTTP",
        "7fffffff00000000, not a Kafka broker"
    })
    void anAbsurdLengthIsNotAllocatedAndItsLikelyCauseIsNamed(String greeting, String cause) throws IOException {
        try (ServerSocket impostor = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            start(
                    "bootstrap.servers=127.0.0.1:" + impostor.getLocalPort(),
                    "client.id=absurd",
                    "reconnect.backoff.ms=86400000",
                    "reconnect.backoff.max.ms=86400000");
            var future = send("a");
            try (Socket socket = impostor.accept()) {
                socket.getInputStream().readNBytes(4);
                socket.getOutputStream().write(HexFormat.of().parseHex(greeting));
                await("the answer is refused", () -> future.isDone() || anyHasAnError());
            }
            skip(DELIVERY_TIMEOUT);

            assertThat(catchThrowable(future::join)).hasMessageContainingAll("NOT_WRITTEN", cause);
            assertThat(bytesAllocatedBy("sluice-sender | absurd")).isBetween(1L, 100L << 20);
        }
    }

    private static long bytesAllocatedBy(String threadName) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals(threadName))
                .mapToLong(thread -> threads.getThreadAllocatedBytes(thread.getId()))
                .sum();
    }

    /** Timestamps go back and forth, and values hardly compress. */
    private static ProducerRecord<String, String> recordWithAHeader(int index, Random random) {
        byte[] noise = new byte[40];
        random.nextBytes(noise);
        List<Header> headers = List.of(new RecordHeader("trace", ("trace-" + index).getBytes(UTF_8)));
        return new ProducerRecord<>(
                ORDERS,
                0,
                1_700_000_000_000L + random.nextInt(1 << 30),
                "key-" + index,
                HexFormat.of().formatHex(noise),
                headers);
    }
}
