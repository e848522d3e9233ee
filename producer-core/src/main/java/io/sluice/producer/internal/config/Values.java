package io.sluice.producer.internal.config;

import io.sluice.producer.ConfigException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The parsed values that were given for the whole producer, or for one topic on top of those. */
final class Values {
    private final Map<Setting<?>, Object> parsed = new HashMap<>();
    private final Map<Setting<?>, String> keys = new HashMap<>();
    private final @Nullable Values fallback;
    private final List<ConfigException> refusals;

    /** For the whole producer. */
    Values(List<ConfigException> refusals) {
        this.fallback = null;
        this.refusals = refusals;
    }

    /** For one topic. */
    Values(Values fallback) {
        this.fallback = fallback;
        this.refusals = fallback.refusals;
    }

    /** Notes a refusal and lets the checks go on, so that all refusals can be listed together. */
    void refuse(ConfigException refusal) {
        refusals.add(refusal);
    }

    /**
     * Parses and keeps one value.
     *
     * @param key the setting as the user spelt it
     * @param written what the user wrote, which is all that a message may show: a provider may have put a secret in {@code given}
     */
    void put(Setting<?> setting, String key, Object given, Object written) {
        if (!setting.type().isSecret() && given instanceof String text) requireNoSecretIn(key, text);
        Object value = parse(setting.type(), key, given, written);
        if (value == null) return;
        if (setting.support() == Setting.Support.REFUSED && !nameOrSelf(value).equals(setting.defaultValue())) {
            throw new ConfigException(key + " is not supported. " + setting.meaning());
        }
        Object earlier = parsed.put(setting, value);
        String earlierKey = keys.put(setting, key);
        if (earlier != null && !earlier.equals(value)) {
            throw new ConfigException(
                    earlierKey + " and " + key + " are the same setting but have different values; remove one");
        }
    }

    /** Where two lines have run together, the second would appear in every message that quotes the first. */
    private static void requireNoSecretIn(String key, String text) {
        if (text.indexOf('=') < 0) return;
        String plain = text.toLowerCase(Locale.ROOT).replace(" ", "");
        for (String name : SettingTable.names()) {
            if (plain.contains(name + "=")
                    && Objects.requireNonNull(SettingTable.find(name)).type().isSecret()) {
                throw new ConfigException("The value of " + Printable.of(key) + " runs on into " + name
                        + ". Give each setting a line of its own, and end a line with \\ only to continue it");
            }
        }
    }

    private static @Nullable Object parse(Type<?> type, String key, Object given, Object written) {
        Object stripped = given instanceof String text ? text.strip() : given;
        if ("".equals(stripped) && !type.acceptsEmpty()) return null;
        try {
            return type.parse(stripped);
        } catch (IllegalArgumentException notAccepted) {
            // Not kept as the cause: its message may quote the value. An @ may be that of user:password@host.
            boolean hidden = type.isSecret() || written.toString().contains("@");
            throw new ConfigException(key, hidden ? "[hidden]" : Printable.of(written), "expected " + type.allowed());
        }
    }

    static Object nameOrSelf(Object value) {
        return value instanceof Class<?> type ? type.getName() : value;
    }

    /** Puts a value in force that follows from other settings. Whether the setting counts as set does not change. */
    <T> void derive(Setting<T> setting, T value) {
        parsed.put(setting, value);
    }

    boolean isSet(Setting<?> setting) {
        return keys.containsKey(setting) || (fallback != null && fallback.isSet(setting));
    }

    /** The key under which the value in force was given. */
    String keyOf(Setting<?> setting) {
        return keys.getOrDefault(setting, fallback == null ? setting.name() : fallback.keyOf(setting));
    }

    @SuppressWarnings("unchecked") // put() stores only what the setting's own type has parsed
    <T> @Nullable T orNull(Setting<T> setting) {
        T value = (T) parsed.get(setting);
        if (value != null) return value;
        return fallback == null ? setting.defaultValue() : fallback.orNull(setting);
    }

    <T> T get(Setting<T> setting) {
        T value = orNull(setting);
        if (value == null) throw notSet(setting);
        return value;
    }

    static ConfigException notSet(Setting<?> setting) {
        return new ConfigException(
                setting.name() + " is not set: expected " + setting.type().allowed());
    }
}
