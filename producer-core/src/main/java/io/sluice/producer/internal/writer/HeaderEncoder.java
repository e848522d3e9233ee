package io.sluice.producer.internal.writer;

import io.sluice.producer.internal.accumulator.SerializedRecord;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Encodes one record's headers after another's into the same array. */
final class HeaderEncoder {
    /** The count comes first on the wire but is known last, so room is left for the longest. */
    private static final int COUNT_BYTES = 5;

    private static final int LENGTH_BYTES = 5;

    /** Names repeat from record to record, so this many are kept encoded. */
    private static final int MAX_KEPT_NAMES = 256;

    private final Map<String, byte[]> names = new HashMap<>();
    private byte[] encoded = new byte[COUNT_BYTES];
    private int end = COUNT_BYTES;
    private int count;

    /** Adds a header, and gives the record all that have been added. */
    void add(String name, byte @Nullable [] value, SerializedRecord record) {
        byte[] nameBytes = encode(name);
        int valueLength = RecordEncoder.lengthOf(value);
        int neededBytes = Math.toIntExact(2L * LENGTH_BYTES + end + nameBytes.length + valueLength);
        if (neededBytes > encoded.length) {
            encoded = Arrays.copyOf(encoded, Math.max(neededBytes, 2 * encoded.length));
        }
        end = RecordEncoder.writeField(encoded, end, nameBytes, 0, nameBytes.length);
        end = RecordEncoder.writeField(encoded, end, value, 0, valueLength);
        int countBytes = RecordEncoder.writeHeaderCount(encoded, 0, ++count);
        int start = COUNT_BYTES - countBytes;
        System.arraycopy(encoded, 0, encoded, start, countBytes);
        record.setHeaders(encoded, start, end - start);
    }

    void clear(SerializedRecord record) {
        if (count > 0) {
            count = 0;
            end = COUNT_BYTES;
            record.clearHeaders();
        }
    }

    private byte[] encode(String name) {
        byte[] bytes = names.get(Objects.requireNonNull(name, "a header's name"));
        if (bytes == null) {
            if (names.size() == MAX_KEPT_NAMES) {
                names.clear();
            }
            bytes = name.getBytes(StandardCharsets.UTF_8);
            names.put(name, bytes);
        }
        return bytes;
    }
}
