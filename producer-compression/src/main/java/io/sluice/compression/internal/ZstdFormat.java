package io.sluice.compression.internal;

import com.github.luben.zstd.EndDirective;
import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * One standard zstd frame, with no content size. Told the size, zstd picks other parameters, which made some batches of
 * JSON 4% larger than Apache's client makes them; so the input is streamed in, as it is there.
 */
final class ZstdFormat implements Compressor {
    private static final int STAGING_BYTES = 32 * 1024;

    private final ByteBuffer input = ByteBuffer.allocateDirect(STAGING_BYTES);
    private final ByteBuffer output = ByteBuffer.allocateDirect(STAGING_BYTES);
    private final ZstdCompressCtx context = new ZstdCompressCtx(); // last, so that a failed buffer cannot leak it
    private final int level;

    ZstdFormat(int level) {
        this.level = level;
    }

    @Override
    public int maxCompressedBytes(int sourceBytes) {
        return Math.toIntExact(Zstd.compressBound(sourceBytes));
    }

    @Override
    public int compress(byte[] source, int sourceOffset, int sourceBytes, byte[] target, int targetOffset) {
        // Forgets a frame that an exception left unfinished, and keeps the memory.
        context.reset();
        context.setLevel(level);
        int position = targetOffset;
        for (int done = 0; done < sourceBytes; done += STAGING_BYTES) {
            input.clear()
                    .put(source, sourceOffset + done, Math.min(STAGING_BYTES, sourceBytes - done))
                    .flip();
            while (input.hasRemaining()) {
                context.compressDirectByteBufferStream(output.clear(), input, EndDirective.CONTINUE);
                position = moveOutput(target, position);
            }
        }
        for (boolean ended = false; !ended; position = moveOutput(target, position)) {
            ended = context.compressDirectByteBufferStream(output.clear(), input.limit(0), EndDirective.END);
        }
        return position - targetOffset;
    }

    private int moveOutput(byte[] target, int position) {
        output.get(0, target, position, output.position());
        return position + output.position();
    }

    @Override
    public void close() {
        context.close();
    }

    static ByteBuffer decompress(ByteBuffer source, int maxBytes) throws IOException {
        try (InputStream stream = new ZstdInputStreamNoFinalizer(Streams.of(source), RecyclingBufferPool.INSTANCE)) {
            return Streams.drain(stream, source.remaining(), maxBytes);
        }
    }
}
