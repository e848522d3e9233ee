package io.sluice.spool.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Keeps other processes out of a directory. The system lets go of it when the process dies.
 *
 * <p>Under POSIX, closing any channel to a file drops the process's lock on that file, and the garbage collector closes a
 * channel that is merely left behind. So a second taker in this JVM must be refused before it opens the lock file, even
 * from a class loader that shares no static field with the first. It therefore locks the directory itself first, as a
 * guard: the JVM keeps one table of file locks for all class loaders, and refuses a second one on the same file.
 */
final class DirectoryLock implements Closeable {
    private final @Nullable FileChannel guard;
    private final FileChannel channel;

    private DirectoryLock(@Nullable FileChannel guard, FileChannel channel) {
        this.guard = guard;
        this.channel = channel;
    }

    /** Readers share the lock, and need no permission to write. */
    static DirectoryLock take(Path directory, boolean toWrite) throws IOException {
        Path file = directory.resolve(FileDisk.LOCK_FILE);
        FileChannel guard = FileDisk.isPosix(directory) ? locked(FileChannel.open(directory), true) : null;
        try {
            return new DirectoryLock(
                    guard, locked(toWrite ? FileDisk.openToWrite(file) : FileChannel.open(file), !toWrite));
        } catch (IOException | RuntimeException | Error refused) {
            if (guard != null) guard.close();
            throw refused;
        }
    }

    @Override
    public void close() throws IOException {
        try (guard) {
            channel.close();
        }
    }

    /** Closes the channel if it cannot be locked. */
    private static FileChannel locked(FileChannel channel, boolean isShared) throws IOException {
        boolean isLocked = false;
        try {
            isLocked = channel.tryLock(0, Long.MAX_VALUE, isShared) != null;
            if (!isLocked) throw inUse("another process");
            return channel;
        } catch (OverlappingFileLockException inThisProcess) {
            throw inUse("another producer in this process");
        } finally {
            if (!isLocked) channel.close();
        }
    }

    private static IOException inUse(String holder) {
        return new IOException("it is locked by " + holder + "; close that, or use another directory");
    }
}
