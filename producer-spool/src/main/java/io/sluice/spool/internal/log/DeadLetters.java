package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.envelope.LastLine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The file of records that a broker has refused for good. An operator may take it away at any time. */
final class DeadLetters {
    static final String FILE = "failed.jsonl";

    private final Disk disk;
    private final LogReader reader;
    private final DiskSpace space;

    DeadLetters(Disk disk, LogReader reader, DiskSpace space) {
        this.disk = disk;
        this.reader = reader;
        this.space = space;
    }

    /** Copies records there, one for each rejection or as many as there is room for, and syncs them. */
    Spool.DeadLettered add(QueueIndex queue, long first, List<Rejection> rejections, Spool.DeadLetterWitness witness)
            throws IOException {
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        boolean isFirstLine = size() == 0;
        List<Rejection> written = new ArrayList<>();
        long end = reader.walk(queue, first, (from, record) -> {
            if (written.size() == rejections.size() || lines.size() >= space.writeBytes()) return false;
            Rejection rejection = rejections.get(written.size());
            byte[] line = Envelopes.rejected(from.entry(), record, rejection);
            // With no file that an operator could take away, waiting for room would be for ever.
            boolean mustGo = isFirstLine && written.isEmpty();
            if (!mustGo && (long) lines.size() + line.length > space.roomToWork()) return false;
            lines.writeBytes(line);
            witness.see(record, from.entry().shape().baseTimestampMillis() + record.timestampDelta(), rejection);
            return written.add(rejection);
        });
        if (!written.isEmpty()) write(lines.toByteArray());
        return new Spool.DeadLettered(end, written.size());
    }

    /** Cuts off a line that a crash left unfinished. Its record is still in the spool, and will come again. */
    void cutUnfinishedLine() throws IOException {
        long size = size();
        long end = LastLine.sizeWithoutTornLine(this::read, size);
        if (end < size) disk.truncate(FILE, end);
        disk.release(FILE);
    }

    private void write(byte[] lines) throws IOException {
        try {
            long size = size();
            ByteBuffer lineFeed =
                    ByteBuffer.wrap(new byte[] {'\n'}, 0, LastLine.start(this::read, size) < size ? 1 : 0);
            space.appendForBacklog(FILE, size, List.of(lineFeed, ByteBuffer.wrap(lines)));
            new PendingSync(disk, List.of(FILE), true).run(true);
        } finally {
            disk.release(FILE);
        }
    }

    private void read(long offset, ByteBuffer into) throws IOException {
        disk.read(FILE, offset, into);
    }

    private long size() throws IOException {
        return disk.list().getOrDefault(FILE, 0L);
    }
}
