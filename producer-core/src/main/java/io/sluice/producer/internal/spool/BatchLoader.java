package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.PartitionSequencer;
import io.sluice.producer.internal.accumulator.BatchSizing;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.log.BatchLimits;
import io.sluice.spool.internal.log.EncodedBatch;
import io.sluice.spool.internal.log.QueueSize;
import io.sluice.spool.internal.log.Slice;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Fills one partition's window with batches, and those with their bytes. A batch that has just been stored is kept in memory
 * if it can go soon. Any other is read back, one at a time.
 */
final class BatchLoader {
    private static final int WINDOW_BATCHES = PartitionSequencer.BROKER_MEMORY_BATCHES;

    /** Only so many small batches are read ahead, since the records behind them may yet merge into a larger one. */
    private static final int SMALL_BATCHES_AHEAD = 2;

    /** From this round trip on, one batch at a time limits a partition more than the work of merging large ones does. */
    private static final long SLOW_ANSWER_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final SpooledPartition partition;
    private final SpoolWindow window;
    private final BatchSizing sizing;
    private final SpoolContext spool;
    private boolean isReading;
    private long quickestAnswerNanos = Long.MAX_VALUE;

    BatchLoader(SpooledPartition partition, SpoolWindow window, BatchSizing sizing, SpoolContext spool) {
        this.partition = partition;
        this.window = window;
        this.sizing = sizing;
        this.spool = spool;
    }

    /** Returns whether it has kept the batch. If so, {@code unpin} runs once the bytes are no longer needed. */
    boolean keep(Records entry, EncodedBatch encoded, Broker leader, Runnable unpin) {
        BatchLimits limits = limits();
        int bytes = encoded.bodyBytes();
        boolean isBetterMerged = limits.isSmall(bytes) && window.batches().size() >= WINDOW_BATCHES;
        if (entry.first() != window.end()
                || isBetterMerged
                || !limits.admits(entry.shape().records(), bytes)
                || !spool.memory().hasRoom(leader, bytes)) {
            return false;
        }
        load(
                admit(entry.shape().records()),
                encoded,
                entry.storedMillis(),
                spool.memory().keep(leader, bytes, unpin));
        return true;
    }

    /** Hears how long the leader took to acknowledge a batch. */
    void onAnswered(long elapsedNanos) {
        quickestAnswerNanos = Math.min(quickestAnswerNanos, elapsedNanos);
    }

    /** Orders the next read, if one is due and the leader's share of memory allows it. */
    void readAhead(Broker leader) {
        if (isReading) {
            return;
        }
        SpooledBatch unloaded = nextUnloaded();
        if (unloaded == null && !wantsAnotherBatch()) {
            return;
        }
        // The batches that it holds cannot go before this one, so waiting for memory could be waiting for itself.
        boolean blocksOthers = unloaded != null
                && unloaded.equals(window.sequencer.next())
                && window.batches().stream().anyMatch(SpooledBatch::isLoaded);
        if (blocksOthers || spool.memory().mayRead(leader, partition)) {
            read(unloaded, leader);
        }
    }

    private @Nullable SpooledBatch nextUnloaded() {
        SpooledBatch next = window.sequencer.next();
        if (next != null && !next.isLoaded()) {
            return next;
        }
        if (window.sequencer.anyInDoubt()) {
            return null; // the answer may settle the others, or cut them anew
        }
        for (SpooledBatch batch :
                window.batches().subList(0, Math.min(window.batches().size(), WINDOW_BATCHES))) {
            if (!batch.isLoaded() && !batch.isSettled()) {
                return batch;
            }
        }
        return null;
    }

    private boolean wantsAnotherBatch() {
        int ahead = limits().isSmall(unreadBytes()) ? SMALL_BATCHES_AHEAD : WINDOW_BATCHES;
        return window.end() < partition.backlog.end()
                && window.batches().size() < ahead
                && window.sequencer.mayNumber();
    }

    private int unreadBytes() {
        QueueSize backlog = partition.backlog;
        return (int) ((double) backlog.bytes() * (backlog.end() - window.end()) / Math.max(1, backlog.records()));
    }

    /** Reads the records of a batch or, with none, those of the next one. */
    private void read(@Nullable SpooledBatch batch, Broker leader) {
        long first = batch == null ? window.end() : batch.first;
        BatchLimits limits = batch == null ? limits() : BatchLimits.exactly(batch.recordCount());
        Runnable reservation =
                spool.memory().reserve(leader, Math.min(partition.backlog.bytes(), limits().targetBytes()));
        isReading = true;
        spool.orders().add((disk, appended) -> {
            Slice slice = disk.read(partition.key, first, limits);
            return nowNanos -> {
                isReading = false;
                reservation.run();
                // The partition may have moved on meanwhile, and then the bytes are of no use.
                if (batch == null && first == window.end()) {
                    onRead(admit((int) Math.min(Integer.MAX_VALUE, slice.end() - first)), slice, leader);
                } else if (batch != null
                        && !batch.isSettled()
                        && window.batches().contains(batch)) {
                    onRead(batch, slice, leader);
                }
                spool.scheduler().visit(partition, nowNanos);
            };
        });
    }

    private void onRead(SpooledBatch batch, Slice slice, Broker leader) {
        EncodedBatch encoded = slice.batch();
        if (slice.end() < batch.end()) {
            // Damage has taken some of its records, so the others can only go in other batches.
            if (batch.isInDoubt()) {
                window.policy.renumber(window.sequencer);
            }
            int cut = (int) (slice.end() - batch.first);
            window.replace(batch, List.of(batch.part(0, cut), batch.part(cut, batch.recordCount())));
        } else if (encoded == null) {
            window.sequencer.giveUp(batch);
        } else {
            load(batch, encoded, slice.storedMillis(), spool.memory().adopt(leader, encoded.bodyBytes()));
        }
    }

    private SpooledBatch admit(int records) {
        SpooledBatch batch = new SpooledBatch(window.end(), records);
        window.sequencer.admit(batch);
        return batch;
    }

    private void load(SpooledBatch batch, EncodedBatch encoded, long storedMillis, Runnable free) {
        long storedNanos = spool.clock().nanoTime() - spool.ageNanos(storedMillis);
        batch.load(new SpooledBatch.Contents(encoded, storedNanos, targetBytes(), free));
    }

    private BatchLimits limits() {
        long maxBytes = Math.min(spool.requestBytes(), sizing.refusedWireBytes() - 1) - BatchHeader.BYTES;
        if (quickestAnswerNanos < SLOW_ANSWER_NANOS || quickestAnswerNanos == Long.MAX_VALUE) {
            return new BatchLimits(Integer.MAX_VALUE, (int) maxBytes, targetBytes());
        }
        // The one batch on the wire carries what a full window would from memory, as far as a request and the topic
        // allow.
        long windowBytes = Math.min((long) WINDOW_BATCHES * sizing.targetWireBytes(), sizing.refusedWireBytes() / 2);
        int mergedBytes = (int) Math.min(windowBytes, spool.requestBytes() - spool.requestBytes() / 8);
        return new BatchLimits(Integer.MAX_VALUE, (int) maxBytes, mergedBytes, mergedBytes / 2);
    }

    private int targetBytes() {
        return spool.targetBytes(sizing);
    }
}
