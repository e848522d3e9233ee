package io.sluice.protocol.internal.record;

import java.util.Arrays;

/** Gathers records from encoded batches into a new, uncompressed one. This is how batches are split and merged. */
public final class BatchBuilder {
    private byte[] bytes = new byte[256];
    private int length;
    private int records;
    private int largestRecordBytes;
    private long baseTimestampMillis;
    private long maxTimestampMillis;

    /** Copies the record at the cursor, from a batch with this base timestamp. */
    public void add(long sourceBaseTimestampMillis, RecordCursor record) {
        long timestampMillis = sourceBaseTimestampMillis + record.timestampDelta();
        if (records == 0) {
            baseTimestampMillis = timestampMillis;
            maxTimestampMillis = timestampMillis;
        }
        int needed = length + RecordEncoder.MAX_PREFIX_BYTES + record.payloadLength();
        if (needed > bytes.length) bytes = Arrays.copyOf(bytes, Math.max(needed, 2 * bytes.length));
        int end = RecordEncoder.write(
                bytes,
                length,
                records++,
                timestampMillis - baseTimestampMillis,
                record.array(),
                record.payloadPosition(),
                record.payloadLength());
        maxTimestampMillis = Math.max(maxTimestampMillis, timestampMillis);
        largestRecordBytes = Math.max(largestRecordBytes, end - length);
        length = end;
    }

    /** Holds the records in its first {@link #rawBytes} bytes. */
    public byte[] array() {
        return bytes;
    }

    public int rawBytes() {
        return length;
    }

    public int records() {
        return records;
    }

    public int largestRecordBytes() {
        return largestRecordBytes;
    }

    public long baseTimestampMillis() {
        return baseTimestampMillis;
    }

    public long maxTimestampMillis() {
        return maxTimestampMillis;
    }
}
