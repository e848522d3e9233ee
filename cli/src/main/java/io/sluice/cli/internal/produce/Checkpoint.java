package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.cli.internal.input.LineReader;
import io.sluice.cli.internal.produce.CheckpointFile.Place;
import io.sluice.spool.internal.disk.FileDisk;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Follows which lines are settled, and saves the last one that has no unsettled line before it. A line is settled once
 * it is acknowledged, skipped as empty, or kept in {@code --failed}.
 *
 * <p>The reading thread adds lines to a chain, any thread settles them, and a thread of its own saves.
 */
final class Checkpoint implements AutoCloseable {
    private static final long SAVE_MILLIS = 50;

    /** Reading waits rather than run further ahead of a line whose partition is stalled. */
    private static final int MAX_LINES_AHEAD = 1 << 19;

    /** A line that has been read. */
    final class Line {
        private final @Nullable Place place;
        private volatile boolean isSettled;
        private volatile @Nullable Line next;

        private Line(@Nullable Place place) {
            this.place = place;
        }

        void end(boolean settled) {
            if (settled) isSettled = true;
            else isBlocked = true;
        }
    }

    private final CheckpointFile file;
    private final Terminal terminal;
    private final @Nullable Place start;
    private final CRC32C checksum = new CRC32C();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread saver = new Thread(this::saveUntilClosed, "sluice-checkpoint");

    /** Set once a line has failed for good, so that no later one can be saved. */
    private volatile boolean isBlocked;

    private boolean fitsInput = true;
    private Line lastRead;
    private long linesRead;
    private long firstLineChecksum;

    // Guarded by this.
    private Line lastSettled;
    private long linesSettled;

    private @Nullable Place saved;
    private volatile boolean isUnwritable;

    Checkpoint(CheckpointFile file, Terminal terminal) {
        this.file = file;
        this.terminal = terminal;
        start = file.read();
        saved = start;
        lastRead = new Line(start);
        lastSettled = lastRead;
        try {
            file.write(start);
        } catch (IOException e) {
            throw new UsageException("--checkpoint cannot write " + FileDisk.explain(e));
        }
        saver.setDaemon(true);
        saver.start();
    }

    /** Where an earlier run got to, or null. */
    @Nullable
    Place start() {
        return start;
    }

    /** Where this run got to, once it is closed. */
    @Nullable
    Place saved() {
        return saved;
    }

    /** Whether what is saved is all that was read. */
    boolean isUpToDate() {
        return !isBlocked && !isUnwritable && Objects.equals(saved, lastRead.place);
    }

    boolean fitsInput() {
        return fitsInput;
    }

    boolean isUnwritable() {
        return isUnwritable;
    }

    /** Moves the reader to the last settled line, without reading those before it if the file allows. */
    void skipSettled(Place place, LineReader lines) throws IOException {
        boolean isSame = lines.next() && checksumOf(lines) == place.firstLineChecksum();
        if (isSame && place.line() > 1) {
            isSame = lines.skipTo(place.offset(), place.line()) && checksumOf(lines) == place.lineChecksum();
        }
        if (!isSame) {
            fitsInput = false;
            throw new IOException("up to line " + place.line() + " it is not what " + file.path()
                    + " was saved for; remove that to send everything again");
        }
        firstLineChecksum = place.firstLineChecksum();
    }

    /** Adds the reader's current line. Returns null if there is no point in following it. */
    @Nullable
    Line add(int source, LineReader line) throws InterruptedException {
        while (linesRead % 1024 == 0 && !isBlocked && linesRead - countSettled() > MAX_LINES_AHEAD) Thread.sleep(1);
        if (isBlocked) return null;
        long lineChecksum = checksumOf(line);
        if (line.number() == 1) firstLineChecksum = lineChecksum;
        Line added = new Line(new Place(source, line.number(), line.offset(), lineChecksum, firstLineChecksum));
        lastRead.next = added;
        lastRead = added;
        linesRead++;
        return added;
    }

    /** Saves for the last time. */
    @Override
    public void close() {
        closed.countDown();
        try {
            saver.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void saveUntilClosed() {
        try {
            boolean isLast = false;
            while (!isLast) {
                isLast = closed.await(SAVE_MILLIS, TimeUnit.MILLISECONDS);
                save();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void save() {
        Place place;
        synchronized (this) {
            countSettled();
            place = lastSettled.place;
        }
        if (Objects.equals(place, saved)) return;
        try {
            file.write(place);
            saved = place;
            isUnwritable = false;
        } catch (IOException e) {
            if (!isUnwritable) terminal.complain("Cannot save the checkpoint: " + FileDisk.explain(e));
            isUnwritable = true;
        }
    }

    private synchronized long countSettled() {
        for (Line line = lastSettled.next; line != null && line.isSettled; line = line.next) {
            lastSettled = line;
            linesSettled++;
        }
        return linesSettled;
    }

    /** How much of a line that is too long is in view depends on the reads, so it has no checksum. */
    private long checksumOf(LineReader line) {
        checksum.reset();
        if (!line.isTooLong()) checksum.update(line.bytes(), line.start(), line.end() - line.start());
        return checksum.getValue();
    }
}
