package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.Answer;
import io.sluice.idempotence.internal.sequence.PartitionSequencer;
import io.sluice.idempotence.internal.sequence.Verdict;
import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.accumulator.AdaptiveLinger;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.ProducerBatch;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.producer.internal.spool.Intake;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.spool.internal.format.BatchShape;
import io.sluice.spool.internal.log.EncodedBatch;
import io.sluice.spool.internal.log.Spool;
import java.util.ArrayList;
import java.util.List;

/**
 * With a spool, this takes the {@link Dispatcher}'s place: batches that are due go to the disk, and that settles them. A
 * batch is taken only when the disk can write it, so a busy disk gets fuller batches rather than more of them.
 */
final class DiskDispatcher implements Intake {
    private static final Answer STORED = new Answer(ErrorCode.NONE, (short) 0, -1, -1, 0);

    private record Storing(PartitionState partition, ProducerBatch batch) {}

    private final PartitionStates partitions;
    private final PartitionIndex index;
    private final Scheduler scheduler;
    private final BulkActions bulk;
    private final BatchCompleter completer;
    private final BatchPreparer preparer;
    private final AdaptiveLinger linger;
    private final List<Storing> storing = new ArrayList<>();
    private long bytesLeft;

    DiskDispatcher(SpoolLink.SenderParts parts) {
        this.partitions = parts.partitions();
        this.index = parts.index();
        this.scheduler = parts.scheduler();
        this.bulk = parts.bulk();
        this.completer = parts.completer();
        this.preparer = parts.preparer();
        this.linger = parts.linger();
    }

    @Override
    public List<Sealed> take(int maxBytes, long nowNanos) {
        if (index.readyFor(null).isEmpty()) return List.of();
        bytesLeft = maxBytes;
        List<PartitionState> served = new ArrayList<>();
        while (!index.readyFor(null).isEmpty() && bytesLeft > 0) {
            PartitionState partition = index.readyFor(null).first();
            if (!mustWaitForUnplaced(partition, served, nowNanos)) takeFrom(partition, false, nowNanos);
            index.endTurn(partition);
            served.add(partition);
        }
        preparer.compressLater(served.stream()
                .map(partition -> partition.queue)
                .filter(PartitionQueue::hasBatchToCompress)
                .toList());
        scheduler.visitAll(served, nowNanos);

        List<Sealed> batches = new ArrayList<>(storing.size());
        int records = 0;
        for (Storing next : storing) {
            batches.add(seal(next.partition(), next.batch()));
            records += next.batch().recordCount();
        }
        if (records > 0) linger.onRequest(records, served.get(0).settings().lingerNanos(), nowNanos);
        return batches;
    }

    @Override
    public void onStored(int batches, String whyFull, long nowNanos) {
        for (int i = 0; i < storing.size(); i++) {
            PartitionState partition = storing.get(i).partition();
            ProducerBatch batch = storing.get(i).batch();
            if (i >= batches) {
                partition.sequencer.onUnanswered(batch, false);
                partition.lastError = new SluiceException(whyFull);
            } else if (partition.sequencer.onAnswer(batch, STORED) == Verdict.ACKNOWLEDGE) {
                completer.succeed(partition, batch, -1, -1, nowNanos);
            }
        }
        for (Storing stored : storing) scheduler.visit(stored.partition(), nowNanos);
        storing.clear();
        completer.handOver();
    }

    @Override
    public void onFailed(RecordFailure failure, long nowNanos) {
        bulk.stopSending(failure, nowNanos);
    }

    /** Records that were accepted before the topic's partitions were known are older than any in those partitions. */
    private boolean mustWaitForUnplaced(PartitionState partition, List<PartitionState> served, long nowNanos) {
        PartitionQueue queue = partition.queue.topic().unplacedQueue();
        if (queue == null || queue.equals(partition.queue)) return false;
        PartitionState unplaced = partitions.getOrAdd(queue);
        if (unplaced.oldestBatch() == null) return false;
        takeFrom(unplaced, true, nowNanos);
        served.add(unplaced);
        return queue.peek() != null || !unplaced.sequencer.allInFlight();
    }

    /** An open batch goes only if it is the oldest, since the scheduler has found no other due. */
    private void takeFrom(PartitionState partition, boolean evenIfOpen, long nowNanos) {
        PartitionSequencer<ProducerBatch> sequencer = partition.sequencer;
        for (boolean isFirst = true; bytesLeft > 0; isFirst = false) {
            ProducerBatch batch = sequencer.next();
            ProducerBatch queued = partition.queue.peek();
            if (batch == null && queued != null && sequencer.hasRoom() && (isFirst || evenIfOpen || !queued.isOpen())) {
                batch = partition.queue.take();
                sequencer.admit(batch);
                partition.leavesEarly = false;
            }
            if (batch == null || !batch.isReady()) return;
            Throwable unprepared = batch.preparationFailure();
            if (unprepared != null) {
                completer.fail(partition, batch, Dispatcher.couldNotPrepare(unprepared), nowNanos);
            } else {
                sequencer.onSending(batch, false);
                storing.add(new Storing(partition, batch));
                bytesLeft -= batch.wireBytes();
            }
        }
    }

    private static Sealed seal(PartitionState partition, ProducerBatch batch) {
        BatchShape shape = new BatchShape(
                partition.settings().codec(),
                batch.recordCount(),
                batch.baseTimestampMillis(),
                batch.maxTimestampMillis(),
                batch.uncompressedBytes() - BatchHeader.BYTES);
        boolean isRouted = partition.number() != Routes.ANY_PARTITION;
        Spool.Arrival arrival = new Spool.Arrival(
                partition.topic.name(),
                isRouted ? partition.number() : batch.requestedPartition(),
                isRouted,
                new EncodedBatch(shape, batch.pinBody()));
        return new Sealed(arrival, batch::unpin);
    }
}
