package io.sluice.producer.hazards;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A program that takes all there is of something, within its own process's limits, has a producer send meanwhile, and gives it
 * back. Arguments: what to take, then the producer's settings as {@code key=value}. It prints how many records succeeded.
 */
final class Starved {
    static final int RECORDS = 20;
    private static final long SHORTAGE_MILLIS = 700;

    private Starved() {}

    public static void main(String[] args) throws Exception {
        Map<String, Object> settings = new HashMap<>();
        for (int i = 1; i < args.length; i++) settings.put(args[i].split("=", 2)[0], args[i].split("=", 2)[1]);
        // The connection is gone by the time of the shortage, so the records need a new one.
        settings.put("connections.max.idle.ms", 50);
        // Sockets take their direct memory once, so that can run short only before the first connection.
        AutoCloseable taken = args[0].equals("direct") ? takeDirectMemory() : null;
        KafkaProducer<String, String> producer =
                new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        if (taken == null) {
            producer.partitionsFor(Story.ORDERS);
            Thread.sleep(200);
            taken = args[0].equals("descriptors") ? takeDescriptors() : takeThreads();
        }
        List<CompletableFuture<RecordMetadata>> futures = new ArrayList<>();
        for (int i = 0; i < RECORDS; i++) {
            futures.add(producer.send(new ProducerRecord<>(Story.ORDERS, 0, null, "record " + i)));
        }
        if (args[0].equals("threads-for-good")) {
            producer.close(Duration.ofMillis(SHORTAGE_MILLIS));
            System.out.println(
                    futures.stream().filter(CompletableFuture::isDone).count());
            return;
        }
        Thread.sleep(SHORTAGE_MILLIS);
        taken.close();

        for (CompletableFuture<RecordMetadata> future : futures) future.get(60, TimeUnit.SECONDS);
        producer.awaitBacklog(Duration.ofSeconds(60));
        producer.close();
        System.out.println(futures.size());
    }

    /** Stacks of ever smaller sizes fill the address space, until there is room neither for a thread nor for a large codec. */
    private static AutoCloseable takeThreads() {
        Semaphore released = new Semaphore(0);
        int started = 0;
        for (long stackBytes : new long[] {1L << 30, 0}) {
            try {
                for (; ; started++) {
                    Thread sleeper = new Thread(null, released::acquireUninterruptibly, "sleeper", stackBytes);
                    sleeper.setDaemon(true);
                    sleeper.start();
                }
            } catch (OutOfMemoryError noMoreOfThatSize) {
                // This is the state that we want.
            }
        }
        int sleepers = started;
        return () -> released.release(sleepers);
    }

    /** A jar stays open, but these tests' classes lie in folders, from which none can be loaded without a descriptor. */
    private static void loadClasses() throws IOException, ClassNotFoundException {
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Path folder = Path.of(entry);
            if (!Files.isDirectory(folder) || Files.exists(folder.resolve("io/sluice/producer/hazards"))) continue;
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.toList()) {
                    String name = folder.relativize(file).toString().replace('/', '.');
                    if (name.endsWith(".class") && !name.contains("-") && !name.startsWith("io.sluice.broker")) {
                        Class.forName(name.substring(0, name.lastIndexOf('.')), false, Starved.class.getClassLoader());
                    }
                }
            }
        }
    }

    private static AutoCloseable takeDescriptors() throws IOException, ClassNotFoundException {
        loadClasses();
        List<FileInputStream> files = new ArrayList<>();
        try {
            while (true) files.add(new FileInputStream("/dev/null"));
        } catch (IOException noMore) {
            return () -> {
                for (FileInputStream file : files) file.close();
            };
        }
    }

    private static AutoCloseable takeDirectMemory() {
        List<ByteBuffer> buffers = new ArrayList<>();
        try {
            while (true) buffers.add(ByteBuffer.allocateDirect(4096));
        } catch (OutOfMemoryError noMore) {
            return buffers::clear;
        }
    }
}
