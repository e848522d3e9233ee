package io.sluice.producer.internal.spool;

import io.sluice.spool.internal.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Executor;

/**
 * What a spool takes from the world.
 *
 * @param diskThread reads and writes, one task at a time; nothing may interrupt it
 * @param syncThread syncs under {@code spool.sync=periodic}, so that writing need not stop for it
 */
public record SpoolEnvironment(Opener opener, Executor diskThread, Executor syncThread) {
    /** Opens the producer's log in its {@code spool.dir}, which is locked by then. */
    public interface Opener {
        Disk open(Path directory) throws IOException;
    }
}
