package io.sluice.spool.internal.log;

import static io.sluice.spool.internal.log.Spools.ANY;
import static io.sluice.spool.internal.log.Spools.ORDERS_0;
import static io.sluice.spool.internal.log.Spools.ORDERS_1;
import static io.sluice.spool.internal.log.Spools.TIME;
import static io.sluice.spool.internal.log.Spools.append;
import static io.sluice.spool.internal.log.Spools.batchOf;
import static io.sluice.spool.internal.log.Spools.bytesIn;
import static io.sluice.spool.internal.log.Spools.drain;
import static io.sluice.spool.internal.log.Spools.files;
import static io.sluice.spool.internal.log.Spools.values;
import static io.sluice.spool.internal.log.Spools.valuesIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.compression.internal.Codec;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Numbered;
import io.sluice.spool.internal.format.PartitionKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolTest {
    private static final long SMALL = 64 * 1024;

    @TempDir
    Path directory;

    private final List<Damage> damage = new ArrayList<>();
    private long maxBytes = 1 << 30;
    private Spool spool;

    @AfterEach
    void letGo() throws IOException {
        if (spool != null) spool.abandon();
    }

    @Test
    void recordsAndTheirNumbersOutliveACrash() throws IOException {
        restart();
        append(spool, ORDERS_0, values(0, 10));
        append(spool, ORDERS_1, values(10, 15));
        Cursor cursor =
                new Cursor(ORDERS_0, 4, 900, new UUID(1, 2), true, List.of(new Numbered(3, 77, (short) 5, 40, true)));
        spool.move(cursor);
        spool.setClusterId("first");
        spool.writeCursors();

        restart();

        assertThat(spool.cursorOf(ORDERS_0)).isEqualTo(cursor);
        assertThat(spool.clusterId()).isEqualTo("first");
        assertThat(spool.takeChanges()).extracting(QueueSize::records).containsExactly(6L, 5L);
        assertThat(drain(spool, ORDERS_0)).isEqualTo(values(4, 10));
        assertThat(drain(spool, ORDERS_1)).isEqualTo(values(10, 15));
        assertThat(damage).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void anyRunOfRecordsCanBeABatch(Codec codec) throws IOException {
        restart();
        for (int first = 0; first < 30; first += 3) {
            spool.append(List.of(new Spool.Arrival("orders", 0, true, batchOf(codec, values(first, first + 3)))), TIME);
        }

        EncodedBatch across = spool.read(ORDERS_0, 4, BatchLimits.exactly(7)).batch();

        assertThat(valuesIn(across)).isEqualTo(values(4, 11));
        assertThat(across.shape().codec()).isEqualTo(codec);
        assertThat(across.shape().baseTimestampMillis()).isEqualTo(TIME + 1);
        assertThat(across.shape().maxTimestampMillis()).isEqualTo(TIME + 2);
        assertThat(valuesIn(spool.read(ORDERS_0, 0, ANY).batch())).isEqualTo(values(0, 30));
        assertThat(valuesIn(spool.read(ORDERS_0, 0, new BatchLimits(9, 1, 1)).batch()))
                .isEqualTo(values(0, 1));
    }

    @Test
    void aWriteThatWasCutShortAnywhereIsATornTail() throws IOException {
        restart();
        append(spool, ORDERS_0, values(0, 2));
        Path segment = files(directory, ".spool").get(0);
        int whole = (int) Files.size(segment);
        append(spool, ORDERS_0, values(2, 3));
        byte[] bytes = Files.readAllBytes(segment);

        for (int length = whole + 1; length < bytes.length; length += 3) {
            spool.abandon();
            for (Path file : files(directory, ".spool")) Files.delete(file);
            Files.write(segment, Arrays.copyOf(bytes, length));
            spool = Spools.open(directory, maxBytes, damage::add);

            assertThat(spool.tornBytes()).isEqualTo(length - whole);
            assertThat(drain(spool, ORDERS_0)).isEqualTo(values(0, 2));
        }
        assertThat(damage).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 6, 30, 100})
    void damageCostsOneBatchAndIsNeverDeleted(int offsetInEntry) throws IOException {
        restart();
        append(spool, ORDERS_0, values(0, 5));
        Path segment = files(directory, ".spool").get(0);
        long offset = Files.size(segment);
        append(spool, ORDERS_0, values(5, 10));
        append(spool, ORDERS_0, values(10, 15));
        restart(); // so that it is no longer the last segment, whose bodies are checked at once
        byte[] bytes = Files.readAllBytes(segment);
        bytes[(int) offset + offsetInEntry] ^= 0x10;
        Files.write(segment, bytes);

        restart();

        assertThat(drain(spool, ORDERS_0))
                .hasSize(10)
                .startsWith(values(0, 5).toArray(String[]::new))
                .endsWith("record 14");
        assertThat(damage).singleElement().satisfies(found -> {
            assertThat(found.file()).isEqualTo(segment.getFileName().toString());
            assertThat(found.offset()).isEqualTo(offset);
        });
        spool.close();
        spool = null;
        restart();
        assertThat(files(directory, ".damaged"))
                .singleElement()
                .satisfies(kept -> assertThat(kept).hasBinaryContent(bytes));
    }

    @ParameterizedTest
    @ValueSource(strings = {"removed", "emptied", "the last cut short"})
    void aSegmentThatIsRemovedOrCutIsMissed(String mishap) throws IOException {
        maxBytes = SMALL;
        restart();
        for (int i = 0; i < 500; i += 10) append(spool, ORDERS_0, values(i, i + 10));
        List<Path> segments = files(directory, ".spool");
        spool.close();
        switch (mishap) {
            case "removed" -> Files.delete(segments.get(1));
            case "emptied" -> Files.write(segments.get(1), new byte[0]);
            default -> Files.write(segments.get(segments.size() - 1), new byte[0]);
        }

        restart();

        int sent = drain(spool, ORDERS_0).size();
        assertThat(damage)
                .singleElement()
                .satisfies(found -> assertThat(found.describe()).contains("cut short or removed"));
        assertThat(sent).isLessThan(500);
        if (!mishap.contains("last")) assertThat(spool.lostRecords()).isEqualTo(500 - sent);
    }

    @Test
    void aSegmentThatIsRemovedWhileInUseFailsTheSpool() throws IOException {
        restart();
        append(spool, ORDERS_0, values(0, 1));
        Files.delete(files(directory, ".spool").get(0));

        assertThatThrownBy(spool::tick).hasMessageContaining("removed or cut short");
    }

    @Test
    void aDeadLetterThatLacksOnlyItsLineFeedStays() throws IOException {
        Path file = Files.writeString(directory.resolve("failed.jsonl"), "{\"payload\":\"edited\"}");
        restart();
        append(spool, ORDERS_0, values(0, 1));

        spool.writeDeadLetters(
                ORDERS_0, 0, List.of(new Rejection("TOO_LARGE", false, "no")), (record, millis, why) -> {});

        assertThat(Files.readAllLines(file)).hasSize(2).startsWith("{\"payload\":\"edited\"}");
    }

    @Test
    void aFullSpoolRefusesRecordsUntilSomeAreSettled() throws IOException {
        maxBytes = SMALL;
        restart();
        int accepted = 0;
        while (append(spool, ORDERS_0, values(accepted, accepted + 10))) accepted += 10;

        assertThat(bytesIn(directory)).isBetween(SMALL * 2 / 3, SMALL);
        assertThat(spool.roomBytes()).isZero();
        assertThat(spool.whyFull()).contains("spool.max.bytes (65536)");
        assertThat(drain(spool, ORDERS_0)).isEqualTo(values(0, accepted));
        assertThat(spool.roomBytes()).isGreaterThan(SMALL / 2);
    }

    @Test
    void aFullSpoolHasRoomForEveryPartitionsCursors() throws IOException {
        maxBytes = SMALL;
        restart();
        int partitions = 32;

        int batches = 0;
        while (append(spool, new PartitionKey("orders", batches % partitions), values(0, 5))) batches++;

        assertThat(batches).isGreaterThan(partitions);
        assertThat(Files.size(directory.resolve("reserve"))).isGreaterThan(partitions * 400);
        assertThat(SMALL - spool.usedBytes()).isGreaterThan(SMALL / 8 + partitions * 400);
    }

    @Test
    void aStalledPartitionDoesNotPinTheLog() throws IOException {
        maxBytes = SMALL;
        restart();
        for (int round = 0; round < 100; round++) {
            assertThat(append(spool, ORDERS_1, values(round, round + 1))).isTrue();
            assertThat(append(spool, ORDERS_0, values(0, 100))).isTrue();
            spool.tick();
            assertThat(drain(spool, ORDERS_0)).hasSize(100);
            assertThat(bytesIn(directory)).isLessThan(SMALL);
        }

        restart();

        assertThat(drain(spool, ORDERS_1)).isEqualTo(values(0, 100));
        assertThat(drain(spool, ORDERS_0)).isEmpty();
    }

    @Test
    void laterRecordsQueueBehindUnassignedOnes() throws IOException {
        restart();
        append(spool, ORDERS_0.unassigned(), values(0, 4));
        append(spool, ORDERS_1, values(4, 6));
        assertThat(drain(spool, ORDERS_1)).isEmpty();

        assertThat(spool.place("orders", (key, bytes) -> key[key.length - 1] % 2, 1000))
                .isEqualTo(6);
        append(spool, ORDERS_1, values(6, 7));
        restart();

        assertThat(drain(spool, ORDERS_0)).containsExactly("record 0", "record 2");
        assertThat(drain(spool, ORDERS_1)).containsExactly("record 1", "record 3", "record 4", "record 5", "record 6");
        assertThat(drain(spool, ORDERS_0.unassigned())).isEmpty();
    }

    @Test
    void moreBatchesThanTheIndexCachesAreFoundAgain() throws IOException {
        restart();
        int batches = 200_000;
        List<Spool.Arrival> arrivals = new ArrayList<>();
        for (int i = 0; i < batches; i++) {
            arrivals.add(new Spool.Arrival("orders", i % 2, true, batchOf(Codec.NONE, values(i / 2, i / 2 + 1))));
        }
        spool.append(arrivals, TIME);

        assertThat(drain(spool, ORDERS_0).equals(values(0, batches / 2))).isTrue();
        assertThat(drain(spool, ORDERS_1).equals(values(0, batches / 2))).isTrue();
    }

    @Test
    void deadLettersAreEnvelopesAndAnUnfinishedOneIsCut() throws IOException {
        restart();
        append(spool, ORDERS_1, List.of("good", "\"bad\"\n"));
        Path file = directory.resolve("failed.jsonl");

        assertThat(spool.writeDeadLetters(
                        ORDERS_1, 1, List.of(new Rejection("TOO_LARGE", false, "no")), (record, millis, why) -> {}))
                .isEqualTo(new Spool.DeadLettered(2, 1));
        Files.writeString(file, "{\"version\":1,\"rea", StandardOpenOption.APPEND);
        restart();

        assertThat(Files.readString(file)).isEqualTo("""
                {"version":1,"reason":"TOO_LARGE","delivery":"NOT_WRITTEN","error":"no","topic":"orders",\
                "partition":1,"ts":1700000000001,"key":"\\"bad\\"\\n","payload":"\\"bad\\"\\n"}
                """);
    }

    @Test
    void anEmptySpoolLeavesOnlyItsLock() throws IOException {
        restart();
        append(spool, ORDERS_0, values(0, 3));
        drain(spool, ORDERS_0);
        spool.close();
        spool = null;

        assertThat(files(directory, "")).containsExactly(directory.resolve("lock"));
    }

    @Test
    void onlyTheOwnerCanReadTheFiles() throws IOException {
        directory = directory.resolve("made/here");
        restart();

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)))
                .isEqualTo("rwx------");
        for (Path file : files(directory, "")) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
        }
    }

    @Test
    void aSecondOwnerAndANewerFormatAreRefused() throws IOException {
        restart();
        assertThatThrownBy(() -> FileDisk.open(directory.resolve(".")))
                .hasMessageContaining("locked by another producer");

        Path segment = files(directory, ".spool").get(0);
        byte[] bytes = Files.readAllBytes(segment);
        bytes[0] = 2;
        Files.write(segment, bytes);

        assertThatThrownBy(this::restart).hasMessageContainingAll("000000000001.spool", "format 2", "newer release");
        assertThat(segment).hasBinaryContent(bytes);
    }

    @Test
    void nothingIsCommittedOnceAnErrorHasEndedASyncOnAnotherThread() throws IOException {
        AtomicBoolean heapIsFull = new AtomicBoolean();
        MemoryDisk disk = new MemoryDisk() {
            @Override
            public void sync(String file) {
                if (heapIsFull.getAndSet(false)) throw new OutOfMemoryError("Java heap space");
            }
        };
        spool = new Spool(disk, new Spool.Options(maxBytes, 1000, false), damage::add);
        append(spool, ORDERS_0, values(0, 1));
        heapIsFull.set(true);
        assertThatThrownBy(() -> spool.takeUnsynced().run(true)).isInstanceOf(OutOfMemoryError.class);

        append(spool, ORDERS_0, values(1, 2));

        assertThatThrownBy(spool::commit).hasMessageContainingAll("a sync has failed", "OutOfMemoryError");
    }

    @Test
    void aTopicThatIsForgottenLeavesTheIndexWithItsLastSegment() throws IOException {
        restart();
        append(spool, ORDERS_0, values(0, 3));
        drain(spool, ORDERS_0);
        spool.forget(Set.of("orders"));
        assertThat(spool.cursorOf(ORDERS_0).settled()).isEqualTo(3);

        spool.tick();
        spool.tick();
        spool.clean();

        assertThat(spool.cursorOf(ORDERS_0).settled()).isZero();
        append(spool, ORDERS_0, values(3, 5));
        restart();
        assertThat(drain(spool, ORDERS_0)).isEqualTo(values(3, 5));
    }

    @Test
    void aPowerLossIsRememberedThoughTheNextProcessIsKilled() throws IOException {
        AtomicBoolean hasRebooted = new AtomicBoolean();
        MemoryDisk disk = new MemoryDisk() {
            @Override
            public String bootId() {
                return "boot " + hasRebooted;
            }
        };
        Spool.Options periodic = new Spool.Options(maxBytes, 1000, false);
        append(new Spool(disk, periodic, damage::add), ORDERS_0, values(0, 1));
        hasRebooted.set(true);
        assertThat(new Spool(disk, periodic, damage::add).lostPower()).isTrue();

        Spool third = new Spool(disk, periodic, damage::add);
        assertThat(third.lostPower()).isTrue();
        third.close();

        assertThat(new Spool(disk, periodic, damage::add).lostPower()).isFalse();
    }

    /** Each topic's placed records stay, as at a stalled leader, so every further step must make do with less. */
    @Test
    void placingTheRecordsOfAFullSpoolStaysWithinItsLimit(@TempDir Path full) throws IOException {
        long maxBytes = 64 * 1024;
        List<PartitionKey> topics = IntStream.range(0, 12)
                .mapToObj(number -> new PartitionKey("topic-" + number, PartitionKey.UNASSIGNED))
                .toList();
        Spool filled = Spools.open(full, maxBytes, damage -> {});
        int batches = 0;
        while (Spools.append(filled, topics.get(batches % topics.size()), Spools.values(0, 10))) batches++;

        for (PartitionKey topic : topics) {
            assertThat(filled.place(topic.topic(), (key, bytes) -> 0, 1)).isPositive();
        }

        assertThat(Spools.bytesIn(full)).isLessThanOrEqualTo(maxBytes);
        filled.close();
    }

    @Test
    void mergedBatchesAreCompressedAtTheirTopicsLevel(@TempDir Path folder) throws IOException {
        Spool.Levels levels = (topic, codec) -> topic.equals("fast") ? 1 : 9;
        Spool levelled =
                new Spool(FileDisk.open(folder), new Spool.Options(1 << 24, 1 << 20, false, levels), damage -> {});
        List<Integer> sizes = new ArrayList<>();
        for (String topic : List.of("fast", "small")) {
            for (int first = 0; first < 2_000; first += 100) {
                EncodedBatch batch = Spools.batchOf(Codec.GZIP, Spools.values(first, first + 100));
                levelled.append(List.of(new Spool.Arrival(topic, 0, true, batch)), Spools.TIME);
            }
            EncodedBatch merged =
                    levelled.read(new PartitionKey(topic, 0), 0, Spools.ANY).batch();
            assertThat(Spools.valuesIn(merged)).isEqualTo(Spools.values(0, 2_000));
            sizes.add(merged.bodyBytes());
        }
        levelled.close();

        assertThat(sizes.get(0)).isNotEqualTo(sizes.get(1));
    }

    private void restart() throws IOException {
        if (spool != null) spool.abandon();
        spool = null;
        spool = Spools.open(directory, maxBytes, damage::add);
    }
}
