package io.sluice.cli.internal.common;

import io.sluice.producer.ProducerConfig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where the cluster is and how to talk to it, in every tool's spelling. */
public final class ClientOptions {
    private static final String BOOTSTRAP = ProducerConfig.BOOTSTRAP_SERVERS_CONFIG;

    /** librdkafka lets these be written after {@code topic.}, meaning every topic. */
    private static final Set<String> KCAT_TOPIC_SETTINGS = Set.of(
            "acks",
            "request.required.acks",
            "request.timeout.ms",
            "message.timeout.ms",
            "delivery.timeout.ms",
            "compression.codec",
            "compression.type",
            "partitioner");

    /** librdkafka's names. They are translated here so that a later spelling overrides an earlier one. */
    private static final Map<String, String> KCAT_NAMES = Map.of(
            "metadata.broker.list", BOOTSTRAP,
            "compression.codec", "compression.type",
            "request.required.acks", "acks",
            "queue.buffering.max.ms", "linger.ms",
            "message.send.max.retries", "retries");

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
    public Map<String, Object> settings() {
        return settings(List.of());
    }

    /** The same, with further {@code NAME=VALUE} pairs. */
    public Map<String, Object> settings(List<String> further) {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("client.id", "sluice");
        settings.put("metric.reporters", ""); // JMX is slow to start, and nobody watches a command through it
        for (Path file : files) {
            Properties loaded = ProducerConfig.load(file);
            for (String name : loaded.stringPropertyNames()) put(settings, name, loaded.getProperty(name));
        }
        putAll(settings, properties);
        putAll(settings, further);
        if (bootstrapServers != null) settings.put(BOOTSTRAP, bootstrapServers);
        // A file that was meant to name the cluster must not lead to a run on the embedded broker.
        UsageException.require(
                files.isEmpty() || hasAddress(settings),
                "No address: give -b HOST:PORT, or put bootstrap.servers in the settings file");
        return settings;
    }

    public static boolean hasAddress(Map<String, Object> settings) {
        return settings.containsKey(BOOTSTRAP);
    }

    private static void putAll(Map<String, Object> settings, List<String> assignments) {
        for (String assignment : assignments) {
            int equals = assignment.indexOf('=');
            // It is not quoted, since it may be the loose half of a password.
            UsageException.require(equals > 0, "A producer setting lacks its name or its =; write NAME=VALUE");
            put(settings, assignment.substring(0, equals), assignment.substring(equals + 1));
        }
    }

    private static void put(Map<String, Object> settings, String written, String value) {
        String name = written.strip();
        if (name.equalsIgnoreCase(BOOTSTRAP)) name = BOOTSTRAP;
        if (name.startsWith("topic.") && KCAT_TOPIC_SETTINGS.contains(name.substring("topic.".length()))) {
            name = name.substring("topic.".length());
        }
        if (name.equals("partitioner")) {
            UsageException.require(
                    value.strip().equals("murmur2_random"),
                    "Of librdkafka's partitioners there is only murmur2_random, which is the default; remove the setting partitioner");
        } else {
            settings.put(KCAT_NAMES.getOrDefault(name, name), value);
        }
    }
}
