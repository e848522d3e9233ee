package io.sluice.producer.internal.accumulator;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import io.sluice.producer.internal.config.TopicSettings;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/** Codec state and scratch space, reused from batch to batch. One thread at a time. */
final class CompressionScratch implements AutoCloseable {
    private final Map<Codec, Map<Integer, Compressor>> compressorsByLevel = new EnumMap<>(Codec.class);
    private byte[] input = {};
    private byte[] output = {};

    /** Compresses a sealed batch in one call, and leaves the result in the batch's own chunks. */
    void compress(Batch batch) {
        TopicQueues topic = batch.queue.topic();
        Compressor compressor = compressorFor(topic.settings());
        int rawBytes = gather(batch.body);
        output = atLeast(output, compressor.maxCompressedBytes(rawBytes));
        int compressedBytes = compressor.compress(input, 0, rawBytes, output, 0);
        batch.body.overwrite(output, compressedBytes);
        topic.sizing().onCompressed(rawBytes, compressedBytes);
    }

    /** A ready batch's records, valid until this workbench is used again. */
    ByteBuffer uncompressedCopyOf(Batch batch) {
        int storedBytes = gather(batch.body);
        Codec codec = batch.queue.topic().settings().codec();
        return codec.decompress(ByteBuffer.wrap(input, 0, storedBytes), batch.body.rawBytes());
    }

    @Override
    public void close() {
        compressorsByLevel.values().forEach(byLevel -> byLevel.values().forEach(Compressor::close));
    }

    private int gather(BatchBody body) {
        input = atLeast(input, body.storedBytes());
        body.copyTo(input);
        return body.storedBytes();
    }

    private Compressor compressorFor(TopicSettings settings) {
        return compressorsByLevel
                .computeIfAbsent(settings.codec(), codec -> new HashMap<>())
                .computeIfAbsent(settings.level(), settings.codec()::newCompressor);
    }

    private static byte[] atLeast(byte[] scratch, int bytes) {
        return scratch.length >= bytes ? scratch : new byte[Math.max(bytes, bytes + bytes / 8)];
    }
}
