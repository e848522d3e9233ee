package io.sluice.realkafka.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One Kafka node or ZooKeeper server: a child JVM and the temporary folder with its settings, data and output. */
final class ServerProcess implements AutoCloseable {
    private static final int REPORTED_OUTPUT_CHARS = 6_000;

    private final Release release;
    private final String mainClass;
    private final List<String> jvmOptions;
    private final Path folder;
    private @Nullable Process process;

    ServerProcess(Release release, String mainClass, List<String> jvmOptions) throws IOException {
        this.release = release;
        this.mainClass = mainClass;
        this.jvmOptions = new ArrayList<>(jvmOptions);
        this.folder = Files.createTempDirectory("kafka-" + release.number() + "-");
        if (release == Release.V2_1) {
            // Its ZooKeeper client takes a host name from InetSocketAddress.toString, whose form changed in Java 14.
            Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost 127.0.0.1/<unresolved>\n");
            this.jvmOptions.add("-Djdk.net.hosts.file=" + hosts);
        }
    }

    String dataFolder() {
        return folder.resolve("data").toString();
    }

    String settingsFile() {
        return folder.resolve("server.properties").toString();
    }

    void configure(Map<String, String> settings) throws IOException {
        Properties properties = new Properties();
        properties.putAll(settings);
        try (var out = Files.newOutputStream(Path.of(settingsFile()))) {
            properties.store(out, null);
        }
    }

    /** Starts the server, after formatting its storage if there are arguments for that. */
    synchronized void start(List<String> formatArguments) {
        if (process != null && process.isAlive()) {
            throw new IllegalStateException("The server is running; kill it first");
        }
        List<String> arguments = new ArrayList<>(List.of(folder.toString(), mainClass, settingsFile()));
        arguments.addAll(formatArguments);
        String classPath = release.classPath() + File.pathSeparator + ClassPaths.ownClasses();
        try {
            process = new ProcessBuilder(Jvm.command(
                            Jvm.currentHome(), jvmOptions, classPath, ServerMain.class.getName(), arguments))
                    .redirectErrorStream(true)
                    .redirectOutput(
                            Redirect.appendTo(folder.resolve("output.log").toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void awaitListening(int port) {
        Await.until(mainClass + " listens on port " + port, () -> {
            checkAlive();
            return Ports.isListening(port);
        });
    }

    synchronized void checkAlive() {
        if (process == null || !process.isAlive()) {
            String output = output();
            throw new IllegalStateException("%s %s has ended. Its last output:%n%s"
                    .formatted(
                            mainClass,
                            release.number(),
                            output.substring(Math.max(0, output.length() - REPORTED_OUTPUT_CHARS))));
        }
    }

    synchronized long pid() {
        return Objects.requireNonNull(process, "The server has not been started")
                .pid();
    }

    String output() {
        try {
            return new String(Files.readAllBytes(folder.resolve("output.log")), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** SIGKILL. Returns when the process is gone. */
    synchronized void kill() {
        if (process != null) {
            // Through the handle, because Process.destroy also closes the child's input, which ServerMain takes as an
            // order to end.
            process.toHandle().destroyForcibly();
            process.onExit().join();
        }
    }

    /** SIGTERM, on which Kafka shuts down in good order. Returns at once, with a future of the process's end. */
    synchronized CompletableFuture<?> stop() {
        Process running = Objects.requireNonNull(process, "The server has not been started");
        running.toHandle().destroy();
        return running.onExit();
    }

    @Override
    public void close() {
        kill();
        ServerMain.delete(folder.toFile());
    }
}
