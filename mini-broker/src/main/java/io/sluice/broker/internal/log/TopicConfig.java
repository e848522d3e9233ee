package io.sluice.broker.internal.log;

import io.sluice.compression.internal.Codec;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Checked values for every {@link TopicSetting}: some of its own, the rest inherited. Immutable. */
public final class TopicConfig {
    /** The built-in defaults. */
    public static final TopicConfig DEFAULTS = defaults();

    private final @Nullable TopicConfig parent;
    private final Map<String, String> own;
    private final Map<TopicSetting, Long> values;

    private TopicConfig(@Nullable TopicConfig parent, Map<String, String> own, Map<TopicSetting, Long> values) {
        this.parent = parent;
        this.own = own;
        this.values = values;
    }

    private static TopicConfig defaults() {
        Map<TopicSetting, Long> values = new EnumMap<>(TopicSetting.class);
        for (TopicSetting setting : TopicSetting.values()) {
            values.put(setting, setting.parse(setting.defaultValue()));
        }
        return new TopicConfig(null, Map.of(), values);
    }

    /** A configuration with the given settings as its own, which inherits all others from this one. */
    public TopicConfig overriddenBy(Map<String, String> settings) {
        Map<String, String> sorted = new TreeMap<>(settings);
        Map<TopicSetting, Long> parsed = new EnumMap<>(values);
        sorted.forEach((key, value) -> {
            TopicSetting setting = TopicSetting.named(key);
            parsed.put(setting, setting.parse(value));
        });
        TopicConfig config = new TopicConfig(this, Collections.unmodifiableMap(sorted), parsed);
        SettingConflicts.check(config);
        return config;
    }

    /** The configuration that follows when a topic's own settings are replaced by these. */
    public TopicConfig changedTo(Map<String, String> settings) {
        TopicConfig changed = Objects.requireNonNull(parent).overriddenBy(settings);
        SettingConflicts.checkChange(this, changed);
        return changed;
    }

    /** The settings that are not inherited. */
    public Map<String, String> own() {
        return own;
    }

    public String text(TopicSetting setting) {
        String value = own.get(setting.key());
        if (value != null) return value.strip();
        return parent == null ? setting.defaultValue() : parent.text(setting);
    }

    public long get(TopicSetting setting) {
        return Objects.requireNonNull(values.get(setting));
    }

    /** The codec in which batches are stored, or null if they stay as their producer sent them. */
    public @Nullable Codec codec() {
        return Codec.forId((int) get(TopicSetting.COMPRESSION_TYPE));
    }

    public boolean compacts() {
        return (get(TopicSetting.CLEANUP_POLICY) & TopicSetting.COMPACT) != 0;
    }

    public boolean deletes() {
        return (get(TopicSetting.CLEANUP_POLICY) & TopicSetting.DELETE) != 0;
    }

    public boolean usesLogAppendTime() {
        return get(TopicSetting.MESSAGE_TIMESTAMP_TYPE) == 1;
    }

    public boolean allowsUncleanElection() {
        return isOn(TopicSetting.UNCLEAN_LEADER_ELECTION_ENABLE);
    }

    boolean isOn(TopicSetting flag) {
        return get(flag) == 1;
    }
}
