package io.sluice.spool.internal.log;

import io.sluice.protocol.internal.record.RecordCursor;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Predicate;

/** Writes the waiting records of a directory's logs as envelopes, each partition's in the order in which they would be sent. */
public final class SpoolExport {
    /**
     * Records that have their partitions come first, segment by segment, so that no segment's heads are read once for each
     * partition. A topic's unassigned records are younger than those, and go by their age, since they may lie in several logs.
     */
    private static final Comparator<Progress> ORDER =
            Comparator.comparing((Progress next) -> next.unassignedTopic).thenComparingLong(next -> next.turn);

    private SpoolExport() {}

    /** Returns the number of records. */
    public static long write(List<SpoolContents> logs, Predicate<String> isWantedTopic, OutputStream out)
            throws IOException {
        List<LogReader> readers = new ArrayList<>();
        try {
            PriorityQueue<Progress> queues = new PriorityQueue<>(ORDER);
            for (SpoolContents log : logs) {
                LogReader reader = log.newReader();
                readers.add(reader);
                for (QueueSize backlog : log.backlogs()) {
                    if (!isWantedTopic.test(backlog.key().topic())) continue;
                    Progress queue =
                            new Progress(log.index(), reader, log.index().queue(backlog.key()), out);
                    if (queue.findTurn()) queues.add(queue);
                }
            }
            long records = 0;
            for (Progress next = queues.poll(); next != null; next = queues.poll()) {
                Progress after = queues.peek();
                boolean isRival = after != null
                        && next.queue.key.isUnassigned()
                        && after.unassignedTopic.equals(next.unassignedTopic);
                records += next.writeUpTo(isRival ? Objects.requireNonNull(after).turn : Long.MAX_VALUE);
                if (next.findTurn()) queues.add(next);
            }
            return records;
        } finally {
            readers.forEach(LogReader::close);
        }
    }

    /** How far the export of one queue has got. */
    private static final class Progress implements LogReader.Taker {
        final QueueIndex queue;

        /** Empty for a partition's queue. */
        final String unassignedTopic;

        /** The segment of a partition's next record, or the time at which the next unassigned one was stored. */
        long turn;

        private final SpoolIndex index;
        private final LogReader reader;
        private final OutputStream out;
        private long position;
        private long lastMillis;

        Progress(SpoolIndex index, LogReader reader, QueueIndex queue, OutputStream out) {
            this.index = index;
            this.reader = reader;
            this.queue = queue;
            this.out = out;
            unassignedTopic = queue.key.isUnassigned() ? queue.key.topic() : "";
            position = queue.cursor.settled();
        }

        /** Returns false if no records are left. */
        boolean findTurn() throws IOException {
            Extent extent = queue.extentFrom(position);
            if (extent == null) return false;
            turn = extent.segment.number;
            if (queue.key.isUnassigned()) {
                List<Location> next = index.locations.from(extent, position);
                turn = next.isEmpty() ? extent.oldestMillis : next.get(0).storedMillis();
            }
            return true;
        }

        /** Writes from one extent, up to the records that were stored at a time. */
        long writeUpTo(long storedMillis) throws IOException {
            long first = position;
            lastMillis = storedMillis;
            long end = reader.walk(queue, first, this);
            long written = position - first;
            position = end;
            return written;
        }

        @Override
        public boolean wants(Location next) {
            return next.storedMillis() <= lastMillis;
        }

        @Override
        public boolean goesOnTo(Extent next, boolean isUnknown) {
            return false;
        }

        @Override
        public boolean take(LogReader.Stored from, RecordCursor record) throws IOException {
            out.write(Envelopes.waiting(from.entry(), record, position++ < queue.cursor.numberedEnd()));
            return true;
        }
    }
}
