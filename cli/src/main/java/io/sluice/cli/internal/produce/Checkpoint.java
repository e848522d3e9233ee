package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.input.LineReader;
import io.sluice.spool.internal.disk.FileDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows which lines are settled, and saves for each file the last one that has no unsettled line before it. A line is
 * settled once it is acknowledged, skipped as empty, or kept in {@code --failed}.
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
    private final SettledInput earlier;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread saver = new Thread(this::saveUntilClosed, "sluice-checkpoint");

    /** Set once a line has failed for good, so that no later one can be saved. */
    private volatile boolean isBlocked;

    private Line lastRead;
    private long linesRead;

    // Guarded by this.
    private final List<Place> settled;
    private Line lastSettled;
    private long linesSettled;

    private List<Place> saved;
    private @Nullable Place lastSaved;
    private volatile boolean isUnwritable;

    Checkpoint(CheckpointFile file, SettledInput earlier, Terminal terminal) {
        this.file = file;
        this.earlier = earlier;
        this.terminal = terminal;
        saved = earlier.places();
        settled = new ArrayList<>(saved);
        lastSaved = saved.isEmpty() ? null : saved.get(saved.size() - 1);
        lastRead = new Line(lastSaved);
        lastSettled = lastRead;
        try {
            file.write(saved);
        } catch (IOException e) {
            throw CheckpointFile.cannotWrite(e);
        }
        saver.setDaemon(true);
        saver.start();
    }

    SettledInput earlier() {
        return earlier;
    }

    /** The line up to which everything is settled and saved, once this is closed. Null if there is none. */
    @Nullable
    Place lastSaved() {
        return lastSaved;
    }

    /** Whether what is saved is all that was read. */
    boolean isUpToDate() {
        return !isBlocked && !isUnwritable && Objects.equals(lastSaved, lastRead.place);
    }

    boolean isUnwritable() {
        return isUnwritable;
    }

    /** Notes that reading has come to a file whose first lines earlier runs have settled. */
    void passEarlierLines(int source) {
        Place place = earlier.placeIn(source);
        if (place.line() > 0) chain(place).end(true);
    }

    /** Adds the reader's current line. Returns null if there is no point in following it. */
    @Nullable
    Line add(int source, LineReader line) throws IOException, InterruptedException {
        while (linesRead % 1024 == 0 && !isBlocked && linesRead - countSettled() > MAX_LINES_AHEAD) Thread.sleep(1);
        return isBlocked ? null : chain(new Place(source, line.number(), line.checksum()));
    }

    private Line chain(Place place) {
        Line added = new Line(place);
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
        List<Place> places;
        Place last;
        synchronized (this) {
            countSettled();
            places = List.copyOf(settled);
            last = lastSettled.place;
        }
        try {
            if (!places.equals(saved)) file.write(places);
            saved = places;
            lastSaved = last;
            isUnwritable = false;
        } catch (IOException e) {
            if (!isUnwritable) terminal.complain("Cannot save the checkpoint: " + FileDisk.explain(e));
            isUnwritable = true;
        }
    }

    private synchronized long countSettled() {
        for (Line line = lastSettled.next; line != null && line.isSettled; line = line.next) {
            Place place = Objects.requireNonNull(line.place);
            while (settled.size() <= place.source()) settled.add(Place.startOf(settled.size()));
            settled.set(place.source(), place);
            lastSettled = line;
            linesSettled++;
        }
        return linesSettled;
    }
}
