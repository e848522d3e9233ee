package io.sluice.producer.internal.spool;

import io.sluice.producer.ConfigException;
import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.SpoolSettings;
import io.sluice.producer.internal.config.TopicSettings;
import io.sluice.producer.internal.network.Clock;
import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.log.Damage;
import io.sluice.spool.internal.log.PendingSync;
import io.sluice.spool.internal.log.Spool;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * The Sender's end of the threads that use the disk. It runs one {@link DiskWork} at a time, and hands each result back
 * as a task of the Sender's, so the Sender never waits for the disk.
 */
final class DiskThread {
    /** Hears on the Sender thread. */
    interface Listener {
        void onWorkDone(DiskWork work, long nowNanos);

        void onSyncFailed(Throwable failure, long nowNanos);
    }

    private final Spool spool;
    private final SpoolEnvironment world;
    private final Consumer<LongConsumer> sender;
    private final Clock clock;
    private final Listener listener;
    private boolean isBusy;
    private boolean isSyncing;

    DiskThread(Spool spool, SpoolEnvironment world, Consumer<LongConsumer> sender, Clock clock, Listener listener) {
        this.spool = spool;
        this.world = world;
        this.sender = sender;
        this.clock = clock;
        this.listener = listener;
    }

    /** Locks the directory and recovers what it holds, on the caller's thread, so that the constructor can refuse it. */
    static Spool open(
            Settings settings, SpoolEnvironment world, Consumer<Damage> damageListener, Consumer<Spool> recover) {
        String directory = settings.get(SpoolSettings.SPOOL_DIR);
        Spool.Options options = new Spool.Options(
                settings.get(SpoolSettings.SPOOL_MAX_BYTES),
                settings.get(BatchSettings.MAX_REQUEST_SIZE),
                SpoolSettings.syncsAlways(settings),
                (topic, codec) -> {
                    // An earlier run may have stored the records with another codec, to which the level does not apply.
                    TopicSettings ofTopic = settings.forTopic(topic);
                    return ofTopic.codec() == codec ? ofTopic.level() : codec.defaultLevel();
                });
        boolean wasInterrupted = Thread.interrupted(); // the flag would close the first channel that is used
        try {
            Disk disk = world.opener().open(Path.of(directory));
            try {
                if (options.syncsAlways()) disk.syncEarly(work -> newSyncThread(work, settings.clientId()));
                Spool spool = new Spool(disk, options, damageListener);
                recover.accept(spool);
                return spool;
            } catch (IOException | RuntimeException | Error cannotRecover) {
                disk.close();
                throw cannotRecover;
            }
        } catch (IOException e) {
            throw new ConfigException("spool.dir " + directory + " cannot be used: " + FileDisk.explain(e), e);
        } catch (InvalidPathException e) {
            throw new ConfigException("spool.dir is not a path: " + e.getReason(), e);
        } finally {
            if (wasInterrupted) Thread.currentThread().interrupt();
        }
    }

    boolean isBusy() {
        return isBusy;
    }

    boolean isSyncing() {
        return isSyncing;
    }

    void start(DiskWork work) {
        isBusy = true;
        LongConsumer onDone = nowNanos -> {
            isBusy = false;
            if (work.unsynced != null) sync(work.unsynced);
            listener.onWorkDone(work, nowNanos);
        };
        world.diskThread().execute(() -> {
            try {
                work.run(spool, clock.currentTimeMillis());
            } finally {
                tellSender(onDone);
            }
        });
    }

    /** Lets go of the directory after whatever is under way, and writes nothing more. Any thread may call. */
    void abandon() {
        world.diskThread().execute(() -> {
            try {
                spool.abandon();
            } catch (IOException ignored) {
                // The lock is gone all the same, and the next start recovers whatever is there.
            }
        });
    }

    private static Thread newSyncThread(Runnable work, String clientId) {
        Thread thread = new Thread(work, "sluice-spool-sync | " + clientId);
        thread.setDaemon(true);
        return thread;
    }

    private void sync(PendingSync unsynced) {
        isSyncing = true;
        LongConsumer onDone = nowNanos -> {
            isSyncing = false;
            Throwable failure = unsynced.failure();
            if (failure != null) listener.onSyncFailed(failure, nowNanos);
        };
        world.syncThread().execute(() -> {
            try {
                unsynced.run(true);
            } catch (Throwable kept) {
                // The Sender finds it in the PendingSync, and so does the spool before it calls another write safe.
            }
            tellSender(onDone);
        });
    }

    /**
     * If the Sender never heard that some work had ended, it would start no more. So the task is made before the work
     * begins, and a full heap is waited out here.
     */
    private void tellSender(LongConsumer task) {
        while (true) {
            try {
                sender.accept(task);
                return;
            } catch (OutOfMemoryError heapIsFull) {
                clock.awaitMemory();
            }
        }
    }
}
