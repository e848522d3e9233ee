package io.sluice.producer;

import io.sluice.idempotence.internal.transaction.TransactionCall;
import io.sluice.producer.internal.mock.MockCallbacks;
import io.sluice.producer.internal.mock.MockTopics;
import io.sluice.producer.internal.mock.MockTransaction;
import io.sluice.producer.internal.writer.SendingWriter;
import io.sluice.producer.internal.writer.StockDecoder;
import io.sluice.producer.internal.writer.WriterHost;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Producer} for unit tests, with no broker and no thread. It keeps what it is sent, and the test chooses each
 * record's outcome.
 *
 * <pre>{@code
 * var producer = new MockProducer<>(true, new StringSerializer(), new StringSerializer());
 * producer.failNext(Reason.TIMED_OUT, Delivery.MAYBE_WRITTEN);
 * new Checkout(producer).place(order);
 * assertEquals(2, producer.history().size());
 * }</pre>
 *
 * <p>It keeps the real producer's rules for callbacks and for the order of transaction calls. Callbacks run on the
 * thread that decides the outcome. {@code flush}, {@code commitTransaction} and {@code close} acknowledge the records
 * that they would wait for, unless their limit is zero. It has no settings, so no interceptors, custom partitioner,
 * gapless guarantee or metrics. It is transactional from {@link #initTransactions} on.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class MockProducer<K, V> implements Producer<K, V> {
    private static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

    /** A record without an outcome. Its metadata has no offset. */
    private record Pending(
            TopicPartition partition,
            RecordMetadata metadata,
            @Nullable Callback callback,
            CompletableFuture<RecordMetadata> future) {}

    private record PlannedFailure(Reason reason, Delivery delivery) {}

    private final boolean autoComplete;
    private final Serializer<K> keySerializer;
    private final Serializer<V> valueSerializer;
    private final MockCallbacks callbacks = new MockCallbacks();

    /** Guards the fields below. No serializer or callback runs while it is held. */
    private final Object lock = new Object();

    private final MockTopics topics = new MockTopics();
    private final List<ProducerRecord<K, V>> history = new ArrayList<>();
    private final MockTransaction<ProducerRecord<K, V>> transaction = new MockTransaction<>(history::addAll);
    private final Queue<Pending> pending = new ArrayDeque<>();
    private final Queue<PlannedFailure> plannedFailures = new ArrayDeque<>();
    private boolean closed;

    /**
     * Makes a mock with these serializers, which it runs and closes as the real producer does.
     *
     * @param autoComplete whether {@code send} acknowledges a record at once, or leaves it for {@link #completeNext}
     */
    public MockProducer(boolean autoComplete, Serializer<K> keySerializer, Serializer<V> valueSerializer) {
        this.autoComplete = autoComplete;
        this.keySerializer = Objects.requireNonNull(keySerializer, "keySerializer");
        this.valueSerializer = Objects.requireNonNull(valueSerializer, "valueSerializer");
    }

    // What a test calls.

    /** Gives a topic this many partitions. Any other topic has one. */
    public void createTopic(String topic, int partitions) {
        synchronized (lock) {
            topics.create(Objects.requireNonNull(topic, "topic"), partitions);
        }
    }

    /** The records sent so far, in order, whatever their outcomes. Those of a transaction join when it commits. */
    public List<ProducerRecord<K, V>> history() {
        synchronized (lock) {
            return List.copyOf(history);
        }
    }

    /** The records of the open transaction, in order. */
    public List<ProducerRecord<K, V>> uncommittedRecords() {
        synchronized (lock) {
            return transaction.uncommittedRecords();
        }
    }

    /** A consumer group's latest offsets from the transactions that have committed. */
    public Map<TopicPartition, OffsetAndMetadata> committedOffsets(String groupId) {
        synchronized (lock) {
            return transaction.committedOffsets(groupId);
        }
    }

    /** Acknowledges the oldest record that has no outcome. Returns false if there is none. */
    public boolean completeNext() {
        Pending oldest;
        synchronized (lock) {
            oldest = pending.poll();
            if (oldest != null) {
                acknowledge(oldest);
            }
        }
        callbacks.runDue();
        return oldest != null;
    }

    /**
     * Fails the oldest record that has no outcome or, if there is none, the next one that is sent. Each call fails one
     * record, and with it the record's transaction.
     */
    public void failNext(Reason reason, Delivery delivery) {
        PlannedFailure failure = new PlannedFailure(
                Objects.requireNonNull(reason, "reason"), Objects.requireNonNull(delivery, "delivery"));
        synchronized (lock) {
            plannedFailures.add(failure);
            failAsPlanned();
        }
        callbacks.runDue();
    }

    /**
     * Makes the next commit throw this. Its class decides what is legal afterwards, as {@link TransactionException}
     * describes: an abort, the same commit again, or only {@code close}.
     */
    public void failNextCommit(TransactionException failure) {
        synchronized (lock) {
            transaction.failNextCommit(Objects.requireNonNull(failure, "failure"));
        }
    }

    /** Aborts the open transaction, prepared or not, as a broker does after {@code transaction.timeout.ms}. */
    public void timeOutTransaction() {
        synchronized (lock) {
            failAll(Reason.PRODUCER_FAILED, "its transaction timed out");
            transaction.timeOut();
        }
        callbacks.runDue();
    }

    /**
     * Turns this mock into the producer that the application makes after a crash or a {@code close}. The history stays,
     * and so does a prepared transaction, until it is ended or {@link #initTransactions} aborts it.
     */
    public void restart() {
        synchronized (lock) {
            failAll(Reason.CLOSED, "the test called restart");
            transaction.forgetProducer();
            closed = false;
        }
        callbacks.runDue();
    }

    /** Whether a transaction has begun and not ended. */
    public boolean transactionInFlight() {
        synchronized (lock) {
            return transaction.isOpen();
        }
    }

    /** Whether {@code close} has been called. */
    public boolean closed() {
        synchronized (lock) {
            return closed;
        }
    }

    // What the application calls.

    @Override
    public CompletableFuture<RecordMetadata> send(ProducerRecord<K, V> record) {
        return send(record, null);
    }

    @Override
    public CompletableFuture<RecordMetadata> send(ProducerRecord<K, V> record, @Nullable Callback callback) {
        checkMaySend();
        byte[] key = keySerializer.serialize(record.topic(), record.headers(), record.key());
        byte[] value = valueSerializer.serialize(record.topic(), record.headers(), record.value());
        Pending sent;
        synchronized (lock) {
            sent = remember(record, key, value, callback);
            accept(sent);
        }
        callbacks.runDue();
        return sent.future();
    }

    @Override
    public CompletableFuture<RecordMetadata> trySend(ProducerRecord<K, V> record) {
        return send(record, null);
    }

    @Override
    public CompletableFuture<RecordMetadata> trySend(ProducerRecord<K, V> record, @Nullable Callback callback) {
        return send(record, callback);
    }

    /** Reports room when the record has its outcome, so a test that holds a record back holds its sender back too. */
    @Override
    public CompletableFuture<Void> sendPaced(ProducerRecord<K, V> record, Callback callback) {
        Objects.requireNonNull(callback, "callback");
        checkMaySend();
        byte[] key = null;
        byte[] value = null;
        Exception thrown = null;
        try {
            key = keySerializer.serialize(record.topic(), record.headers(), record.key());
            value = valueSerializer.serialize(record.topic(), record.headers(), record.value());
        } catch (Exception failure) {
            thrown = failure;
        }
        Pending sent;
        synchronized (lock) {
            sent = remember(record, key, value, callback);
            if (thrown == null) {
                accept(sent);
            } else {
                fail(sent, Reason.INVALID_RECORD, Delivery.NOT_WRITTEN, "a serializer threw", thrown);
            }
        }
        callbacks.runDue();
        return sent.future().handle((metadata, failure) -> null);
    }

    /**
     * Returns a writer whose records appear in {@link #history} as the objects that the serializers would have made these
     * bytes from.
     *
     * @throws IllegalStateException unless both serializers are Sluice's own
     */
    @Override
    public RecordWriter writer(String topic, WriteListener listener) {
        whileOpen(() -> Objects.requireNonNull(topic, "topic"));
        if (!StockDecoder.canDecode(keySerializer) || !StockDecoder.canDecode(valueSerializer)) {
            throw new IllegalStateException(
                    "A writer's bytes cannot be turned into the objects of these serializers for"
                            + " history(); give the mock stock ones, such as ByteArraySerializer");
        }
        StockDecoder<K> keys = new StockDecoder<>(keySerializer);
        StockDecoder<V> values = new StockDecoder<>(valueSerializer);
        WriterHost host = new WriterHost() {
            @Override
            public void endLinger() {
                flush();
            }

            @Override
            public boolean isInsideCallback() {
                return callbacks.isInsideCallback();
            }
        };
        return new SendingWriter(topic, listener, host, (bytes, callback, mayWait) -> {
            K key = keys.decode(topic, bytes.key());
            V value = values.decode(topic, bytes.value());
            var unused = send(
                    new ProducerRecord<>(topic, bytes.partition(), bytes.timestamp(), key, value, bytes.headers()),
                    callback);
            return true;
        });
    }

    @Override
    public void flush() {
        flush(FOREVER);
    }

    @Override
    public boolean flush(Duration limit) {
        long limitNanos = nanosOf(limit);
        callbacks.forbidInsideCallback("flush()");
        synchronized (lock) {
            if (limitNanos == 0 && !pending.isEmpty()) {
                return false;
            }
            acknowledgeAll();
        }
        return callbacks.awaitDue(limitNanos);
    }

    @Override
    public long discardUnsent() {
        int discarded;
        synchronized (lock) {
            discarded = pending.size();
            failAll(Reason.DISCARDED, "discardUnsent() dropped it");
        }
        callbacks.runDue();
        return discarded;
    }

    /** Does nothing: no partition is ever halted. */
    @Override
    public void resume(TopicPartition partition) {}

    /** Does nothing: no partition is ever halted. */
    @Override
    public void resume(String topic) {}

    @Override
    public CompletableFuture<List<Node>> checkHealth() {
        return closed()
                ? CompletableFuture.failedFuture(new SluiceException("The producer is closed"))
                : CompletableFuture.completedFuture(List.of(MockTopics.BROKER));
    }

    /** Counts each partition's records that have no outcome. Their bytes and ages are given as zero. */
    @Override
    public List<PartitionStatus> partitionStatus() {
        Map<TopicPartition, Long> counts;
        synchronized (lock) {
            counts = pending.stream()
                    .collect(Collectors.groupingBy(Pending::partition, LinkedHashMap::new, Collectors.counting()));
        }
        Optional<Node> leader = Optional.of(MockTopics.BROKER);
        return counts.entrySet().stream()
                .map(count -> new PartitionStatus(
                        count.getKey(), leader, count.getValue(), 0, 0, Duration.ZERO, Optional.empty(), false))
                .toList();
    }

    @Override
    public List<PartitionInfo> partitionsFor(String topic) {
        synchronized (lock) {
            checkOpen();
            return topics.describe(Objects.requireNonNull(topic, "topic"));
        }
    }

    @Override
    public Map<MetricName, ? extends Metric> metrics() {
        return Map.of();
    }

    @Override
    public void initTransactions() {
        callbacks.forbidInsideCallback("initTransactions()");
        whileOpen(transaction::init);
    }

    @Override
    public void beginTransaction() {
        whileOpen(transaction::begin);
    }

    @Override
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        callbacks.forbidInsideCallback("sendOffsetsToTransaction()");
        whileOpen(() -> transaction.sendOffsets(group.groupId(), Map.copyOf(offsets)));
    }

    @Override
    public void commitTransaction() {
        callbacks.forbidInsideCallback("commitTransaction()");
        whileOpen(transaction::startCommit);
        flush();
        whileOpen(transaction::finishCommit);
    }

    @Override
    public void abortTransaction() {
        callbacks.forbidInsideCallback("abortTransaction()");
        whileOpen(() -> {
            transaction.startAbort();
            failAll(Reason.TRANSACTION_ABORTED, "the application aborted the transaction");
        });
        flush();
        synchronized (lock) {
            transaction.end();
        }
    }

    @Override
    public PreparedTransaction prepareTransaction() {
        callbacks.forbidInsideCallback("prepareTransaction()");
        whileOpen(transaction::startPrepare);
        flush();
        synchronized (lock) {
            checkOpen();
            return new PreparedTransaction(transaction.finishPrepare());
        }
    }

    @Override
    public void commitPrepared(PreparedTransaction prepared) {
        callbacks.forbidInsideCallback("commitPrepared()");
        whileOpen(() -> transaction.endPrepared(prepared.state(), true));
    }

    @Override
    public void abortPrepared(PreparedTransaction prepared) {
        callbacks.forbidInsideCallback("abortPrepared()");
        whileOpen(() -> transaction.endPrepared(prepared.state(), false));
    }

    @Override
    public void inTransaction(Runnable work) {
        callbacks.forbidInsideCallback("inTransaction()");
        Producer.super.inTransaction(work);
    }

    @Override
    public void close() {
        close(FOREVER);
    }

    @Override
    public void close(Duration limit) {
        long limitNanos = nanosOf(limit);
        boolean wasOpen;
        synchronized (lock) {
            wasOpen = !closed;
            closed = true;
            if (limitNanos == 0) {
                failAll(Reason.CLOSED, "the producer was closed first");
            } else if (transaction.isOpen()) {
                failAll(Reason.TRANSACTION_ABORTED, "the producer was closed with its transaction open");
            }
            acknowledgeAll();
            transaction.forgetProducer();
        }
        if (!callbacks.isInsideCallback()) {
            callbacks.awaitDue(Long.MAX_VALUE);
        }
        if (wasOpen) {
            keySerializer.close();
            valueSerializer.close();
        }
    }

    private void checkMaySend() {
        whileOpen(() -> {
            if (transaction.isInUse()) {
                transaction.checkLegal(TransactionCall.SEND);
            }
        });
    }

    private void whileOpen(Runnable step) {
        synchronized (lock) {
            checkOpen();
            step.run();
        }
    }

    // With the lock held.

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The producer is closed; make a new one");
        }
    }

    private Pending remember(
            ProducerRecord<K, V> record, byte @Nullable [] key, byte @Nullable [] value, @Nullable Callback callback) {
        checkMaySend(); // again: another thread may have ended the transaction while the serializers ran
        if (transaction.isInUse()) {
            transaction.add(record);
        } else {
            history.add(record);
        }
        TopicPartition partition = topics.place(record.topic(), record.partition(), key);
        long timestamp = Objects.requireNonNullElseGet(record.timestamp(), System::currentTimeMillis);
        RecordMetadata metadata = new RecordMetadata(
                partition, -1, timestamp, key == null ? -1 : key.length, value == null ? -1 : value.length);
        return new Pending(partition, metadata, callback, callbacks.newFuture());
    }

    private void accept(Pending record) {
        int partitions = topics.partitionCount(record.partition().topic());
        if (record.partition().partition() >= partitions) {
            String explanation = "the topic's last partition is " + (partitions - 1) + "; call createTopic for more";
            fail(record, Reason.UNKNOWN_PARTITION, Delivery.NOT_WRITTEN, explanation, null);
            return;
        }
        pending.add(record);
        failAsPlanned();
        if (autoComplete) {
            acknowledgeAll();
        }
    }

    private void failAsPlanned() {
        if (!pending.isEmpty() && !plannedFailures.isEmpty()) {
            PlannedFailure planned = plannedFailures.remove();
            fail(pending.remove(), planned.reason(), planned.delivery(), "the test called failNext", null);
        }
    }

    private void acknowledgeAll() {
        while (!pending.isEmpty()) {
            acknowledge(pending.remove());
        }
    }

    private void failAll(Reason reason, String explanation) {
        while (!pending.isEmpty()) {
            fail(pending.remove(), reason, Delivery.NOT_WRITTEN, explanation, null);
        }
    }

    private void acknowledge(Pending record) {
        RecordMetadata sent = record.metadata();
        RecordMetadata written = new RecordMetadata(
                record.partition(),
                topics.takeOffset(record.partition()),
                sent.timestamp(),
                sent.serializedKeySize(),
                sent.serializedValueSize());
        callbacks.add(record.callback(), record.future(), written, null);
    }

    private void fail(Pending record, Reason reason, Delivery delivery, String explanation, @Nullable Throwable cause) {
        int attempts = delivery == Delivery.MAYBE_WRITTEN ? 1 : 0;
        DeliveryException failure =
                new DeliveryException(explanation, reason, delivery, record.metadata(), attempts, null, cause);
        if (reason != Reason.FILTERED) { // a filter means to leave records out
            transaction.onRecordFailed(failure);
        }
        callbacks.add(record.callback(), record.future(), record.metadata(), failure);
    }

    private static long nanosOf(Duration limit) {
        if (limit.isNegative()) {
            throw new IllegalArgumentException("The limit is " + limit + "; give zero or more");
        }
        return TimeUnit.NANOSECONDS.convert(limit);
    }
}
