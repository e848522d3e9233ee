package io.sluice.spool.internal.disk;

import java.io.IOException;
import java.nio.channels.Pipe;
import java.nio.file.FileSystemException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Waits out a time in which the process can open no file. Nothing on disk has changed when an open fails, so the spool
 * can simply try again, and to the rest of the producer the disk is just slow.
 */
final class DescriptorShortage {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** A shortage can end just before we look for it, so a failure counts as real only after this many looks. */
    private static final int MAX_UNEXPLAINED_FAILURES = 3;

    /** Opens a file or a directory. */
    interface Opening<T> {
        T open() throws IOException;
    }

    private DescriptorShortage() {}

    static <T> T waitOut(Opening<T> opening) throws IOException {
        int unexplained = 0;
        while (true) {
            try {
                return opening.open();
            } catch (FileSystemException failure) {
                if (failure.getReason() == null) throw failure; // The JDK has a class for it, such as "no such file".
                unexplained = isShortage(failure.getReason()) ? 0 : unexplained + 1;
                if (unexplained == MAX_UNEXPLAINED_FAILURES) throw failure;
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }

    /** The JDK gives no error number, and the reason is in the system's language, so we also try to open a pipe. */
    private static boolean isShortage(String reason) {
        if (reason.startsWith("Too many open files") || reason.startsWith("Cannot allocate memory")) return true;
        try {
            Pipe pipe = Pipe.open();
            pipe.sink().close();
            pipe.source().close();
            return false;
        } catch (IOException noDescriptors) {
            return true;
        }
    }
}
