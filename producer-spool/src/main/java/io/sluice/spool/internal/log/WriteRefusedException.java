package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.disk.FileDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** The disk took none of a write, most likely because it is full. Nothing is spoilt, so it can be tried again. */
final class WriteRefusedException extends IOException {
    private static final long serialVersionUID = 1L;

    WriteRefusedException(IOException cause) {
        super(FileDisk.explain(cause), cause);
    }

    /** Appends all of the bytes to a file of this size, or leaves it as it was. */
    static void appendOrUndo(Disk disk, String file, long size, List<ByteBuffer> bytes) throws IOException {
        try {
            disk.append(file, bytes);
        } catch (IOException refused) {
            // Synced, or a record that is now reported as not written could come back after a power loss.
            if (size == 0) {
                disk.delete(file);
                disk.syncDirectory();
            } else {
                disk.truncate(file, size);
                disk.sync(file);
            }
            throw new WriteRefusedException(refused);
        }
    }
}
