package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Table;
import io.sluice.cli.internal.common.Units;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The results of one run, and its exit code. */
record Summary(
        Acknowledgements acknowledgements,
        Failures failures,
        ReadLoop readLoop,
        TransactionOutcome transaction,
        @Nullable SpoolOutcome spool,
        boolean interrupted,
        double seconds) {
    int exitCode() {
        if (interrupted) return ExitCode.INTERRUPTED;
        if (spool != null && spool.deadLetters() > 0) return ExitCode.FAILED;
        Checkpoint checkpoint = readLoop.plan().checkpoint();
        boolean complete = failures.count() == 0
                && readLoop.stoppedAt() == null
                && (checkpoint == null || !checkpoint.isUnwritable());
        return complete
                        && (transaction == TransactionOutcome.NO_TRANSACTION
                                || transaction == TransactionOutcome.COMMITTED)
                ? ExitCode.OK
                : ExitCode.FAILED;
    }

    boolean leavesBacklog() {
        return spool != null && spool.waitingRecords() > 0;
    }

    /** Records of an aborted transaction are not counted, since no read_committed consumer sees them. */
    long records() {
        return transaction == TransactionOutcome.ABORTED ? 0 : acknowledgements.records();
    }

    long bytes() {
        return transaction == TransactionOutcome.ABORTED ? 0 : acknowledgements.bytes();
    }

    List<Acknowledgements.Range> ranges() {
        return transaction == TransactionOutcome.ABORTED ? List.of() : acknowledgements.ranges();
    }

    long perSecond(long amount) {
        return Math.round(amount / seconds);
    }

    void print(PrintStream out) {
        out.println((spool == null ? "Sent " : "Spooled ") + Units.count(records(), "record") + " ("
                + Units.size(bytes()) + ") in "
                + Units.decimal(seconds, 2) + " s: " + Units.grouped(perSecond(records())) + " records/s, "
                + Units.size(perSecond(bytes())) + "/s");
        if (spool != null) spool.print(out);
        if (spool == null && !ranges().isEmpty()) printOffsets(out);
        if (readLoop.emptySent() > 0) {
            out.println("Took " + Units.count(readLoop.emptySent(), "empty line")
                    + " as records; --skip-empty leaves them out.");
        }
        if (readLoop.emptySkipped() > 0) {
            out.println("Skipped " + Units.count(readLoop.emptySkipped(), "empty line") + ".");
        }
        if (failures.count() > 0) printFailures(out);
        if (readLoop.stoppedAt() != null) {
            out.println((interrupted ? "Interrupted" : "Stopped") + ": nothing from "
                    + Escaped.of(readLoop.stoppedAt().toString()) + " on was sent.");
        }
        printCheckpoint(out);
        switch (transaction) {
            case NO_TRANSACTION -> {}
            case COMMITTED -> out.println("The transaction was committed.");
            case ABORTED -> out.println("The transaction was aborted: read_committed consumers see none of the input.");
            case UNKNOWN -> out.println("The commit was not confirmed: either all of the input is in, or none.");
        }
    }

    /** The last line up to which everything is settled; null without a checkpoint, or if there is no such line. */
    @Nullable
    InputLine settledUpTo() {
        Checkpoint checkpoint = readLoop.plan().checkpoint();
        Place saved = checkpoint == null ? null : checkpoint.lastSaved();
        return saved == null
                ? null
                : new InputLine(readLoop.plan().sources().get(saved.source()).name(), saved.line());
    }

    private void printCheckpoint(PrintStream out) {
        Checkpoint checkpoint = readLoop.plan().checkpoint();
        if (checkpoint == null || (checkpoint.isUpToDate() && readLoop.stoppedAt() == null)) {
            return;
        }
        InputLine settled = settledUpTo();
        out.println("The same command "
                + (settled == null ? "starts again" : "goes on after " + Escaped.of(settled.toString()))
                + (failures.count() > 0 && !failures.areKept()
                        ? ". To get past bad lines, keep them with --failed."
                        : "."));
    }

    private void printOffsets(PrintStream out) {
        Table table = new Table("topic", "partition", "records", "offsets");
        for (Acknowledgements.Range range : ranges()) {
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
                    + (transaction == TransactionOutcome.NO_TRANSACTION
                            ? "; --format envelope sends that again."
                            : "."));
        }
    }
}
