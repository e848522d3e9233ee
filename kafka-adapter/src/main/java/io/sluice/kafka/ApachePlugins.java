package io.sluice.kafka;

import static io.sluice.producer.internal.config.Plugins.instantiate;

import java.security.Security;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.auth.SecurityProviderCreator;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Creates and configures the plug-ins that the settings name, and hands each to a {@link PluginHost} to keep. */
final class ApachePlugins<K, V> {
    /** In kafka-clients 3 these two depend on {@code onNewBatch}. Their successors are the built-in rules. */
    static final String OLD_DEFAULT = "org.apache.kafka.clients.producer.internals.DefaultPartitioner";

    static final String OLD_STICKY = "org.apache.kafka.clients.producer.UniformStickyPartitioner";

    private final ApacheSettings settings;
    private final PluginHost host;
    private final Map<String, Object> coreSettings;
    private final Serializer<K> keySerializer;
    private final Serializer<V> valueSerializer;
    private final boolean hasPartitioner;
    private final Interceptors<K, V> interceptors;

    /** A serializer that is passed here is closed with the producer, but not configured. */
    ApachePlugins(
            ApacheSettings settings, PluginHost host, @Nullable Serializer<K> key, @Nullable Serializer<V> value) {
        this.settings = settings;
        this.host = host;
        coreSettings = settings.forCore();
        keySerializer = serializer(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, key, true);
        valueSerializer = serializer(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, value, false);
        hasPartitioner = openPartitioner();
        interceptors = openInterceptors();
        installSecurityProviders();
        if (settings.needsEngineFactory()) openEngineFactory();
        if (settings.needsApacheLogin()) coreSettings.put("sasl.mechanism.class", new ApacheSasl(settings, host));
    }

    /** The settings for the core, with bridges in place of the plug-ins that it has to call. */
    Map<String, Object> coreSettings() {
        return coreSettings;
    }

    Serializer<K> keySerializer() {
        return keySerializer;
    }

    Serializer<V> valueSerializer() {
        return valueSerializer;
    }

    boolean hasPartitioner() {
        return hasPartitioner;
    }

    Interceptors<K, V> interceptors() {
        return interceptors;
    }

    @SuppressWarnings("unchecked") // a class's name says nothing of T; a mismatch shows at the first send
    private <T> Serializer<T> serializer(String setting, @Nullable Serializer<T> passed, boolean isKey) {
        Serializer<T> serializer =
                passed != null ? passed : settings.config().getConfiguredInstance(setting, Serializer.class);
        if (serializer == null) {
            throw new ConfigException(setting, null, "name a class, or pass a serializer to the constructor");
        }
        if (passed != null && settings.hasFallback()) host.closeLaterIfStarted(serializer);
        else host.closeLater(serializer);
        if (passed == null) serializer.configure(settings.forPlugins(), isKey);
        host.introduce(serializer, setting);
        return serializer;
    }

    /** Returns false if the built-in rules apply. */
    private boolean openPartitioner() {
        String setting = ProducerConfig.PARTITIONER_CLASS_CONFIG;
        Class<?> named = settings.config().getClass(setting);
        if (named == null || named.getName().equals(OLD_DEFAULT)) return false;
        if (named.getName().equals(OLD_STICKY)) {
            coreSettings.put(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG, true);
            return false;
        }
        Partitioner opened = settings.config().getConfiguredInstance(setting, Partitioner.class, settings.forPlugins());
        host.closeLater(opened);
        host.introduce(opened, setting);
        coreSettings.put(setting, new PartitionerBridge(opened, false));
        return true;
    }

    @SuppressWarnings("unchecked") // as for serializers
    private Interceptors<K, V> openInterceptors() {
        String setting = ProducerConfig.INTERCEPTOR_CLASSES_CONFIG;
        List<ProducerInterceptor<K, V>> chain = new ArrayList<>();
        List<?> named = settings.config().getList(setting); // names or classes
        for (Object each : named == null ? List.of() : named) {
            Class<?> type = interceptorClass(each);
            ProducerInterceptor<K, V> interceptor = io.sluice.producer.ProducerInterceptor.class.isAssignableFrom(type)
                    ? new SluiceInterceptorBridge<K, V>(
                            instantiate(setting, type, io.sluice.producer.ProducerInterceptor.class))
                    : instantiate(setting, type, ProducerInterceptor.class);
            host.closeLater(interceptor);
            interceptor.configure(settings.forPlugins());
            host.introduce(interceptor, setting);
            chain.add(interceptor);
        }
        return new Interceptors<>(chain);
    }

    private static Class<?> interceptorClass(Object named) {
        // Under the Java agent, the application's class loader cannot see Sluice's stock interceptors.
        if (named instanceof String name && name.startsWith("io.sluice.producer.interceptors.")) {
            try {
                return Class.forName(name);
            } catch (ClassNotFoundException misspelt) {
                throw new ConfigException(
                        ProducerConfig.INTERCEPTOR_CLASSES_CONFIG, name, "Sluice has no such interceptor");
            }
        }
        return (Class<?>) ConfigDef.parseType(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG, named, ConfigDef.Type.CLASS);
    }

    private void openEngineFactory() {
        String setting = SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG;
        Class<?> named = settings.config().getClass(setting);
        SslEngineFactory factory = instantiate(setting, named, SslEngineFactory.class);
        host.closeLater(factory);
        factory.configure(settings.forSecurityPlugins());

        String hostCheck = SslConfigs.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG;
        coreSettings.put(
                "ssl.context",
                new EngineFactoryContext(factory, settings.config().getString(hostCheck)));
    }

    private void installSecurityProviders() {
        AbstractConfig config = settings.config();
        String named = config.getString(ProducerConfig.SECURITY_PROVIDERS_CONFIG);
        if (named == null || named.isEmpty()) return;
        int position = 1;
        for (SecurityProviderCreator creator : config.getConfiguredInstances(
                List.of(named.split("\\s*,\\s*")), SecurityProviderCreator.class, Map.of())) {
            Security.insertProviderAt(creator.getProvider(), position++);
        }
    }
}
