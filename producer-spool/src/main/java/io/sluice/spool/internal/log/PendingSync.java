package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Files that have been written and not synced. Any thread may run it, while the spool goes on. */
public final class PendingSync {
    private final Disk disk;
    private final List<String> files;
    private final boolean includesDirectory;

    private volatile @Nullable Throwable failure;

    PendingSync(Disk disk, List<String> files, boolean includesDirectory) {
        this.disk = disk;
        this.files = files;
        this.includesDirectory = includesDirectory;
    }

    /** What ended it, if it has failed. No later write may be called safe then. Any thread may ask. */
    public @Nullable Throwable failure() {
        return failure;
    }

    /** Beside a spool that goes on, a file may have gone meanwhile because its records have reached Kafka. */
    public void run(boolean filesMayGo) throws IOException {
        try {
            sync(filesMayGo);
        } catch (Throwable thrown) { // An OutOfMemoryError may have been thrown in place of the sync's own failure.
            failure = thrown;
            throw thrown;
        }
    }

    private void sync(boolean filesMayGo) throws IOException {
        for (String file : files) {
            try {
                disk.sync(file);
            } catch (NoSuchFileException gone) {
                if (!filesMayGo) throw gone;
            }
        }
        if (includesDirectory) disk.syncDirectory();
    }
}
