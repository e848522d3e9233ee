package io.sluice.producer.internal.pipeline;

import io.sluice.producer.Callback;
import io.sluice.producer.PartitionInfo;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.AdaptiveLinger;
import io.sluice.producer.internal.accumulator.Admission;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.QueueContext;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.completion.RecordPromise;
import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.MetricSettings;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.RoutingSettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.Connector;
import io.sluice.producer.internal.memory.ChunkPool;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metrics.Gauge;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.metrics.Window;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.sender.IdempotentIdentity;
import io.sluice.producer.internal.sender.Mailbox;
import io.sluice.producer.internal.sender.PartitionStates;
import io.sluice.producer.internal.sender.ProducerIdentity;
import io.sluice.producer.internal.sender.Sender;
import io.sluice.producer.internal.sender.SenderCommands;
import io.sluice.producer.internal.sender.TransactionalIdentity;
import io.sluice.producer.internal.telemetry.Telemetry;
import io.sluice.producer.internal.transaction.TransactionManager;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds all the parts of a producer and joins them together. It has no thread of its own. */
public final class Engine<K, V> {
    private final Settings settings;
    private final Environment world;
    private final long maxBlockNanos;
    private final ProducerMetrics metrics;
    private final IncompleteBatches incomplete = new IncompleteBatches();
    private final AdaptiveLinger linger = new AdaptiveLinger();
    private final CallbackRunner callbacks;
    private final MemoryBudget budget;
    private final BatchPreparer preparer;
    private final RecordAccumulator accumulator;
    private final Connector connector;
    private final @Nullable TransactionManager transactions;
    private final SenderParts senderParts;
    private final KnownTopics knownTopics;
    private final Plugins<K, V> plugins;
    private final SendPath.Parts sendParts;
    private final SendPath<ProducerRecord<K, V>, Callback, RecordFuture> sendPath;
    private final Writers<K, V> writers;

    public Engine(Settings settings, Plugins<K, V> plugins, Environment world) {
        this.settings = settings;
        this.world = world;
        this.plugins = plugins;
        maxBlockNanos = settings.nanos(BatchSettings.MAX_BLOCK_MS);
        Clock clock = world.clock();
        Mailbox mailbox = world.mailbox();
        metrics = new ProducerMetrics(settings.clientId(), clock::nanoTime, metricsWindow(settings));

        // The cluster, and who we are to it.
        connector = new Connector(settings, world.network(), world.resolver(), world.offload(), world.random());
        Brokers brokers = new Brokers(settings, connector, metrics, clock, world.random());
        Metadata metadata = new Metadata(settings, brokers, metrics, world.random());
        ProducerIdentity identity = identityFor(settings, brokers);
        transactions = identity instanceof TransactionalIdentity transactional ? transactional.transactions() : null;

        // From records to batches, on the callers' threads.
        callbacks = new CallbackRunner(world.completionThread(), clock, plugins.spoolListeners()::isInsideListener);
        budget = new MemoryBudget(settings.get(BatchSettings.BUFFER_MEMORY), mailbox::endLinger);
        preparer = new BatchPreparer(world.helperThread(), mailbox);
        QueueContext context = queueContext(settings);
        accumulator = new RecordAccumulator(settings, context, preparer, world.helperThread(), metrics);
        Admission admission = new Admission(
                settings, context, accumulator, transactions == null ? null : transactions::recordRefused, metrics);

        // From batches to outcomes, on the Sender thread.
        senderParts = SenderParts.build(
                settings,
                world,
                new SenderParts.Shared(
                        context,
                        accumulator,
                        preparer,
                        brokers,
                        metadata,
                        identity,
                        plugins.spoolListeners(),
                        metrics));
        SenderCommands commands = senderParts.commands();

        // The ways in.
        knownTopics = new KnownTopics(accumulator, metadata, commands, context, metrics, maxBlockNanos);
        sendParts =
                new SendPath.Parts(admission, knownTopics, plugins.partitioner(), accumulator, clock, maxBlockNanos);
        var records = new SdkRecords<>(
                plugins.interceptors(), plugins.keySerializer(), plugins.valueSerializer(), admission, clock);
        sendPath = new SendPath<>(sendParts, records, FailureRules.SDK);
        writers = new Writers<>(plugins, sendPath, sendParts, commands, callbacks);
        addGauges(brokers, metadata);
    }

    public SendPath<ProducerRecord<K, V>, Callback, RecordFuture> sendPath() {
        return sendPath;
    }

    /** Makes a way in for another API's records, which is the adapter's. */
    public <R, C, P extends RecordPromise> SendPath<R, C, P> newSendPath(RecordApi<R, C, P> api, FailureRules rules) {
        return new SendPath<>(sendParts, api, rules);
    }

    public Plugins<K, V> plugins() {
        return plugins;
    }

    public Writers<K, V> writers() {
        return writers;
    }

    public Sender sender() {
        return senderParts.sender();
    }

    public SenderCommands commands() {
        return senderParts.commands();
    }

    public Mailbox mailbox() {
        return world.mailbox();
    }

    /** For the Sender thread only. */
    public PartitionStates partitions() {
        return senderParts.partitions();
    }

    public CallbackRunner callbacks() {
        return callbacks;
    }

    public MemoryBudget budget() {
        return budget;
    }

    public @Nullable TransactionManager transactions() {
        return transactions;
    }

    public Telemetry telemetry() {
        return senderParts.telemetry();
    }

    public ProducerMetrics metrics() {
        return metrics;
    }

    public Settings settings() {
        return settings;
    }

    public boolean hasSpool() {
        return world.spool() != null;
    }

    /** {@code max.block.ms}. */
    public long maxBlockNanos() {
        return maxBlockNanos;
    }

    public boolean isClosed() {
        return incomplete.isClosed();
    }

    public List<PartitionInfo> partitionsFor(String topic) {
        return knownTopics.partitionsFor(topic);
    }

    /** A negative partition stands for the whole topic. */
    public void resume(TopicPartition partition) {
        TopicQueues topic = accumulator.existingTopic(partition.topic());
        if (topic != null) {
            topic.setHalted(partition.partition(), false);
        }
    }

    /** Frees what the parts hold, once the Sender has finished. Commands are answered on their callers' threads from then. */
    public void release() {
        world.mailbox().abandon();
        senderParts.spool().release();
        senderParts.telemetry().release();
        preparer.close();
        connector.close();
    }

    private ProducerIdentity identityFor(Settings settings, Brokers brokers) {
        if (settings.orNull(DeliverySettings.TRANSACTIONAL_ID) != null) {
            return new TransactionalIdentity(
                    settings, world.mailbox(), incomplete, brokers, world.clock(), world.random());
        }
        return settings.idempotent()
                ? new IdempotentIdentity(brokers, Backoff.ofRetries(settings, world.random()))
                : new ProducerIdentity.Anonymous();
    }

    private QueueContext queueContext(Settings settings) {
        return new QueueContext(
                budget,
                new ChunkPool(budget),
                incomplete,
                callbacks,
                world.mailbox(),
                linger,
                world.clock(),
                transactions == null ? () -> {} : transactions::checkMaySend,
                settings.get(BatchSettings.MAX_REQUEST_SIZE),
                BatchSettings.requestFillBytes(settings),
                settings.acks() != 0,
                settings.nanos(RoutingSettings.PARTITIONER_AVAILABILITY_TIMEOUT_MS));
    }

    private void addGauges(Brokers brokers, Metadata metadata) {
        metrics.gauge(Gauge.BUFFER_TOTAL_BYTES, budget::capacityBytes);
        metrics.gauge(Gauge.BUFFER_AVAILABLE_BYTES, () -> Math.max(0, budget.freeBytes()));
        metrics.gauge(Gauge.WAITING_THREADS, budget::waitingThreads);
        metrics.gauge(Gauge.REQUESTS_IN_FLIGHT, brokers::requestsInFlight);
        metrics.gauge(Gauge.METADATA_AGE_SECONDS, () -> (world.clock().nanoTime() - metadata.refreshedNanos()) / 1e9);
    }

    private static Window metricsWindow(Settings settings) {
        return new Window(
                settings.nanos(MetricSettings.METRICS_SAMPLE_WINDOW_MS),
                settings.get(MetricSettings.METRICS_NUM_SAMPLES));
    }
}
