package io.sluice.kafka;

import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.config.SpoolSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.core.ProducerPostProcessor;

/**
 * Spring Kafka's usual producer factory, making {@link SluiceProducer}s. Caching, transactions, listeners and
 * post-processors work as they do there, and so do the constructors. It needs spring-kafka.
 *
 * <p>With {@code spool.dir}, a factory that is a bean opens the spool when its context starts, and publishes each {@link
 * io.sluice.producer.SpoolDelivery} and {@link io.sluice.producer.DeadLetter} as an application event.
 *
 * @param <K> the key's type
 * @param <V> the value's type
 */
public class SluiceProducerFactory<K, V> extends DefaultKafkaProducerFactory<K, V> {
    private final Set<SluiceProducer<K, V>> open = ConcurrentHashMap.newKeySet();
    private volatile @Nullable ApplicationContext context;
    private volatile @Nullable SpoolEvents spoolEvents;

    /** The open producers that use this factory's spool: its own, and those of its copies. */
    private Set<SluiceProducer<K, V>> spooling = ConcurrentHashMap.newKeySet();

    public SluiceProducerFactory(Map<String, Object> configs) {
        super(configs);
    }

    public SluiceProducerFactory(
            Map<String, Object> configs,
            @Nullable Serializer<K> keySerializer,
            @Nullable Serializer<V> valueSerializer) {
        super(configs, keySerializer, valueSerializer);
    }

    public SluiceProducerFactory(
            Map<String, Object> configs,
            @Nullable Serializer<K> keySerializer,
            @Nullable Serializer<V> valueSerializer,
            boolean configureSerializers) {
        super(configs, keySerializer, valueSerializer, configureSerializers);
    }

    public SluiceProducerFactory(
            Map<String, Object> configs,
            @Nullable Supplier<@Nullable Serializer<K>> keySerializers,
            @Nullable Supplier<@Nullable Serializer<V>> valueSerializers) {
        super(configs, keySerializers, valueSerializers);
    }

    public SluiceProducerFactory(
            Map<String, Object> configs,
            @Nullable Supplier<@Nullable Serializer<K>> keySerializers,
            @Nullable Supplier<@Nullable Serializer<V>> valueSerializers,
            boolean configureSerializers) {
        super(configs, keySerializers, valueSerializers, configureSerializers);
    }

    /**
     * Asks one of this factory's producers for {@link SluiceProducer#checkHealth}. If none is open, it makes the one that
     * sends outside transactions.
     */
    public CompletableFuture<List<Node>> checkHealth() {
        openOneIfNone();
        return open.stream()
                .findAny()
                .map(SluiceProducer::checkHealth)
                .orElseGet(() -> CompletableFuture.failedFuture(
                        new IllegalStateException("The factory has no open SluiceProducer to ask")));
    }

    /** The state of the spool, without waiting for the cluster. It is empty unless {@code spool.dir} is set. */
    public Optional<SpoolStatus> spoolStatus() {
        if (!hasSpool()) return Optional.empty();
        openOneIfNone();
        return Optional.of(new SpoolGauges(List.copyOf(spooling)).read());
    }

    /**
     * Opens the spool, if there is one. Spring would otherwise make the producer at the first send, so a quiet service
     * would keep the records of its last run, and would learn of an unusable directory only from its first record.
     */
    @Override
    public void start() {
        SpoolEvents events = spoolEvents;
        if (events != null) events.onContextStarted();
        if (hasSpool()) createProducer().close(); // closing only hands it back to the factory
        super.start();
    }

    @Override
    public void setApplicationContext(ApplicationContext context) {
        super.setApplicationContext(context);
        this.context = context;
        spoolEvents = new SpoolEvents(context);
    }

    @Override
    protected Producer<K, V> createRawProducer(Map<String, Object> configs) {
        // Plug-ins are named by class, and the thread that first sends may not see the application's classes.
        Thread thread = Thread.currentThread();
        ClassLoader original = thread.getContextClassLoader();
        ApplicationContext application = context;
        ClassLoader loader = application == null ? null : application.getClassLoader();
        thread.setContextClassLoader(loader != null ? loader : getClass().getClassLoader());
        try {
            SluiceProducer<K, V> raw =
                    new SluiceProducer<>(withSpoolEvents(configs), getKeySerializer(), getValueSerializer()) {
                        @Override
                        public void close(Duration timeout) {
                            open.remove(this);
                            spooling.remove(this);
                            super.close(timeout);
                        }
                    };
            open.add(raw);
            if (hasSpool()) spooling.add(raw);
            Producer<K, V> producer = raw;
            for (ProducerPostProcessor<K, V> processor : getPostProcessors()) producer = processor.apply(producer);
            return producer;
        } finally {
            thread.setContextClassLoader(original);
        }
    }

    /** The inherited method, which {@code new KafkaTemplate<>(factory, overrides)} calls, would go back to Apache's. */
    @Override
    public ProducerFactory<K, V> copyWithConfigurationOverride(@Nullable Map<String, Object> overrides) {
        Map<String, Object> configs = new HashMap<>(getConfigurationProperties());
        String prefix = getTransactionIdPrefix();
        if (prefix != null) configs.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, prefix);
        if (overrides != null) configs.putAll(overrides);

        SluiceProducerFactory<K, V> copy = new SluiceProducerFactory<>(
                configs, getKeySerializerSupplier(), getValueSerializerSupplier(), isConfigureSerializers());
        copy.context = context;
        copy.spoolEvents = spoolEvents;
        if (copy.spoolDirectory().equals(spoolDirectory())) copy.spooling = spooling;
        copy.setPhysicalCloseTimeout(Math.toIntExact(getPhysicalCloseTimeout().toSeconds()));
        copy.setProducerPerThread(isProducerPerThread());
        getPostProcessors().forEach(copy::addPostProcessor);
        getListeners().forEach(copy::addListener);
        return copy;
    }

    private void openOneIfNone() {
        if (open.isEmpty()) createNonTransactionalProducer().close(); // closing only hands it back to the factory
    }

    private Optional<String> spoolDirectory() {
        return SpoolSettings.directoryIn(getConfigurationProperties());
    }

    private boolean hasSpool() {
        return spoolDirectory().isPresent();
    }

    private Map<String, Object> withSpoolEvents(Map<String, Object> configs) {
        SpoolEvents events = spoolEvents;
        if (events == null || !hasSpool()) return configs;
        String listeners = SpoolSettings.SPOOL_LISTENERS.name();
        Map<String, Object> more = new HashMap<>(configs);
        more.put(listeners, Plugins.concatenate(configs.get(listeners), List.of(events)));
        return more;
    }
}
