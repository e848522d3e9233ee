package io.sluice.producer.internal.sender;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.OutgoingBatch;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.DeliverySettings;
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
 * Fills Produce requests from the partitions that are ready at each leader, one batch from each in turn. A batch is taken
 * only when a connection can carry it, so a busy broker gets fuller batches rather than more of them.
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
    private final int requestTimeoutMillis;
    private final RequestSizing sizing;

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
        this.requestTimeoutMillis = settings.get(DeliverySettings.REQUEST_TIMEOUT_MS);
        this.sizing = new RequestSizing(settings);
    }

    void dispatch(long nowNanos) {
        for (Broker leader : index.leadersWithReadyPartitions()) {
            leader.connection().connect(nowNanos);
            while (!index.readyFor(leader).isEmpty() && leader.connection().canSend(nowNanos)) {
                try {
                    sendRequest(leader, nowNanos);
                } catch (UnsupportedVersionFailure tooOld) {
                    String explanation = String.valueOf(tooOld.getMessage());
                    bulk.failWaitingFor(leader, new RecordFailure(Reason.UNSUPPORTED, explanation, tooOld), nowNanos);
                }
            }
        }
    }

    private void sendRequest(Broker leader, long nowNanos) {
        BrokerConnection connection = leader.connection();
        identity.noteVersionsOf(connection);
        short version = connection.version(ApiKey.PRODUCE, ApiKey.PRODUCE.minVersion(), identity.maxProduceVersion());
        ProduceRequestHandler request =
                new ProduceRequestHandler(responses, leader, version, acks != 0, sizing, nowNanos);
        List<PartitionState<?>> served = fill(request, leader, version, nowNanos);
        if (!request.isEmpty()) {

            identity.onProduceSent();
            connection.send(
                    new ProduceRequest(identity.transactionalId(), acks, requestTimeoutMillis, request.takeData()),
                    version,
                    acks != 0,
                    request,
                    nowNanos);
        }
        scheduler.afterTurns(served, request.recordCount(), nowNanos);
    }

    /** Gives the ready partitions a turn each until the request is full, and returns those that had one. */
    private List<PartitionState<?>> fill(ProduceRequestHandler request, Broker leader, short version, long nowNanos) {
        PartitionList ready = index.readyFor(leader);
        List<PartitionState<?>> served = new ArrayList<>();
        while (!ready.isEmpty() && serve(request, ready.first(), leader, version, nowNanos)) {
            served.add(ready.first());
            index.endTurn(ready.first());
        }
        return served;
    }

    /**
     * Adds the partition's next batch to the request, or sets it on its way to being able to go. Returns false if the
     * request has no room for it.
     */
    private <B extends OutgoingBatch> boolean serve(
            ProduceRequestHandler request, PartitionState<B> partition, Broker leader, short version, long nowNanos) {
        // The transaction may have changed since the partition became ready.
        B batch = identity.mayProduce(partition) ? partition.takeNext(nowNanos) : null;
        if (batch == null) {
            return true;
        }
        if (batch.codec() == Codec.ZSTD && version < FIRST_VERSION_WITH_ZSTD) {
            partition.lastSentTo = leader;
            partition.onObstacle(lacksZstd(leader, version), nowNanos);
        } else if (partition.sizing().isKnownTooLarge(batch)
                && partition.sequencer().maySplitBeforeRefusal(batch)) {
            responses.splitToFit(partition, batch, nowNanos);
        } else if (request.hasRoomFor(partition, batch)) {
            add(request, partition, batch, leader, nowNanos);
        } else {
            return false;
        }
        return true;
    }

    private <B extends OutgoingBatch> void add(
            ProduceRequestHandler request, PartitionState<B> partition, B batch, Broker leader, long nowNanos) {
        partition.sequencer().onSending(batch, partition.sizing().mayBeTooLarge(batch));
        partition.lastSentTo = leader;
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
