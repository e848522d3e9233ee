package io.sluice.producer.internal.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every setting there is. */
final class SettingTable {
    static final List<Section> SECTIONS = List.of(
            ConnectionSettings.ROWS,
            DeliverySettings.ROWS,
            BatchSettings.ROWS,
            SpoolSettings.ROWS,
            RoutingSettings.ROWS,
            PluginSettings.ROWS,
            MetricSettings.ROWS,
            SecuritySettings.ROWS);

    /** Those that {@code topic.<name>.<setting>} can override. */
    static final List<Setting<?>> PER_TOPIC = List.of(
            BatchSettings.BATCH_SIZE,
            BatchSettings.LINGER_MS,
            BatchSettings.COMPRESSION_TYPE,
            BatchSettings.COMPRESSION_GZIP_LEVEL,
            BatchSettings.COMPRESSION_LZ4_LEVEL,
            BatchSettings.COMPRESSION_ZSTD_LEVEL,
            DeliverySettings.DELIVERY_TIMEOUT_MS,
            RoutingSettings.KEY_PARTITIONS,
            SpoolSettings.SPOOL_BYPASS);

    private static final Map<String, Setting<?>> BY_NAME = new LinkedHashMap<>();

    static {
        for (Section section : SECTIONS) {
            for (Setting<?> setting : section.settings()) BY_NAME.put(setting.name(), setting);
            BY_NAME.putAll(section.aliases());
        }
    }

    private SettingTable() {}

    /** Finds a setting by its name or an alias, in any letter case. */
    static @Nullable Setting<?> find(String name) {
        return BY_NAME.get(name.toLowerCase(Locale.ROOT));
    }

    /** Names and aliases. */
    static Set<String> names() {
        return BY_NAME.keySet();
    }
}
