package io.sluice.cli.internal.input;

import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.Terminal;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.util.concurrent.atomic.AtomicLong;

/** A source that is being read. Its bytes pass through decompression, the splitting of a JSON array, and {@link LineReader}. */
public final class OpenSource implements Closeable {
    private final Source source;
    private final ReadableByteChannel channel;
    private final Terminal terminal;
    private final AtomicLong bytesRead;
    private InputStream stream = new ChannelStream();

    OpenSource(Source source, ReadableByteChannel channel, Terminal terminal, AtomicLong bytesRead) {
        this.source = source;
        this.channel = channel;
        this.terminal = terminal;
        this.bytesRead = bytesRead;
    }

    /** Call it once. It waits for the first bytes, to see what kind of file this is. */
    public LineReader lines(Framing framing, boolean isJson, int maxLineBytes) throws IOException {
        // Between delimiters of the user's choice, the first record may itself be compressed.
        if (framing.isText() || (framing != Framing.WHOLE && source.isNamedAsCompressed())) {
            stream = FileKinds.decompressed(stream);
        }
        if (framing.isText()) {
            Lookahead contents = new Lookahead(stream);
            stream = contents;
            FileKinds.requireLines(contents);
            if (isJson && JsonArrayLines.isArray(contents, maxLineBytes)) {
                terminal.note(
                        Escaped.of(source.name()) + " is a JSON array: each item is a record, and counts as a line.");
                stream = new JsonArrayLines(contents);
            }
        }
        return new LineReader(stream, framing, maxLineBytes);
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
        public long skip(long count) throws IOException {
            if (source.size() < 0 || !(channel instanceof FileChannel file)) return super.skip(count);
            long skipped = Math.max(0, Math.min(count, file.size() - file.position()));
            file.position(file.position() + skipped);
            bytesRead.addAndGet(skipped);
            return skipped;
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
