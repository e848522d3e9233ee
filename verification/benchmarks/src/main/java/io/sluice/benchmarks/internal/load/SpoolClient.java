package io.sluice.benchmarks.internal.load;

import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.Callback;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.ClassPaths;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;

/** Sluice with a spool in a directory of its own, on the disk that holds the project. */
final class SpoolClient implements Client {
    private static final long MAX_BYTES = 2L << 30;

    final Producer<byte[], byte[]> producer;

    SpoolClient(Workload workload, Path directory) {
        Map<String, Object> settings = workload.setting("spool.dir", directory)
                .setting("spool.max.bytes", MAX_BYTES)
                .settings();
        producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** It is removed when the JVM ends. */
    static Path newDirectory() throws IOException {
        Path directory =
                Files.createTempDirectory(ClassPaths.projectRoot().resolve("verification/benchmarks/target"), "spool");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            empty(directory);
            directory.toFile().delete();
        }));
        return directory;
    }

    static void empty(Path directory) {
        for (File file : Objects.requireNonNull(directory.toFile().listFiles())) file.delete();
    }

    @Override
    public Outlet outlet(OutcomeListener listener) {
        Callback callback = (metadata, failure) -> listener.onOutcome(failure);
        return (topic, partition, key, value) ->
                producer.send(new ProducerRecord<>(topic, partition, key, value), callback);
    }

    /** Waits for Kafka, not only for the disk, so that a run does all the work that one without a spool does. */
    @Override
    public void flush() {
        if (!producer.awaitBacklog(Await.LIMIT)) {
            throw new IllegalStateException("Stuck: " + producer.partitionStatus());
        }
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
