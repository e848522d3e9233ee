package io.sluice.producer.internal.config;

import java.util.List;

/** The user's own code. Read through {@link Plugins}. */
final class PluginSettings {
    static final Section ROWS = new Section("Plug-ins");

    static final Setting<Object> KEY_SERIALIZER = ROWS.honoured(
            "key.serializer",
            Type.PLUGIN,
            null,
            "The `Serializer` for keys. Required unless one is passed to the constructor.");
    static final Setting<Object> VALUE_SERIALIZER = ROWS.honoured(
            "value.serializer",
            Type.PLUGIN,
            null,
            "The `Serializer` for values. Required unless one is passed to the constructor.");
    static final Setting<List<Object>> INTERCEPTOR_CLASSES = ROWS.honoured(
            "interceptor.classes",
            Type.PLUGINS,
            List.of(),
            "`ProducerInterceptor`s, in the order in which they see each record.");

    static {
        // These are read from the originals, by the stock serializers and by Placeholders.
        ROWS.honoured(
                "serializer.encoding",
                Type.TEXT,
                "UTF-8",
                "The character set of a `StringSerializer` or `UUIDSerializer` that is named in a setting.");
        ROWS.honoured("key.serializer.encoding", Type.TEXT, null, "The same, for keys only.");
        ROWS.honoured("value.serializer.encoding", Type.TEXT, null, "The same, for values only.");
        ROWS.honoured(
                "config.providers",
                Type.LIST,
                List.of(),
                "Aliases of the [providers](#values-from-files-and-the-environment) that fill in `${alias:...}`.");
    }

    private PluginSettings() {}
}
