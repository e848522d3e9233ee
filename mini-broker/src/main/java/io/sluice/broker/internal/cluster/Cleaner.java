package io.sluice.broker.internal.cluster;

import static io.sluice.broker.internal.log.TopicSetting.MAX_COMPACTION_LAG_MS;
import static io.sluice.broker.internal.log.TopicSetting.MIN_CLEANABLE_DIRTY_RATIO;
import static io.sluice.broker.internal.log.TopicSetting.RETENTION_BYTES;
import static io.sluice.broker.internal.log.TopicSetting.RETENTION_MS;
import static io.sluice.broker.internal.log.TopicSetting.SEGMENT_BYTES;
import static io.sluice.broker.internal.log.TopicSetting.SEGMENT_MS;

import io.sluice.broker.internal.base.Alarm;
import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.log.Compaction;
import io.sluice.broker.internal.log.Log;
import io.sluice.broker.internal.log.StoredBatch;
import io.sluice.broker.internal.log.TopicConfig;
import java.time.Duration;

/**
 * Retention and compaction of one partition. There are no segments: retention drops single batches, by the time of
 * their append, and compaction runs when Kafka would have closed a segment.
 */
final class Cleaner {
    private final Partition partition;
    private final Scheduler scheduler;
    private final long maxKeyBytes;
    private final Alarm expiry;
    private final Alarm compactionDue;
    private final Alarm youngRecordsAged;
    private long compactedUpTo;
    private long bytesAfterCompaction;

    Cleaner(Partition partition, Scheduler scheduler, long maxKeyBytes) {
        this.partition = partition;
        this.scheduler = scheduler;
        this.maxKeyBytes = maxKeyBytes;
        this.expiry = new Alarm(scheduler, this::refresh);
        this.compactionDue = new Alarm(scheduler, this::compact);
        this.youngRecordsAged = new Alarm(scheduler, this::compact);
    }

    void refresh() {
        TopicConfig config = partition.topic().config();
        if (config.deletes()) applyRetention(config.get(RETENTION_MS), config.get(RETENTION_BYTES));
        if (config.compacts() && partition.lastStableOffset() > compactedUpTo) scheduleCompaction(config);
    }

    void compact() {
        compactionDue.cancel();
        Compaction compaction = pass(0);
        while (compaction.isCutShort()) compaction = pass(compaction.reachedOffset());
        compactedUpTo = compaction.reachedOffset();
        bytesAfterCompaction = partition.log().sizeBytes();
        if (compaction.moreToDoInMillis() != Long.MAX_VALUE) {
            youngRecordsAged.restart(Duration.ofMillis(compaction.moreToDoInMillis()));
        }
    }

    /** Forgets what is planned, since the settings behind it are gone. */
    void reset() {
        compactedUpTo = 0;
        expiry.cancel();
        youngRecordsAged.cancel();
        compactionDue.cancel();
    }

    private Compaction pass(long keysFromOffset) {
        Compaction pass = new Compaction(
                partition.log(),
                keysFromOffset,
                partition.lastStableOffset(),
                partition.topic().config(),
                maxKeyBytes,
                scheduler.wallClockMillis());
        partition.replicas.forEach(replica -> replica.log.rewrite(pass::replacementOf));
        return pass;
    }

    private void applyRetention(long retentionMillis, long retentionBytes) {
        if (retentionMillis < 0 && retentionBytes < 0) return;
        Log log = partition.log();
        while (!log.isEmpty() && log.first().nextOffset() <= partition.highWatermark()) {
            StoredBatch oldest = log.first();
            long ageMillis = Math.max(0, scheduler.wallClockMillis() - oldest.appendedAtMillis());
            boolean tooOld = retentionMillis >= 0 && ageMillis >= retentionMillis;
            boolean tooMuch = retentionBytes >= 0 && log.sizeBytes() - oldest.sizeBytes() >= retentionBytes;
            if (!tooOld && !tooMuch) {
                if (retentionMillis >= 0) expiry.ensure(Duration.ofMillis(retentionMillis - ageMillis));
                return;
            }
            partition.deleteBefore(oldest.nextOffset());
        }
    }

    private void scheduleCompaction(TopicConfig config) {
        long sizeBytes = partition.log().sizeBytes();
        long dirtyBytes = sizeBytes - bytesAfterCompaction;
        if (dirtyBytes >= config.get(SEGMENT_BYTES)
                && dirtyBytes * 100 >= sizeBytes * config.get(MIN_CLEANABLE_DIRTY_RATIO)) {
            compactionDue.restart(Duration.ZERO);
        } else {
            compactionDue.ensure(
                    Duration.ofMillis(Math.min(config.get(SEGMENT_MS), config.get(MAX_COMPACTION_LAG_MS))));
        }
    }
}
