package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.disk.Siblings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Shares out the lesser of {@code spool.max.bytes} and what the file system has. New records may not take it all,
 * because emptying the spool takes room too: for cursors, copies, placed records and dead letters. Part of that room is
 * held on disk by a {@link DiskReserve}.
 */
final class DiskSpace {
    private static final long MIN_SEGMENT_BYTES = 1024;
    private static final long USUAL_SEGMENT_BYTES = 16 << 20;
    private static final long MAX_SEGMENT_BYTES = 256 << 20;
    private static final int MAX_WRITE_BYTES = 4 << 20;

    /** Room for two cursors, as the old one goes only after the new one is written. */
    private static final int CURSOR_BYTES_PER_QUEUE = 400;

    /** The reserve gives up a few blocks more than a write needs, and no more, since another program may take them. */
    private static final int RELEASE_MARGIN_BYTES = 16 * 1024;

    private final Disk disk;
    private final Siblings siblings;
    private final DiskReserve reserve;
    private final Collection<QueueIndex> queues;
    private final long maxBytes;
    private final int maxBatchBytes;
    private long capacityBytes;

    /** Of this log, without its reserve. */
    private long usedBytes;

    DiskSpace(Disk disk, long maxBytes, int maxBatchBytes, Collection<QueueIndex> queues) {
        this.disk = disk;
        this.siblings = disk.siblings();
        this.reserve = new DiskReserve(disk);
        this.queues = queues;
        this.maxBytes = maxBytes;
        this.maxBatchBytes = maxBatchBytes;
    }

    /** Looks again, since others fill the disk too, and an operator may have taken files away. */
    Map<String, Long> measure() throws IOException {
        Map<String, Long> files = disk.list();
        reserve.onMeasured(files.getOrDefault(DiskReserve.FILE, 0L));
        usedBytes = 0;
        add(bytesOfLog(files) - reserve.bytes());
        capacityBytes = Math.min(maxBytes, usedBytes + siblings.bytes() + Math.min(maxBytes, usableBytes()));
        return files;
    }

    /** What a log's own files take, among these. */
    static long bytesOfLog(Map<String, Long> files) {
        return files.entrySet().stream()
                .filter(file -> Segment.named(file.getKey()) != null
                        || Segment.isIndex(file.getKey())
                        || file.getKey().equals(DeadLetters.FILE)
                        || file.getKey().equals(DiskReserve.FILE))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    /** Appends new records, which never draw on the reserve. */
    void appendNew(String file, long size, List<ByteBuffer> bytes) throws IOException {
        append(file, size, bytes, false);
    }

    /** Appends what helps the backlog to leave. On a full disk the reserve makes room for it. */
    void appendForBacklog(String file, long size, List<ByteBuffer> bytes) throws IOException {
        append(file, size, bytes, true);
    }

    /** Appends what the spool can do without, and returns false if that would leave it no room to work. */
    boolean appendIfSpare(String file, long size, List<ByteBuffer> bytes) throws IOException {
        if (sizeOf(bytes) > roomToWork() - writeBytes()) return false;
        try {
            appendNew(file, size, bytes);
            return true;
        } catch (WriteRefusedException refused) {
            return false;
        }
    }

    void delete(String file, long size) throws IOException {
        disk.delete(file);
        add(-size);
    }

    /**
     * Makes the reserve large enough for the backlog and so many bytes more: up to a segment, and the queues' cursors.
     *
     * @throws WriteRefusedException if the disk has no room for it
     */
    void holdReserve(long moreBytes) throws IOException {
        long blocks = (usedBytes + moreBytes) / DiskReserve.BLOCK_BYTES + 1;
        long segmentBytesIfFull = Math.min(segmentBytes(), Math.max(USUAL_SEGMENT_BYTES, usedBytes / 256));
        long wantedBytes = Math.min(segmentBytesIfFull, blocks * DiskReserve.BLOCK_BYTES) + cursorBytes();
        try {
            reserve.growTo(Math.min(wantedBytes, freeBytes() - moreBytes));
        } finally {
            add(0);
        }
    }

    /** For a log that is closed with no records. */
    void deleteReserve() throws IOException {
        reserve.delete();
        add(0);
    }

    long usedBytes() {
        return usedBytes;
    }

    /** What the file system would still take, whatever the limit. */
    long usableBytes() throws IOException {
        return Math.min(disk.usableBytes(), Long.MAX_VALUE / 4) + reserve.bytes();
    }

    long capacityBytes() {
        return capacityBytes;
    }

    boolean isLimitedByFileSystem() {
        return capacityBytes < maxBytes && capacityBytes < Long.MAX_VALUE / 4;
    }

    /** Logs that share a directory have smaller segments, since each has one that holds settled records. */
    long segmentBytes() {
        return Math.max(MIN_SEGMENT_BYTES, unsharedSegmentBytes() / siblings.openLogs());
    }

    /** About how much to write at a time, so that a segment does not end far past its size. */
    int writeBytes() {
        return (int) Math.min(MAX_WRITE_BYTES, segmentBytes() / 2);
    }

    /** How many bytes of new records the producer may accept. */
    long roomToAccept() {
        return roomToWork() - 3 * unsharedSegmentBytes() / 2 - Math.min(maxBatchBytes, capacityBytes / 8);
    }

    /** A little more, for records that were accepted just before cursors took some of their room. */
    long roomToAppend() {
        return roomToAccept() + unsharedSegmentBytes() / 2;
    }

    /** What is left after this is for cursors alone. */
    long roomToWork() {
        return freeBytes() - unsharedSegmentBytes() / 2 - cursorBytes();
    }

    /**
     * For work without which no record could leave: half of what the limit leaves beside the cursors, so that the next such
     * step finds room too. Only a spool that is over its limit already, since that was lowered, goes by the file system.
     */
    long roomToOverdraw() throws IOException {
        return (freeBytes() < 0 ? usableBytes() : freeBytes() - cursorBytes()) / 2;
    }

    /** A sixteenth of a small spool; for a large one, enough to keep the number of files down. */
    private long unsharedSegmentBytes() {
        long small = Math.max(MIN_SEGMENT_BYTES, Math.min(USUAL_SEGMENT_BYTES, capacityBytes / 16));
        return Math.max(small, Math.min(MAX_SEGMENT_BYTES, capacityBytes / 256));
    }

    private long freeBytes() {
        return capacityBytes - usedBytes - siblings.bytes();
    }

    private long cursorBytes() {
        return Math.min(capacityBytes / 4, (long) queues.size() * CURSOR_BYTES_PER_QUEUE);
    }

    /** The bytes are counted before they are written, so that another log cannot take the same room meanwhile. */
    private void append(String file, long size, List<ByteBuffer> bytes, boolean mayUseReserve) throws IOException {
        long count = sizeOf(bytes);
        add(count);
        try {
            if (!mayUseReserve && freeBytes() < 0) {
                throw new WriteRefusedException(new IOException("another producer has taken the last room"));
            }
            reserve.shrinkTo(maxBytes - usedBytes - siblings.bytes());
            appendOrRelease(file, size, bytes, mayUseReserve ? count + RELEASE_MARGIN_BYTES : 0);
        } catch (WriteRefusedException refused) {
            add(-count);
            throw refused;
        }
    }

    private void appendOrRelease(String file, long size, List<ByteBuffer> bytes, long releasableBytes)
            throws IOException {
        while (true) {
            try {
                WriteRefusedException.appendOrUndo(disk, file, size, bytes);
                return;
            } catch (WriteRefusedException refused) {
                if (releasableBytes == 0 || reserve.bytes() == 0) throw refused;
                reserve.shrinkTo(reserve.bytes() - releasableBytes);
            }
        }
    }

    private void add(long bytes) {
        usedBytes += bytes;
        siblings.publishBytes(usedBytes + reserve.bytes());
    }

    private static long sizeOf(List<ByteBuffer> bytes) {
        long count = 0;
        for (ByteBuffer part : bytes) count += part.remaining();
        return count;
    }
}
