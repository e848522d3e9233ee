package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.Answer;
import io.sluice.idempotence.internal.sequence.NumberedRange;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ResponseHandler;
import io.sluice.producer.internal.connection.UnsupportedVersionFailure;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Clock;
import io.sluice.protocol.internal.message.ProduceRequest;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.spool.internal.format.BatchShape;
import io.sluice.spool.internal.format.PartitionKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Sends the batches that the {@link Forwarder} has made ready, and passes each answer to its partition's sequencer. */
final class SpoolDispatcher {
    /** A broker forgets a producer once the timestamps of its last batch are this old, unless it is set otherwise. */
    private static final long PRODUCER_EXPIRY_MILLIS = TimeUnit.DAYS.toMillis(1);

    private record Attempt(SpooledPartition partition, NumberedRange range, HeldBatch batch) {}

    private final Forwarder forwarder;
    private final Metadata metadata;
    private final ProducerMetrics metrics;
    private final SpoolReporter reporter;
    private final Clock clock;
    private final int requestBytes;
    private final int requestTimeoutMillis;

    SpoolDispatcher(
            Settings settings,
            Forwarder forwarder,
            Metadata metadata,
            ProducerMetrics metrics,
            SpoolReporter reporter,
            Clock clock) {
        this.forwarder = forwarder;
        this.metadata = metadata;
        this.metrics = metrics;
        this.reporter = reporter;
        this.clock = clock;
        this.requestBytes = BatchSettings.requestFillBytes(settings);
        this.requestTimeoutMillis = settings.get(DeliverySettings.REQUEST_TIMEOUT_MS);
    }

    void dispatch(long nowNanos) {
        for (LeaderLine line : forwarder.advance(nowNanos)) {
            BrokerConnection connection = line.leader.connection();
            connection.connect(nowNanos);
            if (!line.isConnected()) continue;
            forwarder.prepare(line, nowNanos);
            while (!line.toSend.isEmpty() && connection.canSend(nowNanos)) {
                if (!sendRequest(line, nowNanos)) break;
                forwarder.prepare(line, nowNanos);
            }
        }
    }

    /** Returns false if the broker is too old for any. */
    private boolean sendRequest(LeaderLine line, long nowNanos) {
        BrokerConnection connection = line.leader.connection();
        short version;
        try {
            version = connection.version(ApiKey.PRODUCE);
        } catch (UnsupportedVersionFailure tooOld) {
            for (SpooledPartition partition : List.copyOf(line.toSend)) {
                partition.lastSentTo = line.leader;
                onSetback(partition, tooOld, nowNanos);
                forwarder.visit(partition, nowNanos);
            }
            return false;
        }
        Exchange exchange = new Exchange(line.leader, version);
        long bytes = 0;
        for (SpooledPartition partition : line.toSend) {
            NumberedRange range = Objects.requireNonNull(partition.sequencer.next());
            HeldBatch batch = Objects.requireNonNull(partition.batchOf(range));
            bytes += batch.wireBytes() + partition.key.topic().length() + TopicQueues.REQUEST_FIELD_BYTES;
            if (bytes > requestBytes && !exchange.unanswered.isEmpty()) break;
            exchange.add(new Attempt(partition, range, batch), nowNanos);
        }
        ProduceRequest request =
                new ProduceRequest(null, (short) -1, requestTimeoutMillis, List.copyOf(exchange.data.values()));
        exchange.data.clear();
        connection.send(request, version, true, exchange, nowNanos);
        for (Attempt attempt : exchange.unanswered.values()) forwarder.visit(attempt.partition(), nowNanos);
        return true;
    }

    private void onAnswer(
            Attempt attempt, ProduceResponse.Partition answer, Broker broker, short version, long nowNanos) {
        SpooledPartition partition = attempt.partition();
        TopicMetadata topic = partition.topic.metadata();
        BrokerError error = answer.errorCode() == ErrorCode.NONE
                ? null
                : new BrokerError(broker, answer.errorCode(), answer.errorMessage());
        Map<Integer, BrokerError> named = new HashMap<>(0);
        for (ProduceResponse.RecordError bad : answer.recordErrors()) {
            if (bad.batchIndex() >= 0 && bad.batchIndex() < attempt.batch().records()) {
                named.put(bad.batchIndex(), new BrokerError(broker, answer.errorCode(), bad.message()));
            }
        }
        if (answer.errorCode() == ErrorCode.MESSAGE_TOO_LARGE
                || answer.errorCode() == ErrorCode.RECORD_LIST_TOO_LARGE) {
            partition.topic.tooLargeBytes =
                    Math.min(partition.topic.tooLargeBytes, attempt.batch().wireBytes());
        }
        ProduceResponse.CurrentLeader hint = answer.currentLeader();
        if (hint != null) topic.acceptHint(partition.key.partition(), hint.leaderId(), hint.leaderEpoch());

        Answer said =
                new Answer(answer.errorCode(), version, answer.baseOffset(), answer.logStartOffset(), named.size());
        switch (partition.sequencer.onAnswer(attempt.range(), said, error, named)) {
            case ACKNOWLEDGED -> onAcknowledged(attempt, nowNanos);
            case GO_ON -> {}
            case BACK_OFF -> onSetback(partition, Objects.requireNonNull(error), nowNanos);
            case REFRESH_AND_BACK_OFF -> {
                metadata.refresh(topic, nowNanos);
                onSetback(partition, Objects.requireNonNull(error), nowNanos);
            }
        }
        if (error != null) {
            metrics.topic(topic.name()).batchRetried(attempt.batch().records(), nowNanos);
        }
        forwarder.visit(partition, nowNanos);
    }

    private void onAcknowledged(Attempt attempt, long nowNanos) {
        SpooledPartition partition = attempt.partition();
        partition.lastError = null;
        partition.backoff.reset();
        partition.lastAcknowledgedMillis = attempt.batch().batch.shape().maxTimestampMillis();
        metadata.touch(partition.topic.metadata(), nowNanos);
    }

    private void onSetback(SpooledPartition partition, Throwable cause, long nowNanos) {
        // One setback is everyday life, such as a leader that moves.
        if (partition.lastError != null) {
            reporter.onWaiting(partition.key.topic(), String.valueOf(cause.getMessage()), nowNanos);
        }
        partition.lastError = cause;
        forwarder.pause(partition, nowNanos);
    }

    private long ageNanos(HeldBatch batch) {
        return TimeUnit.MILLISECONDS.toNanos(Math.max(0, clock.currentTimeMillis() - batch.storedMillis));
    }

    /** One Produce request, from the batches that it carries to the answer for each of them. */
    private final class Exchange implements ResponseHandler<ProduceResponse> {
        final Map<PartitionKey, Attempt> unanswered = new LinkedHashMap<>();
        final Map<String, TopicData<ProduceRequest.Partition>> data = new LinkedHashMap<>();
        private final Broker broker;
        private final short version;
        private boolean holdsBatches = true;

        Exchange(Broker broker, short version) {
            this.broker = broker;
            this.version = version;
        }

        void add(Attempt attempt, long nowNanos) {
            SpooledPartition partition = attempt.partition();
            HeldBatch batch = attempt.batch();
            BatchShape shape = batch.batch.shape();
            long oldestMillis = Math.min(partition.lastAcknowledgedMillis, shape.maxTimestampMillis());
            partition.sequencer.onSending(
                    attempt.range(),
                    oldestMillis < clock.currentTimeMillis() - PRODUCER_EXPIRY_MILLIS,
                    partition.topic.metadata().hasFollowers(partition.key.partition()));
            partition.lastSentTo = broker;
            unanswered.put(partition.key, attempt);
            data.computeIfAbsent(partition.key.topic(), name -> new TopicData<>(name, new ArrayList<>()))
                    .partitions()
                    .add(new ProduceRequest.Partition(
                            partition.key.partition(), batch.encodeAndRetain(attempt.range())));
            double fill =
                    Math.min(1, (double) batch.wireBytes() / Math.max(1, partition.topic.targetBytes(requestBytes)));
            metrics.topic(partition.key.topic())
                    .batchSent(
                            shape.records(),
                            batch.wireBytes(),
                            BatchHeader.BYTES + shape.rawBytes(),
                            shape.rawBytes() / shape.records(),
                            fill,
                            ageNanos(batch),
                            nowNanos);
        }

        @Override
        public void onWritten(long nowNanos) {
            releaseBatches();
        }

        @Override
        public void onResponse(ProduceResponse response, long nowNanos) {
            releaseBatches();
            if (!response.nodeEndpoints().isEmpty()) metadata.learn(response.nodeEndpoints(), nowNanos);
            for (TopicData<ProduceResponse.Partition> topic : response.topics()) {
                for (ProduceResponse.Partition answer : topic.partitions()) {
                    Attempt attempt = unanswered.remove(new PartitionKey(topic.name(), answer.index()));
                    if (attempt != null) onAnswer(attempt, answer, broker, version, nowNanos);
                }
            }
            if (!unanswered.isEmpty()) {
                String message = broker + " left a partition out of its answer";
                onFailure(new ConnectionFailure(message, ConnectionFailure.Step.REQUESTS, true, null), true, nowNanos);
            }
        }

        @Override
        public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
            releaseBatches();
            for (Attempt attempt : unanswered.values()) {
                SpooledPartition partition = attempt.partition();
                partition.sequencer.onUnanswered(attempt.range(), anyByteSent);
                partition.lastError = cause;
                metrics.topic(partition.key.topic())
                        .batchRetried(attempt.batch().records(), nowNanos);
                metadata.refresh(partition.topic.metadata(), nowNanos);
                forwarder.pause(partition, nowNanos);
                forwarder.visit(partition, nowNanos);
            }
        }

        private void releaseBatches() {
            if (holdsBatches) {
                unanswered.values().forEach(attempt -> attempt.batch().release());
            }
            holdsBatches = false;
        }
    }
}
