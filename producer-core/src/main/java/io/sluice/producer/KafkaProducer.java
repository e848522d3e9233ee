package io.sluice.producer;

import io.sluice.idempotence.internal.transaction.PreparedState;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.MetricSettings;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.SpoolSettings;
import io.sluice.producer.internal.metrics.BlockingCall;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.network.Resolver;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.producer.internal.pipeline.EngineAccess;
import io.sluice.producer.internal.pipeline.SendPath;
import io.sluice.producer.internal.pipeline.ThreadedEngine;
import io.sluice.producer.internal.pipeline.Wait;
import io.sluice.producer.internal.sender.SenderCommands;
import io.sluice.producer.internal.spooldir.SpoolDirectory;
import io.sluice.producer.internal.transaction.TransactionManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The Sluice producer. Make one, share it between threads, and close it at the end.
 *
 * <pre>{@code
 * try (var producer = KafkaProducer.builder("localhost:9092").build(new StringSerializer(), new StringSerializer())) {
 *     long offset = producer.send(new ProducerRecord<>("orders", "key", "value")).join().offset();
 * }
 * }</pre>
 *
 * <p>The constructors take the settings of Apache's producer, and throw {@link ConfigException} for one that is wrong.
 * They do not wait for the cluster.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public class KafkaProducer<K, V> implements Producer<K, V> {
    private static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

    static {
        EngineAccess.register(KafkaProducer::engine);
    }

    private final ThreadedEngine<K, V> threads;
    private final @Nullable SpoolDirectory spoolDirectory;
    private final Engine<K, V> engine;
    private final SendPath<ProducerRecord<K, V>, Callback, RecordFuture> sendPath;
    private final SenderCommands commands;
    private final CallbackRunner callbacks;
    private final long maxBlockNanos;

    /** Makes a producer whose settings name its serializers. */
    public KafkaProducer(Properties settings) {
        this(settings, null, null);
    }

    /** Makes a producer whose settings name its serializers. */
    public KafkaProducer(Map<String, ?> settings) {
        this(settings, null, null);
    }

    /** Makes a producer with these serializers, which it closes but does not configure. Null means the setting's. */
    public KafkaProducer(
            Properties settings, @Nullable Serializer<K> keySerializer, @Nullable Serializer<V> valueSerializer) {
        this(Settings.toMap(settings), keySerializer, valueSerializer);
    }

    /** Makes a producer with these serializers, which it closes but does not configure. Null means the setting's. */
    public KafkaProducer(
            Map<String, ?> settings, @Nullable Serializer<K> keySerializer, @Nullable Serializer<V> valueSerializer) {
        this(Settings.parse(settings), keySerializer, valueSerializer, Clock.system(), Resolver.system());
    }

    KafkaProducer(
            Settings settings,
            @Nullable Serializer<K> keySerializer,
            @Nullable Serializer<V> valueSerializer,
            Clock clock,
            Resolver resolver) {

        Plugins<K, V> plugins = new Plugins<>(settings, keySerializer, valueSerializer);
        if (settings.isSet(SpoolSettings.SPOOL_DIR)) {
            SpoolDirectory.Started<K, V> started = SpoolDirectory.start(settings, plugins, clock, resolver);
            threads = started.threads();
            spoolDirectory = started.directory();
        } else {
            threads = new ThreadedEngine<>(settings, plugins, clock, resolver, null);
            spoolDirectory = null;
        }
        engine = threads.engine();
        maxBlockNanos = engine.maxBlockNanos();
        sendPath = engine.sendPath();
        commands = engine.commands();
        callbacks = engine.callbacks();
        if (!settings.get(MetricSettings.METRIC_REPORTERS).isEmpty()) {
            engine.metrics().publishToJmx();
        }
    }

    /** Starts a builder, which offers the same settings with types. */
    public static ProducerBuilder builder(String bootstrapServers) {
        return new ProducerBuilder(bootstrapServers);
    }

    @Override
    public CompletableFuture<RecordMetadata> send(ProducerRecord<K, V> record) {
        return send(record, null);
    }

    @Override
    public CompletableFuture<RecordMetadata> send(ProducerRecord<K, V> record, @Nullable Callback callback) {
        return sendPath.send(record, callback, Wait.FOR_MEMORY);
    }

    @Override
    public CompletableFuture<RecordMetadata> trySend(ProducerRecord<K, V> record) {
        return trySend(record, null);
    }

    @Override
    public CompletableFuture<RecordMetadata> trySend(ProducerRecord<K, V> record, @Nullable Callback callback) {
        return sendPath.send(record, callback, Wait.NEVER_BUT_FAIL);
    }

    @Override
    public CompletableFuture<Void> sendPaced(ProducerRecord<K, V> record, Callback callback) {
        return sendPath.sendPaced(record, Objects.requireNonNull(callback, "callback"));
    }

    @Override
    public RecordWriter writer(String topic, WriteListener listener) {
        checkOpen();
        return engine.writers().open(topic, listener);
    }

    @Override
    public void flush() {
        flush(FOREVER);
    }

    @Override
    public boolean flush(Duration limit) {
        long limitNanos = nanosOf(limit);
        callbacks.forbidInsideCallback("flush()");
        long startNanos = System.nanoTime();
        try {
            commands.flush().get(limitNanos, TimeUnit.NANOSECONDS);
            return true;
        } catch (java.util.concurrent.TimeoutException late) {
            return false;
        } catch (InterruptedException interrupted) {
            throw new InterruptException("Interrupted while flushing; the records are still on their way", interrupted);
        } catch (ExecutionException impossible) {
            throw new AssertionError("a flush cannot fail", impossible);
        } finally {
            engine.metrics().timeSpent(BlockingCall.FLUSH, System.nanoTime() - startNanos);
        }
    }

    @Override
    public boolean awaitBacklog(Duration limit) {
        long startNanos = System.nanoTime();
        boolean flushed = flush(limit);
        if (!flushed || spoolDirectory == null) {
            return flushed;
        }
        CompletableFuture<Void> sent = engine.commands().awaitBacklog();
        try {
            CompletableFuture.allOf(sent, spoolDirectory.awaitLeftBacklog())
                    .thenCompose(done -> engine.plugins().spoolListeners().afterEvents(callbacks::runLater))
                    .get(nanosOf(limit) - (System.nanoTime() - startNanos), TimeUnit.NANOSECONDS);
            return true;
        } catch (java.util.concurrent.TimeoutException late) {
            return false;
        } catch (InterruptedException interrupted) {
            throw new InterruptException("Interrupted while waiting; the records stay in the spool", interrupted);
        } catch (ExecutionException stopped) {
            Throwable cause = Objects.requireNonNull(stopped.getCause());
            throw new SluiceException(String.valueOf(cause.getMessage()), cause);
        } finally {
            sent.cancel(false);
        }
    }

    @Override
    public long discardUnsent() {
        return commands.discardUnsent().join();
    }

    @Override
    public void resume(TopicPartition partition) {
        engine.resume(partition);
    }

    @Override
    public void resume(String topic) {
        engine.resume(new TopicPartition(topic, RecordMetadata.UNKNOWN_PARTITION));
    }

    @Override
    public CompletableFuture<List<Node>> checkHealth() {
        return threads.checkHealth();
    }

    @Override
    public List<PartitionStatus> partitionStatus() {
        List<PartitionStatus> own = commands.partitionStatus().join();
        return spoolDirectory == null ? own : spoolDirectory.withLeftBacklog(own);
    }

    @Override
    public List<PartitionInfo> partitionsFor(String topic) {
        checkOpen();
        return engine.partitionsFor(Objects.requireNonNull(topic, "topic"));
    }

    @Override
    public Map<MetricName, ? extends Metric> metrics() {
        return engine.metrics().view();
    }

    @Override
    public Optional<UUID> clientInstanceId(Duration limit) {
        long limitNanos = nanosOf(limit);
        CompletableFuture<Optional<UUID>> id = engine.telemetry().instanceId();
        if (!id.isDone() && limitNanos > 0) {
            callbacks.forbidInsideCallback("clientInstanceId()");
        }
        engine.mailbox().nudge();
        try {
            return id.get(limitNanos, TimeUnit.NANOSECONDS);
        } catch (java.util.concurrent.TimeoutException late) {
            return Optional.empty();
        } catch (InterruptedException interrupted) {
            throw new InterruptException("Interrupted while waiting for the client instance id", interrupted);
        } catch (ExecutionException impossible) {
            throw new AssertionError("the id's future never fails", impossible);
        }
    }

    @Override
    public void initTransactions() {
        await("initTransactions()", BlockingCall.TXN_INIT, TransactionManager::init);
    }

    @Override
    public void beginTransaction() {
        long startNanos = System.nanoTime();
        transactions().begin();
        engine.metrics().timeSpent(BlockingCall.TXN_BEGIN, System.nanoTime() - startNanos);
    }

    @Override
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        await("sendOffsetsToTransaction()", BlockingCall.TXN_SEND_OFFSETS, open -> open.sendOffsets(offsets, group));
    }

    @Override
    public void commitTransaction() {
        await("commitTransaction()", BlockingCall.TXN_COMMIT, TransactionManager::commit);
    }

    @Override
    public void abortTransaction() {
        await("abortTransaction()", BlockingCall.TXN_ABORT, TransactionManager::abort);
    }

    @Override
    public PreparedTransaction prepareTransaction() {
        var prepared = await("prepareTransaction()", BlockingCall.TXN_COMMIT, TransactionManager::prepare);
        return new PreparedTransaction(Objects.requireNonNull(prepared));
    }

    @Override
    public void commitPrepared(PreparedTransaction transaction) {
        await("commitPrepared()", BlockingCall.TXN_COMMIT, manager -> manager.endPrepared(transaction.state(), true));
    }

    @Override
    public void abortPrepared(PreparedTransaction transaction) {
        await("abortPrepared()", BlockingCall.TXN_ABORT, manager -> manager.endPrepared(transaction.state(), false));
    }

    @Override
    public void inTransaction(Runnable work) {
        callbacks.forbidInsideCallback("inTransaction()"); // it could begin there, but neither commit nor abort
        Producer.super.inTransaction(work);
    }

    @Override
    public void close() {
        close(FOREVER);
    }

    @Override
    public void close(Duration limit) {
        beginClose(nanosOf(limit));
        if (callbacks.isInsideCallback()) {
            return;
        }
        try {
            threads.awaitEnd();
            if (spoolDirectory != null) spoolDirectory.awaitEnd();
        } catch (InterruptedException interrupted) {
            beginClose(0);
            throw new InterruptException("Interrupted while closing; records without an outcome now fail", interrupted);
        }
    }

    Engine<K, V> engine() {
        return engine;
    }

    private @Nullable PreparedState await(
            String name, BlockingCall call, Function<TransactionManager, CompletableFuture<Void>> start) {
        TransactionManager transactions = transactions();
        callbacks.forbidInsideCallback(name);
        long startNanos = System.nanoTime();
        try {
            return transactions.await(start.apply(transactions), Duration.ofNanos(maxBlockNanos));
        } finally {
            engine.metrics().timeSpent(call, System.nanoTime() - startNanos);
        }
    }

    private void beginClose(long limitNanos) {
        if (spoolDirectory != null) spoolDirectory.close(limitNanos);
        commands.close(limitNanos);
    }

    private TransactionManager transactions() {
        checkOpen();
        TransactionManager transactions = engine.transactions();
        if (transactions == null) {
            throw new IllegalStateException("This producer has no transactions; set transactional.id to use them");
        }
        return transactions;
    }

    private void checkOpen() {
        if (engine.isClosed()) {
            throw new IllegalStateException("The producer is closed; make a new one");
        }
    }

    private static long nanosOf(Duration limit) {
        if (limit.isNegative()) {
            throw new IllegalArgumentException("The limit is " + limit + "; give zero or more");
        }
        return TimeUnit.NANOSECONDS.convert(limit);
    }
}
