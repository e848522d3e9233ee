package io.sluice.spool.internal.log;

import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Owner;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.format.SegmentFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A queue of records for each partition, kept in one append-only log. Records are appended at a queue's end, read by
 * position, and settled by moving the queue's {@link Cursor}.
 *
 * <p>A disk that is full, or refuses a write, is no error: the call does less than it was asked and says so, and {@link
 * #whyFull} tells why. An {@code IOException} means that the disk can no longer be trusted. After one, only {@link
 * #abandon} may be called; opening the directory again recovers what is there.
 */
public final class Spool {
    public static final String DEAD_LETTER_FILE = DeadLetters.FILE;

    /**
     * A spool's limits.
     *
     * @param maxBatchBytes the largest batch that will be appended
     * @param syncsAlways whether {@link #commit} syncs
     */
    public record Options(long maxBytes, int maxBatchBytes, boolean syncsAlways, Levels levels) {
        public Options(long maxBytes, int maxBatchBytes, boolean syncsAlways) {
            this(maxBytes, maxBatchBytes, syncsAlways, Levels.DEFAULT);
        }
    }

    /** Gives the level at which to compress a topic's records when they are merged, split or placed. */
    public interface Levels {
        Levels DEFAULT = (topic, codec) -> codec.defaultLevel();

        int of(String topic, Codec codec);
    }

    /**
     * Records to append.
     *
     * @param partition the one that they are for, or -1 for any
     * @param hasPartition whether the topic's partitions were known when that was decided
     */
    public record Arrival(String topic, int partition, boolean hasPartition, EncodedBatch batch) {}

    /** The outcome of {@link #writeDeadLetters}: the records up to {@code end} are dealt with, and so many are in the file. */
    public record DeadLettered(long end, int records) {}

    /** Is shown each record that is about to be written to the dead-letter file. The cursor is valid during the call. */
    public interface DeadLetterWitness {
        void see(RecordCursor record, long timestampMillis, Rejection rejection);
    }

    /** Chooses the partition of a record that was stored before its topic's were known. */
    public interface Placer {
        int partitionFor(byte @Nullable [] key, int payloadBytes);
    }

    /** What the spool's helpers work on. */
    record Parts(SpoolIndex index, LogReader reader, LogWriter writer, DiskSpace space) {
        void index(LogWriter.Item written, Segment segment) throws IOException {
            QueueIndex queue = index.queue(((Records) written.entry).key());
            index.noteEntry(queue, segment);
            index.add(queue, segment, written.location());
        }
    }

    private final Disk disk;
    private final boolean syncsAlways;
    private final SpoolIndex index;
    private final DiskSpace space;
    private final LogWriter writer;
    private final Parts parts;
    private final DeadLetters deadLetters;
    private final SegmentCleaner cleaner;
    private final EarlierRecords earlier;
    private final String bootId;
    private final boolean lostPower;
    private final long tornBytes;
    private @Nullable String refusal;
    private @Nullable PendingSync handedOver;

    /** Recovers whatever the directory holds. If that fails, the disk is the caller's to close. */
    public Spool(Disk disk, Options options, Consumer<Damage> damageListener) throws IOException {
        Recovery recovered = new Recovery(disk, false, damageListener);
        index = recovered.index;
        space = new DiskSpace(disk, options.maxBytes(), options.maxBatchBytes(), index.queues());
        index.locations.useFiles(space);
        recovered.read();
        Owner former = recovered.owner;
        bootId = SegmentFormat.storable(disk.bootId());
        Owner owner = new Owner(former == null ? "" : former.clusterId(), bootId, options.syncsAlways(), 0);
        lostPower = former != null && !former.isSynced() && !former.bootId().equals(bootId);
        // If this process dies too, the next must still learn that the cursors may be out of date.
        if (former != null && lostPower && index.hasRecords()) owner = former;
        this.disk = disk;
        syncsAlways = options.syncsAlways();
        writer = new LogWriter(disk, index, space, owner, recovered.lastSegmentNumber);
        parts = new Parts(index, new LogReader(disk, index, options.levels()), writer, space);
        deadLetters = new DeadLetters(disk, parts.reader(), space);
        cleaner = new SegmentCleaner(parts, syncsAlways);
        tornBytes = recovered.tornBytes;
        earlier = new EarlierRecords(disk.siblings(), recovered, clusterId());
        repair();
    }

    /** Whether the machine stopped while writes were not synced, so that cursors may be out of date. */
    public boolean lostPower() {
        return lostPower;
    }

    /** How much of an interrupted write was cut off the log's end. */
    public long tornBytes() {
        return tornBytes;
    }

    /** The cluster that the records are for, or empty if none has answered yet. */
    public String clusterId() {
        return writer.owner().clusterId();
    }

    /** It is stored by the next {@link #writeCursors}. */
    public void setClusterId(String clusterId) {
        writer.setOwner(new Owner(
                SegmentFormat.storable(clusterId),
                writer.owner().bootId(),
                writer.owner().isSynced(),
                0));
    }

    /** The backlogs that have changed since the last call, or since recovery. */
    public List<QueueSize> takeChanges() {
        return index.takeChanged();
    }

    public Cursor cursorOf(PartitionKey key) {
        return index.queue(key).cursor;
    }

    /** How many records have turned out to be unreadable or missing, so far. */
    public long lostRecords() {
        return index.lostRecords();
    }

    public long usedBytes() {
        return space.usedBytes();
    }

    /** How many more bytes of records may be accepted. */
    public long roomBytes() {
        return refusal != null ? 0 : Math.max(0, space.roomToAccept());
    }

    /** What to tell a sender if there is no room. */
    public String whyFull() {
        if (refusal != null) return "the disk refuses writes (" + refusal + ")";
        return space.isLimitedByFileSystem()
                ? "its disk is full"
                : "spool.max.bytes (" + space.capacityBytes() + ") is reached";
    }

    /**
     * Appends as many of these as there is room for, in order, and says where each went. While a topic has unassigned
     * records, or earlier ones in another log, its later ones go to its unassigned queue.
     */
    public List<Records> append(List<Arrival> arrivals, long nowMillis) throws IOException {
        List<Records> appended = new ArrayList<>(arrivals.size());
        while (appended.size() < arrivals.size()) {
            List<LogWriter.Item> items =
                    nextWrite(arrivals.subList(appended.size(), arrivals.size()), earlier.stamp(nowMillis));
            if (items.isEmpty() || !attempt(() -> writeRecords(items))) break;
            for (LogWriter.Item item : items) appended.add((Records) item.entry);
        }
        return appended;
    }

    /** Moves a queue's cursor. It is stored by the next {@link #writeCursors}. */
    public void move(Cursor cursor) throws IOException {
        QueueIndex queue = index.queue(cursor.key());
        index.move(queue, cursor);
        writer.rewriteCursor(queue);
    }

    /** Returns false if the disk refused them. They are then tried again by the next call. */
    public boolean writeCursors() throws IOException {
        return attempt(writer::writeCursors);
    }

    /** Makes what has been written as safe as {@code spool.sync} asks. */
    public void commit() throws IOException {
        checkHandedOverSync();
        if (syncsAlways) writer.sync();
    }

    /** Whether this turn's reads have taken so long that new records should be stored first. {@link #clean} ends a turn. */
    public boolean hasReadEnough() {
        return parts.reader().hasReadEnough();
    }

    /** Reads one batch from a position before the queue's end. */
    public Slice read(PartitionKey key, long first, BatchLimits limits) throws IOException {
        return parts.reader().cut(index.queue(key), first, limits);
    }

    /** Copies records to the dead-letter file, as far as there is room. Settling them is up to the caller. */
    public DeadLettered writeDeadLetters(
            PartitionKey key, long first, List<Rejection> rejections, DeadLetterWitness witness) throws IOException {
        try {
            return deadLetters.add(index.queue(key), first, rejections, witness);
        } catch (WriteRefusedException refused) {
            refusal = refused.getMessage();
            return new DeadLettered(first, 0);
        }
    }

    /** Moves some of a topic's unassigned records to their partitions. Returns how many: none if there is no room, or while they wait for earlier records in another log. */
    public long place(String topic, Placer placer, int batchBytes) throws IOException {
        PartitionKey source = new PartitionKey(topic, PartitionKey.UNASSIGNED);
        try {
            long beforeMillis = earlier.placesBeforeMillis(clusterId(), topic);
            if (!index.hasRecords(source) || index.queue(source).oldestMillis() >= beforeMillis) return 0;
            writer.writeCursors(); // the step before counts only once an entry follows it
            long placed = Placement.step(parts, index.queue(source), placer, batchBytes, beforeMillis);
            writer.writeCursors();
            writer.sync();
            return placed;
        } catch (WriteRefusedException refused) {
            refusal = refused.getMessage();
            return 0;
        }
    }

    /** Hears that the caller keeps no positions of these topics any more. Those that have no records leave the index. */
    public void forget(Set<String> topics) throws IOException {
        if (writeCursors()) index.forget(topics); // A cursor that was written later would be of the old positions.
    }

    /** Drops all of a topic's records, whether or not they have been sent. */
    public void discard(String topic) throws IOException {
        for (QueueIndex queue : List.copyOf(index.queues())) {
            if (queue.key.topic().equals(topic)) move(Cursor.at(queue.key, queue.end));
        }
        writer.writeCursors();
        writer.sync();
        clean();
    }

    /** Frees what it can in one step, and returns whether another might free more. */
    public boolean clean() throws IOException {
        writer.markDamagedSegments();
        earlier.publishIfAwaited(clusterId());
        try {
            long usedBytes = space.usedBytes();
            boolean mayFreeMore = cleaner.clean();
            if (space.usedBytes() < usedBytes) space.holdReserve(0); // Another program may be waiting for that room.
            return mayFreeMore;
        } catch (WriteRefusedException refused) {
            refusal = refused.getMessage();
            return false;
        } finally {
            parts.reader().startTurn();
        }
    }

    /** To be called about once a second while {@link #needsTicks}. */
    public void tick() throws IOException {
        earlier.publish(clusterId());
        if (!writer.owner().bootId().equals(bootId) && !index.hasRecords()) {
            writer.setOwner(new Owner(clusterId(), bootId, syncsAlways, 0));
        }
        Map<String, Long> files = space.measure();
        for (Segment segment : index.segments.values()) {
            if (files.getOrDefault(segment.file(), -1L) < segment.bytes) {
                throw new IOException(segment.file() + " was removed or cut short while it was in use");
            }
            segment.tick();
        }
        if (attempt(() -> space.holdReserve(0)) && refusal != null && attempt(writer::tryWriting)) {
            refusal = null;
        }
    }

    public boolean needsTicks() {
        Segment head = writer.head();
        return writer.hasUnsynced()
                || earlier.hasAny()
                || roomBytes() < space.segmentBytes()
                || index.segments.size() > 1
                || (head != null && head.hasHeldRecords);
    }

    /** Hands over the syncing of what has been written so far, or returns null if there is none to do. */
    public @Nullable PendingSync takeUnsynced() throws IOException {
        checkHandedOverSync();
        handedOver = writer.hasUnsynced() ? writer.takeUnsynced() : null;
        return handedOver;
    }

    /** Syncs everything and lets go of the directory. A spool with no records leaves no segments behind. */
    public void close() throws IOException {
        try {
            checkHandedOverSync();
            writer.markDamagedSegments();
            earlier.publish(clusterId());
            for (Segment segment : index.segments.values()) index.locations.remove(segment);
            if (!index.hasRecords()) {
                cleaner.discardAll();
                space.deleteReserve();
            } else if (writeCursors()) {
                writer.sync();
                writer.setOwner(new Owner(clusterId(), writer.owner().bootId(), true, 0));
                // With a segment after it, bytes that are cut off this one count as damage, not as an unfinished write.
                attempt(writer::startSegment);
            }
            writer.sync();
        } finally {
            abandon();
        }
    }

    /** Lets go of the directory as a crash would. */
    public void abandon() throws IOException {
        parts.reader().close();
        disk.close();
    }

    /** Makes the disk agree with what recovery has concluded, so that the next recovery concludes the same. */
    private void repair() throws IOException {
        if (tornBytes > 0) {
            Segment last = index.segments.lastEntry().getValue();
            disk.truncate(last.file(), last.bytes);
            disk.sync(last.file());
        }
        deadLetters.cutUnfinishedLine();
        writer.markDamagedSegments();
        index.segments.values().forEach(writer::markUnsynced); // a process that was killed synced nothing
        disk.syncDirectory();
        commit();
        space.measure();
        attempt(writer::startSegment);
        if (index.hasRecords()) attempt(() -> space.holdReserve(0));
    }

    private List<LogWriter.Item> nextWrite(List<Arrival> arrivals, long nowMillis) {
        List<LogWriter.Item> items = new ArrayList<>();
        Map<PartitionKey, Long> ends = new HashMap<>();
        long bytes = 0;
        for (Arrival arrival : arrivals) {
            if (bytes >= space.writeBytes()) break;
            bytes += SegmentFormat.recordsHeadBytes(arrival.topic())
                    + arrival.batch().bodyBytes();
            if (bytes > space.roomToAppend()) break;
            PartitionKey key = new PartitionKey(arrival.topic(), PartitionKey.UNASSIGNED);
            if (arrival.hasPartition()
                    && !index.hasRecords(key)
                    && !ends.containsKey(key)
                    && !earlier.holdBack(clusterId(), arrival.topic())) {
                key = new PartitionKey(arrival.topic(), arrival.partition());
            }
            long first = ends.getOrDefault(key, index.queue(key).end);
            int wanted = key.isUnassigned() ? arrival.partition() : -1;
            Records entry = new Records(key, first, arrival.batch().shape(), nowMillis, wanted, 0, false);
            ends.put(key, entry.end());
            items.add(new LogWriter.Item(entry, arrival.batch().body()));
        }
        return items;
    }

    private void writeRecords(List<LogWriter.Item> items) throws IOException {
        long bytes = 0;
        for (LogWriter.Item item : items) {
            for (ByteBuffer part : item.body) bytes += part.remaining();
        }
        space.holdReserve(bytes);
        Segment segment = writer.writeNew(items);
        for (LogWriter.Item item : items) parts.index(item, segment);
    }

    private void checkHandedOverSync() throws IOException {
        Throwable failure = handedOver == null ? null : handedOver.failure();
        if (failure != null) throw new IOException("a sync has failed: " + failure, failure);
    }

    private boolean attempt(Write write) throws IOException {
        try {
            write.run();
            return true;
        } catch (WriteRefusedException refused) {
            refusal = refused.getMessage();
            return false;
        }
    }

    private interface Write {
        void run() throws IOException;
    }
}
