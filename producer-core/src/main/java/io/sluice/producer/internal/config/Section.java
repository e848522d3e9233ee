package io.sluice.producer.internal.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows on one subject, in the order in which the reference page lists them. Filled only by class initialisers. */
final class Section {
    private final String title;
    private final List<Setting<?>> settings = new ArrayList<>();
    private final Map<String, Setting<?>> aliases = new LinkedHashMap<>();

    Section(String title) {
        this.title = title;
    }

    <T> Setting<T> honoured(String name, Type<T> type, @Nullable T defaultValue, String meaning) {
        return add(new Setting<>(name, type, defaultValue, Setting.Support.HONOURED, meaning));
    }

    <T> Setting<T> noEffect(String name, Type<T> type, String why) {
        return add(new Setting<>(name, type, null, Setting.Support.NO_EFFECT, why));
    }

    /** Refuses every value but {@code tolerated}, which is Apache's default. */
    <T> Setting<T> refused(String name, Type<T> type, @Nullable T tolerated, String cure) {
        return add(new Setting<>(name, type, tolerated, Setting.Support.REFUSED, cure));
    }

    /** Accepts librdkafka's name for a setting of the same meaning. */
    void alias(String otherName, Setting<?> setting) {
        aliases.put(otherName, setting);
    }

    private <T> Setting<T> add(Setting<T> setting) {
        settings.add(setting);
        return setting;
    }

    String title() {
        return title;
    }

    List<Setting<?>> settings() {
        return settings;
    }

    Map<String, Setting<?>> aliases() {
        return aliases;
    }
}
