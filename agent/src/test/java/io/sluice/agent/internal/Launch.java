package io.sluice.agent.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.slf4j.Logger;
import org.slf4j.simple.SimpleLogger;

/** A new JVM whose class path has a folder, these tests, kafka-clients and slf4j, and nothing that Sluice needs. */
final class Launch {
    private final Path folder;
    private final ProcessBuilder process = new ProcessBuilder(new ArrayList<>(List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC")));
    private final List<String> classPath = new ArrayList<>();
    private int status;

    Launch(Path folder) {
        this.folder = folder;
        classPath.add(folder.toString());
        withJarsOf(Shop.class, KafkaProducer.class, Logger.class, SimpleLogger.class);
    }

    /** Writes another vendor's agent. Its class comes from the class path, and its jar has only these empty entries. */
    static Path agentJar(Path folder, Class<?> premain, String... entries) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", premain.getName());
        manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
        Path jar = folder.resolve(premain.getSimpleName() + ".jar");
        try (var out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
            for (String entry : entries) out.putNextEntry(new JarEntry(entry));
        }
        return jar;
    }

    Launch option(String jvmOption) {
        process.command().add(jvmOption);
        return this;
    }

    Launch variable(String name, String value) {
        process.environment().put(name, value);
        return this;
    }

    Launch withJarsOf(Class<?>... types) {
        for (Class<?> type : types) classPath.add(AgentFixture.locationOf(type).toString());
        return this;
    }

    Launch expectingStatus(int expected) {
        status = expected;
        return this;
    }

    /** Returns what it printed. */
    String run(Class<?> main, String... arguments) throws IOException, InterruptedException {
        process.command().addAll(List.of("-cp", String.join(File.pathSeparator, classPath), main.getName()));
        process.command().addAll(List.of(arguments));
        Path output = folder.resolve("output.log");
        Process started = process.redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(started.waitFor()).as(Files.readString(output)).isEqualTo(status);
        } finally {
            started.destroyForcibly();
        }
        return Files.readString(output);
    }
}
