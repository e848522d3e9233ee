package io.sluice.cli.internal.produce;

import io.sluice.producer.ProducerConfig;
import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.Settings;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** How large a line, a batch and the buffer may be. */
final class SizeLimits {
    /** An envelope may spend six characters on a byte. */
    private static final int LINE_BYTES_PER_RECORD_BYTE = 8;

    /** Parsing a line makes several copies of it. */
    private static final int HEAP_BYTES_PER_LINE_BYTE = 16;

    private static final int MAX_LINE_BYTES = 1 << 30;

    /**
     * A file is read faster than any broker takes it, so the buffer is always full. Each garbage collection copies the
     * futures of all records in it, so a small buffer is faster than the producer's default.
     */
    private static final int BUFFER_BYTES = 8 << 20;

    /** The producer's default, but once it is set, keyless records fill a whole batch before they move on. */
    private static final int BATCH_BYTES = 256 << 10;

    private static final Set<String> SIZE_SETTINGS =
            Set.of("buffer.memory", "batch.size", "max.request.size", "message.max.bytes");

    private SizeLimits() {}

    /** These sizes must fit one another, so a user who sets any of them gets the producer's defaults for the rest. */
    static void addDefaults(Map<String, Object> settings) {
        if (settings.keySet().stream().noneMatch(name -> SIZE_SETTINGS.contains(name.toLowerCase(Locale.ROOT)))) {
            settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, BUFFER_BYTES);
            settings.put(ProducerConfig.BATCH_SIZE_CONFIG, BATCH_BYTES);
        }
    }

    static int maxLineBytes(Map<String, Object> settings) {
        // Only these are parsed here, or every warning about the settings would be logged twice.
        Map<String, Object> sizing = new HashMap<>();
        settings.forEach((name, value) -> {
            if (name.equalsIgnoreCase("max.request.size")
                    || name.equalsIgnoreCase("message.max.bytes")
                    || name.startsWith("config.providers")) {
                sizing.put(name, value);
            }
        });
        sizing.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, "localhost:9092");
        long recordBytes = Settings.parse(sizing).get(BatchSettings.MAX_REQUEST_SIZE);
        long affordable = Math.min(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_LINE_BYTE, MAX_LINE_BYTES);
        return (int) Math.min(recordBytes * LINE_BYTES_PER_RECORD_BYTE, affordable);
    }
}
