package io.sluice.compression.internal;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import com.github.luben.zstd.util.Native;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One standard zstd frame, with no content size. Told the size, zstd picks other parameters, which made some batches of
 * JSON 4% larger than Apache's client makes them; so the input is streamed in, as it is there.
 *
 * <p>The library's other way of streaming takes only direct buffers, which a container may be short of. This one works on
 * arrays, and keeps its native context from one frame to the next.
 */
final class ZstdFormat implements Compressor {
    private final FrameTarget target = new FrameTarget();
    private final int level;
    private @Nullable ZstdOutputStreamNoFinalizer stream;

    ZstdFormat(int level) {
        this.level = level;
        Native.load();
    }

    @Override
    public int maxCompressedBytes(int sourceBytes) {
        return Math.toIntExact(Zstd.compressBound(sourceBytes));
    }

    @Override
    public int compress(byte[] source, int sourceOffset, int sourceBytes, byte[] into, int intoOffset) {
        target.aimAt(into, intoOffset);
        boolean isWhole = false;
        try {
            if (stream == null) {
                stream = new ZstdOutputStreamNoFinalizer(target, level).setCloseFrameOnFlush(true);
            }
            stream.write(source, sourceOffset, sourceBytes);
            stream.flush();
            isWhole = true;
            return target.position - intoOffset;
        } catch (IOException e) {
            if (e instanceof ZstdIOException zstd && zstd.getErrorCode() == Zstd.errMemoryAllocation()) {
                throw new OutOfMemoryError("zstd could not allocate native memory");
            }
            throw new UncheckedIOException(e);
        } finally {
            target.aimAt(null, 0);
            if (!isWhole) close(); // the next frame must not continue one that was left unfinished
        }
    }

    @Override
    public void close() {
        try {
            if (stream != null) stream.close();
        } catch (IOException unfinishedFrame) {
            // The native context has been freed all the same, and nobody wants the frame.
        } finally {
            stream = null;
        }
    }

    static ByteBuffer decompress(ByteBuffer source, int maxBytes) throws IOException {
        try (InputStream stream = new ZstdInputStreamNoFinalizer(Streams.of(source), RecyclingBufferPool.INSTANCE)) {
            return Streams.drain(stream, source.remaining(), maxBytes);
        }
    }

    /** The array that the present frame goes to. Between frames, whatever is written is dropped. */
    private static final class FrameTarget extends OutputStream {
        private byte @Nullable [] frame;
        private int position;

        void aimAt(byte @Nullable [] array, int offset) {
            frame = array;
            position = offset;
        }

        @Override
        public void write(int oneByte) {
            if (frame != null) frame[position++] = (byte) oneByte;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            if (frame == null) return;
            System.arraycopy(bytes, offset, frame, position, length);
            position += length;
        }
    }
}
