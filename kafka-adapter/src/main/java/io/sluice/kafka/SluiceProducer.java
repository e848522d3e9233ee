package io.sluice.kafka;

import io.sluice.kafka.internal.ResumableTransactions;
import io.sluice.kafka.internal.SpoolRefusals;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.PreparedTransaction;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.SluiceException;
import io.sluice.producer.TransactionLostException;
import io.sluice.producer.WriteListener;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.metrics.Publisher;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.producer.internal.pipeline.EngineAccess;
import io.sluice.producer.internal.pipeline.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * Apache's {@link Producer}, backed by Sluice. Write {@code new SluiceProducer<>(settings)} where you had {@code new
 * KafkaProducer<>(settings)}: settings, plug-ins, exception classes and metric names stay Apache's. It runs with
 * kafka-clients 3.4 to 4.4, and is safe to use from any thread.
 *
 * <p>{@code send} waits for its topic and partition, and fails, as and when Apache's does. With {@code spool.dir} it does
 * not wait for the cluster. {@code docs/migrating.md} lists what differs.
 *
 * <p>Beside Apache's methods it has Sluice's own, such as {@link #trySend} and {@link #checkHealth}. They keep the
 * promises of {@link io.sluice.producer.Producer}'s, in Apache's types.
 *
 * @param <K> the key's type
 * @param <V> the value's type
 */
public class SluiceProducer<K, V> implements Producer<K, V> {
    private static final Duration FOREVER = Duration.ofMillis(Long.MAX_VALUE);

    static {
        ResumableTransactions.grantAccess(producer -> producer.engine.transactions());
    }

    private final io.sluice.producer.Producer<byte[], byte[]> core;
    private final Engine<?, ?> engine;
    private final ApachePlugins<K, V> plugins;
    private final ApacheRecords<K, V> records;
    private final SpoolBypass bypass;
    private final SendPaths<K, V> sendPaths;
    private final long fencingPauseMillis;
    private final AtomicBoolean hasPausedBeforeFencing = new AtomicBoolean();
    private final Publisher metricsPublisher;
    private final Map<MetricName, KafkaMetric> metrics;
    private final SubscribableMetrics subscribable;
    private final PartitionLists partitionLists = new PartitionLists();

    /** Makes a producer whose settings name its serializers. */
    public SluiceProducer(Map<String, Object> configs) {
        this(configs, null, null);
    }

    /** Makes a producer whose settings name its serializers. */
    public SluiceProducer(Properties properties) {
        this(properties, null, null);
    }

    /** A null serializer is taken from the settings. One that is passed is closed with the producer, not configured. */
    public SluiceProducer(
            Properties properties, @Nullable Serializer<K> keySerializer, @Nullable Serializer<V> valueSerializer) {
        this(toMap(properties), keySerializer, valueSerializer);
    }

    /** A null serializer is taken from the settings. One that is passed is closed with the producer, not configured. */
    public SluiceProducer(
            Map<String, Object> configs,
            @Nullable Serializer<K> keySerializer,
            @Nullable Serializer<V> valueSerializer) {
        SpoolRefusals.ofCallers(configs).ifPresent(refusal -> {
            throw new ConfigException(refusal);
        });
        ApacheSettings settings = new ApacheSettings(configs, keySerializer, valueSerializer);
        fencingPauseMillis = settings.fencingPauseMillis();
        PluginHost host = new PluginHost(settings);
        metrics = Collections.unmodifiableMap(host.metrics().metrics());
        subscribable = new SubscribableMetrics(metrics);
        io.sluice.producer.Producer<byte[], byte[]> started = null;
        try {
            plugins = new ApachePlugins<>(settings, host, keySerializer, valueSerializer);
            List<MetricsReporter> reporters = host.openReporters();
            var asIs = new ByteArraySerializer();
            var producer = new io.sluice.producer.KafkaProducer<>(plugins.coreSettings(), asIs, asIs);
            core = producer;
            started = producer;
            engine = EngineAccess.engineOf(producer);
            engine.plugins().closeAlso(host);
            if (!engine.hasSpool()) settings.checkBootstrapResolves();

            ProducerMetrics source = engine.metrics();
            host.closeLater(source); // so that reporters hear nothing more once they are closed
            ClusterListeners clusterListeners = new ClusterListeners(host.clusterListeners(), source);
            records = new ApacheRecords<>(plugins, clusterListeners);
            bypass = new SpoolBypass(engine, plugins.coreSettings());
            sendPaths = new SendPaths<>(engine, bypass, records, settings.sendWait());
            metricsPublisher = source.publishTo(new MetricsMirror(host.metrics(), clusterListeners));
            metricsPublisher.publishNow();
            engine.telemetry().alsoOffer(subscribable);
            settings.tellAgent(() -> new AgentSteps<>(settings, host.metrics(), engine, records, bypass));
            host.start(reporters);
        } catch (Throwable e) {
            if (started != null) started.close(Duration.ZERO);
            host.close();
            if (e instanceof ConfigException wrongSetting) throw wrongSetting;
            if (e instanceof io.sluice.producer.ConfigException) throw ApacheErrors.translate(e);
            throw new KafkaException("Failed to construct kafka producer: " + e.getMessage(), e);
        }
    }

    /**
     * Tells whether a failed record can be in the log.
     *
     * @param failure what its callback was given or its future threw, wrapped by a framework or not
     * @return empty if it is not the failure of a record that Sluice accepted or refused, as when a serializer threw
     */
    public static Optional<Delivery> deliveryOf(@Nullable Throwable failure) {
        return ApacheErrors.find(DeliveryException.class, failure).map(DeliveryException::delivery);
    }

    /** Answers "why is it stuck?" for each partition that holds records or has an error. */
    public List<PartitionStatus> partitionStatus() {
        List<PartitionStatus> statuses = new ArrayList<>(core.partitionStatus());
        bypass.producer().ifPresent(other -> statuses.addAll(other.partitionStatus()));
        return List.copyOf(statuses);
    }

    @Override
    public Future<RecordMetadata> send(ProducerRecord<K, V> record) {
        return send(record, null);
    }

    @Override
    public Future<RecordMetadata> send(ProducerRecord<K, V> record, @Nullable Callback callback) {
        return sendPaths.send(Objects.requireNonNull(record, "record"), callback);
    }

    /**
     * Like {@link #send(ProducerRecord)}, but returns a future that stages can be chained to. They run under the rules
     * for callbacks. Cancelling or completing the future affects it alone, not the record.
     */
    public CompletableFuture<RecordMetadata> sendAsync(ProducerRecord<K, V> record) {
        return sendPaths.send(Objects.requireNonNull(record, "record"), null).toCompletableFuture();
    }

    /** Tries to send a record with no callback. See {@link #trySend(ProducerRecord, Callback)}. */
    public CompletableFuture<RecordMetadata> trySend(ProducerRecord<K, V> record) {
        return trySend(record, null);
    }

    /**
     * Like {@link #sendAsync}, but never waits. A record whose topic is not known yet waits in the buffer. If that is
     * full, the future has failed with {@code BufferExhaustedException} when this returns.
     */
    public CompletableFuture<RecordMetadata> trySend(ProducerRecord<K, V> record, @Nullable Callback callback) {
        return sendPaths
                .pathFor(Objects.requireNonNull(record, "record"))
                .send(record, callback, Wait.NEVER_BUT_FAIL)
                .toCompletableFuture();
    }

    /**
     * Hands a record over without waiting, even if the buffer is full, and returns a future of room for the next. See {@link
     * io.sluice.producer.Producer#sendPaced}. A serializer's exception is treated as {@code send} treats it.
     */
    public CompletableFuture<Void> sendPaced(ProducerRecord<K, V> record, Callback callback) {
        return sendPaths
                .pathFor(Objects.requireNonNull(record, "record"))
                .sendPaced(record, Objects.requireNonNull(callback, "callback"));
    }

    /**
     * Returns a writer for records that are already bytes, which costs no future and no allocation for each. It is the
     * SDK's, so it reports and throws Sluice's exceptions.
     *
     * <p>Interceptors and a custom partitioner see a writer's records too, at the cost of {@code send}. They are shown the
     * objects that Apache's stock serializers would have made these bytes from. Under other serializers a partitioner is
     * shown the arrays.
     *
     * @throws IllegalStateException if the producer has interceptors and a serializer that is not a stock one
     */
    public RecordWriter writer(String topic, WriteListener listener) {
        return ApacheWriters.open(Objects.requireNonNull(topic, "topic"), listener, engine, plugins, records);
    }

    @Override
    public void flush() {
        flush(FOREVER);
    }

    /** Like {@link #flush()}, but gives up after {@code limit} and returns false. The records stay on their way. */
    public boolean flush(Duration limit) {
        return await(core::flush, limit);
    }

    /** Like {@link #flush(Duration)} and, with {@code spool.dir}, then waits until the spool's records have reached Kafka. */
    public boolean awaitBacklog(Duration limit) {
        return await(core::awaitBacklog, limit);
    }

    /**
     * Fails every record that no broker can have received. The others go on to their own outcomes.
     *
     * @return how many records were dropped
     */
    public long discardUnsent() {
        return core.discardUnsent()
                + bypass.producer().map(other -> other.discardUnsent()).orElse(0L);
    }

    /** Lets a partition take records again after {@code enable.gapless.guarantee} halted it. */
    public void resume(TopicPartition partition) {
        core.resume(new io.sluice.producer.TopicPartition(partition.topic(), partition.partition()));
    }

    /** Resumes every partition of a topic. A record that fails before it has a partition halts them all. */
    public void resume(String topic) {
        core.resume(topic);
    }

    /**
     * Asks the cluster for a sign of life, without writing anything.
     *
     * @return a future of the cluster's brokers. It fails with Apache's {@code TimeoutException}, naming the last
     *     connection error, after {@code max.block.ms}, and at once if the producer cannot authenticate.
     */
    public CompletableFuture<List<Node>> checkHealth() {
        return ApacheFutures.translate(
                core.checkHealth(),
                nodes -> nodes.stream().map(ApacheValues::node).toList());
    }

    @Override
    public List<PartitionInfo> partitionsFor(String topic) {
        try {
            return partitionLists.translate(core.partitionsFor(Objects.requireNonNull(topic, "topic")));
        } catch (IllegalArgumentException illegalName) {
            throw new InvalidTopicException(illegalName.getMessage(), illegalName);
        } catch (SluiceException e) {
            throw ApacheErrors.translate(e);
        }
    }

    /** Live, and cheap to call again. Besides Apache's metrics it has percentiles and failures by reason. */
    @Override
    public Map<MetricName, ? extends Metric> metrics() {
        metricsPublisher.publishNow();
        return metrics;
    }

    @Override
    public void initTransactions() {
        if (engine.transactions() != null && !hasPausedBeforeFencing.getAndSet(true)) pauseBeforeFencing();
        translating(core::initTransactions);
    }

    @Override
    public void beginTransaction() {
        translating(core::beginTransaction);
    }

    @Override
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        if (group == null) throw new IllegalArgumentException("The group is null; pass the consumer's groupMetadata()");
        sendOffsets(offsets, FromApache.group(group));
    }

    /**
     * Part of the interface in kafka-clients 3 only.
     *
     * @deprecated pass the consumer's {@code groupMetadata()}, with which the broker can fence a stale member
     */
    @Deprecated
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, String groupId) {
        sendOffsets(offsets, new io.sluice.producer.ConsumerGroupMetadata(groupId));
    }

    @Override
    public void commitTransaction() {
        translating(core::commitTransaction);
    }

    @Override
    public void abortTransaction() {
        translating(core::abortTransaction);
    }

    /**
     * Flushes the open transaction and returns a token with which this producer or another can end it. See {@link
     * io.sluice.producer.Producer#prepareTransaction}. It throws what {@link #commitTransaction} would.
     */
    public PreparedTransaction prepareTransaction() {
        try {
            return core.prepareTransaction();
        } catch (SluiceException e) {
            throw ApacheErrors.translate(e);
        }
    }

    /**
     * Commits a prepared transaction, once or again. After a crash, call it before {@link #initTransactions}. See {@link
     * io.sluice.producer.Producer#commitPrepared}.
     *
     * @throws TransactionLostException if it can no longer be committed; other failures come as Apache's exceptions
     */
    public void commitPrepared(PreparedTransaction transaction) {
        try {
            core.commitPrepared(transaction);
        } catch (TransactionLostException lost) {
            throw lost;
        } catch (SluiceException e) {
            throw ApacheErrors.translate(e);
        }
    }

    /** Aborts a prepared transaction, once or again. See {@link io.sluice.producer.Producer#abortPrepared}. */
    public void abortPrepared(PreparedTransaction transaction) {
        translating(() -> core.abortPrepared(transaction));
    }

    /** Offers one of the application's metrics to brokers that subscribe to it. */
    @Override
    public void registerMetricForSubscription(KafkaMetric metric) {
        subscribable.register(metric);
    }

    @Override
    public void unregisterMetricFromSubscription(KafkaMetric metric) {
        subscribable.unregister(metric);
    }

    /**
     * The id under which this producer pushes metrics. As in Apache's client it is null if none comes in time, but a
     * cluster that takes no metrics is not waited for.
     *
     * @throws IllegalStateException if {@code enable.metrics.push} is false
     */
    @Override
    public @Nullable Uuid clientInstanceId(Duration timeout) {
        try {
            return core.clientInstanceId(timeout)
                    .map(id -> new Uuid(id.getMostSignificantBits(), id.getLeastSignificantBits()))
                    .orElse(null);
        } catch (SluiceException e) {
            throw ApacheErrors.translate(e);
        }
    }

    @Override
    public void close() {
        close(FOREVER);
    }

    @Override
    public void close(Duration timeout) {
        if (timeout.isNegative()) throw new IllegalArgumentException("The timeout is " + timeout + "; give 0 or more");
        translating(() -> bypass.closeBefore(core, timeout));
    }

    private void sendOffsets(
            Map<TopicPartition, OffsetAndMetadata> offsets, io.sluice.producer.ConsumerGroupMetadata group) {
        translating(() -> core.sendOffsetsToTransaction(FromApache.offsets(offsets), group));
    }

    /**
     * Apache's first {@code initTransactions} sleeps for {@code retry.backoff.ms} between finding the coordinator and fencing
     * the former owner of the id. The records that one has just sent arrive meanwhile, which decides the exceptions
     * that it gets afterwards. Programs that hand an id from one producer to the next, as Apache's own tests do, rely on it.
     */
    private void pauseBeforeFencing() {
        try {
            Thread.sleep(fencingPauseMillis);
        } catch (InterruptedException interrupted) {
            throw new InterruptException(interrupted);
        }
    }

    private boolean await(Predicate<Duration> wait, Duration limit) {
        try {
            return bypass.flushBefore(wait, limit);
        } catch (SluiceException e) {
            throw ApacheErrors.translate(e);
        } catch (IllegalStateException insideCallback) {
            throw new KafkaException(insideCallback.getMessage(), insideCallback);
        }
    }

    private static void translating(Runnable call) {
        try {
            call.run();
        } catch (SluiceException e) {
            throw ApacheErrors.translate(e);
        }
    }

    private static Map<String, Object> toMap(Properties properties) {
        try {
            return Settings.toMap(properties);
        } catch (SluiceException e) {
            throw ApacheErrors.translate(e);
        }
    }
}
