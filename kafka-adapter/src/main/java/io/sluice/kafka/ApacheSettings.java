package io.sluice.kafka;

import static io.sluice.producer.ProducerConfig.BOOTSTRAP_RESOLVE_TIMEOUT_MS_CONFIG;

import io.sluice.kafka.internal.AgentAccess;
import io.sluice.kafka.internal.SettingsVerdict;
import io.sluice.producer.internal.pipeline.Wait;
import io.sluice.producer.internal.preflight.AdapterShare;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * The settings as Apache's parser sees them, config providers applied. Plug-ins are configured from this view, and the
 * core from {@link #forCore}.
 */
final class ApacheSettings {
    private static final AtomicInteger UNNAMED_PRODUCERS = new AtomicInteger();

    private final AbstractConfig config;
    private final String clientId;
    private final @Nullable Object agent;

    ApacheSettings(Map<String, Object> given, @Nullable Serializer<?> key, @Nullable Serializer<?> value) {
        Map<String, Object> all = new HashMap<>(given);
        agent = all.remove(AgentAccess.SETTING);
        if (key != null) all.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, key.getClass());
        if (value != null) all.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, value.getClass());
        // Not ProducerConfig itself, which would log Apache's defaults as if they were in force.
        config = new AbstractConfig(ProducerConfig.configDef(), all, false);
        clientId = chooseClientId();
    }

    AbstractConfig config() {
        return config;
    }

    /** What the {@code send} of this release of Apache's client waits for, under these settings. */
    Wait sendWait() {
        return "rebootstrap".equalsIgnoreCase(String.valueOf(config.values().get("metadata.recovery.strategy")))
                ? Wait.FOR_CLUSTER_PARTITION_AND_MEMORY
                : Wait.FOR_PARTITION_AND_MEMORY;
    }

    String clientId() {
        return clientId;
    }

    /** If so, a constructor that fails must leave the serializers that it was passed open. */
    boolean hasFallback() {
        return agent != null;
    }

    /** Makes the access only if the Java agent has asked for it. */
    @SuppressWarnings("unchecked") // the agent passes a consumer of any AgentAccess
    void tellAgent(Supplier<AgentAccess<?, ?>> access) {
        if (agent != null) ((Consumer<AgentAccess<?, ?>>) agent).accept(access.get());
    }

    /** {@code retry.backoff.ms}, but no longer than its default or than {@code max.block.ms}. */
    long fencingPauseMillis() {
        long backoffMillis = config.getLong(ProducerConfig.RETRY_BACKOFF_MS_CONFIG);
        return Math.min(Math.min(backoffMillis, 100), config.getLong(ProducerConfig.MAX_BLOCK_MS_CONFIG));
    }

    /** What serializers, partitioners and interceptors are configured with. */
    Map<String, Object> forPlugins() {
        return config.originals(Map.of(ProducerConfig.CLIENT_ID_CONFIG, clientId));
    }

    /** What SASL and TLS plug-ins are configured with: parsed values, defaults included, and the unknown keys. */
    Map<String, Object> forSecurityPlugins() {
        Map<String, Object> settings = new HashMap<>(config.originals());
        settings.putAll(config.values());
        settings.put(ProducerConfig.CLIENT_ID_CONFIG, clientId);
        return settings;
    }

    boolean needsApacheLogin() {
        return AdapterShare.needsApacheLogin(SettingsVerdict.plain(config.originals()));
    }

    boolean needsEngineFactory() {
        return AdapterShare.needsEngineFactory(config.originals());
    }

    /** A new map of only what was given, so that Sluice's defaults apply to the rest. */
    Map<String, Object> forCore() {
        Map<String, Object> settings = AdapterShare.leftToCore(SettingsVerdict.plain(forPlugins()));
        // In kafka-clients 3 an abort renews an expired transactional.id; 4.0 made that fatal.
        if (settings.get(ProducerConfig.TRANSACTIONAL_ID_CONFIG) != null && isKafkaClients3()) {
            settings.putIfAbsent("transactional.id.renew.expired", true);
        }
        return settings;
    }

    /**
     * Throws as Apache's constructor does if no bootstrap name resolves. Kafka Connect never times a send out, so a task
     * with a misspelt address would otherwise stay in the state RUNNING for ever, and write nothing.
     */
    void checkBootstrapResolves() {
        Object laterFor = config.originals().getOrDefault(BOOTSTRAP_RESOLVE_TIMEOUT_MS_CONFIG, 0);
        if ((long) ConfigDef.parseType(BOOTSTRAP_RESOLVE_TIMEOUT_MS_CONFIG, laterFor, ConfigDef.Type.LONG) > 0) return;
        List<String> addresses = config.getList(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG);
        for (String address : addresses) {
            String host = Utils.getHost(address);
            if (host != null && !new InetSocketAddress(host, 0).isUnresolved()) return;
        }
        throw new ConfigException("No resolvable bootstrap urls given in bootstrap.servers " + addresses
                + "; check the names," + " or set " + BOOTSTRAP_RESOLVE_TIMEOUT_MS_CONFIG
                + " to have them looked up in the background");
    }

    /** 4.0 dropped the form of {@code sendOffsetsToTransaction} that takes a group's id. */
    private static boolean isKafkaClients3() {
        try {
            Producer.class.getMethod("sendOffsetsToTransaction", Map.class, String.class);
            return true;
        } catch (NoSuchMethodException newer) {
            return false;
        }
    }

    private String chooseClientId() {
        String chosen = config.getString(ProducerConfig.CLIENT_ID_CONFIG);
        if (chosen != null && !chosen.isEmpty()) return chosen;
        String transactionalId = config.getString(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        // Apache's producers in this JVM count from 1 too, and would take each other's MBeans if the ids met.
        return "producer-"
                + (transactionalId != null ? transactionalId : "sluice-" + UNNAMED_PRODUCERS.incrementAndGet());
    }
}
