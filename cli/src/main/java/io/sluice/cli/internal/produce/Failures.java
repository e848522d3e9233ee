package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.input.Format;
import io.sluice.cli.internal.input.LineReader;
import io.sluice.producer.Delivery;
import io.sluice.producer.ProducerRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts, reports and keeps whatever did not get through. Called by the reading and the completion thread. */
final class Failures implements AutoCloseable {
    /** An outage fails a whole buffer of records with the same message, so only the first few are shown. */
    private static final int REPEATS_SHOWN = 3;

    private final Terminal terminal;
    private final boolean hasCheckpoint;
    private final Map<String, Long> byReason = new TreeMap<>();
    private volatile @Nullable FailedFile file;
    private volatile long count;
    private long maybeWritten;
    private boolean hasLeftAnyOut;

    /** With a checkpoint, the records of an outage are not kept, since the next run reads them again. */
    Failures(Terminal terminal, @Nullable FailedFile file, boolean hasCheckpoint) {
        this.terminal = terminal;
        this.file = file;
        this.hasCheckpoint = hasCheckpoint;
    }

    /** Whether records that fail for no fault of their own are kept too, so that reading can go on. */
    boolean areAllKept() {
        return areKept() && !hasCheckpoint;
    }

    /** False without {@code --failed}, and once its file cannot be written. */
    boolean areKept() {
        return file != null;
    }

    void ofRecord(InputLine place, FailureCause cause, @Nullable ProducerRecord<byte[], byte[]> record) {
        add(place, cause, kept -> kept.keepRecord(place, cause, Objects.requireNonNull(record)));
    }

    void ofLine(InputLine place, FailureCause cause, LineReader line) {
        add(
                place,
                cause,
                kept -> kept.keepLine(place, cause, Arrays.copyOfRange(line.bytes(), line.start(), line.end())));
    }

    void ofLongLine(InputLine place, FailureCause cause, LineReader line, Format format) {
        add(place, cause, kept -> kept.keepLongLine(place, cause, format.withoutValue(), line.stream()));
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // written under the lock; volatile only for readers
    private synchronized void add(InputLine place, FailureCause cause, FailedFileWrite keeping) {
        count++;
        if (cause.delivery() == Delivery.MAYBE_WRITTEN) maybeWritten++;
        long alike = byReason.merge(cause.reason(), 1L, Long::sum);
        if (!cause.affectsOthers() || alike <= REPEATS_SHOWN) {
            terminal.complain(place + ": " + cause.explanation());
        } else if (alike == REPEATS_SHOWN + 1) {
            terminal.complain("More records fail as " + cause.reason() + "; the summary counts them");
        }
        FailedFile kept = file;
        if (kept == null) return;
        if (hasCheckpoint && cause.affectsOthers()) {
            hasLeftAnyOut = true;
            return;
        }
        try {
            keeping.writeTo(kept);
        } catch (IOException e) {
            terminal.complain(kept.path() + " lacks the failures from " + place + " on: " + e);
            file = null;
            kept.close();
        }
    }

    long count() {
        return count;
    }

    synchronized long maybeWritten() {
        return maybeWritten;
    }

    synchronized Map<String, Long> byReason() {
        return new TreeMap<>(byReason);
    }

    /** The file that holds every failure, if one does. */
    @Nullable
    synchronized Path keptIn() {
        FailedFile kept = file;
        return kept == null || hasLeftAnyOut ? null : kept.path();
    }

    @Override
    public synchronized void close() {
        FailedFile kept = file;
        if (kept != null) kept.close();
    }

    private interface FailedFileWrite {
        void writeTo(FailedFile file) throws IOException;
    }
}
