package io.sluice.producer.internal.spool;

import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.sender.SpoolIntake;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.log.QueueSize;
import io.sluice.spool.internal.log.Spool;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The topics that the spool holds records for, or has lately. Any thread may ask for the totals. */
final class Backlogs {
    private final Map<String, SpooledTopic> topics = new LinkedHashMap<>();
    private final Map<PartitionKey, QueueSize> waiting = new ConcurrentHashMap<>();
    private final RecordAccumulator accumulator;
    private final SpoolIds ids;
    private final SpoolContext spool;
    private final StalledPartitions stalled;

    /** Partitions of an earlier run whose records are all lost to damage. They still have to be passed over. */
    private final List<SpooledPartition> onlyHoles = new ArrayList<>(0);

    Backlogs(RecordAccumulator accumulator, SpoolIds ids, SpoolContext spool) {
        this.accumulator = accumulator;
        this.ids = ids;
        this.spool = spool;
        this.stalled = new StalledPartitions(topics::get, spool);
    }

    Collection<SpooledTopic> topics() {
        return topics.values();
    }

    @Nullable
    SpooledTopic topic(String name) {
        return topics.get(name);
    }

    /** For rare events only: the Sender's ordinary work never looks at every partition. */
    List<SpooledPartition> partitions() {
        List<SpooledPartition> all = new ArrayList<>();
        topics.values().forEach(topic -> all.addAll(topic.partitions.values()));
        return all;
    }

    /** Takes over what an earlier process left. */
    void recover(Spool disk) {
        for (QueueSize backlog : disk.takeChanges()) {
            Cursor cursor = disk.cursorOf(backlog.key());
            if (cursor.settled() >= backlog.end()) {
                continue;
            }
            if (!backlog.key().isUnassigned()) {
                SpooledPartition partition = add(backlog, cursor, disk.lostPower());
                if (backlog.records() == 0) {
                    onlyHoles.add(partition);
                }
            }
            update(backlog);
        }
    }

    /** Passes on what the disk thread has done, and visits the partitions that it concerns. */
    void onWorkDone(DiskWork work, long nowNanos) {
        spool.orders().putBack(work.tasks);
        Set<SpooledPartition> toVisit = new LinkedHashSet<>();
        for (QueueSize backlog : work.backlogs) {
            SpooledPartition partition = update(backlog);
            if (partition != null) {
                toVisit.add(partition);
            } else if (backlog.records() > 0) {
                getOrAdd(backlog.key().topic()).assignPartitions(nowNanos);
            }
        }
        if (work.wroteCursors) {
            spool.orders().onCursorsWritten(toVisit);
        }
        for (int i = 0; i < work.arrivals.size(); i++) {
            SpoolIntake.Storing stored = work.arrivals.get(i);
            if (i >= work.appended.size() || !offer(work.appended.get(i), stored)) {
                stored.batch().unpin();
            }
        }
        work.results.forEach(result -> result.accept(nowNanos));
        toVisit.forEach(partition -> spool.scheduler().visit(partition, nowNanos));
        stalled.onWorkDone(work);
    }

    /** Takes a queue's new size. Returns the partition that it concerns, if any. */
    @Nullable
    SpooledPartition update(QueueSize backlog) {
        PartitionKey key = backlog.key();
        if (backlog.records() > 0) {
            waiting.put(key, backlog);
        } else if (waiting.remove(key) == null && !topics.containsKey(key.topic())) {
            return null;
        }
        SpooledTopic topic = getOrAdd(key.topic());
        if (key.isUnassigned()) {
            topic.unassigned = backlog;
            return null;
        }
        SpooledPartition partition = topic.partitions.get(key.partition());
        if (partition == null) {
            partition = add(backlog, Cursor.at(key, backlog.end() - backlog.records()), false);
        }
        partition.backlog = backlog;
        return partition;
    }

    /** Lets go of a topic, unless it still has work. */
    boolean tryForget(String name) {
        SpooledTopic topic = topics.get(name);
        if (topic != null && topic.isIdle()) {
            topic.partitions
                    .values()
                    .forEach(partition -> ids.onForgotten(partition.numbering().producerId()));
            topics.remove(name);
            spool.orders().forget(name);
        }
        return !topics.containsKey(name);
    }

    boolean isEmpty() {
        onlyHoles.removeIf(SpooledPartition::isIdle);
        return waiting.isEmpty() && onlyHoles.isEmpty();
    }

    long records() {
        return waiting.values().stream().mapToLong(QueueSize::records).sum();
    }

    long bytes() {
        return waiting.values().stream().mapToLong(QueueSize::bytes).sum();
    }

    double oldestAgeSeconds() {
        return waiting.values().stream()
                        .mapToLong(backlog -> spool.ageNanos(backlog.oldestMillis()))
                        .max()
                        .orElse(0)
                / 1e9;
    }

    private boolean offer(Records entry, SpoolIntake.Storing stored) {
        SpooledPartition partition =
                getOrAdd(entry.key().topic()).partitions.get(entry.key().partition());
        return partition != null && partition.offer(entry, stored.arrival().batch(), stored.batch()::unpin);
    }

    private SpooledPartition add(QueueSize backlog, Cursor cursor, boolean mayBeStale) {
        SpooledTopic topic = getOrAdd(backlog.key().topic());
        SpooledPartition partition = new SpooledPartition(topic.metadata, backlog, cursor, mayBeStale, spool);
        topic.partitions.put(backlog.key().partition(), partition);
        return partition;
    }

    private SpooledTopic getOrAdd(String name) {
        SpooledTopic topic = topics.get(name);
        if (topic == null) {
            try {
                topic = new SpooledTopic(spool.metadata().getOrAddTopic(accumulator.topic(name)), spool);
            } catch (Refusal refusal) {
                throw new IllegalStateException(
                        "The spool's records cannot be sent: "
                                + refusal.failure().explanation(),
                        refusal);
            }
            topics.put(name, topic);
        }
        return topic;
    }
}
