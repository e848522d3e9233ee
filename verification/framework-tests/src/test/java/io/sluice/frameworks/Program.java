package io.sluice.frameworks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.ClassPaths;
import io.sluice.realkafka.internal.Jvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A child JVM. Its output stays in {@code target/programs}. */
final class Program implements AutoCloseable {
    static final Path TARGET = ClassPaths.projectRoot().resolve("verification/framework-tests/target");
    static final String AGENT = "-javaagent:" + ClassPaths.projectRoot().resolve("agent/target/sluice-agent.jar");

    /** Quick to start, but with the verifier on: it checks what the agent rewrote. */
    static final List<String> JVM_OPTIONS = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m");

    private final Path log;
    private final Process process;

    Program(String name, ProcessBuilder command) throws IOException {
        log = Files.createTempFile(Files.createDirectories(TARGET.resolve("programs")), name + "-", ".log");
        process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    static Program java(String name, List<String> arguments) throws IOException {
        return new Program(name, javaCommand(arguments));
    }

    static ProcessBuilder javaCommand(List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Jvm.currentHome().resolve("bin/java").toString());
        command.addAll(JVM_OPTIONS);
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    /** A file that the build of a program in {@code apps} left. */
    static String built(String app, String file) {
        return TARGET.resolveSibling("apps/" + app + "/target/" + file).toString();
    }

    static String classPathOf(String app) throws IOException {
        return built(app, "classes") + File.pathSeparator + Files.readString(Path.of(built(app, "classpath.txt")));
    }

    /** Gives the program its whole input, and returns its output once it has ended with status 0. */
    String finish(String input) throws IOException, InterruptedException {
        try {
            try (var in = process.outputWriter(UTF_8)) {
                in.write(input);
            }
            assertThat(process.waitFor(Await.LIMIT.toSeconds(), TimeUnit.SECONDS))
                    .as("the program has ended; see " + log)
                    .isTrue();
            assertThat(process.exitValue()).as("the exit status; see " + log).isZero();
            return output();
        } finally {
            close();
        }
    }

    String finish() throws IOException, InterruptedException {
        return finish("");
    }

    /** Fails at once if the program ends first. */
    void await(String what, Callable<Boolean> condition) {
        Await.until(what + "; see " + log, () -> {
            assertThat(process.isAlive()).as("the program runs; see " + log).isTrue();
            Await.pause(Duration.ofMillis(250));
            return condition.call();
        });
    }

    String output() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    /** SIGKILL. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
