package io.sluice.producer.internal.sender;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.AdaptiveLinger;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.ProducerBatch;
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
import org.jspecify.annotations.Nullable;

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
    private final BatchCompleter completer;
    private final ProduceResponseHandler responses;
    private final BatchPreparer preparer;
    private final AdaptiveLinger linger;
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
            BatchCompleter completer,
            ProduceResponseHandler responses,
            BatchPreparer preparer,
            AdaptiveLinger linger,
            ProducerMetrics metrics) {
        this.identity = identity;
        this.index = index;
        this.scheduler = scheduler;
        this.bulk = bulk;
        this.completer = completer;
        this.responses = responses;
        this.preparer = preparer;
        this.linger = linger;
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
        List<PartitionState> served = fill(request, leader, version, nowNanos);
        if (!request.isEmpty()) {
            linger.onRequest(request.recordCount(), served.get(0).settings().lingerNanos(), nowNanos);
            identity.onProduceSent();
            connection.send(
                    new ProduceRequest(identity.transactionalId(), acks, requestTimeoutMillis, request.takeData()),
                    version,
                    acks != 0,
                    request,
                    nowNanos);
        }
        compressSealed(served);
        scheduler.visitAll(served, nowNanos);
    }

    /** Gives the ready partitions a turn each until the request is full, and returns those that had one. */
    private List<PartitionState> fill(ProduceRequestHandler request, Broker leader, short version, long nowNanos) {
        PartitionList ready = index.readyFor(leader);
        List<PartitionState> served = new ArrayList<>();
        while (!ready.isEmpty()) {
            PartitionState partition = ready.first();
            ProducerBatch batch = takeSendableBatch(partition, leader, version, nowNanos);
            if (batch != null) {
                if (!request.isEmpty() && request.bytesWith(partition, batch) > sizing.fillBytes()) {
                    break;
                }
                add(request, partition, batch, leader, nowNanos);
            }
            index.endTurn(partition);
            served.add(partition);
        }
        return served;
    }

    /** Returns the partition's next batch if it can go in this request, and otherwise sets it on its way to being able. */
    private @Nullable ProducerBatch takeSendableBatch(
            PartitionState partition, Broker leader, short version, long nowNanos) {
        if (!identity.mayProduce(partition)) {
            return null; // the transaction has changed since the partition became ready
        }
        if (partition.settings().codec() == Codec.ZSTD && version < FIRST_VERSION_WITH_ZSTD) {
            completer.failUnlessInFlight(partition, lacksZstd(leader, version), nowNanos);
            return null;
        }
        ProducerBatch batch = partition.sequencer.next();
        if (batch == null && partition.sequencer.hasRoom() && partition.queue.peek() != null) {
            batch = partition.queue.take();
            partition.sequencer.admit(batch);
            partition.leavesEarly = false;
        }
        if (batch == null || !batch.isReady()) {
            return null;
        }
        Throwable unprepared = batch.preparationFailure();
        if (unprepared != null) {
            completer.fail(partition, batch, couldNotPrepare(unprepared), nowNanos);
            return null;
        }
        if (partition.sizing().isKnownTooLarge(batch) && partition.sequencer.maySplitBeforeRefusal(batch)) {
            responses.splitToFit(partition, batch, nowNanos);
            return null;
        }
        return batch;
    }

    private void add(
            ProduceRequestHandler request,
            PartitionState partition,
            ProducerBatch batch,
            Broker leader,
            long nowNanos) {
        partition.sequencer.onSending(batch, partition.sizing().mayBeTooLarge(batch));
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

    /** A batch that was taken while still open has yet to be compressed, and goes in a later request. */
    private void compressSealed(List<PartitionState> served) {
        List<PartitionQueue> queues = new ArrayList<>(0);
        for (PartitionState partition : served) {
            if (partition.queue.hasBatchToCompress()) {
                queues.add(partition.queue);
            }
        }
        preparer.compressLater(queues);
    }

    private static RecordFailure lacksZstd(Broker leader, short version) {
        return new RecordFailure(
                Reason.UNSUPPORTED,
                "compression.type=zstd needs Produce version " + FIRST_VERSION_WITH_ZSTD + " (Kafka 2.1), but " + leader
                        + " stops at " + version + "; choose another codec");
    }

    static RecordFailure couldNotPrepare(Throwable cause) {
        return new RecordFailure(
                cause instanceof OutOfMemoryError ? Reason.BUFFER_FULL : Reason.UNSUPPORTED,
                "its batch could not be compressed or split; later batches are tried afresh: " + cause,
                cause);
    }
}
