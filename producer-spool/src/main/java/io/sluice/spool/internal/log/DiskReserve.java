package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A file whose only purpose is to occupy the disk. No batch may leave before its numbers are stored, so if another
 * program took the last free byte, the backlog could never leave. The spool then shortens this file instead.
 */
final class DiskReserve {
    static final String FILE = "reserve";

    /** Larger than the unit in which file systems compress, so that repeating it saves them nothing. */
    static final int BLOCK_BYTES = 256 * 1024;

    private final Disk disk;
    private long bytes;

    DiskReserve(Disk disk) {
        this.disk = disk;
    }

    long bytes() {
        return bytes;
    }

    void onMeasured(long fileBytes) throws IOException {
        if (fileBytes != bytes) disk.release(FILE); // An operator may have removed the file that is open.
        bytes = fileBytes;
    }

    /** Keeps as much as the disk takes, even if that is not all. */
    void growTo(long wantedBytes) throws IOException {
        if (bytes >= wantedBytes) return;
        byte[] block = new byte[(int) Math.min(BLOCK_BYTES, wantedBytes - bytes)];
        ThreadLocalRandom.current().nextBytes(block); // A file system that compresses would store zeros in no space.
        try {
            while (bytes < wantedBytes) {
                int length = (int) Math.min(block.length, wantedBytes - bytes);
                disk.append(FILE, List.of(ByteBuffer.wrap(block, 0, length)));
                bytes += length;
            }
        } catch (IOException refused) {
            bytes = disk.list().getOrDefault(FILE, 0L);
            throw new WriteRefusedException(refused);
        }
    }

    void shrinkTo(long wantedBytes) throws IOException {
        if (bytes <= Math.max(0, wantedBytes)) return;
        bytes = Math.max(0, wantedBytes);
        disk.truncate(FILE, bytes);
    }

    void delete() throws IOException {
        disk.delete(FILE);
        bytes = 0;
    }
}
