package io.sluice.compression.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/** One LZ4 frame of independent blocks: brokers refuse linked ones. */
final class Lz4Format implements Compressor {
    /** Magic; version 1 with independent blocks; 64 KiB blocks; the checksum of those two bytes. */
    private static final byte[] HEADER = {0x04, 0x22, 0x4d, 0x18, 0x60, 0x40, (byte) 0x82};

    private static final int BLOCK_BYTES = 64 * 1024;
    private static final int STORED_FLAG = 0x8000_0000;
    private static final int END_MARK = 0;

    private static volatile @Nullable LZ4Factory chosenFactory;

    private final LZ4Compressor blockCompressor;

    Lz4Format(int level) {
        // In Kafka's settings the default level means the fast compressor, and every other level the thorough one.
        LZ4Factory factory = factory();
        blockCompressor = level == Codec.LZ4.defaultLevel() ? factory.fastCompressor() : factory.highCompressor(level);
    }

    /**
     * Native code wherever it loads. Left to itself, lz4-java tries that only in the system class loader, which rules out
     * Spring Boot's jars and the Java agent.
     */
    private static LZ4Factory factory() {
        LZ4Factory factory = chosenFactory;
        if (factory != null) return factory;
        try {
            factory = LZ4Factory.nativeInstance();
        } catch (LinkageError | AssertionError | RuntimeException noNativeCode) {
            factory = LZ4Factory.fastestJavaInstance();
        }
        chosenFactory = factory;
        return factory;
    }

    @Override
    public int maxCompressedBytes(int sourceBytes) {
        // A block that grew is stored instead, so only one at a time needs room to grow.
        long lengths = (sourceBytes / BLOCK_BYTES + 2L) * Integer.BYTES;
        int growth = blockCompressor.maxCompressedLength(BLOCK_BYTES) - BLOCK_BYTES;
        return Math.toIntExact(HEADER.length + lengths + sourceBytes + growth);
    }

    @Override
    public int compress(byte[] source, int sourceOffset, int sourceBytes, byte[] target, int targetOffset) {
        System.arraycopy(HEADER, 0, target, targetOffset, HEADER.length);
        int position = targetOffset + HEADER.length;
        for (int done = 0; done < sourceBytes; done += BLOCK_BYTES) {
            int blockBytes = Math.min(BLOCK_BYTES, sourceBytes - done);
            position = writeBlock(source, sourceOffset + done, blockBytes, target, position);
        }
        Ints.putLittleEndian(target, position, END_MARK);
        return position + Integer.BYTES - targetOffset;
    }

    private int writeBlock(byte[] source, int sourceOffset, int blockBytes, byte[] target, int position) {
        int start = position + Integer.BYTES;
        int size = blockCompressor.compress(source, sourceOffset, blockBytes, target, start, target.length - start);
        if (size < blockBytes) {
            Ints.putLittleEndian(target, position, size);
            return start + size;
        }
        Ints.putLittleEndian(target, position, blockBytes | STORED_FLAG);
        System.arraycopy(source, sourceOffset, target, start, blockBytes);
        return start + blockBytes;
    }

    static ByteBuffer decompress(ByteBuffer source, int maxBytes) throws IOException {
        try (InputStream stream = new LZ4FrameInputStream(
                Streams.of(source),
                factory().safeDecompressor(),
                XXHashFactory.fastestInstance().hash32(),
                /* readSingleFrame= */ true)) {
            return Streams.drain(stream, source.remaining(), maxBytes);
        }
    }
}
