package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.Units;
import io.sluice.spool.internal.log.Spool;
import java.io.PrintStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What became of the records in a run's spool, those of earlier runs included.
 *
 * @param obstacle why some still wait, if any do
 */
record SpoolOutcome(
        String directory,
        long waitingRecords,
        long deadLetters,
        @Nullable String obstacle) {
    void print(PrintStream out) {
        if (deadLetters > 0) {
            out.println("REFUSED: " + Units.count(deadLetters, "record") + ", kept in "
                    + Escaped.of(Path.of(directory, Spool.DEAD_LETTER_FILE).toString()));
        }
        if (waitingRecords == 0) {
            out.println("The spool is empty: Kafka has " + (deadLetters > 0 ? "the others." : "them all."));
        } else {
            out.println("Waiting in " + Escaped.of(directory) + ": " + Units.count(waitingRecords, "record") + " ("
                    + Escaped.of(String.valueOf(obstacle)) + "). The next run sends them, as does sluice spool drain.");
        }
    }
}
