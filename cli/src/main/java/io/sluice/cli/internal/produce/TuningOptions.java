package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.ClientOptions;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of kafka-console-producer and kcat that each stand for one producer setting. */
final class TuningOptions {
    @Option(
            names = {"-z", "--compression-codec"},
            arity = "0..1",
            fallbackValue = "gzip",
            paramLabel = "CODEC",
            description = "none, gzip, snappy, lz4 or zstd; alone it means gzip.")
    @Nullable
    String codec;

    @Option(
            names = {"--acks", "--request-required-acks"},
            paramLabel = "ACKS",
            description = "all (the default), 1 or 0.")
    @Nullable
    String acks;

    @Option(
            names = {"--batch-size", "--max-partition-memory-bytes"},
            paramLabel = "BYTES",
            description = "Sets batch.size.")
    @Nullable
    String batchSize;

    @Option(names = "--timeout", paramLabel = "MS", description = "Sets linger.ms.")
    @Nullable
    String linger;

    @Option(
            names = "--max-block-ms",
            paramLabel = "MS",
            description =
                    "How long to wait for the cluster; unless set, delivery.timeout.ms if that is set, else 60000.")
    @Nullable
    String maxBlock;

    @Option(names = "--max-memory-bytes", hidden = true)
    @Nullable
    String bufferMemory;

    @Option(names = "--message-send-max-retries", hidden = true)
    @Nullable
    String retries;

    @Option(names = "--metadata-expiry-ms", hidden = true)
    @Nullable
    String metadataMaxAge;

    @Option(names = "--request-timeout-ms", hidden = true)
    @Nullable
    String requestTimeout;

    @Option(names = "--retry-backoff-ms", hidden = true)
    @Nullable
    String retryBackoff;

    @Option(names = "--socket-buffer-size", hidden = true)
    @Nullable
    String sendBuffer;

    void applyTo(Map<String, Object> settings) {
        put(settings, "compression.type", codec);
        put(settings, "acks", acks);
        put(settings, "batch.size", batchSize);
        put(settings, "linger.ms", linger);
        put(settings, "max.block.ms", maxBlock);
        put(settings, "buffer.memory", bufferMemory);
        put(settings, "retries", retries);
        put(settings, "metadata.max.age.ms", metadataMaxAge);
        put(settings, "request.timeout.ms", requestTimeout);
        put(settings, "retry.backoff.ms", retryBackoff);
        put(settings, "send.buffer.bytes", sendBuffer);
    }

    private static void put(Map<String, Object> settings, String name, @Nullable String value) {
        if (value != null) ClientOptions.set(settings, name, value);
    }
}
