package io.sluice.producer.internal.accumulator;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.completion.RecordRange;
import io.sluice.protocol.internal.record.BatchBuilder;
import io.sluice.protocol.internal.record.RecordCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Does the work on sealed batches that is too slow for a lock or for the Sender: compressing and splitting. The caller
 * that fills a batch compresses it, and the helper thread does the rest. Whatever goes wrong, even an {@link Error} from a
 * native codec, fails just that batch, but a codec that is short of memory is waited for.
 * The monitor guards the idle scratch spaces.
 */
public final class BatchPreparer implements AutoCloseable {
    /** Scratch space lies outside the budget, so callers beyond these leave the work to the helper. */
    private static final int MAX_COMPRESSING_CALLERS =
            Math.min(8, Runtime.getRuntime().availableProcessors());

    private final Executor helperThread;
    private final SenderSignals signals;
    private final AtomicInteger compressingCallers = new AtomicInteger();
    private final List<CompressionScratch> idle = new ArrayList<>(MAX_COMPRESSING_CALLERS + 1);
    private volatile boolean closed;

    /** The executor must run one task at a time. */
    public BatchPreparer(Executor helperThread, SenderSignals signals) {
        this.helperThread = helperThread;
        this.signals = signals;
    }

    /** Has the helper thread compress what these queues have sealed. The Sender hears of all at once, for one request. */
    public void compressLater(List<PartitionQueue> queues) {
        if (!queues.isEmpty()) {
            helperThread.execute(() -> {
                for (int i = 0; i < queues.size(); i++) {
                    compress(queues.get(i), true);
                }
                signals.wakeBy(0);
            });
        }
    }

    /** Replaces a batch with parts of about equal numbers of records. Their bytes follow from the helper thread. */
    public List<ProducerBatch> split(ProducerBatch batch, int wishedParts) {
        List<ProducerBatch> parts = new ArrayList<>();
        for (RecordRange range : batch.range().split(Math.min(wishedParts, batch.recordCount()))) {
            parts.add(batch.newPart(range));
        }
        helperThread.execute(() -> refill(batch, parts, Set.of()));
        return parts;
    }

    /** Replaces a batch with one that lacks the records at these indexes, and fails them when it completes. */
    public ProducerBatch without(ProducerBatch batch, Map<Integer, RecordFailure> refused) {
        List<ProducerBatch> rest = List.of(batch.newPart(batch.range().without(refused)));
        Set<Integer> skipped = refused.keySet();
        helperThread.execute(() -> refill(batch, rest, skipped));
        return rest.get(0);
    }

    @Override
    public synchronized void close() {
        closed = true;
        while (!idle.isEmpty()) {
            idle.remove(idle.size() - 1).close();
        }
    }

    /** Compresses what a queue has sealed, on the calling thread unless too many are at it. It never throws. */
    void compressHere(PartitionQueue queue) {
        if (!queue.hasBatchToCompress()) {
            return;
        }
        boolean isCrowded = compressingCallers.incrementAndGet() > MAX_COMPRESSING_CALLERS;
        if (!isCrowded || !tryCompressLater(queue)) {
            compress(queue, false);
            signals.wakeBy(0);
        }
        compressingCallers.decrementAndGet();
    }

    private boolean tryCompressLater(PartitionQueue queue) {
        try {
            compressLater(List.of(queue));
            return true;
        } catch (OutOfMemoryError noTask) {
            return false;
        }
    }

    private void compress(PartitionQueue queue, boolean mayWait) {
        for (ProducerBatch batch = queue.pollToCompress(); batch != null; batch = queue.pollToCompress()) {
            compress(batch, mayWait);
        }
    }

    private void compress(ProducerBatch batch, boolean mayWait) {
        Throwable failure = null;
        CompressionScratch scratch = null;
        boolean isLeftToHelper = false;
        try {
            scratch = borrow();
            if (mayWait) {
                compressWhenMemoryAllows(scratch, batch);
            } else if (!scratch.compress(batch)) {
                helperThread.execute(() -> {
                    compress(batch, true);
                    signals.wakeBy(0);
                });
                isLeftToHelper = true;
            }
        } catch (Throwable thrown) {
            failure = thrown;
        }
        giveBack(scratch, failure);
        if (!isLeftToHelper) {
            batch.markReady(failure);
            batch.queue.post();
        }
    }

    /** Helper thread only. The wait ends at the latest when the batch times out or the producer closes. */
    private void compressWhenMemoryAllows(CompressionScratch scratch, ProducerBatch batch) {
        while (!scratch.compress(batch)) {
            if (closed || batch.hasOutcome()) {
                throw new OutOfMemoryError("The codec could not get memory");
            }
            batch.queue.topic().context().clock().awaitMemory();
        }
    }

    private void refill(ProducerBatch source, List<ProducerBatch> parts, Set<Integer> skipped) {
        Throwable failure = null;
        CompressionScratch scratch = null;
        try {
            scratch = borrow();
            deal(
                    new RecordCursor(scratch.uncompressedCopyOf(source)),
                    source.body.baseTimestampMillis(),
                    skipped,
                    parts);
            if (source.queue.topic().settings().codec() != Codec.NONE) {
                for (int i = 0; i < parts.size(); i++) {
                    compressWhenMemoryAllows(scratch, parts.get(i));
                }
            }
        } catch (Throwable thrown) {
            failure = thrown;
        }
        giveBack(scratch, failure);
        source.unpin();
        for (int i = 0; i < parts.size(); i++) {
            parts.get(i).markReady(failure);
        }
        source.queue.post();
        signals.wakeBy(0);
    }

    private static void deal(
            RecordCursor record, long baseTimestampMillis, Set<Integer> skipped, List<ProducerBatch> parts) {
        for (ProducerBatch part : parts) {
            BatchBuilder records = new BatchBuilder();
            while (records.records() < part.recordCount() && record.next()) {
                if (!skipped.contains(record.offsetDelta())) {
                    records.add(baseTimestampMillis, record);
                }
            }
            part.body.fill(records);
        }
    }

    private synchronized CompressionScratch borrow() {
        return idle.isEmpty() ? new CompressionScratch() : idle.remove(idle.size() - 1);
    }

    /** A codec that has failed may be in any state, so it is not used again. */
    private synchronized void giveBack(@Nullable CompressionScratch scratch, @Nullable Throwable failure) {
        if (scratch == null) {
            return;
        }
        if (!closed && failure == null && idle.size() <= MAX_COMPRESSING_CALLERS) {
            idle.add(scratch);
        } else {
            scratch.close();
        }
    }
}
