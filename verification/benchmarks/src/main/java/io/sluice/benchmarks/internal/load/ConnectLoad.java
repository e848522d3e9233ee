package io.sluice.benchmarks.internal.load;

import io.sluice.realkafka.internal.Ports;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Properties;

/** A standalone Kafka Connect worker, whose file source follows a growing file. */
final class ConnectLoad extends PipelineLoad {
    private static final String STRINGS = "org.apache.kafka.connect.storage.StringConverter";

    private final Path lines = Files.createFile(folder.resolve("lines.txt"));

    ConnectLoad(Workload workload) throws IOException {
        super(workload);
        String worker = write(
                "worker.properties",
                Map.of(
                        "bootstrap.servers",
                        workload.bootstrapServers(),
                        "listeners",
                        "http://" + Ports.HOST + ":" + Ports.free(),
                        "key.converter",
                        STRINGS,
                        "value.converter",
                        STRINGS,
                        "plugin.discovery",
                        "service_load",
                        "offset.storage.file.filename",
                        folder.resolve("offsets").toString()));
        String source = write(
                "source.properties",
                Map.of(
                        "name",
                        "lines",
                        "connector.class",
                        "FileStreamSource",
                        "file",
                        lines.toString(),
                        "topic",
                        output));
        start(FrameworkApps.classPathOf("connect"), "org.apache.kafka.connect.cli.ConnectStandalone", worker, source);
    }

    @Override
    void feed(int records) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(lines, StandardOpenOption.APPEND))) {
            for (int record = 0; record < records; record++) {
                out.write(payloads.value(record));
                out.write('\n');
            }
        }
    }

    private String write(String name, Map<String, String> settings) throws IOException {
        Properties properties = new Properties();
        properties.putAll(settings);
        try (OutputStream out = Files.newOutputStream(folder.resolve(name))) {
            properties.store(out, null);
        }
        return folder.resolve(name).toString();
    }
}
