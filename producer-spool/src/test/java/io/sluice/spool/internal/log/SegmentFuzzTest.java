package io.sluice.spool.internal.log;

import static io.sluice.spool.internal.log.Spools.TIME;
import static io.sluice.spool.internal.log.Spools.batchOf;
import static io.sluice.spool.internal.log.Spools.drain;
import static io.sluice.spool.internal.log.Spools.files;
import static io.sluice.spool.internal.log.Spools.values;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.compression.internal.Codec;
import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Numbered;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.format.SegmentFormat;
import io.sluice.spool.internal.format.SegmentFormat.Head;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spoils a segment at random, from a seed. {@code -Dsluice.fuzz.seeds=1000000} makes it long. */
class SegmentFuzzTest {
    private static final int SEEDS = Integer.getInteger("sluice.fuzz.seeds", 1500);
    private static final String SEGMENT = "000000000001.spool";

    /** A batch, and where in the segment it lies. */
    private record Written(PartitionKey key, List<String> values, long start, long end) {}

    @TempDir
    Path directory;

    private final List<Written> written = new ArrayList<>();
    private byte[] original;

    @BeforeEach
    void writeASegment() throws IOException {
        Spool spool = Spools.open(directory, 1 << 30, damage -> {});
        for (int i = 0; i < 15; i++) {
            PartitionKey key = new PartitionKey("orders", i % 2);
            List<String> values = values(3 * i, 3 * i + 3);
            long start = Files.size(directory.resolve(SEGMENT));
            spool.append(
                    List.of(new Spool.Arrival("orders", i % 2, true, batchOf(Codec.values()[i % 5], values))), TIME);
            written.add(new Written(key, values, start, Files.size(directory.resolve(SEGMENT))));
            spool.move(
                    new Cursor(key, 0, 0, Cursor.NO_TOPIC_ID, false, List.of(new Numbered(3, 9, (short) 0, 0, false))));
            spool.writeCursors();
        }
        spool.close();
        original = Files.readAllBytes(files(directory, ".spool").get(0));
    }

    @Test
    void exactlyTheUntouchedBatchesComeBackAndEveryOtherIsReported() throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            byte[] bytes = spoil(original.clone(), SegmentFormat.PREAMBLE_BYTES, original.length, random);
            if (random.nextInt(4) == 0) bytes = Arrays.copyOf(bytes, random.nextInt(bytes.length));
            List<Damage> damage = new ArrayList<>();
            Spool spool = open(bytes, random.nextBoolean(), damage);

            for (PartitionKey key : List.of(Spools.ORDERS_0, Spools.ORDERS_1)) {
                List<String> expected = new ArrayList<>();
                for (Written batch : written) {
                    if (batch.key().equals(key) && isUntouched(batch, bytes)) expected.addAll(batch.values());
                }
                assertThat(drain(spool, key)).as("seed %d", seed).isEqualTo(expected);
            }
            for (Written batch : written) {
                boolean isReported = damage.stream()
                        .anyMatch(found ->
                                found.offset() <= batch.start() && batch.start() < found.offset() + found.bytes());
                boolean isInTail = batch.end() > bytes.length - spool.tornBytes();
                assertThat(isUntouched(batch, bytes) || isReported || isInTail)
                        .as("seed %d", seed)
                        .isTrue();
            }
        }
    }

    /** Random bytes never get past a checksum, so here the checksums are made to fit. */
    @Test
    void nonsenseUnderAValidChecksumDoesNoHarm() throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            ByteBuffer bytes = ByteBuffer.wrap(original.clone());
            for (int offset = SegmentFormat.PREAMBLE_BYTES; offset < original.length; ) {
                Head head = SegmentFormat.decodeHead(ByteBuffer.wrap(original).position(offset), 1, offset);
                if (random.nextInt(6) == 0) forge(bytes, offset, head, random);
                offset += head.entryBytes();
            }
            Spool spool = open(bytes.array(), random.nextBoolean(), new ArrayList<>());

            for (QueueSize backlog : spool.takeChanges()) {
                long position = spool.cursorOf(backlog.key()).settled();
                for (int reads = 0; position < backlog.end(); reads++) {
                    assertThat(reads).as("seed %d", seed).isLessThan(100);
                    position = spool.read(backlog.key(), position, Spools.ANY).end();
                }
            }
            SpoolExport.write(
                    List.of(new SpoolContents(diskOf(bytes.array(), false))),
                    topic -> true,
                    OutputStream.nullOutputStream());
        }
    }

    private boolean isUntouched(Written batch, byte[] bytes) {
        int from = (int) batch.start();
        int to = (int) batch.end();
        return to <= bytes.length && Arrays.equals(original, from, to, bytes, from, to);
    }

    private static byte[] spoil(byte[] bytes, int from, int to, SplittableRandom random) {
        for (int blows = random.nextInt(1, 4); blows > 0; blows--) {
            int at = random.nextInt(from, to);
            int length = Math.min(to - at, 1 + random.nextInt(1 << random.nextInt(10)));
            switch (random.nextInt(5)) {
                case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
                case 1 -> Arrays.fill(bytes, at, at + length, (byte) 0);
                case 2 -> Arrays.fill(bytes, at, at + length, (byte) random.nextInt());
                case 3 -> System.arraycopy(bytes, random.nextInt(bytes.length - length + 1), bytes, at, length);
                default -> IntStream.range(at, at + length).forEach(i -> bytes[i] = (byte) random.nextInt());
            }
        }
        return bytes;
    }

    /** Follows the layout in docs/spool.md. */
    private static void forge(ByteBuffer bytes, int offset, Head head, SplittableRandom random) {
        spoil(bytes.array(), offset + 15, offset + head.entryBytes(), random);
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.slice(offset + head.headBytes(), head.bodyBytes()));
        bytes.putInt(offset + 11, (int) checksum.getValue());
        checksum.reset();
        checksum.update(ByteBuffer.allocate(16).putLong(1).putLong(offset).flip());
        checksum.update(bytes.slice(offset + 4, head.headBytes() - 4));
        bytes.putInt(offset, (int) checksum.getValue());
    }

    private static Spool open(byte[] bytes, boolean isLast, List<Damage> damage) throws IOException {
        return new Spool(diskOf(bytes, isLast), new Spool.Options(1 << 30, 1 << 20, false), damage::add);
    }

    private static Disk diskOf(byte[] bytes, boolean isLast) throws IOException {
        MemoryDisk disk = new MemoryDisk();
        disk.append(SEGMENT, List.of(ByteBuffer.wrap(bytes)));
        if (!isLast) disk.append("000000000002.spool", List.of(SegmentFormat.preamble()));
        return disk;
    }
}
