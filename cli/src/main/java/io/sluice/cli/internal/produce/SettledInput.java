package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.cli.internal.input.LineReader;
import io.sluice.cli.internal.input.OpenSource;
import io.sluice.cli.internal.input.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The lines that earlier runs have settled. They are all read again, since only that shows an edit among them. */
final class SettledInput {
    private final Path checkpoint;
    private final Input input;
    private final List<Place> places;
    private final BitSet withNothingNew = new BitSet();

    /**
     * Checks every file but the first, so that a change in a later file is refused before anything is sent. The first is
     * checked when the run skips its settled lines, which saves reading a single large file twice.
     */
    SettledInput(CheckpointFile file, Input input, Terminal terminal) {
        this.checkpoint = file.name();
        this.input = input;
        this.places = file.read(terminal);
        for (int i = 1; i < places.size(); i++) {
            Source source = input.sources().get(i);
            try (OpenSource opened = source.open(terminal, new AtomicLong())) {
                LineReader lines = input.linesOf(opened);
                skip(i, lines);
                withNothingNew.set(i, isAtEnd(lines));
            } catch (IOException e) {
                throw new UsageException("Cannot read " + source.name() + " again: " + e.getMessage());
            }
        }
    }

    private static boolean isAtEnd(LineReader lines) {
        try {
            return !lines.next();
        } catch (IOException reportedByTheRun) {
            return false;
        }
    }

    List<Place> places() {
        return places;
    }

    Place placeIn(int source) {
        return source < places.size() ? places.get(source) : Place.startOf(source);
    }

    boolean hasNothingNew(int source) {
        return withNothingNew.get(source);
    }

    /**
     * Moves a new reader to the last settled line, and has it keep a checksum.
     *
     * @throws UsageException if the lines up to there are not those that were settled
     */
    void skip(int source, LineReader lines) throws IOException {
        Place place = placeIn(source);
        lines.keepingChecksum().skipThrough(place.line());
        if (lines.number() != place.line() || lines.checksum() != place.checksum()) {
            throw CheckpointFields.isFor(
                    checkpoint,
                    input.sources().get(source).name() + " as it was before it changed, at or before line "
                            + place.line());
        }
    }
}
