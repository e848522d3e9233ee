package io.sluice.producer.internal.sender;

import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.ProducerBatch;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.memory.Account;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.spool.internal.format.BatchShape;
import io.sluice.spool.internal.log.EncodedBatch;
import io.sluice.spool.internal.log.Spool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Hands the spool the batches that are due, as the {@link Dispatcher} hands them to a broker, and completes them once they
 * are stored. A batch is taken only when the disk can write it, so a busy disk gets fuller batches rather than more of them.
 */
public final class SpoolIntake {
    /** A healthy cluster answers in this time, so that a topic's first records get their partitions as usual. */
    private static final long METADATA_GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** A batch on its way to the disk. Its bytes stay valid until the spool has called {@code batch.unpin()}. */
    public record Storing(MemoryPartition partition, ProducerBatch batch, Spool.Arrival arrival) {
        /** What its partition draws on for further records. */
        public Account account() {
            return partition.queue.account();
        }
    }

    private final RecordAccumulator accumulator;
    private final PartitionStates partitions;
    private final PartitionIndex index;
    private final UnassignedTopics unassigned;
    private final Scheduler scheduler;
    private long bytesLeft;

    public SpoolIntake(
            RecordAccumulator accumulator,
            PartitionStates partitions,
            PartitionIndex index,
            UnassignedTopics unassigned,
            Scheduler scheduler) {
        this.accumulator = accumulator;
        this.partitions = partitions;
        this.index = index;
        this.unassigned = unassigned;
        this.scheduler = scheduler;
    }

    /** Has records batched without partitions if their topic's metadata is late. Returns when the next will be. */
    public long stopWaitingForLateMetadata(long nowNanos) {
        long nextNanos = PartitionState.NEVER;
        for (TopicQueues topic : unassigned.topics()) {
            long oldestNanos = topic.unassigned().oldestNanos();
            if (topic.routes() != null
                    || oldestNanos == PartitionState.NEVER
                    || !partitions.spool().takes(topic)) {
                continue;
            }
            long endNanos = oldestNanos
                    + Math.min(METADATA_GRACE_NANOS, topic.settings().deliveryTimeoutNanos() / 2);
            if (nowNanos >= endNanos || unassigned.lastErrorOf(topic) != null) {
                accumulator.acceptWithoutRoutes(topic);
            } else {
                nextNanos = Math.min(nextNanos, endNanos);
            }
        }
        return nextNanos;
    }

    /** Takes the batches that are due, up to about so many bytes, in the order in which they must be stored. */
    public List<Storing> take(int maxBytes, long nowNanos) {
        PartitionList ready = index.readyFor(null);
        if (ready.isEmpty()) {
            return List.of();
        }
        bytesLeft = maxBytes;
        List<Storing> taken = new ArrayList<>();
        List<PartitionState<?>> served = new ArrayList<>();
        while (!ready.isEmpty() && bytesLeft > 0) {
            MemoryPartition partition = (MemoryPartition) ready.first();
            // Records that were accepted before the topic's partitions were known are older than any in those
            // partitions.
            PartitionQueue queue = partition.queue.topic().unassignedQueue();
            MemoryPartition unassigned = queue == null || partition.number() < 0 ? null : partitions.getOrAdd(queue);
            if (unassigned != null && unassigned.hasMoreToSend()) {
                takeFrom(unassigned, true, taken, nowNanos);
                served.add(unassigned);
            }
            if (partition.goesToSpool() && (unassigned == null || !unassigned.hasMoreToSend())) {
                takeFrom(partition, false, taken, nowNanos);
            }
            index.endTurn(partition);
            served.add(partition);
        }
        int records = 0;
        for (Storing next : taken) {
            records += next.batch().recordCount();
        }
        scheduler.afterTurns(served, records, nowNanos);
        return taken;
    }

    /** Hears that the first so many of the batches are stored. No byte of the others is, for the reason given. */
    public void onStored(List<Storing> taken, int stored, String whyFull, long nowNanos) {
        for (int i = 0; i < taken.size(); i++) {
            MemoryPartition partition = taken.get(i).partition();
            ProducerBatch batch = taken.get(i).batch();
            if (partition.sequencer().onStored(batch, i < stored)) {
                partition.onAcknowledged();
                partition.succeed(batch, -1, -1, nowNanos);
            } else if (i >= stored) {
                partition.lastError = new SluiceException(whyFull);
            }
        }
        for (Storing done : taken) {
            scheduler.visit(done.partition(), nowNanos);
        }
    }

    /** Unless told otherwise, it takes an open batch only if that is the oldest: the Scheduler has found no other due. */
    private void takeFrom(MemoryPartition partition, boolean evenIfOpen, List<Storing> taken, long nowNanos) {
        do {
            ProducerBatch batch = bytesLeft > 0 ? partition.takeNext(nowNanos) : null;
            if (batch == null) {
                return;
            }
            partition.sequencer().onStoring(batch);
            taken.add(new Storing(partition, batch, arrivalOf(partition, batch)));
            bytesLeft -= batch.wireBytes();
        } while (evenIfOpen || !partition.nextIsOpen());
    }

    private static Spool.Arrival arrivalOf(MemoryPartition partition, ProducerBatch batch) {
        BatchShape shape = new BatchShape(
                batch.codec(),
                batch.recordCount(),
                batch.baseTimestampMillis(),
                batch.maxTimestampMillis(),
                batch.uncompressedBytes() - BatchHeader.BYTES);
        boolean hasPartition = partition.number() != Routes.ANY_PARTITION;
        return new Spool.Arrival(
                partition.topic.name(),
                hasPartition ? partition.number() : batch.requestedPartition(),
                hasPartition,
                new EncodedBatch(shape, batch.pinBody()));
    }
}
