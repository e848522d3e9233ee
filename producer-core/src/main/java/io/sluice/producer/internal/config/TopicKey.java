package io.sluice.producer.internal.config;

import io.sluice.producer.ConfigException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A key of the form {@code topic.<name>.<setting>}, taken apart. */
record TopicKey(String topic, Setting<?> setting) {
    static final String PREFIX = "topic.";
    private static final Pattern LEGAL_TOPIC = Pattern.compile("[a-zA-Z0-9._-]{1,249}");
    private static final int MAX_KEY_CHARACTERS = 1_000;

    /** Returns null if the key is not of that form. Names hold dots too, so the longest ending that is a setting wins. */
    static @Nullable TopicKey parse(String key) {
        if (!key.regionMatches(true, 0, PREFIX, 0, PREFIX.length()) || key.length() > MAX_KEY_CHARACTERS) return null;
        for (int dot = key.indexOf('.', PREFIX.length()); dot >= 0; dot = key.indexOf('.', dot + 1)) {
            Setting<?> setting = SettingTable.find(key.substring(dot + 1));
            if (setting == null) continue;
            String topic = key.substring(PREFIX.length(), dot);
            if (!SettingTable.PER_TOPIC.contains(setting)) {
                throw new ConfigException("%s: %s cannot be set for one topic; only these can: %s"
                        .formatted(Printable.of(key), setting, SettingTable.PER_TOPIC));
            }
            if (!LEGAL_TOPIC.matcher(topic).matches()) {
                throw new ConfigException(Printable.of(key)
                        + ": a topic's name is 1 to 249 letters, digits, dots, underscores and hyphens");
            }
            return new TopicKey(topic, setting);
        }
        return null;
    }
}
