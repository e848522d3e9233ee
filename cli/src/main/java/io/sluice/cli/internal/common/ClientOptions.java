package io.sluice.cli.internal.common;

import io.sluice.producer.ProducerConfig;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.SettingsFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where the cluster is and how to talk to it, in every tool's spelling. */
public final class ClientOptions {
    private static final String BOOTSTRAP = ProducerConfig.BOOTSTRAP_SERVERS_CONFIG;

    private static final String DELIVERY_TIMEOUT = ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG;

    @Option(
            names = {"-b", "--bootstrap-server", "--broker-list"},
            paramLabel = "HOST:PORT",
            description = "Brokers to start from, separated by commas.")
    @Nullable
    String bootstrapServers;

    @Option(
            names = {"-F", "--command-config", "--producer.config"},
            paramLabel = "FILE",
            description = "A properties file of producer settings.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = {"-X", "--command-property", "--producer-property"},
            paramLabel = "NAME=VALUE",
            description = "A producer setting, which overrides the file's.")
    List<String> properties = new ArrayList<>();

    /** What the user gave, as a map that the caller may add to. */
    public Map<String, Object> settings(Terminal terminal) {
        return settings(List.of(), terminal);
    }

    /** The same, with further {@code NAME=VALUE} pairs. */
    public Map<String, Object> settings(List<String> further, Terminal terminal) {
        Map<String, Object> settings = translated(further, terminal, refusal -> {
            throw refusal;
        });
        // A file that was meant to name the cluster must not lead to a run on the embedded broker.
        UsageException.require(
                files.isEmpty() || hasAddress(settings),
                "No address: give -b HOST:PORT, or put bootstrap.servers in the settings file");
        return settings;
    }

    /** Only what the user gave, with nothing translated, as an application would pass it to its producer. */
    public Map<String, Object> asWritten() {
        Map<String, Object> settings = new LinkedHashMap<>();
        for (Path file : files) settings.putAll(Settings.toMap(SettingsFile.load(file)));
        putAll(settings::put, properties);
        if (bootstrapServers != null) settings.put(BOOTSTRAP, bootstrapServers);
        return settings;
    }

    /** Goes on past a setting of librdkafka's that cannot be translated, unless {@code onRefusal} throws. */
    public Map<String, Object> translated(List<String> further, Terminal terminal, Consumer<UsageException> onRefusal) {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("client.id", "sluice");
        settings.put("metric.reporters", ""); // JMX is slow to start, and nobody watches a command through it
        KcatSettings translator = new KcatSettings(settings, onRefusal);
        for (Path file : files) putFile(translator, file, terminal);
        putAll(translator::put, properties);
        putAll(translator::put, further);
        if (bootstrapServers != null) translator.put(BOOTSTRAP, bootstrapServers);
        translator.finish(terminal);
        // A command waits for the cluster before its first record, so that wait is part of the record's time.
        Object deliveryMillis = find(settings, DELIVERY_TIMEOUT);
        if (deliveryMillis != null && deliveryMillis.toString().strip().matches("\\d{1,18}|\\$\\{.+}")) {
            settings.putIfAbsent(ProducerConfig.MAX_BLOCK_MS_CONFIG, deliveryMillis);
        }
        return settings;
    }

    public static boolean hasAddress(Map<String, Object> settings) {
        return find(settings, BOOTSTRAP) != null;
    }

    /** Replaces every spelling of the setting. The name stays as typed, so that an error quotes that. */
    public static void set(Map<String, Object> settings, String name, Object value) {
        String standard = Settings.standardName(name);
        settings.keySet().removeIf(other -> Settings.standardName(other).equals(standard));
        settings.put(name.equalsIgnoreCase(standard) ? standard : name, value);
    }

    /** The value under any spelling of this name. */
    public static @Nullable Object find(Map<String, Object> settings, String standardName) {
        for (Map.Entry<String, Object> entry : settings.entrySet()) {
            if (Settings.standardName(entry.getKey()).equals(standardName)) return entry.getValue();
        }
        return null;
    }

    private static void putFile(KcatSettings translator, Path file, Terminal terminal) {
        // It is read once, since it may be a pipe.
        String text = SettingsFile.readText(file);
        Properties loaded = SettingsFile.parse(file, text);
        for (String name : loaded.stringPropertyNames()) translator.put(name, loaded.getProperty(name));
        List<String> lines = text.lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i).strip().replace("\\\\", "");
            if (!line.startsWith("#") && line.matches(".*\\\\[\\w&&[^nrtfu]].*")) {
                terminal.complain(
                        file + ":" + (i + 1) + ": a \\ is dropped here, which kcat would keep; to keep it write \\\\");
            }
        }
    }

    private static void putAll(BiConsumer<String, String> settings, List<String> assignments) {
        for (String assignment : assignments) {
            int equals = assignment.indexOf('=');
            // It is not quoted, since it may be the second half of a password that contains a space.
            UsageException.require(equals > 0, "A producer setting lacks its name or its =; write NAME=VALUE");
            settings.accept(assignment.substring(0, equals), assignment.substring(equals + 1));
        }
    }
}
