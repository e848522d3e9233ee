package io.sluice.jmh.internal;

import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The encoded records of a batch that all but fills the default {@code batch.size} of 256 KiB. */
final class FullBatch {
    static final int RECORDS = 2_150;
    static final int CAPACITY_BYTES = 256 << 10;

    /** A benchmark takes so many in turn, since a batch reaches a thread from another core, not from its own cache. */
    static final int IN_TURN = 32;

    private static final int CHUNK_BYTES = 64 << 10;
    private static final long TIMESTAMP = 1_700_000_000_000L;

    private final byte[] encoded;

    private FullBatch(Orders orders, int first) {
        byte[] buffer = new byte[CAPACITY_BYTES];
        int bytes = 0;
        for (int i = 0; i < RECORDS; i++) {
            byte[] key = orders.key(first + i);
            byte[] value = orders.value(first + i);
            bytes = RecordEncoder.write(
                    buffer, bytes, i, 0, RecordEncoder.payloadSize(key, value, null), key, value, null);
        }
        encoded = Arrays.copyOf(buffer, bytes);
    }

    static FullBatch[] several() {
        Orders orders = new Orders();
        FullBatch[] batches = new FullBatch[IN_TURN];
        Arrays.setAll(batches, index -> new FullBatch(orders, index * RECORDS));
        return batches;
    }

    /** The records in pieces the size of the producer's largest chunk. */
    List<ByteBuffer> chunks() {
        List<ByteBuffer> chunks = new ArrayList<>();
        for (int from = 0; from < encoded.length; from += CHUNK_BYTES) {
            chunks.add(ByteBuffer.wrap(encoded, from, Math.min(CHUNK_BYTES, encoded.length - from)));
        }
        return chunks;
    }

    /** The header, whose checksum covers the records, and then the chunks. */
    List<ByteBuffer> checksummed() {
        List<ByteBuffer> parts = chunks();
        BatchHeader header = BatchHeader.forProduce(Codec.NONE, false, RECORDS, TIMESTAMP, TIMESTAMP, 1, (short) 0, 0);
        parts.add(0, header.encode(parts));
        return parts;
    }

    /** Returns how many bytes it copied. */
    int copyTo(byte[] destination) {
        System.arraycopy(encoded, 0, destination, 0, encoded.length);
        return encoded.length;
    }
}
