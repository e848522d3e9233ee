package io.sluice.producer.internal.config;

import io.sluice.producer.ConfigException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLogger;

/** One producer's settings, parsed and checked. Immutable. */
public final class Settings {
    /** Thirty years stand for "never", so that several durations can be added as nanoseconds without overflow. */
    static final long FOREVER_MILLIS = 30L * 365 * 24 * 60 * 60 * 1000;

    private static final Logger LOG = LoggerFactory.getLogger(Settings.class);
    private static final AtomicInteger UNNAMED_PRODUCERS = new AtomicInteger();

    private final List<ConfigException> refusals = new ArrayList<>();
    private final Values values = new Values(refusals);
    private final Map<String, Object> originals = new LinkedHashMap<>();
    private final Map<String, TopicSettings> overridden = new HashMap<>();
    private final TopicSettings topicDefaults;
    private final String clientId;
    private final boolean idempotent;

    /**
     * Parses and checks, and logs whatever is suspicious. A null value counts as not set.
     *
     * @throws ConfigException naming the first setting that is wrong
     */
    public static Settings parse(Map<String, ?> given) {
        Settings settings = new Settings(given, LOG);
        if (!settings.refusals.isEmpty()) throw settings.refusals.get(0);
        settings.warnWithoutIdempotence();
        return settings;
    }

    /**
     * Parses and checks in silence, and reports every refusal instead of throwing the first. In the result a refused
     * value counts as not set, so it is fit only for further checks.
     */
    public static Settings review(Map<String, ?> given, Consumer<ConfigException> onRefusal) {
        Settings settings = new Settings(given, NOPLogger.NOP_LOGGER);
        settings.refusals.forEach(onRefusal);
        return settings;
    }

    /** The entries of {@code properties}, with its defaults and its values that are not text. */
    public static Map<String, Object> toMap(Properties properties) {
        Map<String, Object> map = new HashMap<>();
        for (String key : properties.stringPropertyNames()) map.put(key, properties.getProperty(key));
        for (Map.Entry<Object, Object> entry : properties.entrySet()) {
            if (!(entry.getKey() instanceof String key)) {
                throw new ConfigException("A setting's name must be a String, but one is a "
                        + entry.getKey().getClass().getName());
            }
            map.put(key, entry.getValue());
        }
        return map;
    }

    /** The name under which a setting is documented, for any of its spellings. Other keys are returned as they are. */
    public static String standardName(String key) {
        Setting<?> setting = SettingTable.find(key);
        return setting == null ? key : setting.name();
    }

    private Settings(Map<String, ?> given, Logger log) {
        Map<String, Values> byTopic = new HashMap<>();
        UnknownKeys.report(acceptAll(given, byTopic), log);
        SpoolSettings.apply(values, log);
        CrossChecks.check(values);
        DependentDefaults.apply(values, log);
        topicDefaults = TopicSettings.of(values);
        for (Map.Entry<String, Values> topic : byTopic.entrySet()) {
            overridden.put(topic.getKey(), TopicSettings.of(topic.getValue()));
        }
        clientId = chooseClientId();
        originals.put(ConnectionSettings.CLIENT_ID.name(), clientId);
        idempotent = CrossChecks.idempotenceObstacle(values) == null;
    }

    private void warnWithoutIdempotence() {
        if (idempotent) return;
        LOG.warn(
                "[{}] Idempotence is off because of {}: records may be lost, duplicated or reordered when a broker fails",
                Printable.of(clientId),
                CrossChecks.idempotenceObstacle(values));
    }

    /** Returns the keys that are no settings. */
    private List<String> acceptAll(Map<String, ?> given, Map<String, Values> byTopic) {
        List<String> unknownKeys = new ArrayList<>();
        Placeholders placeholders = new Placeholders(given, refusals);
        boolean isAddressRefused = false;
        for (Map.Entry<String, ?> entry : given.entrySet()) {
            if (entry.getKey() == null) throw new ConfigException("A setting's name cannot be null");
            Object written = entry.getValue();
            if (written == null) continue;
            String key = entry.getKey().strip();
            try {
                if (!accept(key, placeholders.fill(key, written), written, byTopic)) unknownKeys.add(key);
            } catch (ConfigException refusal) {
                refusals.add(refusal);
                isAddressRefused |= ConnectionSettings.BOOTSTRAP_SERVERS.equals(SettingTable.find(key));
            }
        }
        if (!isAddressRefused && !values.isSet(ConnectionSettings.BOOTSTRAP_SERVERS)) {
            refusals.add(Values.notSet(ConnectionSettings.BOOTSTRAP_SERVERS));
        }
        return unknownKeys;
    }

    /** Returns whether the key is a setting. */
    private boolean accept(String key, Object value, Object written, Map<String, Values> byTopic) {
        Setting<?> setting = SettingTable.find(key);
        originals.put(key, value);
        if (setting != null) {
            values.put(setting, key, value, written);
            originals.put(setting.name(), value);
            return true;
        }
        TopicKey topicKey = TopicKey.parse(key);
        if (topicKey != null) {
            byTopic.computeIfAbsent(topicKey.topic(), topic -> new Values(values))
                    .put(topicKey.setting(), key, value, written);
        }
        return topicKey != null;
    }

    private String chooseClientId() {
        String chosen = values.orNull(ConnectionSettings.CLIENT_ID);
        if (chosen != null) return chosen;
        String transactionalId = values.orNull(DeliverySettings.TRANSACTIONAL_ID);
        return "producer-"
                .concat(
                        transactionalId != null
                                ? transactionalId
                                : Integer.toString(UNNAMED_PRODUCERS.incrementAndGet()));
    }

    /**
     * The value given, else the default.
     *
     * @throws ConfigException if there is neither
     */
    public <T> T get(Setting<T> setting) {
        return values.get(setting);
    }

    /** The value given, else the default, else null. */
    public <T> @Nullable T orNull(Setting<T> setting) {
        return values.orNull(setting);
    }

    /** Whether the user gave a value. */
    public boolean isSet(Setting<?> setting) {
        return values.isSet(setting);
    }

    /** A setting in milliseconds, as nanoseconds. Thirty years is the most, and also what -1 gives. */
    public long nanos(Setting<? extends Number> millis) {
        return toNanos(get(millis).longValue());
    }

    static long toNanos(long millis) {
        return TimeUnit.MILLISECONDS.toNanos(millis < 0 ? FOREVER_MILLIS : Math.min(millis, FOREVER_MILLIS));
    }

    /** Whether a topic's batch size is the user's choice, or Apache's, rather than our large default. */
    public boolean batchSizeIsSet(TopicSettings topic) {
        return isSet(BatchSettings.BATCH_SIZE) || topic.batchBytes() != get(BatchSettings.BATCH_SIZE);
    }

    /** Topics without overrides share one instance. */
    public TopicSettings forTopic(String topic) {
        return overridden.getOrDefault(topic, topicDefaults);
    }

    /** What plug-ins are configured with: all that was given, placeholders filled in, and the client id. It holds secrets. */
    public Map<String, Object> originals() {
        return Collections.unmodifiableMap(originals);
    }

    /** The one given, or else the one generated. */
    public String clientId() {
        return clientId;
    }

    /** Unresolved, without duplicates, never empty. */
    public List<InetSocketAddress> bootstrapAddresses() {
        return get(ConnectionSettings.BOOTSTRAP_SERVERS);
    }

    public boolean idempotent() {
        return idempotent;
    }

    /** As on the wire: -1, 0 or 1. */
    public short acks() {
        String acks = get(DeliverySettings.ACKS);
        return acks.equals("all") ? -1 : Short.parseShort(acks);
    }

    /** Names only, since a provider can put a secret in any value. */
    @Override
    public String toString() {
        return "Settings"
                + SettingTable.names().stream().filter(originals::containsKey).toList();
    }
}
