package io.sluice.spool.internal.format;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.SegmentFormat.Head;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Walks one segment from its start. Whatever the bytes are, it finds every entry that is whole and says where the rest
 * lies, in time that is linear in the file's size and in a fixed amount of memory.
 */
public final class SegmentReader {
    private static final int WINDOW_BYTES = 64 * 1024;

    /** After a large body the next is likely large too, so only a head's worth is read. */
    private static final int LARGE_BODY_BYTES = WINDOW_BYTES / 4;

    /** Hears of a segment's contents, in order. */
    public interface Visitor {
        /** Whether to read this entry's body now and check it. */
        boolean checksBodyOf(Entry entry);

        void onEntry(Head head, long offset) throws IOException;

        /**
         * These bytes are no entry, or a spoilt one.
         *
         * @param isUnfinished whether they end the file and look as an interrupted write leaves them
         */
        void onBadBytes(long offset, long length, boolean isUnfinished) throws IOException;
    }

    private final Disk disk;
    private final String file;
    private final long number;
    private final long size;
    private final ByteBuffer window = ByteBuffer.allocate(WINDOW_BYTES).limit(0);
    private long windowOffset;
    private int readAheadBytes = WINDOW_BYTES;

    public SegmentReader(Disk disk, String file, long number, long size) {
        this.disk = disk;
        this.file = file;
        this.number = number;
        this.size = size;
    }

    /** Throws if the segment is in a newer format. */
    public void checkVersion() throws IOException {
        ByteBuffer start = ByteBuffer.allocate(SegmentFormat.PREAMBLE_BYTES);
        disk.read(file, 0, start);
        int version = SegmentFormat.versionOf(start.flip());
        if (version > SegmentFormat.VERSION) {
            throw new IOException(file + " is in format " + version + ", and this release reads up to format "
                    + SegmentFormat.VERSION + "; use a newer release of Sluice");
        }
    }

    public void read(Visitor visitor) throws IOException {
        boolean hasPreamble = SegmentFormat.versionOf(at(0, SegmentFormat.PREAMBLE_BYTES)) == SegmentFormat.VERSION;
        long offset = hasPreamble ? SegmentFormat.PREAMBLE_BYTES : 0;
        while (offset < size) {
            Head head = headAt(offset);
            if (head == null) {
                offset = skipBadBytes(offset, visitor);
            } else if (head.entryBytes() > size - offset) {
                visitor.onBadBytes(offset, size - offset, true);
                return;
            } else {
                if (visitor.checksBodyOf(head.entry()) && !hasIntactBody(head, offset)) {
                    visitor.onBadBytes(offset, head.entryBytes(), false);
                } else {
                    visitor.onEntry(head, offset);
                }
                readAheadBytes = head.bodyBytes() > LARGE_BODY_BYTES ? SegmentFormat.MAX_HEAD_BYTES : WINDOW_BYTES;
                offset += head.entryBytes();
            }
        }
    }

    private long skipBadBytes(long from, Visitor visitor) throws IOException {
        readAheadBytes = WINDOW_BYTES;
        long left = size - from;
        boolean isCutShort = left < SegmentFormat.FIXED_BYTES
                || left < SegmentFormat.claimedHeadBytes(at(from, SegmentFormat.MAX_HEAD_BYTES));
        boolean isBlank = true;
        long next = from;
        do {
            ByteBuffer bytes = at(next++, 1);
            isBlank &= !bytes.hasRemaining() || bytes.get() == 0;
        } while (next < size && headAt(next) == null);
        visitor.onBadBytes(from, next - from, next == size && (isCutShort || isBlank));
        return next;
    }

    private @Nullable Head headAt(long offset) throws IOException {
        return SegmentFormat.decodeHead(at(offset, SegmentFormat.MAX_HEAD_BYTES), number, offset);
    }

    private boolean hasIntactBody(Head head, long offset) throws IOException {
        CRC32C checksum = new CRC32C();
        long end = offset + head.entryBytes();
        for (long from = offset + head.headBytes(); from < end; from += WINDOW_BYTES) {
            int wanted = (int) Math.min(WINDOW_BYTES, end - from);
            ByteBuffer bytes = at(from, wanted);
            checksum.update(bytes.slice(bytes.position(), Math.min(wanted, bytes.remaining())));
        }
        return (int) checksum.getValue() == head.bodyChecksum();
    }

    /** The window, positioned at an offset, with at least that many bytes after it unless the file ends first. */
    private ByteBuffer at(long offset, int wantedBytes) throws IOException {
        if (offset < windowOffset || Math.min(size, offset + wantedBytes) > windowOffset + window.limit()) {
            window.clear().limit((int) Math.min(size - offset, Math.max(wantedBytes, readAheadBytes)));
            disk.read(file, offset, window);
            if (window.hasRemaining()) throw new EOFException(file + " shrank while it was being read");
            window.flip();
            windowOffset = offset;
        }
        return window.position((int) (offset - windowOffset));
    }
}
