package io.sluice.producer.internal.spooldir;

import io.sluice.producer.internal.network.Clock;
import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.disk.Siblings;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One engine's hold on a log, and that log's view of the others. Closing its disk ends the hold. */
final class HeldLog implements Siblings {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolDirectory.class);

    final SharedLog log;

    private final SharedDirectory directory;

    /** Null if the log is only drained, so that no new producer begins in it. */
    private final @Nullable Clock producersClock;

    private final AtomicBoolean isReleased = new AtomicBoolean();
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private LogLabel label;
    private @Nullable Disk disk;

    HeldLog(SharedDirectory directory, SharedLog log, LogLabel label, @Nullable Clock producersClock) {
        this.directory = directory;
        this.log = log;
        this.label = label;
        this.producersClock = producersClock;
    }

    /** A subdirectory has a lock of its own, since a command or a producer can be pointed straight at it. */
    Disk open() throws IOException {
        Closeable lock = log.path().equals(directory.path) ? () -> {} : FileDisk.lock(log.path());
        disk = FileDisk.openLocked(log.path(), this, () -> {
            try {
                lock.close();
            } finally {
                release();
            }
        });
        return disk;
    }

    /** For an engine that could not be made, and so will never close the disk. */
    void abandon() {
        try {
            if (disk != null) disk.close();
        } catch (IOException ignored) {
            // The locks are gone all the same.
        } finally {
            release();
        }
    }

    /** Completes when another engine may take the log. */
    CompletableFuture<Void> released() {
        return released;
    }

    boolean isReleased() {
        return isReleased.get();
    }

    @Override
    public int openLogs() {
        if (directory.hasOneLog()) return 1;
        int others = 0;
        for (SharedLog other : others()) others += other.isHeld() ? 1 : 0;
        return 1 + others;
    }

    @Override
    public long bytes() {
        long bytes = 0;
        for (SharedLog other : others()) bytes += other.bytes();
        return bytes;
    }

    @Override
    public void publishBytes(long ownBytes) {
        log.setBytes(ownBytes);
    }

    @Override
    public long begin(long oldestMillis, long newestMillis) throws IOException {
        publishNewest(newestMillis);
        if (producersClock == null) return Long.MAX_VALUE;
        long nowMillis = producersClock.currentTimeMillis();
        long startMillis = directory.newestMillis.updateAndGet(newest -> Math.max(nowMillis, newest + 1));
        List<Long> starts = new ArrayList<>(label.startsMillis());
        starts.removeIf(start -> start > newestMillis); // That producer left no records.
        while (starts.size() > 1 && starts.get(1) <= oldestMillis) starts.remove(0);
        if (oldestMillis > newestMillis) starts.clear();
        starts.add(startMillis);
        label = label.withStarts(starts);
        try {
            label.write(log.path());
        } catch (IOException diskIsFull) {
            if (oldestMillis > newestMillis) throw diskIsFull;
            LOG.warn("Spool {}: cannot update {}, but the backlog will be sent", log.path(), LogLabel.FILE, diskIsFull);
        }
        return startMillis;
    }

    @Override
    public void publishNewest(long storedMillis) {
        directory.newestMillis.accumulateAndGet(storedMillis, Math::max);
    }

    @Override
    public void publishEarlierRecords(String clusterId, Map<String, Long> oldestMillisByTopic) {
        log.setEarlierRecords(clusterId, oldestMillisByTopic);
    }

    /** The records that wait are those of the first producer that began after the oldest record in another log. */
    @Override
    public long waitsFromMillis(String clusterId, String topic) {
        long oldestMillis = Long.MAX_VALUE;
        for (SharedLog other : others()) {
            Long millis = other.oldestEarlierMillis(topic);
            if (millis != null && isForSameCluster(other, clusterId)) oldestMillis = Math.min(oldestMillis, millis);
        }
        for (long startMillis : label.startsMillis()) {
            if (startMillis > oldestMillis) return startMillis;
        }
        return Long.MAX_VALUE;
    }

    @Override
    public boolean isChanging() {
        return !directory.hasOneLog() && directory.handover.isLocked();
    }

    private boolean isForSameCluster(SharedLog other, String clusterId) {
        return (clusterId.isEmpty() || other.clusterId().isEmpty())
                ? !Collections.disjoint(other.servers(), label.servers())
                : other.clusterId().equals(clusterId);
    }

    private List<SharedLog> others() {
        if (directory.hasOneLog()) return List.of();
        List<SharedLog> others = directory.logs();
        others.removeIf(other -> other.path().equals(log.path()));
        return others;
    }

    private void release() {
        if (isReleased.getAndSet(true)) return;
        log.release();
        released.complete(null);
        directory.wakeMembers();
    }
}
