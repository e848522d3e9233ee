package io.sluice.producer.internal.config;

import io.sluice.producer.BooleanSerializer;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.ByteBufferSerializer;
import io.sluice.producer.ConfigException;
import io.sluice.producer.Configurable;
import io.sluice.producer.DoubleSerializer;
import io.sluice.producer.FloatSerializer;
import io.sluice.producer.IntegerSerializer;
import io.sluice.producer.LongSerializer;
import io.sluice.producer.Partitioner;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.RoundRobinPartitioner;
import io.sluice.producer.Serializer;
import io.sluice.producer.ShortSerializer;
import io.sluice.producer.SpoolListener;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.UUIDSerializer;
import io.sluice.producer.VoidSerializer;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One producer's serializers, partitioner, interceptors and spool listeners. Those named by class are created and configured here; those
 * handed in ready-made are used as they are. All are closed together.
 *
 * @param <K> the keys' type
 * @param <V> the values' type
 */
public final class Plugins<K, V> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Plugins.class);
    private static final String APACHE = "org.apache.kafka.";

    private final List<AutoCloseable> opened = new ArrayList<>();
    private final Serializer<K> keySerializer;
    private final Serializer<V> valueSerializer;
    private final @Nullable Partitioner partitioner;
    private final List<ProducerInterceptor<K, V>> interceptors = new ArrayList<>();
    private final SpoolListeners spoolListeners;

    /** A serializer that is passed here wins over its setting. On failure, what was already opened is closed. */
    @SuppressWarnings("unchecked") // a class's name says nothing of K and V; a mismatch shows at the first send
    public Plugins(Settings settings, @Nullable Serializer<K> key, @Nullable Serializer<V> value) {
        try {
            keySerializer = (Serializer<K>) serializer(settings, PluginSettings.KEY_SERIALIZER, key);
            valueSerializer = (Serializer<V>) serializer(settings, PluginSettings.VALUE_SERIALIZER, value);
            Object named = settings.orNull(RoutingSettings.PARTITIONER_CLASS);
            partitioner =
                    named == null ? null : open(settings, RoutingSettings.PARTITIONER_CLASS, named, Partitioner.class);
            for (Object each : settings.get(PluginSettings.INTERCEPTOR_CLASSES)) {
                interceptors.add((ProducerInterceptor<K, V>)
                        open(settings, PluginSettings.INTERCEPTOR_CLASSES, each, ProducerInterceptor.class));
            }
            spoolListeners = openSpoolListeners(settings);
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    private Plugins(Serializer<K> key, Serializer<V> value, SpoolListeners shared) {
        keySerializer = key;
        valueSerializer = value;
        partitioner = null;
        spoolListeners = shared.retain();
        opened.add(shared::release);
    }

    /** For an engine that only drains a spool's log. It is given no records, so it shares the listeners and nothing else. */
    public Plugins<byte[], byte[]> forDraining() {
        return new Plugins<>(new ByteArraySerializer(), new ByteArraySerializer(), spoolListeners);
    }

    private SpoolListeners openSpoolListeners(Settings settings) {
        List<SpoolListener> each = new ArrayList<>();
        for (Object named : settings.get(SpoolSettings.SPOOL_LISTENERS)) {
            each.add(open(settings, SpoolSettings.SPOOL_LISTENERS, named, SpoolListener.class));
        }
        SpoolListeners listeners = new SpoolListeners(each);
        opened.removeAll(each);
        opened.add(listeners::release);
        return listeners;
    }

    private Serializer<?> serializer(Settings settings, Setting<Object> setting, @Nullable Serializer<?> passed) {
        Object named = passed != null ? passed : settings.orNull(setting);
        if (named == null) {
            throw new ConfigException(
                    setting
                            + " is not set: name a class such as io.sluice.producer.StringSerializer, or pass a serializer to the constructor");
        }
        return open(settings, setting, named, Serializer.class);
    }

    private <T extends AutoCloseable> T open(Settings settings, Setting<?> setting, Object named, Class<T> type) {
        T plugin = instantiate(setting.name(), named, type);
        if (!opened.contains(plugin)) opened.add(plugin);
        if (!isClassOrName(named)) return plugin;
        try {
            if (type == Serializer.class) {
                ((Serializer<?>) plugin).configure(settings.originals(), setting.equals(PluginSettings.KEY_SERIALIZER));
            } else {
                ((Configurable) plugin).configure(settings.originals());
            }
        } catch (ConfigException e) {
            throw e;
        } catch (Exception e) {
            throw new ConfigException("%s: %s failed to configure itself: %s".formatted(setting, nameOf(named), e), e);
        }
        return plugin;
    }

    /** Turns the value of a plug-in setting, be it a class's name, a class or an instance, into an unconfigured instance. */
    public static <T> T instantiate(String setting, Object named, Class<T> type) {
        if (type.isInstance(named)) return type.cast(named);
        Class<?> found = classOf(setting, named);
        if (type.isAssignableFrom(found)) return type.cast(construct(setting, found));
        if (isApacheTyped(found) && !isApacheTyped(type)) {
            PluginBridge bridge = ServiceLoader.load(PluginBridge.class, Plugins.class.getClassLoader())
                    .findFirst()
                    .orElseThrow(() -> needsBridge(setting, named));
            Object bridged = bridge.wrap(isClassOrName(named) ? construct(setting, found) : named, type);
            if (bridged != null) return type.cast(bridged);
        }
        throw new ConfigException(setting, nameOf(named), "expected an implementation of " + type.getName());
    }

    private static Object construct(String setting, Class<?> found) {
        try {
            return found.getConstructor().newInstance();
        } catch (InvocationTargetException e) {
            throw new ConfigException(
                    "%s: the constructor of %s failed: %s".formatted(setting, found.getName(), e.getCause()),
                    e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new ConfigException(
                    setting,
                    found.getName(),
                    "the class must be public and exported, with a public constructor without parameters");
        }
    }

    /** The value of a setting that lists plug-ins, in whichever form it was given, followed by more. */
    public static List<Object> concatenate(@Nullable Object listed, List<Object> more) {
        List<Object> all = new ArrayList<>();
        if (listed != null) all.addAll(Objects.requireNonNull(Type.PLUGINS.parse(listed)));
        all.addAll(more);
        return all;
    }

    private static Class<?> classOf(String setting, Object named) {
        if (!isClassOrName(named)) return named.getClass();
        String name = named instanceof Class<?> given ? given.getName() : named.toString();
        Class<?> stock = stockFor(name);
        if (stock != null) return stock;
        if (named instanceof Class<?> given) return given;
        try {
            return load(name);
        } catch (ClassNotFoundException e) {
            if (name.startsWith(APACHE)) throw needsBridge(setting, name);
            throw new ConfigException(
                    setting, Printable.of(name), "there is no such class on the class path; give its full name");
        } catch (LinkageError e) {
            if (String.valueOf(e.getMessage()).contains("org/apache/kafka/")) throw needsBridge(setting, name);
            throw new ConfigException("%s: %s cannot be loaded: %s".formatted(setting, name, e), e);
        }
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        try {
            return Class.forName(name, true, Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException notInTheApplication) {
            return Class.forName(name);
        }
    }

    /** Sluice's class that does the work of one of Apache's, or null. */
    public static @Nullable Class<?> stockFor(String name) {
        return switch (name) {
            case APACHE + "clients.producer.RoundRobinPartitioner" -> RoundRobinPartitioner.class;
            case APACHE + "common.serialization.BooleanSerializer" -> BooleanSerializer.class;
            case APACHE + "common.serialization.ByteArraySerializer" -> ByteArraySerializer.class;
            case APACHE + "common.serialization.ByteBufferSerializer" -> ByteBufferSerializer.class;
            case APACHE + "common.serialization.DoubleSerializer" -> DoubleSerializer.class;
            case APACHE + "common.serialization.FloatSerializer" -> FloatSerializer.class;
            case APACHE + "common.serialization.IntegerSerializer" -> IntegerSerializer.class;
            case APACHE + "common.serialization.LongSerializer" -> LongSerializer.class;
            case APACHE + "common.serialization.ShortSerializer" -> ShortSerializer.class;
            case APACHE + "common.serialization.StringSerializer" -> StringSerializer.class;
            case APACHE + "common.serialization.UUIDSerializer" -> UUIDSerializer.class;
            case APACHE + "common.serialization.VoidSerializer" -> VoidSerializer.class;
            default -> null;
        };
    }

    private static boolean isApacheTyped(@Nullable Class<?> type) {
        return type != null
                && (type.getName().startsWith(APACHE)
                        || isApacheTyped(type.getSuperclass())
                        || Arrays.stream(type.getInterfaces()).anyMatch(Plugins::isApacheTyped));
    }

    private static boolean isClassOrName(Object named) {
        return named instanceof String || named instanceof Class;
    }

    private static ConfigException needsBridge(String setting, Object named) {
        return new ConfigException(
                setting,
                nameOf(named),
                "a class written for Apache's client must be on the class path with kafka-clients and io.sluice:kafka-adapter");
    }

    static ConfigException needsAdapter(String setting, Object named) {
        return new ConfigException(
                setting,
                nameOf(named),
                "a class written for Apache's client runs only under io.sluice.kafka.SluiceProducer, from io.sluice:kafka-adapter");
    }

    /** Never an instance's own {@code toString}, which might show a secret. */
    private static String nameOf(Object named) {
        return Printable.of(
                isClassOrName(named)
                        ? Values.nameOrSelf(named)
                        : named.getClass().getName());
    }

    public Serializer<K> keySerializer() {
        return keySerializer;
    }

    public Serializer<V> valueSerializer() {
        return valueSerializer;
    }

    /** Null for the built-in rules. */
    public @Nullable Partitioner partitioner() {
        return partitioner;
    }

    public SpoolListeners spoolListeners() {
        return spoolListeners;
    }

    public List<ProducerInterceptor<K, V>> interceptors() {
        return Collections.unmodifiableList(interceptors);
    }

    /**
     * Has the adapter's own plug-ins closed with these. That happens after the last callback, even if {@code close} was
     * called from a callback and has long returned.
     */
    public void closeAlso(AutoCloseable adaptersPlugins) {
        opened.add(adaptersPlugins);
    }

    /** Closes each plug-in, the last first. One that throws is logged and does not stop the others. */
    @Override
    public void close() {
        while (!opened.isEmpty()) {
            AutoCloseable plugin = opened.remove(opened.size() - 1);
            try {
                plugin.close();
            } catch (Exception e) {
                LOG.warn("{} failed to close", plugin.getClass().getName(), e);
            }
        }
    }
}
