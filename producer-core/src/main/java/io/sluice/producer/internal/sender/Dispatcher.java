package io.sluice.producer.internal.sender;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.Batch;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.BatchSettings;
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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fills Produce requests from the lanes that stand in line at each leader, one batch from each in turn. A batch is
 * taken only when a connection can carry it, so a busy broker gets fuller batches rather than more of them.
 */
final class Dispatcher {
    private static final short FIRST_VERSION_WITH_ZSTD = 7;

    private final PartitionIndex rooms;
    private final Scheduler scheduler;
    private final Outcomes outcomes;
    private final ProduceResponseHandler reactions;
    private final Identity identity;
    private final BatchPreparer preparer;
    private final ProducerMetrics metrics;
    private final short acks;
    private final int requestTimeoutMillis;
    private final int maxRequestBytes;

    Dispatcher(
            Settings settings,
            PartitionIndex rooms,
            Scheduler scheduler,
            Outcomes outcomes,
            ProduceResponseHandler reactions,
            Identity identity,
            BatchPreparer preparer,
            ProducerMetrics metrics) {
        this.rooms = rooms;
        this.scheduler = scheduler;
        this.outcomes = outcomes;
        this.reactions = reactions;
        this.identity = identity;
        this.preparer = preparer;
        this.metrics = metrics;
        this.acks = settings.acks();
        this.requestTimeoutMillis = settings.get(DeliverySettings.REQUEST_TIMEOUT_MS);
        this.maxRequestBytes = settings.get(BatchSettings.MAX_REQUEST_SIZE);
    }

    void dispatch(long nowNanos) {
        for (Broker leader : rooms.leadersWithLines()) {
            Set<PartitionState> line = rooms.lineAt(leader);
            leader.connection().connect(nowNanos);
            while (!line.isEmpty() && leader.connection().canSend(nowNanos)) {
                try {
                    sendRequest(leader, line, nowNanos);
                } catch (UnsupportedVersionFailure tooOld) {
                    failLine(
                            leader,
                            new RecordFailure(Reason.UNSUPPORTED, String.valueOf(tooOld.getMessage()), tooOld),
                            nowNanos);
                }
            }
        }
    }

    /** Fails what is waiting for a leader that cannot be used. */
    void failLine(Broker leader, RecordFailure failure, long nowNanos) {
        for (PartitionState lane : List.copyOf(rooms.lineAt(leader))) {
            lane.lastError = failure.cause();
            outcomes.failUnlessInFlight(lane, failure, nowNanos);
            scheduler.visit(lane, nowNanos);
        }
    }

    private void sendRequest(Broker leader, Set<PartitionState> line, long nowNanos) {
        BrokerConnection connection = leader.connection();
        identity.noteVersionsOf(connection);
        short version = connection.version(ApiKey.PRODUCE, ApiKey.PRODUCE.minVersion(), identity.maxProduceVersion());
        ProduceExchange exchange = new ProduceExchange(reactions, leader, version, acks != 0);
        List<PartitionState> served = new ArrayList<>();
        List<Batch> toCompress = new ArrayList<>(0);
        while (!line.isEmpty()) {
            PartitionState lane = line.iterator().next();
            Batch batch = nextBatch(lane, leader, version, toCompress, nowNanos);
            if (batch != null && !exchange.isEmpty() && exchange.bytes() + batch.wireBytes() > maxRequestBytes) {
                break;
            }
            if (batch != null) {
                add(exchange, lane, batch, leader, nowNanos);
            }
            rooms.leaveLine(lane);
            served.add(lane);
        }
        if (!exchange.isEmpty()) {
            ProduceRequest request =
                    new ProduceRequest(identity.transactionalId(), acks, requestTimeoutMillis, exchange.takeData());
            reactions.onRequestSent();
            connection.send(request, version, acks != 0, exchange, nowNanos);
        }
        preparer.compressLater(toCompress);
        scheduler.visitAll(served, nowNanos);
    }

    /** Returns the lane's next batch if it can go in this request, and otherwise sets it on its way to being able. */
    private @Nullable Batch nextBatch(
            PartitionState lane, Broker leader, short version, List<Batch> toCompress, long nowNanos) {
        if (!identity.mayProduce(lane)) {
            return null; // the transaction has changed since the lane got in line
        }
        if (lane.settings().codec() == Codec.ZSTD && version < FIRST_VERSION_WITH_ZSTD) {
            String explanation = "compression.type=zstd needs Produce version " + FIRST_VERSION_WITH_ZSTD
                    + " (Kafka 2.1), but " + leader + " stops at " + version + "; choose another codec";
            outcomes.failUnlessInFlight(lane, new RecordFailure(Reason.UNSUPPORTED, explanation), nowNanos);
            return null;
        }
        Batch batch = lane.sequencer.next();
        if (batch == null && lane.sequencer.hasRoom() && lane.queue.peek() != null) {
            batch = lane.queue.take(toCompress);
            lane.sequencer.admit(batch);
            lane.ridesAlong = false;
        }
        if (batch == null || !batch.isReady()) {
            return null;
        }
        if (lane.queue.topic().sizing().isKnownTooLarge(batch.wireBytes()) && lane.sequencer.maySplit(batch)) {
            reactions.splitToFit(lane, batch, nowNanos);
            return null;
        }
        return batch;
    }

    private void add(ProduceExchange exchange, PartitionState lane, Batch batch, Broker leader, long nowNanos) {
        lane.sequencer.onSending(batch);
        lane.lastSentTo = leader;
        exchange.add(lane, batch, batch.encodeAndPin(identity.transactionalId() != null));
        metrics.topic(lane.topic.name())
                .batchSent(
                        batch.recordCount(),
                        batch.wireBytes(),
                        batch.uncompressedBytes(),
                        batch.largestRecordBytes(),
                        batch.fill(),
                        Math.max(0, nowNanos - batch.createdNanos()),
                        nowNanos);
    }
}
