package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.NumberedRange;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.log.BatchLimits;
import io.sluice.spool.internal.log.PendingSync;
import io.sluice.spool.internal.log.QueueSize;
import io.sluice.spool.internal.log.Rejection;
import io.sluice.spool.internal.log.Slice;
import io.sluice.spool.internal.log.Spool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the Sender wants of the disk at one moment, and then what came of it. One turn runs at a time, so the two
 * threads share nothing else, and whatever gathers during a turn shares the next one's write and sync.
 */
final class DiskTurn {
    /** A partition's cursor, as of one revision of its sequencer. */
    record Move(SpooledPartition partition, Cursor cursor, long revision) {}

    /** A batch to read back: the records of {@code range}, or with no range the next ones. */
    static final class Read {
        final SpooledPartition partition;
        final long first;
        final BatchLimits limits;
        final @Nullable NumberedRange range;
        final LeaderLine line;
        final int reservedBytes;

        @Nullable
        Slice slice;

        Read(
                SpooledPartition partition,
                long first,
                BatchLimits limits,
                @Nullable NumberedRange range,
                LeaderLine line,
                int reservedBytes) {
            this.partition = partition;
            this.first = first;
            this.limits = limits;
            this.range = range;
            this.line = line;
            this.reservedBytes = reservedBytes;
        }
    }

    /** Records for the dead-letter file. */
    static final class Burying {
        final SpooledPartition partition;
        final long first;
        final List<Rejection> rejections;
        Spool.Burial done;

        Burying(SpooledPartition partition, long first, List<Rejection> rejections) {
            this.partition = partition;
            this.first = first;
            this.rejections = rejections;
            this.done = new Spool.Burial(first, 0);
        }
    }

    /** A topic whose unplaced records can now be given their partitions. */
    static final class Placing {
        final SpooledTopic topic;
        final Spool.Placer placer;
        final int batchBytes;
        long placedRecords;

        Placing(SpooledTopic topic, Spool.Placer placer, int batchBytes) {
            this.topic = topic;
            this.placer = placer;
            this.batchBytes = batchBytes;
        }
    }

    // What is wanted.
    final List<Spool.Arrival> arrivals = new ArrayList<>();
    final List<Move> moves = new ArrayList<>();
    final List<Read> reads = new ArrayList<>();
    final List<Burying> buryings = new ArrayList<>(0);
    final List<Placing> placings = new ArrayList<>(0);

    @Nullable
    String clusterId;

    /** Whether a batch waits for its numbers to be stored. A cursor that only settles records is in no hurry. */
    boolean storesNumbers;

    boolean ticks;
    boolean takesUnsynced;
    boolean closes;

    // What came of it.
    List<Records> appended = List.of();
    List<QueueSize> backlogs = List.of();
    long lostRecords;
    boolean wroteCursors;
    boolean freedRoom;
    boolean mayCleanMore;

    @Nullable
    PendingSync unsynced;

    @Nullable
    SpoolRoom room;

    @Nullable
    Throwable failure;

    boolean hasOrders() {
        return ticks
                || closes
                || clusterId != null
                || arrivals.size() + moves.size() + reads.size() + buryings.size() + placings.size() > 0;
    }

    /** Disk thread. */
    void run(Spool spool, long nowMillis) {
        try {
            store(spool, nowMillis);
            if (closes) {
                backlogs = spool.takeChanges();
                spool.close();
            } else {
                readAndTidy(spool);
            }
        } catch (Throwable thrown) { // a native codec fails with an Error, which the Sender must hear of
            failure = thrown;
            try {
                spool.abandon();
            } catch (IOException alsoThrown) {
                thrown.addSuppressed(alsoThrown);
            }
        }
    }

    private void store(Spool spool, long nowMillis) throws IOException {
        if (ticks) spool.tick();
        if (clusterId != null) spool.setClusterId(clusterId);
        for (Move move : moves) spool.move(move.cursor());
        boolean wrote = spool.writeCursors();
        List<Records> written = spool.append(arrivals, nowMillis);
        if (storesNumbers || ticks || !written.isEmpty()) spool.commit();
        wroteCursors = wrote;
        appended = written;
    }

    private void readAndTidy(Spool spool) throws IOException {
        for (Read read : reads) {
            read.slice = spool.read(read.partition.key, read.first, read.limits);
        }
        for (Burying burying : buryings) {
            burying.done = spool.bury(burying.partition.key, burying.first, burying.rejections);
        }
        for (Placing placing : placings) place(spool, placing);
        long usedBytes = spool.usedBytes();
        mayCleanMore = spool.clean();
        freedRoom = ticks || spool.usedBytes() < usedBytes;
        if (takesUnsynced) unsynced = spool.takeUnsynced();
        lostRecords = spool.lostRecords();
        backlogs = spool.takeChanges();
        room = SpoolRoom.of(spool);
    }

    /** A topic's new records queue behind its unplaced ones, so placing must outrun them. */
    private void place(Spool spool, Placing placing) throws IOException {
        long arrivedRecords = 0;
        for (Records entry : appended) {
            if (entry.key().equals(placing.topic.unplacedKey)) {
                arrivedRecords += entry.shape().records();
            }
        }
        long records;
        do {
            records = spool.place(placing.topic.name, placing.placer, placing.batchBytes);
            placing.placedRecords += records;
        } while (records > 0 && placing.placedRecords < 2 * arrivedRecords);
    }
}
