package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Table;
import io.sluice.cli.internal.common.Units;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The account of one run. */
record Summary(Receipts receipts, Failures failures, Feed feed, Fate fate, boolean interrupted, double seconds) {
    int exitCode() {
        if (interrupted) return ExitCode.INTERRUPTED;
        boolean complete = failures.count() == 0 && feed.stoppedAt() == null;
        return complete && (fate == Fate.NO_TRANSACTION || fate == Fate.COMMITTED) ? ExitCode.OK : ExitCode.FAILED;
    }

    /** What an aborted transaction wrote counts for nothing. */
    long records() {
        return fate == Fate.ABORTED ? 0 : receipts.records();
    }

    long bytes() {
        return fate == Fate.ABORTED ? 0 : receipts.bytes();
    }

    List<Receipts.Range> ranges() {
        return fate == Fate.ABORTED ? List.of() : receipts.ranges();
    }

    long perSecond(long amount) {
        return Math.round(amount / seconds);
    }

    void print(PrintStream out) {
        out.println("Sent " + Units.count(records(), "record") + " (" + Units.size(bytes()) + ") in "
                + Units.decimal(seconds, 2) + " s: " + Units.grouped(perSecond(records())) + " records/s, "
                + Units.size(perSecond(bytes())) + "/s");
        if (!ranges().isEmpty()) printOffsets(out);
        if (feed.emptySent() > 0) {
            out.println("Took " + Units.count(feed.emptySent(), "empty line")
                    + " as records; --skip-empty leaves them out.");
        }
        if (feed.emptySkipped() > 0) out.println("Skipped " + Units.count(feed.emptySkipped(), "empty line") + ".");
        if (failures.count() > 0) printFailures(out);
        if (feed.stoppedAt() != null) {
            out.println((interrupted ? "Interrupted" : "Stopped") + ": nothing from "
                    + Escaped.of(feed.stoppedAt().toString()) + " on was sent.");
        }
        switch (fate) {
            case NO_TRANSACTION -> {}
            case COMMITTED -> out.println("The transaction was committed.");
            case ABORTED -> out.println("The transaction was aborted: read_committed consumers see none of the input.");
            case UNKNOWN -> out.println("The commit was not confirmed: either all of the input is in, or none.");
        }
    }

    private void printOffsets(PrintStream out) {
        Table table = new Table("topic", "partition", "records", "offsets");
        for (Receipts.Range range : ranges()) {
            table.add(
                    range.topic,
                    Integer.toString(range.partition),
                    Units.grouped(range.records),
                    range.firstOffset < 0 ? "unknown" : range.firstOffset + ".." + range.lastOffset);
        }
        table.print(out);
    }

    private void printFailures(PrintStream out) {
        List<String> reasons = new ArrayList<>();
        failures.byReason().forEach((reason, count) -> reasons.add(Units.grouped(count) + " " + reason));
        out.println("FAILED: " + Units.count(failures.count(), "record") + " (" + String.join(", ", reasons) + "). "
                + (failures.maybeWritten() == 0
                        ? "None of them was written."
                        : Units.grouped(failures.maybeWritten()) + " of them may have been written."));
        Path file = failures.keptIn();
        if (file != null) {
            out.println("They are in " + Escaped.of(file.toString())
                    + (fate == Fate.NO_TRANSACTION ? "; --format envelope sends that again." : "."));
        }
    }
}
