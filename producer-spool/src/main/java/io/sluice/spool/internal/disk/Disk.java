package io.sluice.spool.internal.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;

/**
 * A directory of files that only grow at their ends. What is written survives the process; what is synced survives the
 * machine. One thread uses it, and one more may call {@link #sync} and {@link #syncDirectory} meanwhile.
 */
public interface Disk extends AutoCloseable {
    /** The directory's path, for messages. */
    String path();

    /** The size of each file, by name. */
    Map<String, Long> list() throws IOException;

    /** Makes the file if it is missing. After a failure, any first part of the bytes may be in it. */
    void append(String file, List<ByteBuffer> bytes) throws IOException;

    /** Fills the buffer, or as much of it as the file allows. */
    void read(String file, long offset, ByteBuffer into) throws IOException;

    /** Like the next, this does nothing if the file is missing. */
    void truncate(String file, long size) throws IOException;

    void delete(String file) throws IOException;

    /** After a failure nothing is known of the file's recent bytes, and a second sync would not tell. */
    void sync(String file) throws IOException;

    void rename(String file, String newName) throws IOException;

    /** Makes it last that files were made, renamed and deleted. */
    void syncDirectory() throws IOException;

    /** Lets go of a file, so that its name is looked up again when it is next used. */
    void release(String file) throws IOException;

    /** How much more the file system would take. */
    long usableBytes() throws IOException;

    /** Changes when the machine restarts. Empty where the system does not tell. */
    String bootId();

    /**
     * Says that a sync follows every write, on the thread that writes. The disk may then begin it during a long write, on a
     * thread that it makes when it first needs one.
     */
    default void syncEarly(ThreadFactory threads) {}

    /** The other logs of the same {@code spool.dir}. */
    default Siblings siblings() {
        return Siblings.NONE;
    }

    @Override
    void close() throws IOException;
}
