package io.sluice.spool.internal.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a second producer out of a directory. The system lets go of it when the process dies. */
final class DirectoryLock implements AutoCloseable {
    /** Closing any channel to a file drops the process's lock on it, so a second taker here must not even open one. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    private DirectoryLock(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    /** Readers share the lock, and need no permission to write. */
    static DirectoryLock take(Path directory, boolean toWrite) throws IOException {
        Path file = directory.toRealPath().resolve(FileDisk.LOCK_FILE);
        if (!HELD.add(file)) {
            throw inUse("another producer in this process");
        }
        FileChannel channel = null;
        try {
            channel = toWrite ? FileDisk.openToWrite(file) : FileChannel.open(file);
            if (channel.tryLock(0, Long.MAX_VALUE, !toWrite) == null) {
                throw inUse("another process");
            }
            return new DirectoryLock(file, channel);
        } catch (OverlappingFileLockException inAnotherClassLoader) {
            HELD.remove(file); // the channel stays open, for the reason above
            throw inUse("another producer in this process");
        } catch (IOException | RuntimeException failure) {
            if (channel != null) channel.close();
            HELD.remove(file);
            throw failure;
        }
    }

    @Override
    public void close() throws IOException {
        try {
            channel.close();
        } finally {
            HELD.remove(file);
        }
    }

    private static IOException inUse(String holder) {
        return new IOException("it is locked by " + holder + "; close that, or give each producer its own directory");
    }
}
