package io.sluice.it.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.Jvm;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs another program to its end. */
final class Command {
    private Command() {}

    /** Returns the lines of its standard output, and fails the test if it does not succeed. */
    static List<String> run(ProcessBuilder command, String input) throws IOException, InterruptedException {
        Path output = Files.createTempFile("sluice", ".out");
        Path errors = Files.createTempFile("sluice", ".err");
        Process process = null;
        try {
            process = command.redirectOutput(output.toFile())
                    .redirectError(errors.toFile())
                    .start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            }
            boolean succeeded = process.waitFor(Await.LIMIT.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0;
            assertThat(succeeded)
                    .as("success, after %s%s", Files.readString(output), Files.readString(errors))
                    .isTrue();
            return Files.readAllLines(output);
        } finally {
            if (process != null) process.destroyForcibly();
            Files.delete(output);
            Files.delete(errors);
        }
    }

    /** A JVM for a class among these tests. */
    static ProcessBuilder java(Class<?> main, String... options) {
        List<String> all = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1"));
        all.addAll(List.of(options));
        return new ProcessBuilder(
                Jvm.command(Jvm.currentHome(), all, System.getProperty("java.class.path"), main.getName(), List.of()));
    }
}
