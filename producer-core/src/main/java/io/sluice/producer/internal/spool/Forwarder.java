package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.NumberedRange;
import io.sluice.idempotence.internal.sequence.RangeSequencer;
import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.spool.DiskTurn.Burying;
import io.sluice.producer.internal.spool.DiskTurn.Move;
import io.sluice.producer.internal.spool.DiskTurn.Placing;
import io.sluice.producer.internal.spool.DiskTurn.Read;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.log.BatchLimits;
import io.sluice.spool.internal.log.EncodedBatch;
import io.sluice.spool.internal.log.QueueSize;
import io.sluice.spool.internal.log.Slice;
import io.sluice.spool.internal.log.Spool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes spooled records towards the brokers. A batch is read back (unless it is still in memory), numbered, and sent once
 * the disk has its numbers. Whenever anything happens to a partition it is visited, which files it under what it needs
 * next. Nothing is read or numbered until the leader is connected, so an outage costs no memory and puts nothing in doubt.
 */
final class Forwarder {
    private record Pause(long endNanos, long serial, SpooledPartition partition) {}

    private final Backlogs backlogs;
    private final DiskOrders orders;
    private final Brokers brokers;
    private final Metadata metadata;
    private final SpoolMemory memory;
    private final SpoolReporter reporter;
    private final int requestBytes;
    private final int maxInFlight;
    private final Map<Broker, LeaderLine> lines = new LinkedHashMap<>();
    private final Set<SpooledPartition> waitingForId = new LinkedHashSet<>();
    private final PriorityQueue<Pause> pauses =
            new PriorityQueue<>(Comparator.comparingLong(Pause::endNanos).thenComparingLong(Pause::serial));
    private long pausesMade;

    Forwarder(
            Settings settings,
            Backlogs backlogs,
            DiskOrders orders,
            Brokers brokers,
            Metadata metadata,
            SpoolMemory memory,
            SpoolReporter reporter) {
        this.backlogs = backlogs;
        this.orders = orders;
        this.brokers = brokers;
        this.metadata = metadata;
        this.memory = memory;
        this.reporter = reporter;
        this.requestBytes = BatchSettings.requestFillBytes(settings);
        this.maxInFlight = settings.get(DeliverySettings.MAX_IN_FLIGHT);
    }

    long nextDeadlineNanos() {
        return pauses.isEmpty() ? Long.MAX_VALUE : pauses.element().endNanos();
    }

    boolean waitsForId() {
        return !waitingForId.isEmpty();
    }

    void onIdIssued(long nowNanos) {
        List<SpooledPartition> waited = List.copyOf(waitingForId);
        waitingForId.clear();
        for (SpooledPartition partition : waited) visit(partition, nowNanos);
    }

    /** Ends the pauses that are due, and returns the lines in which partitions wait. */
    List<LeaderLine> advance(long nowNanos) {
        while (nextDeadlineNanos() <= nowNanos) visit(pauses.remove().partition(), nowNanos);
        List<LeaderLine> busy = new ArrayList<>(lines.size());
        for (LeaderLine line : lines.values()) {
            if (!line.isEmpty()) busy.add(line);
        }
        return busy;
    }

    void visit(SpooledTopic topic, long nowNanos) {
        if (topic.unplaced.records() > 0) {
            if (topic.metadata().queues().routes() == null) {
                metadata.refresh(topic.metadata(), nowNanos);
            } else if (!orders.toPlaceOnceFreed.contains(topic)) {
                orders.toPlace.add(topic);
            }
        }
    }

    void visitWithPartitions(SpooledTopic topic, long nowNanos) {
        visit(topic, nowNanos);
        for (SpooledPartition partition : topic.partitions.values()) visit(partition, nowNanos);
    }

    void visit(SpooledPartition partition, long nowNanos) {
        RangeSequencer<BrokerError> sequencer = partition.sequencer;
        if (partition.line != null) partition.line.remove(partition);
        partition.line = null;
        noteChanges(partition, nowNanos);
        if (partition.isEmpty()) return;
        if (!partition.isBeingBuried && sequencer.hasRefusedHead()) {
            partition.isBeingBuried = true;
            orders.toBury.add(partition);
        }
        TopicMetadata topic = partition.topic.metadata();
        Broker leader = leaderOf(partition);
        if (leader == null) {
            partition.releaseAll();
            metadata.refresh(topic, nowNanos);
            if (topic.partitionCount() > 0 && partition.key.partition() >= topic.partitionCount()) {
                reporter.onWaiting(topic.name(), "it has no partition " + partition.key.partition(), nowNanos);
            }
        } else if (leader.equals(partition.lastSentTo)
                ? !partition.backoff.isWaiting(nowNanos)
                : sequencer.inFlight() == 0) {
            partition.line = lineAt(leader); // only one connection at a time keeps requests in order
            partition.line.changed.add(partition);
        }
    }

    /** Has a partition rest after a setback. The batches that were in flight together share one pause. */
    void pause(SpooledPartition partition, long nowNanos) {
        partition.releaseAll();
        if (!partition.backoff.isWaiting(nowNanos)) {
            partition.backoff.start(nowNanos);
            pauses.add(new Pause(partition.backoff.endNanos(), pausesMade++, partition));
        }
    }

    /** Numbers what can be numbered in a line whose leader is connected, and orders what must be read. */
    void prepare(LeaderLine line, long nowNanos) {
        for (SpooledPartition partition : line.changed) {
            checkTopicId(partition, partition.topic.metadata(), nowNanos);
            prepare(partition, line);
        }
        line.changed.clear();
        long shareBytes = shareBytes();
        while (!line.toRead.isEmpty() && line.heldBytes <= shareBytes) {
            SpooledPartition partition = line.toRead.iterator().next();
            line.toRead.remove(partition);
            orderRead(partition, line);
        }
    }

    /** Offers a batch that has just been stored. If it can go soon it is kept, and never has to be read back. */
    void offer(Records entry, EncodedBatch batch, Runnable unpin) {
        SpooledPartition partition =
                backlogs.topic(entry.key().topic()).partitions.get(entry.key().partition());
        Broker leader = partition == null ? null : leaderOf(partition);
        if (partition != null
                && leader != null
                && isWorthKeeping(partition, entry, batch.bodyBytes(), lineAt(leader))) {
            partition.ahead.add(memory.keep(entry, batch, lineAt(leader), unpin));
        } else {
            unpin.run();
        }
    }

    /** Takes what a turn has done for the backlogs, and returns the partitions to visit. */
    Set<SpooledPartition> onTurn(DiskTurn turn, long nowNanos) {
        Set<SpooledPartition> touched = new LinkedHashSet<>();
        for (QueueSize backlog : turn.backlogs) {
            SpooledPartition partition = backlogs.update(backlog);
            if (partition != null) touched.add(partition);
            else visit(backlogs.topic(backlog.key().topic()), nowNanos);
        }
        if (turn.wroteCursors) {
            for (Move move : orders.unwritten.values()) {
                move.partition().sequencer.onStored(move.revision());
                move.partition().storedSettled = move.cursor().settled();
                touched.add(move.partition());
            }
            orders.unwritten.clear();
        }
        for (Read read : turn.reads) {
            onRead(read, Objects.requireNonNull(read.slice));
            touched.add(read.partition);
        }
        for (Burying burying : turn.buryings) {
            onBuried(burying, nowNanos);
            touched.add(burying.partition);
        }
        for (Placing placing : turn.placings) {
            orders.toPlace.remove(placing.topic);
            placing.topic.lacksRoomToPlace = placing.placedRecords == 0;
            if (placing.topic.lacksRoomToPlace) orders.toPlaceOnceFreed.add(placing.topic);
            visit(placing.topic, nowNanos);
        }
        if (turn.freedRoom) orders.onRoomFreed();
        return touched;
    }

    void onConnectionFailed(Broker broker, long nowNanos) {
        LeaderLine line = lines.get(broker);
        if (line == null) return;
        Set<SpooledPartition> waiting = new LinkedHashSet<>(line.changed);
        waiting.addAll(line.toRead);
        waiting.addAll(line.toSend);
        for (SpooledPartition partition : waiting) {
            partition.releaseAll();
            metadata.refresh(partition.topic.metadata(), nowNanos);
            visit(partition, nowNanos);
        }
    }

    /** For rare events only. */
    void visitAll(long nowNanos) {
        for (SpooledTopic topic : backlogs.topics()) visitWithPartitions(topic, nowNanos);
        lines.values().removeIf(line -> line.isEmpty() && line.heldBytes == 0);
    }

    /** Lets go of all memory, for good. */
    void stop() {
        for (SpooledPartition partition : backlogs.partitions()) partition.releaseAll();
    }

    private void noteChanges(SpooledPartition partition, long nowNanos) {
        partition.releaseStale();
        if (partition.sequencer.revision() != partition.handedRevision) orders.toStore.add(partition);
        long duplicates = partition.sequencer.takePossibleDuplicates();
        if (duplicates > 0) reporter.onPossibleDuplicates(partition.key, duplicates, nowNanos);
    }

    private void checkTopicId(SpooledPartition partition, TopicMetadata topic, long nowNanos) {
        if (topic.id().equals(partition.topicId) || topic.id().equals(Cursor.NO_TOPIC_ID)) return;
        if (!partition.topicId.equals(Cursor.NO_TOPIC_ID)) {
            reporter.onTopicReplaced(topic.name(), nowNanos);
            partition.sequencer.onLogReplaced();
            partition.topic.tooLargeBytes = Integer.MAX_VALUE;
        }
        partition.topicId = topic.id();
    }

    private void prepare(SpooledPartition partition, LeaderLine line) {
        RangeSequencer<BrokerError> sequencer = partition.sequencer;
        while (!partition.ahead.isEmpty() && sequencer.hasRoom()) {
            if (partition.ahead.getFirst().records() > sequencer.maxRecords()) {
                partition.releaseAhead();
            } else if (sequencer.hasNumbers()) {
                HeldBatch batch = partition.ahead.removeFirst();
                partition.attach(sequencer.admit(batch.records()), batch);
                orders.toStore.add(partition);
            } else {
                waitingForId.add(partition);
                break;
            }
        }
        NumberedRange next = sequencer.next();
        if (next != null && partition.batchOf(next) == null) {
            orderRead(partition, line); // whatever the memory: what the partition holds cannot go before this
            return;
        }
        if (next != null && sequencer.isStored(next)) line.toSend.add(partition);
        if (needsNextBatch(partition)) line.toRead.add(partition);
    }

    /** One batch is read ahead of the numbers, but not a small one, which may yet grow by merging. */
    private boolean needsNextBatch(SpooledPartition partition) {
        RangeSequencer<BrokerError> sequencer = partition.sequencer;
        return partition.ahead.isEmpty()
                && sequencer.nextPosition() < partition.backlog.end()
                && (sequencer.hasRoom() || (sequencer.isFlowing() && hasMuchUnread(partition)));
    }

    private boolean hasMuchUnread(SpooledPartition partition) {
        long unreadRecords = partition.backlog.end() - partition.sequencer.nextPosition();
        double unreadBytes =
                (double) partition.backlog.bytes() * unreadRecords / Math.max(1, partition.backlog.records());
        return unreadBytes >= partition.topic.targetBytes(requestBytes);
    }

    private void orderRead(SpooledPartition partition, LeaderLine line) {
        if (partition.isBeingRead) return;
        NumberedRange next = partition.sequencer.next();
        NumberedRange range = next != null && partition.batchOf(next) == null ? next : null;
        int bytes = (int) Math.min(partition.backlog.bytes(), partition.topic.targetBytes(requestBytes));
        line.heldBytes += bytes;
        partition.isBeingRead = true;
        orders.toRead.add(
                range == null
                        ? new Read(
                                partition, partition.firstUnread(), partition.limits(requestBytes), null, line, bytes)
                        : new Read(
                                partition,
                                range.first(),
                                BatchLimits.exactly(range.recordsToSend()),
                                range,
                                line,
                                bytes));
    }

    /** The partition may have moved on meanwhile, and then the batch is of no use. */
    private void onRead(Read read, Slice slice) {
        SpooledPartition partition = read.partition;
        RangeSequencer<BrokerError> sequencer = partition.sequencer;
        NumberedRange range = read.range;
        EncodedBatch batch = slice.batch();
        partition.isBeingRead = false;
        read.line.heldBytes -= read.reservedBytes;
        if (!read.line.isConnected()) return;
        if (range == null) {
            if (!partition.ahead.isEmpty() || read.first != sequencer.nextPosition()) return;
            if (batch == null) sequencer.onHole(slice.end());
            else partition.ahead.add(memory.adopt(read.first, batch, slice.storedMillis(), read.line));
        } else if (range.equals(sequencer.next())
                && range.first() == read.first
                && range.recordsToSend() == read.limits.maxRecords()) {
            if (batch != null && batch.shape().records() == range.recordsToSend()) {
                partition.attach(range, memory.adopt(read.first, batch, slice.storedMillis(), read.line));
            } else {
                sequencer.onLost(range, batch == null && slice.end() >= range.first() + range.records());
            }
        }
    }

    private void onBuried(Burying burying, long nowNanos) {
        SpooledPartition partition = burying.partition;
        if (burying.done.end() == burying.first) {
            orders.toBuryOnceFreed.add(partition);
            String why = "there is no room for " + Spool.DEAD_LETTER_FILE + " to grow; move it away";
            partition.lastError = new SluiceException(why);
            reporter.onWaiting(partition.key.topic(), why, nowNanos);
            return;
        }
        partition.isBeingBuried = false;
        partition.lastError = null;
        partition.sequencer.onBuried(burying.done.end());
        if (burying.done.records() > 0) {
            reporter.onBuried(partition.key, burying.done.records(), burying.rejections.get(0), nowNanos);
        }
    }

    private boolean isWorthKeeping(SpooledPartition partition, Records entry, int bytes, LeaderLine line) {
        BatchLimits limits = partition.limits(requestBytes);
        boolean isBetterMerged = limits.isSmall(bytes) && partition.ahead.size() >= maxInFlight;
        return line.isConnected()
                && partition.lastError == null
                && entry.first() == partition.firstUnread()
                && line.heldBytes + bytes <= shareBytes()
                && limits.admits(entry.shape().records(), bytes)
                && !isBetterMerged;
    }

    private long shareBytes() {
        return memory.shareBytes() / Math.max(1, lines.size());
    }

    private @Nullable Broker leaderOf(SpooledPartition partition) {
        return brokers.broker(partition.topic.metadata().leaderId(partition.key.partition()));
    }

    private LeaderLine lineAt(Broker leader) {
        return lines.computeIfAbsent(leader, LeaderLine::new);
    }
}
