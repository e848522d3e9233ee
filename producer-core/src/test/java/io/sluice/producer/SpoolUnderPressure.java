package io.sluice.producer;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sluice.broker.MiniBroker;
import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.record.RecordEncoder;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.format.BatchShape;
import io.sluice.spool.internal.log.EncodedBatch;
import io.sluice.spool.internal.log.Spool;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Measures how a large backlog drains, on Linux: the time, the bytes read, the heap, and how long a new record waits
 * meanwhile. A mini-broker in another JVM checks that every record arrives once and in order.
 *
 * <p>Arguments: an empty directory, then the numbers of batches, partitions, records per batch and bytes per record. Half
 * of the batches go to four busy partitions.
 */
public final class SpoolUnderPressure {
    private static final String TOPIC = "backlog";
    private static final long MAX_SPOOL_BYTES = 16L << 30;

    private SpoolUnderPressure() {}

    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments[0]);
        int batches = Integer.parseInt(arguments[1]);
        int partitions = Integer.parseInt(arguments[2]);
        int records = Integer.parseInt(arguments[3]);
        long bytes = fill(directory, batches, partitions, records, Integer.parseInt(arguments[4]));
        Process broker = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Broker.class.getName(),
                        arguments[2])
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (var answers = new BufferedReader(new InputStreamReader(broker.getInputStream(), US_ASCII))) {
            drain(directory, answers.readLine(), bytes);
            broker.getOutputStream().close();
            System.out.printf("%,d records stored; %s%n", (long) batches * records, answers.readLine());
        } finally {
            broker.destroy();
        }
    }

    /** Each value starts with its number in its partition. Returns the size of the backlog. */
    private static long fill(Path directory, int batches, int partitions, int records, int recordBytes)
            throws IOException {
        Spool spool =
                new Spool(FileDisk.open(directory), new Spool.Options(MAX_SPOOL_BYTES, 1 << 20, false), damage -> {});
        Random random = new Random(1);
        int[] counts = new int[partitions];
        byte[] value = new byte[recordBytes];
        long nowMillis = System.currentTimeMillis();
        for (int batch = 0; batch < batches; batch++) {
            int partition = random.nextInt(random.nextBoolean() ? Math.min(4, partitions) : partitions);
            byte[] body = new byte[records * (recordBytes + RecordEncoder.MAX_PREFIX_BYTES + 8)];
            int length = 0;
            for (int i = 0; i < records; i++) {
                ByteBuffer.wrap(value).putInt(counts[partition]++);
                length = RecordEncoder.write(
                        body, length, i, 0, RecordEncoder.payloadSize(null, value, null), null, value, null);
            }
            EncodedBatch encoded = new EncodedBatch(
                    new BatchShape(Codec.NONE, records, nowMillis, nowMillis, length),
                    List.of(ByteBuffer.wrap(body, 0, length)));
            spool.append(List.of(new Spool.Arrival(TOPIC, partition, true, encoded)), nowMillis);
        }
        long bytes =
                spool.takeChanges().stream().mapToLong(size -> size.bytes()).sum();
        spool.close();
        return bytes;
    }

    private static void drain(Path directory, String servers, long backlogBytes) throws Exception {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", servers, "spool.dir", directory.toString(), "spool.max.bytes", MAX_SPOOL_BYTES);
        long readBefore = bytesRead();
        long startNanos = System.nanoTime();
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            double openSeconds = (System.nanoTime() - startNanos) / 1e9;
            System.gc();
            long heapBytes =
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            producer.partitionsFor("new");
            List<Long> waitsNanos = new ArrayList<>();
            do {
                long sentNanos = System.nanoTime();
                producer.send(new ProducerRecord<>("new", new byte[100])).join();
                waitsNanos.add(System.nanoTime() - sentNanos);
            } while (!producer.awaitBacklog(Duration.ofMillis(20)));
            Collections.sort(waitsNanos);
            System.out.printf(
                    "%,d MB: opened in %.1f s with %.1f MB of heap, drained by %.1f s, read %.2f times%n"
                            + "%d new records waited: median %.0f ms, 99th percentile %.0f ms, longest %.0f ms%n",
                    backlogBytes / 1_000_000,
                    openSeconds,
                    heapBytes / 1e6,
                    (System.nanoTime() - startNanos) / 1e9,
                    (double) (bytesRead() - readBefore) / backlogBytes,
                    waitsNanos.size(),
                    waitsNanos.get(waitsNanos.size() / 2) / 1e6,
                    waitsNanos.get(waitsNanos.size() * 99 / 100) / 1e6,
                    waitsNanos.get(waitsNanos.size() - 1) / 1e6);
        }
    }

    /** The kernel's count, which includes the classes that are loaded and the broker's answers. */
    private static long bytesRead() throws IOException {
        return Long.parseLong(
                Files.readAllLines(Path.of("/proc/self/io")).get(0).substring("rchar: ".length()));
    }

    /** Prints its address, and at the end of its input what it has received. */
    static final class Broker {
        public static void main(String[] arguments) throws IOException {
            int[] counts = new int[Integer.parseInt(arguments[0])];
            AtomicLong inOrder = new AtomicLong();
            AtomicLong others = new AtomicLong();
            try (MiniBroker broker = MiniBroker.start()) {
                broker.createTopic(TOPIC, counts.length, Map.of("retention.bytes", "1"));
                broker.createTopic("new", 1);
                broker.onRecord(record -> {
                    if (!record.topic().equals(TOPIC)) return;
                    boolean isNext = ByteBuffer.wrap(record.value()).getInt() == counts[record.partition()]++;
                    (isNext ? inOrder : others).incrementAndGet();
                });
                System.out.println(broker.bootstrapServers());
                System.in.readAllBytes();
                System.out.printf("the broker has %,d in order, and %,d others%n", inOrder.get(), others.get());
            }
        }
    }
}
