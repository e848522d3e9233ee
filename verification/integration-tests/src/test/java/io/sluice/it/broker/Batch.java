package io.sluice.it.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record batch that a test can get wrong in any way. */
final class Batch {
    private final List<Entry> entries = new ArrayList<>();
    private final long baseTimestamp = System.currentTimeMillis();
    private Codec codec = Codec.NONE;
    private long baseOffset;
    private int flags;
    private int countError;
    private long producerId = -1;
    private short epoch = -1;
    private int sequence = -1;

    /** That many small records with keys. */
    static Batch of(int count) {
        Batch batch = new Batch();
        for (int i = 0; i < count; i++) batch.add("key", new byte[] {(byte) i}, 0);
        return batch;
    }

    /** One record of zeroes, in a batch of exactly this size, which is between 200 and 8000. */
    static Batch ofSize(int batchBytes) {
        int overhead = new Batch().add("key", new byte[200], 0).bytes().remaining() - 200;
        return new Batch().add("key", new byte[batchBytes - overhead], 0);
    }

    Batch add(@Nullable String key, byte[] value, long millisFromNow) {
        entries.add(new Entry(key == null ? null : key.getBytes(UTF_8), value, millisFromNow));
        return this;
    }

    Batch from(long newProducerId, int newEpoch, int newSequence) {
        producerId = newProducerId;
        epoch = (short) newEpoch;
        sequence = newSequence;
        return this;
    }

    Batch compressed(Codec newCodec) {
        codec = newCodec;
        return this;
    }

    Batch flagged(int attributeBits) {
        flags |= attributeBits;
        return this;
    }

    Batch atOffset(long offset) {
        baseOffset = offset;
        return this;
    }

    Batch miscountedBy(int error) {
        countError = error;
        return this;
    }

    long timestamp() {
        return baseTimestamp;
    }

    ByteBuffer bytes() {
        ByteArrayOutputStream records = new ByteArrayOutputStream();
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            int payloadSize = RecordEncoder.payloadSize(entry.key, entry.value, null);
            byte[] record = new byte[RecordEncoder.sizeOf(i, entry.timestampDelta, payloadSize)];
            RecordEncoder.write(record, 0, i, entry.timestampDelta, payloadSize, entry.key, entry.value, null);
            records.writeBytes(record);
        }
        BatchHeader header = new BatchHeader(
                baseOffset,
                -1,
                (short) (codec.id() | flags),
                entries.size() - 1,
                baseTimestamp,
                baseTimestamp
                        + entries.stream()
                                .mapToLong(Entry::timestampDelta)
                                .max()
                                .orElse(0),
                producerId,
                epoch,
                sequence,
                entries.size() + countError);
        try (Compressor compressor = codec.newCompressor(codec.defaultLevel())) {
            byte[] packed = new byte[compressor.maxCompressedBytes(records.size())];
            int length = compressor.compress(records.toByteArray(), 0, records.size(), packed, 0);
            return RecordBatch.of(header, ByteBuffer.wrap(packed, 0, length)).buffer();
        }
    }

    private record Entry(byte @Nullable [] key, byte[] value, long timestampDelta) {}
}
