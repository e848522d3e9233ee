package io.sluice.compression.internal;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** One standard zstd frame. */
final class ZstdFormat implements Compressor {
    private final ZstdCompressCtx context = new ZstdCompressCtx();

    ZstdFormat(int level) {
        context.setLevel(level);
    }

    @Override
    public int maxCompressedBytes(int sourceBytes) {
        return Math.toIntExact(Zstd.compressBound(sourceBytes));
    }

    @Override
    public int compress(byte[] source, int sourceOffset, int sourceBytes, byte[] target, int targetOffset) {
        return context.compressByteArray(
                target, targetOffset, target.length - targetOffset, source, sourceOffset, sourceBytes);
    }

    @Override
    public void close() {
        context.close();
    }

    /** Streams, because Apache's client leaves the content size out of its frames. */
    static ByteBuffer decompress(ByteBuffer source, int maxBytes) throws IOException {
        try (InputStream stream = new ZstdInputStreamNoFinalizer(Streams.of(source), RecyclingBufferPool.INSTANCE)) {
            return Streams.drain(stream, source.remaining(), maxBytes);
        }
    }
}
