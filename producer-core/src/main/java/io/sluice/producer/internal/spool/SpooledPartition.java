package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.NumberedRange;
import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.sequence.RangeSequencer;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Numbered;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.log.BatchLimits;
import io.sluice.spool.internal.log.QueueSize;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The Sender's view of one partition's backlog: its numbers, and those of its batches that are in memory. */
final class SpooledPartition {
    final SpooledTopic topic;
    final PartitionKey key;
    final RangeSequencer<BrokerError> sequencer;
    final Backoff backoff;

    /** The batches that follow the numbered ones without a gap. */
    final ArrayDeque<HeldBatch> ahead = new ArrayDeque<>(1);

    QueueSize backlog;
    UUID topicId;

    /** The sequencer's last revision that was handed to the disk. */
    long handedRevision;

    /** As far as the disk knows. */
    long storedSettled;

    boolean isBeingRead;
    boolean isBeingBuried;
    long lastAcknowledgedMillis = Long.MAX_VALUE;

    @Nullable
    LeaderLine line;

    @Nullable
    Broker lastSentTo;

    /** The last thing that went wrong since the last acknowledgement. */
    @Nullable
    Throwable lastError;

    private final Map<NumberedRange, HeldBatch> numbered = new LinkedHashMap<>(2);

    SpooledPartition(
            SpooledTopic topic,
            QueueSize backlog,
            Cursor cursor,
            RangeSequencer<BrokerError> sequencer,
            Backoff backoff) {
        this.topic = topic;
        this.key = backlog.key();
        this.backlog = backlog;
        this.topicId = cursor.topicId();
        this.storedSettled = cursor.settled();
        this.sequencer = sequencer;
        this.backoff = backoff;
    }

    boolean isEmpty() {
        return sequencer.settled() >= backlog.end();
    }

    Cursor cursor() {
        List<Numbered> numbers = new ArrayList<>(sequencer.ranges().size());
        for (NumberedRange range : sequencer.ranges()) {
            ProducerId id = range.producerId();
            numbers.add(new Numbered(range.records(), id.id(), id.epoch(), range.sequence(), range.isProbed()));
        }
        return new Cursor(key, sequencer.settled(), sequencer.nextOffset(), topicId, sequencer.mayHaveGap(), numbers);
    }

    BatchLimits limits(int requestBytes) {
        int maxBytes = Math.min(requestBytes, topic.tooLargeBytes - 1) - BatchHeader.BYTES;
        return new BatchLimits(sequencer.maxRecords(), maxBytes, topic.targetBytes(requestBytes));
    }

    /** The position of the first record that has neither numbers nor a place in memory. */
    long firstUnread() {
        return ahead.isEmpty() ? sequencer.nextPosition() : ahead.getLast().end();
    }

    @Nullable
    HeldBatch batchOf(NumberedRange range) {
        return numbered.get(range);
    }

    /** Gives a range the bytes to send, or lets go of them if they are no longer the right ones. */
    void attach(NumberedRange range, HeldBatch batch) {
        HeldBatch former = numbered.put(range, batch);
        if (former != null) former.release();
        releaseStale();
    }

    /** Lets go of what the sequencer has settled, cut anew or reduced to a probe. */
    void releaseStale() {
        numbered.entrySet().removeIf(held -> {
            NumberedRange range = held.getKey();
            HeldBatch batch = held.getValue();
            boolean isStale = !sequencer.ranges().contains(range)
                    || batch.first != range.first()
                    || batch.records() != range.recordsToSend();
            if (isStale) batch.release();
            return isStale;
        });
        if (!ahead.isEmpty() && ahead.getFirst().first != sequencer.nextPosition()) releaseAhead();
    }

    /** A partition that cannot send holds no memory: all of it can be read again. */
    void releaseAll() {
        numbered.values().forEach(HeldBatch::release);
        numbered.clear();
        releaseAhead();
    }

    void releaseAhead() {
        while (!ahead.isEmpty()) ahead.removeFirst().release();
    }
}
