package io.sluice.cli.internal.produce;

import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.Units;
import io.sluice.cli.internal.input.BadLineException;
import io.sluice.cli.internal.input.Format;
import io.sluice.cli.internal.input.Framing;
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
            List<Source> sources,
            Framing framing,
            Format format,
            int maxLineBytes,
            long maxRecords,
            boolean allOrNothing,
            @Nullable Checkpoint checkpoint) {}

    private final Plan plan;
    private final RecordSender sender;
    private final Failures failures;
    private final Terminal terminal;
    private final AtomicLong bytesRead = new AtomicLong();
    private int sourceIndex;

    /** Of the current source. */
    private long linesDone;

    private long records;
    private long emptySent;
    private long emptySkipped;
    private @Nullable InputLine stoppedAt;

    ReadLoop(Plan plan, RecordSender sender, Failures failures, Terminal terminal) {
        this.plan = plan;
        this.sender = sender;
        this.failures = failures;
        this.terminal = terminal;
    }

    /** An interrupt ends it, even in the middle of a wait. */
    void run() {
        Checkpoint checkpoint = plan.checkpoint();
        CheckpointFile.Place start = checkpoint == null ? null : checkpoint.start();
        for (sourceIndex = 0; sourceIndex < plan.sources().size(); sourceIndex++) {
            Source source = plan.sources().get(sourceIndex);
            if (start != null && sourceIndex < start.source()) {
                bytesRead.addAndGet(source.size());
                continue;
            }
            if (stoppedAt != null || records == plan.maxRecords()) return;
            if (terminal.interruption().isRaised()) stoppedAt = new InputLine(source.name(), 1);
            else read(source);
        }
    }

    private void read(Source source) {
        linesDone = 0;
        try (OpenSource input = source.open(terminal, bytesRead)) {
            LineReader lines = input.lines(plan.framing(), plan.format().isJson(), plan.maxLineBytes());
            skipSettled(source, lines);
            if (readLines(source, input, lines)) return;
        } catch (InterruptedException | ClosedChannelException ignored) {
            // The summary says where.
        } catch (IOException e) {
            terminal.complain("Cannot read " + source.name() + ": " + e.getMessage());
        }
        stoppedAt = new InputLine(source.name(), linesDone + 1);
    }

    private void skipSettled(Source source, LineReader lines) throws IOException {
        Checkpoint checkpoint = plan.checkpoint();
        CheckpointFile.Place start = checkpoint == null ? null : checkpoint.start();
        if (checkpoint == null || start == null || start.source() != sourceIndex) return;
        linesDone = start.line();
        checkpoint.skipSettled(start, lines);
        terminal.note("Going on after " + Escaped.of(new InputLine(source.name(), start.line()).toString()) + ".");
    }

    /** Returns whether it read all that was wanted. */
    private boolean readLines(Source source, OpenSource input, LineReader lines)
            throws IOException, InterruptedException {
        String name = source.name();
        boolean isPipe = source.size() < 0;
        boolean isResumed = linesDone > 0;
        long recordsBefore = records;
        try {
            while (records < plan.maxRecords() && lines.next()) {
                if (mustStop()) return false;
                boolean opening = records == recordsBefore && !isResumed;
                if (opening) plan.format().inspectOpening(lines.bytes(), lines.start(), lines.end());
                handle(lines, name);
                linesDone++;
                // Asked again so as not to wait on a quiet pipe for a line that would not be sent.
                if (isPipe && mustStop()) return false;
                if (terminal.interruption().isRaised()) input.stopReading();
            }
            return true;
        } catch (ClosedChannelException interrupted) {
            // A file can be read again from that line, but what was taken from a pipe is nowhere else.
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

    /** Whether lines that were read before an interrupt go to {@code --failed}. An aborted transaction starts afresh. */
    private boolean keepsUnsentLines() {
        return failures.areAllKept() && !plan.allOrNothing();
    }

    private boolean mustStop() {
        return (terminal.interruption().isRaised() && !keepsUnsentLines())
                || (plan.allOrNothing() && failures.count() > 0)
                || (sender.hasOutage() && !failures.areAllKept());
    }

    private void handle(LineReader line, String source) throws InterruptedException {
        Checkpoint checkpoint = plan.checkpoint();
        Checkpoint.Line followed = checkpoint == null ? null : checkpoint.add(sourceIndex, line);
        if (line.isTooLong()) {
            String explanation = "the line is longer than " + Units.count(plan.maxLineBytes(), "byte")
                    + "; the limit is 8 times max.request.size, and at most a sixteenth of the heap";
            failures.ofLongLine(
                    new InputLine(source, line.number()),
                    FailureCause.ofLine(FailureCause.LINE_TOO_LONG, explanation),
                    line,
                    plan.format());
            if (followed != null) followed.end(failures.areKept());
            return;
        }
        try {
            ParsedRecord record = plan.format().parse(line.bytes(), line.start(), line.end());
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
