package io.sluice.spool.internal.log;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.protocol.internal.record.RecordEncoder;
import io.sluice.spool.internal.format.BatchShape;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Gathers records from stored batches into a new one. */
final class BatchBuilder {
    private byte[] bytes = new byte[256];
    private int length;
    private int records;
    private Codec codec = Codec.NONE;
    private long baseTimestampMillis;
    private long maxTimestampMillis;

    int records() {
        return records;
    }

    int rawBytes() {
        return length;
    }

    /** The first record decides the codec. */
    void add(BatchShape source, RecordCursor record) {
        long timestampMillis = source.baseTimestampMillis() + record.timestampDelta();
        if (records == 0) {
            codec = source.codec();
            baseTimestampMillis = timestampMillis;
            maxTimestampMillis = timestampMillis;
        }
        int needed = length + RecordEncoder.MAX_PREFIX_BYTES + record.payloadLength();
        if (needed > bytes.length) bytes = Arrays.copyOf(bytes, Math.max(needed, 2 * bytes.length));
        maxTimestampMillis = Math.max(maxTimestampMillis, timestampMillis);
        length = RecordEncoder.write(
                bytes,
                length,
                records++,
                timestampMillis - baseTimestampMillis,
                record.array(),
                record.payloadPosition(),
                record.payloadLength());
    }

    EncodedBatch build(Function<Codec, Compressor> compressors) {
        BatchShape shape = new BatchShape(codec, records, baseTimestampMillis, maxTimestampMillis, length);
        if (codec == Codec.NONE) return new EncodedBatch(shape, List.of(ByteBuffer.wrap(bytes, 0, length)));
        Compressor compressor = compressors.apply(codec);
        byte[] compressed = new byte[compressor.maxCompressedBytes(length)];
        int compressedBytes = compressor.compress(bytes, 0, length, compressed, 0);
        return new EncodedBatch(shape, List.of(ByteBuffer.wrap(Arrays.copyOf(compressed, compressedBytes))));
    }
}
