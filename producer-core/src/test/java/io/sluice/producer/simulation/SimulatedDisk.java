package io.sluice.producer.simulation;

import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Numbered;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.SegmentFormat;
import io.sluice.spool.internal.format.SegmentFormat.Head;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A directory that outlives the processes that use it. A process can be killed in the middle of any change to it. A power
 * loss keeps only what was synced and, of the rest, any sectors and any changes of names, in no order.
 */
final class SimulatedDisk {
    private static final int SECTOR_BYTES = 128;

    /** Ends whatever a killed process was doing. */
    static final class Killed extends Error {
        private static final long serialVersionUID = 1L;

        Killed() {
            super(null, null, false, false);
        }
    }

    private static final class Contents {
        byte[] bytes = new byte[256];
        int length;
        int syncedLength;

        /** What a power loss may bring back, after a truncation that was not synced. */
        byte @Nullable [] beforeTruncation;
    }

    /** With no old name a file is made, and with no new one it is deleted. */
    private record NameChange(
            @Nullable String from, @Nullable String to, Contents contents) {}

    private final World world;
    private final Dice dice;
    private final long maxBytes;
    private final Map<String, Contents> syncedNames = new TreeMap<>();
    private final List<NameChange> unsyncedNames = new ArrayList<>();
    private final Map<String, Set<Integer>> recordsBySegment = new TreeMap<>();
    private Map<String, Contents> files = new TreeMap<>();
    private long capacityBytes = Long.MAX_VALUE;
    private boolean hidesCapacity;
    private boolean failsNextSync;
    private boolean killsAtCopy;
    private int changesUntilKill = -1;
    private int boots;

    SimulatedDisk(World world, long maxBytes) {
        this.world = world;
        this.dice = world.dice;
        this.maxBytes = maxBytes;
    }

    /** One process's access. It calls {@code kill} when that process is to die inside a call. */
    Disk open(Runnable kill) {
        return new Access(kill);
    }

    void killAfter(int changes) {
        changesUntilKill = changes;
        killsAtCopy &= changes >= 0;
    }

    /** Copying is rare and quick, so a kill at a random time would seldom meet it. */
    void killAtNextCopy() {
        killsAtCopy = true;
    }

    void failNextSync(boolean fails) {
        failsNextSync = fails;
    }

    /** Something else takes all but a little of the disk, and the file system may or may not own up to it. */
    void fillUp() {
        capacityBytes = usedBytes() + dice.oneOf(0, 100, 3000, 20_000);
        hidesCapacity = dice.percent(50);
    }

    void makeRoom() {
        capacityBytes = Long.MAX_VALUE;
    }

    Set<String> fileNames() {
        return new TreeSet<>(files.keySet());
    }

    /** An operator moves a file away, for good. */
    byte[] takeAway(String file) {
        Contents contents = files.remove(file);
        syncedNames.values().remove(contents);
        unsyncedNames.removeIf(change -> change.contents() == contents);
        return contents == null ? new byte[0] : Arrays.copyOf(contents.bytes, contents.length);
    }

    /** For each segment that has been written, the numbers of the records in it. */
    Collection<Set<Integer>> recordsBySegment() {
        return recordsBySegment.values();
    }

    void losePower() {
        boots++;
        for (NameChange change : unsyncedNames) {
            if (dice.percent(50)) apply(change);
            else world.note("disk: a change of names was lost");
        }
        unsyncedNames.clear();
        files = new TreeMap<>(syncedNames);
        files.values().forEach(this::loseUnsynced);
    }

    private void loseUnsynced(Contents file) {
        if (file.beforeTruncation != null && dice.percent(50)) {
            file.bytes = file.beforeTruncation;
            file.length = file.bytes.length;
        } else if (file.syncedLength < file.length) {
            if (dice.percent(60)) file.length = dice.between(file.syncedLength, file.length);
            int lossPercent = dice.oneOf(0, 10, 50);
            for (int from = file.syncedLength; from < file.length; ) {
                int to = Math.min(file.length, (from / SECTOR_BYTES + 1) * SECTOR_BYTES);
                if (dice.percent(lossPercent)) {
                    Arrays.fill(file.bytes, from, to, (byte) dice.oneOf(0, 0, 0xA5));
                    if (to < file.length) world.note("disk: a later write outlived an earlier one");
                }
                from = to;
            }
            world.note("disk: unsynced bytes were lost");
        }
        file.syncedLength = file.length;
        file.beforeTruncation = null;
    }

    private void apply(NameChange change) {
        if (change.from() != null && !syncedNames.values().remove(change.contents()) && change.to() == null) return;
        if (change.to() != null) syncedNames.put(change.to(), change.contents());
    }

    private long usedBytes() {
        long bytes = 0;
        for (Contents file : files.values()) bytes += file.length;
        return bytes;
    }

    /** Counts what the spool is doing, from the bytes alone. */
    private void noteEntry(String file, int offset, ByteBuffer part) {
        if (!file.endsWith(".spool")) return;
        Head head = SegmentFormat.decodeHead(part, Long.parseLong(file.substring(0, file.indexOf('.'))), offset);
        if (head == null) return;
        world.trace(() -> "  " + file + " + " + head.entry());
        if (head.entry() instanceof Records records) {
            if (records.isCopy()) world.events.add("spool: records were copied forward");
            if (records.isCopy() && killsAtCopy) {
                killsAtCopy = false;
                changesUntilKill = dice.between(0, 6);
            }
            if (records.placedUpTo() > 0) world.events.add("spool: unassigned records were placed");
            if (records.key().isUnassigned() && records.wantedPartition() >= 0) {
                world.events.add("spool: a record with a partition queued as unassigned");
            }
        } else if (head.entry() instanceof Cursor cursor
                && cursor.numbered().stream().anyMatch(Numbered::isProbed)) {
            world.events.add("spool: a batch in doubt was probed");
        }
    }

    private void noteRecords(String file, byte[] bytes, int from, int to) {
        if (!file.endsWith(".spool")) return;
        long segment = Long.parseLong(file.substring(0, file.indexOf('.')));
        for (int offset = Math.max(from, SegmentFormat.PREAMBLE_BYTES); offset < to; ) {
            Head head = SegmentFormat.decodeHead(
                    ByteBuffer.wrap(bytes, offset, to - offset).slice(), segment, offset);
            if (head == null) return;
            if (head.entry() instanceof Records records) {
                ByteBuffer body = ByteBuffer.wrap(bytes, offset + head.headBytes(), head.bodyBytes());
                RecordCursor record = new RecordCursor(records.shape().codec().decompress(body.slice(), 1 << 20));
                Set<Integer> numbers = recordsBySegment.computeIfAbsent(file, unused -> new TreeSet<>());
                while (record.next()) numbers.add(SentRecord.numberOf(record.value()));
            }
            offset += head.entryBytes();
        }
    }

    private final class Access implements Disk {
        private final Runnable kill;
        private boolean isKilled;

        Access(Runnable kill) {
            this.kill = kill;
        }

        @Override
        public String path() {
            return "simulated";
        }

        @Override
        public Map<String, Long> list() {
            Map<String, Long> sizes = new TreeMap<>();
            files.forEach((name, file) -> sizes.put(name, (long) file.length));
            return sizes;
        }

        @Override
        public void append(String name, List<ByteBuffer> bytes) throws IOException {
            int wanted = bytes.stream().mapToInt(ByteBuffer::remaining).sum();
            boolean dies = diesNow();
            long room = Math.max(0, capacityBytes - usedBytes());
            int allowed = (int) Math.min(room, dies ? dice.between(0, wanted) : wanted);
            Contents file = files.get(name);
            if (file == null) {
                file = new Contents();
                files.put(name, file);
                unsyncedNames.add(new NameChange(null, name, file));
            }
            if (file.length + wanted > file.bytes.length) {
                file.bytes = Arrays.copyOf(file.bytes, 2 * (file.length + wanted));
            }
            int offset = file.length;
            for (ByteBuffer part : bytes) {
                noteEntry(name, offset, part);
                part.duplicate().get(file.bytes, offset, part.remaining());
                offset += part.remaining();
            }
            noteRecords(name, file.bytes, file.length, offset);
            file.length += allowed;
            if (usedBytes() > maxBytes) world.complain("The spool has grown past spool.max.bytes, to " + usedBytes());
            if (dies) die("a write");
            if (allowed < wanted) {
                world.note("disk: a write was refused");
                throw new IOException("No space left on device");
            }
        }

        @Override
        public void read(String name, long offset, ByteBuffer into) throws IOException {
            Contents file = files.get(name);
            if (file == null) throw new NoSuchFileException(name);
            int from = (int) Math.min(offset, file.length);
            into.put(file.bytes, from, Math.min(into.remaining(), file.length - from));
        }

        @Override
        public void truncate(String name, long size) {
            change("a truncation", name, () -> {
                Contents file = files.get(name);
                if (file == null || size >= file.length) return;
                file.beforeTruncation = file.syncedLength > size ? Arrays.copyOf(file.bytes, file.syncedLength) : null;
                file.length = (int) size;
                file.syncedLength = Math.min(file.syncedLength, file.length);
            });
        }

        @Override
        public void delete(String name) {
            change("a deletion", name, () -> {
                Contents file = files.remove(name);
                if (file != null) unsyncedNames.add(new NameChange(name, null, file));
            });
        }

        @Override
        public void sync(String name) throws IOException {
            if (!files.containsKey(name) && !isKilled) throw new NoSuchFileException(name);
            if (failsNextSync && !isKilled) {
                failsNextSync = false;
                world.note("disk: a sync failed");
                throw new IOException("Input/output error");
            }
            change("a sync", name, () -> {
                Contents file = files.get(name);
                if (file == null) return;
                file.syncedLength = file.length;
                file.beforeTruncation = null;
            });
        }

        @Override
        public void rename(String name, String newName) {
            change("a renaming", name, () -> {
                Contents file = Objects.requireNonNull(files.remove(name), name);
                files.put(newName, file);
                unsyncedNames.add(new NameChange(name, newName, file));
            });
        }

        @Override
        public void syncDirectory() {
            change("a sync of the directory", "", () -> {
                unsyncedNames.forEach(SimulatedDisk.this::apply);
                unsyncedNames.clear();
            });
        }

        @Override
        public long usableBytes() {
            return hidesCapacity ? Long.MAX_VALUE : Math.max(0, capacityBytes - usedBytes());
        }

        @Override
        public String bootId() {
            return "boot " + boots;
        }

        @Override
        public void release(String name) {}

        @Override
        public void close() {}

        /** A process that dies here does so just before the change, or just after. */
        private void change(String what, String name, Runnable change) {
            boolean dies = diesNow();
            if (!dies || dice.percent(50)) {
                world.trace(() -> "  " + what + " " + name);
                change.run();
            }
            if (dies) die(what);
        }

        private boolean diesNow() {
            if (isKilled) throw new Killed();
            return changesUntilKill >= 0 && changesUntilKill-- == 0;
        }

        private void die(String what) {
            world.note("crash: in " + what);
            isKilled = true;
            kill.run();
            throw new Killed();
        }
    }
}
