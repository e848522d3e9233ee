package io.sluice.frameworks;

import static io.sluice.frameworks.Program.AGENT;
import static io.sluice.frameworks.WatchedKafka.SLUICE;
import static io.sluice.frameworks.WatchedKafka.address;
import static io.sluice.frameworks.WatchedKafka.assertWriter;
import static io.sluice.frameworks.WatchedKafka.committedValues;
import static io.sluice.frameworks.WatchedKafka.topics;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.sluice.realkafka.internal.Ports;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka Connect and MirrorMaker 2, as their scripts start them, with the agent among the JVM's options. */
class ConnectTest {
    private static final String CONNECT = "org.apache.kafka.connect.";

    private final String topic = WatchedKafka.newTopic("lines");
    private final List<String> classPath = new ArrayList<>();
    private final List<String> lines = new ArrayList<>();

    @TempDir
    Path folder;

    /** The file connector gets a class loader of its own, as an installed plug-in does. */
    @BeforeEach
    void installPlugIn() throws IOException {
        Path plugIns = Files.createDirectory(folder.resolve("plug-ins"));
        for (String jar : Program.classPathOf("connect").split(File.pathSeparator)) {
            if (jar.contains("connect-file")) Files.copy(Path.of(jar), plugIns.resolve("connect-file.jar"));
            else classPath.add(jar);
        }
    }

    @Test
    void aStandaloneWorkerCopiesAFile() throws Exception {
        appendLines(1000);
        Map<String, String> settings = worker();
        settings.put("offset.storage.file.filename", folder.resolve("offsets").toString());

        try (Program worker = start("cli.ConnectStandalone", file(settings), file(fileSource()))) {
            worker.await("the file is copied", () -> committedValues(topic).size() >= lines.size());
            assertThat(worker.output()).contains("Switched connector-producer-lines-0 to Sluice");
        }

        assertThat(committedValues(topic)).isEqualTo(lines);
        assertWriter(topic, SLUICE);
    }

    @Test
    void aSpoolIsRefusedByName() throws Exception {
        appendLines(1);
        Map<String, String> settings = worker();
        settings.put("offset.storage.file.filename", folder.resolve("offsets").toString());
        settings.put("producer.spool.dir", folder.resolve("spool").toString());

        try (Program worker = start("cli.ConnectStandalone", file(settings), file(fileSource()))) {
            worker.await(
                    "the task fails", () -> worker.output().contains("spool.dir cannot be used under Kafka Connect"));
        }

        assertThat(committedValues(topic)).isEmpty();
    }

    @Test
    void aDistributedWorkerCopiesExactlyOnceThoughItIsKilled() throws Exception {
        Map<String, String> settings = worker();
        settings.put("group.id", topic);
        settings.put("exactly.once.source.support", "enabled");
        settings.put("producer.transaction.timeout.ms", "15000"); // the next worker waits for the killed one's
        settings.putAll(smallCluster());
        for (String store : List.of("config", "offset", "status")) {
            settings.put(store + ".storage.topic", topic + "-" + store);
        }
        Map<String, String> source = fileSource();
        source.put("exactly.once.support", "required");
        source.put("batch.size", "10");
        appendLines(5000);

        try (Program worker = start("cli.ConnectDistributed", file(settings))) {
            worker.await("the worker is ready", () -> worker.output().contains("Kafka Connect started"));
            worker.await("the connector is created", () -> create(settings.get("listeners"), source));
            worker.await(
                    "the copy has begun",
                    () -> topics().endOffsets(topic).values().stream().anyMatch(end -> end > 0));
        }
        try (Program worker = start("cli.ConnectDistributed", file(settings))) {
            worker.await("the copy has passed the old end of the file", () -> {
                appendLines(10); // the file source hands over what it has read only while there is more to read
                return committedValues(topic).size() > 5000;
            });
            assertThat(worker.output()).doesNotContain("Keeping Apache's producer");
            List<String> copied = committedValues(topic);
            assertThat(copied).isEqualTo(lines.subList(0, copied.size()));
        }

        for (String written : List.of(topic, topic + "-config", topic + "-offset", topic + "-status")) {
            assertWriter(written, SLUICE);
        }
    }

    /** The one broker plays both clusters; the copy's name has the source's in front. */
    @Test
    void mirrorMakerCopiesATopic() throws Exception {
        appendLines(1000);
        ToolsTest.consoleProducer(topic, List.of()).finish(String.join("\n", lines));
        String copy = "east." + topic;
        topics().create(List.of(copy), 1, Map.of("retention.ms", "600000"));
        Map<String, String> settings = new HashMap<>(smallCluster());
        settings.put("clusters", "east, west");
        settings.put("east.bootstrap.servers", address());
        settings.put("west.bootstrap.servers", address());
        settings.put("east->west.enabled", "true");
        settings.put("east->west.topics", topic);
        settings.put("west->east.emit.heartbeats.enabled", "false");
        settings.put("sync.topic.acls.enabled", "false");
        settings.put("west.plugin.discovery", "service_load");
        for (String kind : List.of("", "checkpoints.topic.", "heartbeats.topic.", "offset-syncs.topic.")) {
            settings.put(kind + "replication.factor", "1");
        }

        try (Program mirror = start("mirror.MirrorMaker", file(settings))) {
            mirror.await("the topic is copied", () -> committedValues(copy).size() >= lines.size());
            assertThat(mirror.output()).doesNotContain("Keeping Apache's producer");
        }

        assertThat(committedValues(copy)).isEqualTo(lines);
        assertWriter(copy, SLUICE);
    }

    private Map<String, String> worker() {
        return new HashMap<>(Map.of(
                "bootstrap.servers",
                address(),
                "listeners",
                "http://" + Ports.HOST + ":" + Ports.free(),
                "key.converter",
                CONNECT + "storage.StringConverter",
                "value.converter",
                CONNECT + "storage.StringConverter",
                "plugin.path",
                folder.resolve("plug-ins").toString(),
                "plugin.discovery",
                "service_load"));
    }

    /** For one broker, and so that a worker soon takes over from one that was killed. */
    private static Map<String, String> smallCluster() {
        return Map.of(
                "config.storage.replication.factor", "1",
                "offset.storage.replication.factor", "1",
                "status.storage.replication.factor", "1",
                "offset.storage.partitions", "1",
                "status.storage.partitions", "1",
                "session.timeout.ms", "6000",
                "heartbeat.interval.ms", "1000",
                "scheduled.rebalance.max.delay.ms", "0");
    }

    private Map<String, String> fileSource() {
        return new HashMap<>(Map.of(
                "name",
                "lines",
                "connector.class",
                CONNECT + "file.FileStreamSourceConnector",
                "file",
                folder.resolve("lines.txt").toString(),
                "topic",
                topic));
    }

    private void appendLines(int count) throws IOException {
        List<String> more = IntStream.range(lines.size(), lines.size() + count)
                .mapToObj(number -> "line " + number)
                .toList();
        Files.write(folder.resolve("lines.txt"), more, CREATE, APPEND);
        lines.addAll(more);
    }

    private static boolean create(String worker, Map<String, String> connector) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(worker + "/connectors/lines/config"))
                .header("Content-Type", "application/json")
                .PUT(BodyPublishers.ofString(new ObjectMapper().writeValueAsString(connector)))
                .build();
        return HttpClient.newHttpClient()
                        .send(request, BodyHandlers.discarding())
                        .statusCode()
                < 300;
    }

    private String file(Map<String, String> settings) throws IOException {
        Properties properties = new Properties();
        properties.putAll(settings);
        Path file = Files.createTempFile(folder, "settings", ".properties");
        try (var out = Files.newOutputStream(file)) {
            properties.store(out, null);
        }
        return file.toString();
    }

    private Program start(String mainClass, String... files) throws IOException {
        List<String> arguments =
                new ArrayList<>(List.of(AGENT, "-cp", String.join(File.pathSeparator, classPath), CONNECT + mainClass));
        arguments.addAll(List.of(files));
        return Program.java(mainClass, arguments);
    }
}
