package io.sluice.benchmarks.internal.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Keys and JSON-like values, made beforehand from a fixed seed, so that every client sends the same bytes. */
public final class Payloads {
    private static final int DISTINCT_KEYS = 8_192;
    // More than the largest batches of 12 partitions hold, so that no codec gains from a value that comes round again.
    private static final int CYCLE_RECORDS = 1 << 17;
    private static final int CYCLE_BYTES = 16 << 20;
    private static final List<String> EVENTS =
            List.of("view", "click", "search", "add", "remove", "checkout", "refund");

    private final byte[][] keys = new byte[CYCLE_RECORDS][];
    private final byte[][] values;
    private final String[] keyTexts;
    private final String[] valueTexts;

    public Payloads(Workload workload) {
        Random random = new Random(1);
        values = new byte[Math.min(CYCLE_RECORDS, Integer.highestOneBit(CYCLE_BYTES / workload.valueBytes()))][];
        Arrays.setAll(values, index -> newValue(random, workload.valueBytes()));
        if (workload.hasKeys()) {
            byte[][] distinct = new byte[DISTINCT_KEYS][];
            Arrays.setAll(distinct, index -> ("user-" + (10_000 + index)).getBytes(US_ASCII));
            Arrays.setAll(keys, index -> distinct[random.nextInt(DISTINCT_KEYS)]);
        }
        keyTexts = workload.isText() ? asText(keys) : new String[0];
        valueTexts = workload.isText() ? asText(values) : new String[0];
    }

    byte @Nullable [] key(int record) {
        return keys[record & (CYCLE_RECORDS - 1)];
    }

    byte[] value(int record) {
        return values[record & (values.length - 1)];
    }

    String keyText(int record) {
        return keyTexts[record & (CYCLE_RECORDS - 1)];
    }

    String valueText(int record) {
        return valueTexts[record & (valueTexts.length - 1)];
    }

    /** One cycle of keyed records as lines of key, tab and value, for a client that is not written in Java. */
    public void writeTo(Path file) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            for (int record = 0; record < CYCLE_RECORDS; record++) {
                out.write(keys[record]);
                out.write('\t');
                out.write(value(record));
                out.write('\n');
            }
        }
    }

    /** An array that comes again gives the same string again, so that strings take no more of the caches than bytes. */
    private static String[] asText(byte[][] arrays) {
        IdentityHashMap<byte[], String> texts = new IdentityHashMap<>();
        return Arrays.stream(arrays)
                .map(array -> texts.computeIfAbsent(array, bytes -> new String(bytes, US_ASCII)))
                .toArray(String[]::new);
    }

    private static byte[] newValue(Random random, int bytes) {
        StringBuilder json = new StringBuilder();
        while (json.length() < bytes) {
            json.append("{\"id\":").append(random.nextInt(100_000_000));
            json.append(",\"event\":\"").append(EVENTS.get(random.nextInt(EVENTS.size())));
            json.append("\",\"item\":\"sku-").append(random.nextInt(5_000));
            json.append("\",\"cents\":").append(random.nextInt(20_000));
            json.append(",\"currency\":\"EUR\",\"session\":\"")
                    .append(Long.toHexString(random.nextLong()))
                    .append("\"}");
        }
        return json.substring(0, bytes).getBytes(US_ASCII);
    }
}
