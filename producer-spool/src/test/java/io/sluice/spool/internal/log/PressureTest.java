package io.sluice.spool.internal.log;

import static io.sluice.spool.internal.log.Spools.ANY;
import static io.sluice.spool.internal.log.Spools.ORDERS_0;
import static io.sluice.spool.internal.log.Spools.TIME;
import static io.sluice.spool.internal.log.Spools.append;
import static io.sluice.spool.internal.log.Spools.batchOf;
import static io.sluice.spool.internal.log.Spools.values;
import static io.sluice.spool.internal.log.Spools.valuesIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.compression.internal.Codec;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.PartitionKey;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a large backlog costs to drain, and how it leaves a full disk. */
class PressureTest {
    private final MemoryDisk disk = new MemoryDisk();
    private final List<Damage> damage = new ArrayList<>();
    private Spool spool;

    @Test
    void aBacklogOverTenThousandPartitionsIsReadUnderThreeTimesWithItsRecovery() throws IOException {
        restart();
        int batches = storeOneRecordBatches(330_000, 10_000);
        long backlogBytes =
                spool.takeChanges().stream().mapToLong(QueueSize::bytes).sum();

        restart();

        assertThat(indexFiles()).as("the backlog is more than the cache holds").isNotEmpty();
        assertThat(drainInTurns(ANY, () -> {})).isEqualTo(batches);
        assertThat(disk.readBytes).isLessThan(backlogBytes * 5 / 2);
        assertThat(indexFiles()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"removed", "zeroed"})
    void anIndexFileThatIsSpoiltLosesNothing(String mishap) throws IOException {
        restart();
        int batches = storeOneRecordBatches(130_000, 200_000);
        String file = indexFiles().get(0);
        int bytes = Math.toIntExact(disk.list().get(file));
        disk.delete(file);
        if (mishap.equals("zeroed")) disk.append(file, List.of(ByteBuffer.allocate(bytes)));

        assertThat(drainInTurns(ANY, () -> {})).isEqualTo(batches);
        assertThat(damage).isEmpty();
    }

    @Test
    void aBatchThatLeavesInManyPartsIsReadOnce() throws IOException {
        restart();
        append(spool, ORDERS_0, values(0, 1000));

        assertThat(drainInTurns(new BatchLimits(10, 1000, 1000), () -> {})).isEqualTo(1000);
        assertThat(disk.readBytes).isLessThan(spool.usedBytes());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBacklogLeavesADiskThatAnotherProgramKeepsFull(boolean restarts) throws IOException {
        restart();
        int batches = storeOneRecordBatches(20_000, 200);
        if (restarts) spool.close();
        disk.fillUp();
        if (restarts) restart();
        disk.fillUp();

        assertThat(append(spool, ORDERS_0, values(0, 100))).isFalse();
        assertThat(drainInTurns(new BatchLimits(50, 1 << 20, 1 << 18), disk::fillUp))
                .isEqualTo(batches);
    }

    /** Half of them go to four busy partitions. Each partition's values count up from 0. */
    private int storeOneRecordBatches(int batches, int partitions) throws IOException {
        Random random = new Random(1);
        int[] counts = new int[partitions];
        List<Spool.Arrival> arrivals = new ArrayList<>();
        for (int i = 0; i < batches; i++) {
            int partition = random.nextInt(random.nextBoolean() ? 4 : partitions);
            int number = counts[partition]++;
            arrivals.add(new Spool.Arrival("orders", partition, true, batchOf(Codec.NONE, values(number, number + 1))));
        }
        assertThat(spool.append(arrivals, TIME).size()).isEqualTo(batches);
        return batches;
    }

    /** The partitions take turns in a random order, and a turn's cursors must be stored before the next begins. */
    private int drainInTurns(BatchLimits limits, Runnable betweenTurns) throws IOException {
        List<PartitionKey> keys = new ArrayList<>();
        for (QueueSize size : spool.takeChanges()) keys.add(size.key());
        Collections.shuffle(keys, new Random(2));
        Queue<PartitionKey> waiting = new ArrayDeque<>(keys);
        int records = 0;
        while (!waiting.isEmpty()) {
            while (!waiting.isEmpty() && !spool.hasReadEnough()) {
                PartitionKey key = waiting.remove();
                int first = (int) spool.cursorOf(key).settled();
                Slice slice = spool.read(key, first, limits);
                if (slice.batch() == null) continue;
                assertThat(valuesIn(slice.batch())).isEqualTo(values(first, (int) slice.end()));
                records += slice.batch().shape().records();
                spool.move(Cursor.at(key, slice.end()));
                waiting.add(key);
            }
            assertThat(spool.writeCursors()).isTrue();
            spool.clean();
            betweenTurns.run();
        }
        return records;
    }

    private List<String> indexFiles() {
        return disk.list().keySet().stream().filter(Segment::isIndex).toList();
    }

    private void restart() throws IOException {
        spool = new Spool(disk, new Spool.Options(1 << 30, 1 << 20, true), damage::add);
    }
}
