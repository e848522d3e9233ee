package io.sluice.producer.internal.accumulator;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import io.sluice.compression.internal.Compressors;
import java.nio.ByteBuffer;

/** Codec state and scratch space, reused from batch to batch. One thread at a time. */
final class CompressionScratch implements AutoCloseable {
    private final Compressors compressors = new Compressors();
    private byte[] input = {};
    private byte[] output = {};

    /**
     * Compresses a sealed batch in one call, and leaves the result in the batch's own chunks.
     *
     * @return false, with the batch unchanged, if the codec could not get memory, which for most codecs is native memory
     */
    boolean compress(ProducerBatch batch) {
        TopicQueues topic = batch.queue.topic();
        int rawBytes = gather(batch.body);
        Compressor compressor;
        try {
            compressor =
                    compressors.get(topic.settings().codec(), topic.settings().level());
        } catch (OutOfMemoryError noRoomForCodec) {
            return false;
        }
        output = atLeast(output, compressor.maxCompressedBytes(rawBytes));
        int compressedBytes;
        try {
            compressedBytes = compressor.compress(input, 0, rawBytes, output, 0);
        } catch (OutOfMemoryError noRoomForCodec) {
            close();
            return false;
        }
        batch.body.overwrite(output, compressedBytes);
        topic.sizing().onCompressed(rawBytes, compressedBytes);
        return true;
    }

    /** A ready batch's records, valid until this is used again. */
    ByteBuffer uncompressedCopyOf(ProducerBatch batch) {
        int storedBytes = gather(batch.body);
        Codec codec = batch.queue.topic().settings().codec();
        return codec.decompress(ByteBuffer.wrap(input, 0, storedBytes), batch.body.rawBytes());
    }

    @Override
    public void close() {
        compressors.close();
    }

    private int gather(BatchBody body) {
        input = atLeast(input, body.storedBytes());
        body.copyTo(input);
        return body.storedBytes();
    }

    private static byte[] atLeast(byte[] scratch, int bytes) {
        return scratch.length >= bytes ? scratch : new byte[Math.max(bytes, bytes + bytes / 8)];
    }
}
