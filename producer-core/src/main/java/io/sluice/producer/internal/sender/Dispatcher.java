package io.sluice.producer.internal.sender;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.OutgoingBatch;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.UnsupportedVersionFailure;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.wire.ApiKey;
import java.util.ArrayList;
import java.util.List;

/**
 * Fills Produce requests from the partitions that are ready on each {@link Lane}, one batch from each in turn. A batch is
 * taken only when its request leaves, so a busy broker gets fuller batches rather than more of them.
 */
public final class Dispatcher {
    private static final short FIRST_VERSION_WITH_ZSTD = 7;

    private final ProducerIdentity identity;
    private final PartitionIndex index;
    private final Scheduler scheduler;
    private final BulkActions bulk;
    private final ProduceResponseHandler responses;
    private final ProducerMetrics metrics;
    private final short acks;
    private final boolean isIdempotent;
    private long nextDeadlineNanos = PartitionState.NEVER;

    public Dispatcher(
            Settings settings,
            ProducerIdentity identity,
            PartitionIndex index,
            Scheduler scheduler,
            BulkActions bulk,
            ProduceResponseHandler responses,
            ProducerMetrics metrics) {
        this.identity = identity;
        this.index = index;
        this.scheduler = scheduler;
        this.bulk = bulk;
        this.responses = responses;
        this.metrics = metrics;
        this.acks = settings.acks();
        this.isIdempotent = settings.idempotent();
    }

    void dispatch(long nowNanos) {
        nextDeadlineNanos = PartitionState.NEVER;
        for (Lane lane : index.lanesWithReadyPartitions()) {
            if (lane.isMain()) {
                lane.connection.connect(nowNanos);
            } else if (!lane.takesPartitions(nowNanos)) {
                scheduler.visitAll(index.readyFor(lane).toList(), nowNanos); // They go back to the main lane.
            }
            try {
                sendWhatIsDue(lane, nowNanos);
            } catch (UnsupportedVersionFailure tooOld) {
                String explanation = String.valueOf(tooOld.getMessage());
                bulk.failWaitingFor(
                        lane.broker(), new RecordFailure(Reason.UNSUPPORTED, explanation, tooOld), nowNanos);
            }
        }
        // A partition may have moved to a lane that has had its turn, so this takes a second pass.
        for (Lane lane : index.lanesWithReadyPartitions()) {
            lane.hasHeldBatches |= lane.connection.isConnected();
            if (lane.isMain()) {
                lane.connection.connect(nowNanos);
            } else if (!lane.connection.isConnected()) {
                nextDeadlineNanos = Math.min(nextDeadlineNanos, lane.awaitedUntilNanos());
            }
            if (lane.connection.canSend(nowNanos)) {
                nextDeadlineNanos = Math.min(nextDeadlineNanos, lane.nextRequestNanos(index.readyFor(lane)));
            }
        }
    }

    /** When the first request that a pacer holds back is due. */
    long nextDeadlineNanos() {
        return nextDeadlineNanos;
    }

    private void sendWhatIsDue(Lane lane, long nowNanos) {
        PartitionList ready = index.readyFor(lane);
        while (!ready.isEmpty() && lane.connection.canSend(nowNanos) && lane.nextRequestNanos(ready) <= nowNanos) {
            sendRequest(lane, ready, nowNanos);
        }
    }

    private void sendRequest(Lane lane, PartitionList ready, long nowNanos) {
        BrokerConnection connection = lane.connection;
        identity.noteVersionsOf(connection);
        short version = connection.version(ApiKey.PRODUCE, ApiKey.PRODUCE.minVersion(), identity.maxProduceVersion());
        boolean wasHeld = lane.hasHeldBatches;
        if (wasHeld && ready.unpaced == 0) {
            scheduler.endUnsetLinger(lane, nowNanos);
        }
        ProduceRequestHandler request = new ProduceRequestHandler(responses, lane, version, acks != 0, nowNanos);
        List<PartitionState<?>> served = fill(request, ready, version, nowNanos);
        if (!request.isEmpty()) {
            identity.onProduceSent();
            request.onSending(!ready.isEmpty());
            connection.send(
                    new ProduceRequest(identity.transactionalId(), acks, request.timeoutMillis(), request.takeData()),
                    version,
                    acks != 0,
                    request,
                    nowNanos);
        }
        // Records that gathered while the lane was busy do not show whether lingering is worth its time.
        scheduler.afterTurns(served, wasHeld ? 0 : request.recordCount(), nowNanos);
    }

    /** Gives the ready partitions a turn each until the request is full, and returns those that had one. */
    private List<PartitionState<?>> fill(
            ProduceRequestHandler request, PartitionList ready, short version, long nowNanos) {
        Lane lane = request.lane;
        boolean leavesAtOnce = ready.unpaced > 0;
        List<PartitionState<?>> served = new ArrayList<>();
        while (!ready.isEmpty()) {
            PartitionState<?> partition = ready.first();
            boolean passes = !lane.equals(lane.leader.laneFor(partition, nowNanos))
                    || (leavesAtOnce && wouldMissRequest(partition, lane, nowNanos));
            if (!passes && !serve(request, partition, version, nowNanos)) {
                break;
            }
            served.add(partition);
            index.endTurn(partition);
        }
        return served;
    }

    /**
     * An open batch with a codec would be compressed too late for a request that leaves now, and then need one of its own
     * that the pacer has not timed. So it stays open, unless it has already missed a turn.
     */
    private static boolean wouldMissRequest(PartitionState<?> partition, Lane lane, long nowNanos) {
        return partition.settings().codec() != Codec.NONE
                && partition instanceof MemoryPartition memory
                && memory.nextIsOpen()
                && partition.holdings(nowNanos).oldestAgeNanos() < 2 * lane.pacer.latencyNanos()
                && !lane.overflowed;
    }

    /**
     * Adds the partition's next batch to the request, or sets it on its way to being able to go. Returns false if the
     * request has no room for it.
     */
    private <B extends OutgoingBatch> boolean serve(
            ProduceRequestHandler request, PartitionState<B> partition, short version, long nowNanos) {
        request.isAwaited |= partition.isAwaited();
        // The transaction may have changed since the partition became ready.
        B batch = identity.mayProduce(partition) ? partition.takeNext(nowNanos) : null;
        if (batch == null) {
            return true;
        }
        if (batch.codec() == Codec.ZSTD && version < FIRST_VERSION_WITH_ZSTD) {
            partition.lastSentTo = request.lane.broker();
            partition.onObstacle(lacksZstd(request.lane.broker(), version), nowNanos);
        } else if (partition.sizing().isKnownTooLarge(batch)
                && partition.sequencer().maySplitBeforeRefusal(batch)) {
            responses.splitToFit(partition, batch, nowNanos);
        } else if (request.hasRoomFor(partition, batch)) {
            add(request, partition, batch, nowNanos);
        } else {
            return false;
        }
        return true;
    }

    private <B extends OutgoingBatch> void add(
            ProduceRequestHandler request, PartitionState<B> partition, B batch, long nowNanos) {
        partition.sequencer().onSending(batch, partition.sizing().mayBeTooLarge(batch, isIdempotent));
        partition.lastSentTo = request.lane.broker();
        partition.lastSentOn = request.lane;
        partition.sizing().onSending(request.lane.leader.width.usesLargeRequests(), nowNanos);
        request.add(partition, batch, batch.encodeAndPin(identity.transactionalId() != null));
        metrics.topic(partition.topic.name())
                .batchSent(
                        batch.recordCount(),
                        batch.wireBytes(),
                        batch.uncompressedBytes(),
                        batch.largestRecordBytes(),
                        batch.fill(),
                        Math.max(0, nowNanos - batch.createdNanos()),
                        nowNanos);
    }

    private static RecordFailure lacksZstd(Broker leader, short version) {
        return new RecordFailure(
                Reason.UNSUPPORTED,
                "compression.type=zstd needs Produce version " + FIRST_VERSION_WITH_ZSTD + " (Kafka 2.1), but " + leader
                        + " stops at " + version + "; choose another codec");
    }
}
