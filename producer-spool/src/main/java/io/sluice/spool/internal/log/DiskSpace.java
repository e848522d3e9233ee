package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;

/**
 * Shares out the lesser of {@code spool.max.bytes} and what the file system has. New records may not take it all,
 * because emptying the spool takes room too: for cursors, copies, placed records and dead letters.
 */
final class DiskSpace {
    private static final long MIN_SEGMENT_BYTES = 1024;
    private static final long USUAL_SEGMENT_BYTES = 16 << 20;
    private static final long MAX_SEGMENT_BYTES = 256 << 20;
    private static final int MAX_WRITE_BYTES = 4 << 20;

    /** Room for two cursors, as the old one goes only after the new one is written. */
    private static final int CURSOR_BYTES_PER_QUEUE = 400;

    private final Disk disk;
    private final Collection<QueueIndex> queues;
    private final long maxBytes;
    private final int maxBatchBytes;
    private long capacityBytes;
    private long usedBytes;

    DiskSpace(Disk disk, long maxBytes, int maxBatchBytes, Collection<QueueIndex> queues) {
        this.disk = disk;
        this.queues = queues;
        this.maxBytes = maxBytes;
        this.maxBatchBytes = maxBatchBytes;
    }

    /** Looks again, since others fill the disk too, and an operator may have taken files away. */
    Map<String, Long> measure() throws IOException {
        Map<String, Long> files = disk.list();
        usedBytes = 0;
        files.forEach((file, bytes) -> {
            if (Segment.named(file) != null || file.equals(DeadLetters.FILE)) usedBytes += bytes;
        });
        capacityBytes = Math.min(maxBytes, usedBytes + Math.min(maxBytes, disk.usableBytes()));
        return files;
    }

    void add(long bytes) {
        usedBytes += bytes;
    }

    long usedBytes() {
        return usedBytes;
    }

    /** What the file system would still take, whatever the limit. */
    long usableBytes() throws IOException {
        return disk.usableBytes();
    }

    long capacityBytes() {
        return capacityBytes;
    }

    boolean isLimitedByFileSystem() {
        return capacityBytes < maxBytes;
    }

    /** A sixteenth of a small spool; for a large one, enough to keep the number of files down. */
    long segmentBytes() {
        long small = Math.max(MIN_SEGMENT_BYTES, Math.min(USUAL_SEGMENT_BYTES, capacityBytes / 16));
        return Math.max(small, Math.min(MAX_SEGMENT_BYTES, capacityBytes / 256));
    }

    /** About how much to write at a time, so that a segment does not end far past its size. */
    int writeBytes() {
        return (int) Math.min(MAX_WRITE_BYTES, segmentBytes() / 2);
    }

    /** How many bytes of new records the producer may accept. */
    long roomToAccept() {
        return roomToWork() - 3 * segmentBytes() / 2 - Math.min(maxBatchBytes, capacityBytes / 8);
    }

    /** A little more, for records that were accepted just before cursors took some of their room. */
    long roomToAppend() {
        return roomToAccept() + segmentBytes() / 2;
    }

    /** What is left after this is for cursors alone. */
    long roomToWork() {
        long cursorBytes = Math.min(capacityBytes / 4, (long) queues.size() * CURSOR_BYTES_PER_QUEUE);
        return capacityBytes - usedBytes - segmentBytes() / 2 - cursorBytes;
    }
}
