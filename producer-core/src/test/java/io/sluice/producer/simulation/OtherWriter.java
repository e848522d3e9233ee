package io.sluice.producer.simulation;

import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.log.IncomingBatch;
import io.sluice.broker.internal.log.StoredBatch;
import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.nio.ByteBuffer;

/** Another application, which writes to the partitions of the one under test. Offsets then say nothing about ours. */
final class OtherWriter {
    /** Its records' timestamp, by which they are told from ours. */
    private static final long TIMESTAMP = 1;

    private OtherWriter() {}

    /** From now on, it writes just after about half of our batches. */
    static void start(World world) {
        world.brokers.cluster().addAppendListener((partition, batch) -> {
            if (!wrote(batch) && world.dice.percent(50)) {
                world.after(0, () -> write(world, partition, world.dice.between(1, 3)));
            }
        });
    }

    static boolean wrote(StoredBatch batch) {
        return batch.content().producerId() == BatchHeader.NO_PRODUCER_ID
                && batch.records().get(0).timestamp() == TIMESTAMP;
    }

    private static void write(World world, Partition partition, int records) {
        if (partition.isDeleted() || !partition.hasRunningLeader()) return;
        byte[] body = new byte[records * 2 * RecordEncoder.MAX_PREFIX_BYTES];
        int length = 0;
        for (int i = 0; i < records; i++) {
            length = RecordEncoder.write(
                    body, length, i, 0, RecordEncoder.payloadSize(null, null, null), null, null, null);
        }
        BatchHeader header = BatchHeader.forProduce(
                Codec.NONE,
                false,
                records,
                TIMESTAMP,
                TIMESTAMP,
                BatchHeader.NO_PRODUCER_ID,
                BatchHeader.NO_PRODUCER_EPOCH,
                BatchHeader.NO_SEQUENCE);
        RecordBatch batch = RecordBatch.of(header, ByteBuffer.wrap(body, 0, length));
        partition.append(new IncomingBatch(batch, IncomingBatch.Kind.PLAIN, false));
        world.events.add("log: another writer's records lie between ours");
    }
}
