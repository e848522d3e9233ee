package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.Units;
import io.sluice.cli.internal.input.BadLineException;
import io.sluice.cli.internal.input.Format;
import io.sluice.cli.internal.input.LineReader;
import io.sluice.cli.internal.input.OpenSource;
import io.sluice.cli.internal.input.ParsedRecord;
import io.sluice.cli.internal.input.Source;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Reads the sources line by line and passes the records on, until they end or there is a reason to stop. */
final class ReadLoop {
    /**
     * How to read.
     *
     * @param maxRecords where to stop, as kcat's {@code -c}
     * @param allOrNothing whether the first failure makes the rest pointless
     * @param checkpoint where to start, and who follows the lines; null without {@code --checkpoint}
     */
    record Plan(
            Input input,
            long maxRecords,
            boolean allOrNothing,
            UnfinishedLine unfinishedLine,
            @Nullable Checkpoint checkpoint) {
        List<Source> sources() {
            return input.sources();
        }
    }

    private final Plan plan;
    private final Format format;
    private final RecordSender sender;
    private final Failures failures;
    private final Terminal terminal;
    private final AtomicLong bytesRead = new AtomicLong();
    private int sourceIndex;

    /** How many lines of the current source have been handled, in this run or an earlier one. */
    private long linesDone;

    private long records;
    private long emptySent;
    private long emptySkipped;
    private @Nullable InputLine stoppedAt;

    ReadLoop(Plan plan, RecordSender sender, Failures failures, Terminal terminal) {
        this.plan = plan;
        this.format = plan.input().format();
        this.sender = sender;
        this.failures = failures;
        this.terminal = terminal;
    }

    /** An interrupt ends it, even in the middle of a wait. */
    void run() {
        Checkpoint checkpoint = plan.checkpoint();
        for (sourceIndex = 0; sourceIndex < plan.sources().size(); sourceIndex++) {
            if (stoppedAt != null || records == plan.maxRecords()) return;
            Source source = plan.sources().get(sourceIndex);
            linesDone = checkpoint == null
                    ? 0
                    : checkpoint.earlier().placeIn(sourceIndex).line();
            if (checkpoint != null) checkpoint.passEarlierLines(sourceIndex);
            if (checkpoint != null && checkpoint.earlier().hasNothingNew(sourceIndex)) {
                bytesRead.addAndGet(source.size());
            } else if (terminal.interruption().isRaised() || !read(source)) {
                stoppedAt = new InputLine(source.name(), linesDone + 1);
            }
        }
    }

    /** Returns whether it read all that was wanted. */
    private boolean read(Source source) {
        try (OpenSource input = source.open(terminal, bytesRead)) {
            LineReader lines = plan.input().linesOf(input);
            if (input.isJsonArray()) {
                terminal.note(
                        Escaped.of(source.name()) + " is a JSON array: each item is a record, and counts as a line.");
            }
            if (plan.checkpoint() != null) plan.checkpoint().earlier().skip(sourceIndex, lines);
            return readLines(source, input, lines);
        } catch (InterruptedException | ClosedChannelException ignored) {
            // The summary names the line at which the run stopped.
        } catch (IOException e) {
            terminal.complain("Cannot read " + source.name() + ": " + e.getMessage());
        }
        return false;
    }

    private boolean readLines(Source source, OpenSource input, LineReader lines)
            throws IOException, InterruptedException {
        String name = source.name();
        boolean isPipe = source.size() < 0;
        long settledLines = linesDone;
        long recordsBefore = records;
        try {
            while (records < plan.maxRecords() && lines.next()) {
                if (mustStop()) return false;
                if (lines.lacksDelimiter() && mayBeHalfWritten(input, lines)) return leaveUnfinished(name, lines);
                if (settledLines > 0 && linesDone == settledLines) {
                    terminal.note("Going on after " + Escaped.of(new InputLine(name, settledLines).toString()) + ".");
                }
                boolean opening = records == recordsBefore && settledLines == 0;
                if (opening) format.inspectOpening(lines.bytes(), lines.start(), lines.end());
                handle(lines, name);
                linesDone++;
                // Asked again so as not to wait on a quiet pipe for a line that would not be sent.
                if (isPipe && mustStop()) return false;
                if (terminal.interruption().isRaised()) input.stopReading();
            }
            return true;
        } catch (ClosedChannelException interrupted) {
            // A file can be read again from that line, but bytes taken from a pipe would be lost unless kept.
            if (isPipe && keepsUnsentLines() && lines.nextUnfinished()) {
                String explanation = "interrupted in the middle of this line";
                failures.ofLine(
                        new InputLine(name, lines.number()),
                        FailureCause.ofLine(FailureCause.NOT_SENT, explanation),
                        lines);
            }
            throw interrupted;
        }
    }

    /** A compressed file that ends in a whole member or frame has been closed by its writer. */
    private boolean mayBeHalfWritten(OpenSource input, LineReader line) {
        return plan.unfinishedLine() != UnfinishedLine.SEND
                && !input.isCompressed()
                && !plan.input().framing().isWholeFile()
                && !format.isEvidentlyWhole(line.bytes(), line.start(), line.end());
    }

    /** Returns whether the run may go on to the next file. */
    private boolean leaveUnfinished(String source, LineReader line) {
        String place = new InputLine(source, line.number()) + " has no line end";
        if (plan.unfinishedLine() == UnfinishedLine.WAIT) {
            terminal.note(Escaped.of(place) + " yet, and is left for a later run.");
            return true;
        }
        terminal.complain(place + ", so it may be half written. The same command sends it once it has one."
                + " Add --unfinished-line send if the file is complete, or wait if it is still being written");
        return false;
    }

    /** Whether lines that were read before an interrupt go to {@code --failed}. An aborted transaction starts afresh. */
    private boolean keepsUnsentLines() {
        return failures.areAllKept() && !plan.allOrNothing();
    }

    private boolean mustStop() {
        return (terminal.interruption().isRaised() && !keepsUnsentLines())
                || (plan.allOrNothing() && failures.count() > 0)
                || (sender.hasOutage() && !failures.areAllKept());
    }

    private void handle(LineReader line, String source) throws IOException, InterruptedException {
        if (line.isTooLong()) {
            failTooLong(line, source);
            return;
        }
        Checkpoint.Line followed = follow(line);
        try {
            ParsedRecord record = format.parse(line.bytes(), line.start(), line.end());
            if (record == null) {
                emptySkipped++;
                if (followed != null) followed.end(true);
                return;
            }
            sendOrKeep(record, source, line.number(), followed);
            records++;
            if (line.start() == line.end()) emptySent++;
        } catch (BadLineException bad) {
            failures.ofLine(
                    new InputLine(source, line.number()),
                    FailureCause.ofLine(FailureCause.UNPARSABLE, String.valueOf(bad.getMessage())),
                    line);
            if (followed != null) followed.end(failures.areKept());
        }
    }

    private void failTooLong(LineReader line, String source) throws IOException, InterruptedException {
        String explanation =
                "the line is longer than " + Units.count(plan.input().maxLineBytes(), "byte")
                        + "; the limit is 8 times max.request.size, and at most a sixteenth of the heap";
        failures.ofLongLine(
                new InputLine(source, line.number()),
                FailureCause.ofLine(FailureCause.LINE_TOO_LONG, explanation),
                line,
                format);
        // Following reads the line to its end for the checksum, so it must come after the line has been kept.
        Checkpoint.Line followed = follow(line);
        if (followed != null) followed.end(failures.areKept());
    }

    private Checkpoint.@Nullable Line follow(LineReader line) throws IOException, InterruptedException {
        Checkpoint checkpoint = plan.checkpoint();
        return checkpoint == null ? null : checkpoint.add(sourceIndex, line);
    }

    private void sendOrKeep(ParsedRecord record, String source, long line, Checkpoint.@Nullable Line followed)
            throws InterruptedException {
        try {
            if (terminal.interruption().isRaised()) throw new InterruptedException();
            sender.send(record, source, line, followed);
        } catch (InterruptedException e) {
            if (!keepsUnsentLines()) throw e;
            failures.ofRecord(
                    new InputLine(source, line), FailureCause.notSent("interrupted before it was sent"), record.copy());
        }
    }

    Plan plan() {
        return plan;
    }

    /** Any thread may ask. */
    long bytesRead() {
        return bytesRead.get();
    }

    long emptySent() {
        return emptySent;
    }

    long emptySkipped() {
        return emptySkipped;
    }

    /** The first line that has no outcome, or null if the input was read to its end. */
    @Nullable
    InputLine stoppedAt() {
        return stoppedAt;
    }
}
