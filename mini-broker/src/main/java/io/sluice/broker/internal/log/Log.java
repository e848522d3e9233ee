package io.sluice.broker.internal.log;

import io.sluice.broker.internal.log.IncomingBatch.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One replica's batches, with what they imply about producers, transactions and leader epochs. */
public final class Log {
    /** How many more producers than batches a log remembers. */
    private static final int MAX_SPARE_PRODUCERS = 10_000;

    private final LogMemory memory;
    private final Map<Long, ProducerState> producers = new HashMap<>();
    private final TransactionIndex transactions = new TransactionIndex();
    private final TreeMap<Long, Integer> leaderEpochByStart = new TreeMap<>();

    /** The first {@code dropped} slots are empty: they are removed in bulk, to keep dropping cheap. */
    private final List<StoredBatch> slots = new ArrayList<>();

    private int dropped;
    private int lastLeaderEpoch = -1;
    private long startOffset;
    private long endOffset;
    private long sizeBytes;

    public Log(LogMemory memory) {
        this.memory = memory;
    }

    public long startOffset() {
        return startOffset;
    }

    /** The offset that the next record will get. */
    public long endOffset() {
        return endOffset;
    }

    public long sizeBytes() {
        return sizeBytes;
    }

    public boolean isEmpty() {
        return dropped == slots.size();
    }

    public StoredBatch first() {
        return slots.get(dropped);
    }

    /** Every batch, markers included: a view that is good until the log changes. */
    public List<StoredBatch> batches() {
        return Collections.unmodifiableList(slots.subList(dropped, slots.size()));
    }

    /** The batches from the one that holds {@code fromOffset} to the last that ends by {@code toOffset}. */
    public List<StoredBatch> batches(long fromOffset, long toOffset) {
        List<StoredBatch> all = batches();
        int from = BinarySearch.firstAtLeast(all, StoredBatch::nextOffset, fromOffset + 1);
        int to = BinarySearch.firstAtLeast(all, StoredBatch::nextOffset, toOffset + 1);
        return all.subList(from, Math.max(from, to));
    }

    /** The batches of records that a {@code read_committed} consumer would be given, up to a stable offset. */
    public List<StoredBatch> committedBatches(long stableOffset) {
        Map<Long, TreeMap<Long, Long>> abortedRanges = new HashMap<>();
        for (TransactionIndex.Ended aborted : aborted(startOffset, stableOffset)) {
            abortedRanges
                    .computeIfAbsent(aborted.producerId(), id -> new TreeMap<>())
                    .put(aborted.firstOffset(), aborted.markerOffset());
        }
        List<StoredBatch> committed = new ArrayList<>();
        for (StoredBatch batch : batches(startOffset, stableOffset)) {
            TreeMap<Long, Long> ranges = abortedRanges.get(batch.producerId());
            Map.Entry<Long, Long> range = ranges == null ? null : ranges.floorEntry(batch.baseOffset());
            boolean aborted = range != null && batch.baseOffset() < range.getValue();
            if (!aborted && !batch.kind().isMarker()) committed.add(batch);
        }
        return committed;
    }

    public long stableOffset(long highWatermark) {
        return Math.max(startOffset, transactions.stableOffset(highWatermark));
    }

    public List<TransactionIndex.Ended> aborted(long fromOffset, long toOffset) {
        return transactions.aborted(fromOffset, toOffset);
    }

    /** The epoch of the leader that wrote the offset, or -1. */
    public int leaderEpochAt(long offset) {
        Map.Entry<Long, Integer> entry = leaderEpochByStart.floorEntry(offset);
        return entry == null ? -1 : entry.getValue();
    }

    /** The latest epoch in this log that is not after the given one, and the offset at which a later one took over. */
    public EpochEnd endOfEpoch(int leaderEpoch) {
        int found = leaderEpoch;
        for (Map.Entry<Long, Integer> start : leaderEpochByStart.entrySet()) {
            if (start.getValue() > leaderEpoch) return new EpochEnd(found, start.getKey());
            found = start.getValue();
        }
        return new EpochEnd(found, endOffset);
    }

    /** Whether the producer has written to an open transaction here, at this epoch. Refuses an old epoch. */
    public boolean hasOpenTransaction(long producerId, short epoch) {
        ProducerState producer = producers.getOrDefault(producerId, ProducerState.UNKNOWN);
        producer.checkEpoch(epoch);
        return producer.inTransaction() && producer.epoch() == epoch;
    }

    /** Appends as the leader, under Kafka's rules for epochs, sequences and duplicates. */
    public Appended append(IncomingBatch batch, int leaderEpoch, long nowMillis) {
        ProducerState before = ProducerState.UNKNOWN;
        ProducerState after = ProducerState.UNKNOWN;
        if (batch.hasProducer()) {
            before = producers.getOrDefault(batch.producerId(), ProducerState.UNKNOWN);
            if (before.hasExpired(nowMillis)) before = ProducerState.UNKNOWN;
            ProducerState.Written original = before.originalOf(batch);
            if (original != null) {
                long offset = original.baseOffset();
                return new Appended(offset, offset + batch.content().recordCount(), original.maxTimestamp(), null);
            }
            after = before.after(batch, endOffset, nowMillis);
        }
        StoredBatch.Placement placement =
                new StoredBatch.Placement(endOffset, leaderEpoch, nowMillis, memory.nextAppendOrder());
        StoredBatch stored = new StoredBatch(batch, placement, before, after);
        add(stored);
        return new Appended(stored.baseOffset(), stored.nextOffset(), batch.maxTimestamp(), stored);
    }

    /** Copies, as a follower, what the leader has beyond this log's end. */
    public void copyFrom(Log leader) {
        if (endOffset < leader.startOffset) restartAt(leader.startOffset);
        if (endOffset == leader.endOffset) return;
        for (StoredBatch batch : leader.batches(endOffset, leader.endOffset)) add(batch);
        endOffset = leader.endOffset;
    }

    /** Removes, as a follower, the batches at the end that a new leader does not have. */
    public void truncateToAgreeWith(Log leader) {
        while (!isEmpty()) {
            StoredBatch last = slots.get(slots.size() - 1);
            boolean shared = last.nextOffset() <= leader.endOffset
                    && leader.leaderEpochAt(last.baseOffset()) == last.leaderEpoch();
            if (shared) return;
            removeLast(last);
        }
        if (endOffset > leader.startOffset) restartAt(leader.startOffset);
    }

    /** Moves the start of the log forward. Producers are remembered, as they are by Kafka since 2.5. */
    public void deleteBefore(long offset) {
        startOffset = Math.max(startOffset, Math.min(offset, endOffset));
        while (!isEmpty() && first().nextOffset() <= startOffset) {
            release(slots.set(dropped++, null));
        }
        if (dropped > slots.size() / 2) {
            slots.subList(0, dropped).clear();
            dropped = 0;
            if (producers.size() > slots.size() + MAX_SPARE_PRODUCERS) {
                producers.values().removeIf(producer -> producer.hasNothingFrom(startOffset));
            }
        }
        transactions.forgetEndedBefore(startOffset);
    }

    /** Puts another batch, or none, in the place of each. */
    public void rewrite(Function<StoredBatch, @Nullable StoredBatch> replacement) {
        List<StoredBatch> old = new ArrayList<>(batches());
        slots.clear();
        dropped = 0;
        for (StoredBatch batch : old) {
            StoredBatch kept = replacement.apply(batch);
            if (kept != null) keep(kept);
            release(batch);
        }
    }

    public void forgetProducers() {
        producers.values().removeIf(producer -> !producer.inTransaction());
    }

    public void expireProducers(long nowMillis) {
        producers.values().removeIf(producer -> producer.isDueToExpire(nowMillis));
    }

    private void add(StoredBatch batch) {
        keep(batch);
        endOffset = batch.nextOffset();
        if (batch.leaderEpoch() != lastLeaderEpoch) leaderEpochByStart.put(batch.baseOffset(), batch.leaderEpoch());
        lastLeaderEpoch = batch.leaderEpoch();
        if (batch.producerId() < 0) return;
        producers.put(batch.producerId(), batch.stateAfter);
        if (batch.stateAfter.inTransaction()) {
            transactions.begin(batch.stateAfter.transactionStart());
        } else if (batch.stateBefore.inTransaction()) {
            long firstOffset = batch.stateBefore.transactionStart();
            transactions.end(batch.producerId(), firstOffset, batch.baseOffset(), batch.kind() == Kind.ABORT_MARKER);
        }
    }

    private void removeLast(StoredBatch batch) {
        release(slots.remove(slots.size() - 1));
        endOffset = batch.baseOffset();
        startOffset = Math.min(startOffset, endOffset);
        leaderEpochByStart.tailMap(endOffset).clear();
        lastLeaderEpoch = leaderEpochAt(endOffset);
        if (batch.producerId() < 0) return;
        producers.put(batch.producerId(), batch.stateBefore);
        if (batch.stateAfter.inTransaction() && !batch.stateBefore.inTransaction()) {
            transactions.undoBegin(batch.baseOffset());
        } else if (batch.stateBefore.inTransaction() && !batch.stateAfter.inTransaction()) {
            transactions.undoEnd();
        }
    }

    private void restartAt(long offset) {
        deleteBefore(endOffset);
        producers.clear();
        transactions.clear();
        leaderEpochByStart.clear();
        lastLeaderEpoch = -1;
        startOffset = offset;
        endOffset = offset;
    }

    private void keep(StoredBatch batch) {
        slots.add(batch);
        sizeBytes += batch.sizeBytes();
        memory.retain(batch);
    }

    private void release(StoredBatch batch) {
        sizeBytes -= batch.sizeBytes();
        memory.release(batch);
    }

    /** A leader epoch and the first offset after it. */
    public record EpochEnd(int leaderEpoch, long endOffset) {}

    /** Where a batch is in the log. {@code stored} is null for a duplicate, which the other fields describe. */
    public record Appended(
            long baseOffset,
            long nextOffset,
            long maxTimestamp,
            @Nullable StoredBatch stored) {}
}
