package io.sluice.producer.internal.accumulator;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.protocol.internal.record.RecordCursor;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Does the work on sealed batches that is too slow for a lock or for the Sender: compressing and splitting. The caller
 * that fills a batch compresses it, and a helper thread does the rest. The monitor guards the idle workbenches.
 */
public final class BatchPreparer implements AutoCloseable {
    /** Each workbench holds scratch space outside the budget, so callers beyond these leave the work to the helper. */
    private static final int MAX_WORKBENCHES = Math.min(8, Runtime.getRuntime().availableProcessors());

    private final Executor helperThread;
    private final SenderSignals signals;
    private final ArrayDeque<CompressionScratch> idle = new ArrayDeque<>(1);
    private int busy;
    private boolean closed;

    /** The executor must run one task at a time. */
    public BatchPreparer(Executor helperThread, SenderSignals signals) {
        this.helperThread = helperThread;
        this.signals = signals;
    }

    /** Has the helper thread compress these batches. */
    public void compressLater(List<Batch> batches) {
        if (!batches.isEmpty()) {
            helperThread.execute(() -> compress(batches, borrow()));
        }
    }

    /** Replaces a batch with parts of about equal numbers of records. Their bytes follow from the helper thread. */
    public List<Batch> split(Batch batch, int wishedParts) {
        int partCount = Math.min(wishedParts, batch.recordCount());
        List<Batch> parts = new ArrayList<>(partCount);
        for (int left = partCount; left > 0; left--) {
            parts.add(batch.splitOff(batch.recordCount() / left));
        }
        refillLater(batch, parts, Set.of());
        return parts;
    }

    /** Replaces a batch with one that lacks the records at these positions, and fails them when it completes. */
    public Batch without(Batch batch, Map<Integer, RecordFailure> refused) {
        batch.refuse(refused);
        Batch rest = batch.splitOff(batch.recordCount());
        refillLater(batch, List.of(rest), refused.keySet());
        return rest;
    }

    @Override
    public synchronized void close() {
        closed = true;
        idle.forEach(CompressionScratch::close);
        idle.clear();
    }

    /** Compresses these batches on the calling thread, if there is a workbench for it. */
    void compressHere(List<Batch> batches) {
        CompressionScratch bench = batches.isEmpty() ? null : tryBorrow();
        if (bench == null) {
            compressLater(batches);
        } else {
            compress(batches, bench);
        }
    }

    private void compress(List<Batch> batches, CompressionScratch bench) {
        prepare(batches, bench, () -> batches.forEach(bench::compress));
    }

    private void refillLater(Batch source, List<Batch> parts, Set<Integer> skipped) {
        // Counted now, because the futures belong to the Sender and the helper must not look at them.
        int[] counts = parts.stream().mapToInt(Batch::recordCount).toArray();
        source.retire();
        helperThread.execute(() -> {
            CompressionScratch bench = borrow();
            prepare(parts, bench, () -> {
                ByteBuffer records = bench.uncompressedCopyOf(source);
                long baseTimestampMillis = source.body.baseTimestampMillis();
                source.unpin();
                deal(new RecordCursor(records), baseTimestampMillis, skipped, parts, counts);
                if (source.queue.topic().settings().codec() != Codec.NONE) {
                    parts.forEach(bench::compress);
                }
            });
        });
    }

    private static void deal(
            RecordCursor record, long baseTimestampMillis, Set<Integer> skipped, List<Batch> parts, int[] counts) {
        int part = 0;
        int dealt = 0;
        while (record.next()) {
            if (skipped.contains(record.offsetDelta())) {
                continue;
            }
            if (dealt == counts[part]) {
                part++;
                dealt = 0;
            }
            long timestampMillis = baseTimestampMillis + record.timestampDelta();
            parts.get(part)
                    .body
                    .appendCopy(timestampMillis, record.array(), record.payloadPosition(), record.payloadLength());
            dealt++;
        }
    }

    /** Runs the work, then tells the Sender of all the batches at once, so that they can share a request. */
    private void prepare(List<Batch> batches, CompressionScratch bench, Runnable work) {
        try {
            work.run();
            for (Batch batch : batches) {
                batch.markReady();
                batch.queue.post();
            }
            signals.wakeBy(0);
        } catch (Throwable failure) { // a native codec fails with an Error, which the records must hear of
            signals.onBroken(failure);
        } finally {
            giveBack(bench);
        }
    }

    private synchronized @Nullable CompressionScratch tryBorrow() {
        return busy < MAX_WORKBENCHES ? borrow() : null;
    }

    private synchronized CompressionScratch borrow() {
        busy++;
        return idle.isEmpty() ? new CompressionScratch() : idle.pop();
    }

    private synchronized void giveBack(CompressionScratch bench) {
        busy--;
        if (closed) {
            bench.close();
        } else {
            idle.push(bench);
        }
    }
}
