package io.sluice.spool.internal.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/**
 * Syncs a segment on another thread while a long write to it goes on, so that the sync which follows the write finds little
 * left to do. Otherwise the device rests while a flood is copied to the page cache, and the processor while it is synced.
 * The thread that writes makes every call.
 */
final class EarlySync {
    private static final int START_BYTES = 1 << 20;

    private final ExecutorService thread;
    private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);
    private long unsyncedBytes;

    EarlySync(ThreadFactory threads) {
        thread = Executors.newSingleThreadExecutor(threads);
    }

    void onWritten(Path file, int bytes) {
        unsyncedBytes += bytes;
        if (unsyncedBytes < START_BYTES || !last.isDone() || last.isCompletedExceptionally()) return;
        unsyncedBytes = 0;
        CompletableFuture<Void> next = new CompletableFuture<>();
        try {
            thread.execute(() -> sync(file, next));
            last = next;
        } catch (OutOfMemoryError noThread) {
            // The writer's own sync does all the work then.
        }
    }

    /** The system reports a failed write to one sync only, so the writer's own proves nothing unless these succeeded too. */
    void awaitSuccess() throws IOException {
        unsyncedBytes = 0;
        try {
            last.join();
        } catch (CompletionException failed) {
            throw new IOException("a sync has failed: " + failed.getCause(), failed.getCause());
        }
    }

    void close() {
        thread.shutdown();
    }

    private static void sync(Path file, CompletableFuture<Void> done) {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.force(false);
            done.complete(null);
        } catch (FileSystemException notOpened) {
            done.complete(null); // Only the opening throws this kind, and nothing has been synced then.
        } catch (Throwable failure) {
            done.completeExceptionally(failure);
        }
    }
}
