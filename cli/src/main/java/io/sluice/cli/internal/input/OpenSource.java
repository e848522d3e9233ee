package io.sluice.cli.internal.input;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ReadableByteChannel;
import java.util.concurrent.atomic.AtomicLong;

/** A source that is being read. Its bytes pass through decompression, the splitting of a JSON array, and {@link LineReader}. */
public final class OpenSource implements Closeable {
    private static final int BUFFER_BYTES = 32 << 10;

    private final Source source;
    private final ReadableByteChannel channel;
    private final AtomicLong bytesRead;
    private InputStream stream = new ChannelStream();
    private boolean isCompressed;

    OpenSource(Source source, ReadableByteChannel channel, AtomicLong bytesRead) {
        this.source = source;
        this.channel = channel;
        this.bytesRead = bytesRead;
    }

    /** Call it once. It waits for the first bytes, to see what kind of file this is. */
    public LineReader lines(Framing framing, boolean isJson, int maxLineBytes) throws IOException {
        // Between delimiters of the user's choice, the first record may itself be compressed.
        if (framing.isText() || (framing != Framing.WHOLE && source.isNamedAsCompressed())) decompress();
        if (framing.isText()) {
            BufferedInputStream contents = buffered();
            FileHead head = new FileHead(contents);
            head.requireLines();
            contents.skipNBytes(head.markBytes());
            if (isJson && JsonArrayLines.isArray(contents, maxLineBytes)) stream = new JsonArrayLines(contents);
        }
        return new LineReader(stream, framing, maxLineBytes);
    }

    private void decompress() throws IOException {
        BufferedInputStream raw = buffered();
        FileHead head = new FileHead(raw);
        if (head.isGzip()) {
            stream = new GzipMembers(raw);
        } else if (head.isZstd()) {
            stream = new ZstdFrames(raw);
        }
        isCompressed = head.isGzip() || head.isZstd();
    }

    /** Reads as large as the buffer bypass it, so the reader of lines pays for no copy. */
    private BufferedInputStream buffered() {
        BufferedInputStream buffered =
                stream instanceof BufferedInputStream already ? already : new BufferedInputStream(stream, BUFFER_BYTES);
        stream = buffered;
        return buffered;
    }

    public boolean isJsonArray() {
        return stream instanceof JsonArrayLines;
    }

    public boolean isCompressed() {
        return isCompressed;
    }

    /** Takes in nothing more. The lines that were taken in can still be read, up to a {@link ClosedChannelException}. */
    public void stopReading() throws IOException {
        channel.close();
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            stream.close();
        }
    }

    /** Unlike the JDK's adapter, it keeps bytes that arrived together with an interrupt. */
    private final class ChannelStream extends BlockStream {
        ChannelStream() {
            super(InputStream.nullInputStream());
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            ByteBuffer target = ByteBuffer.wrap(into, offset, length);
            try {
                if (channel.read(target) < 0) return -1;
            } catch (ClosedChannelException e) {
                if (target.position() == offset) throw e;
            }
            bytesRead.addAndGet(target.position() - offset);
            return target.position() - offset;
        }
    }
}
