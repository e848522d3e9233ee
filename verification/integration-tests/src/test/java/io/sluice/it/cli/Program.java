package io.sluice.it.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.ClassPaths;
import io.sluice.realkafka.internal.Jvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A program that has run to its end. Input and output hold one byte in each character. */
record Program(int exitCode, String out, String err) {
    static final Path JAR = ClassPaths.projectRoot().resolve("cli/target/sluice.jar");

    static ProcessBuilder sluice(String... arguments) {
        return jar(JAR, arguments);
    }

    static ProcessBuilder jar(Path jar, String... arguments) {
        String java = Jvm.currentHome().resolve("bin/java").toString();
        return command(List.of(java, "-XX:TieredStopAtLevel=1", "-Xmx128m", "-jar", jar.toString()), arguments);
    }

    /** Skips the test if kcat is missing, unless {@code sluice.kcat.required} is true. */
    static ProcessBuilder kcat(String... arguments) {
        assumeTrue(
                Boolean.getBoolean("sluice.kcat.required")
                        || Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                                .anyMatch(folder -> new File(folder, "kcat").canExecute()),
                "kcat is not on the PATH");
        return command(List.of("kcat", "-m", "120"), arguments);
    }

    private static ProcessBuilder command(List<String> start, String... arguments) {
        List<String> command = new ArrayList<>(start);
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    static Program run(ProcessBuilder command, String input) throws IOException, InterruptedException {
        Path in = Files.writeString(Files.createTempFile("sluice", ".in"), input, ISO_8859_1);
        Path out = Files.createTempFile("sluice", ".out");
        Path err = Files.createTempFile("sluice", ".err");
        Process process = command.redirectInput(in.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        try {
            assertThat(process.waitFor(Await.LIMIT.toSeconds(), TimeUnit.SECONDS))
                    .as("it ended in time")
                    .isTrue();
            return new Program(
                    process.exitValue(), Files.readString(out, ISO_8859_1), Files.readString(err, ISO_8859_1));
        } finally {
            process.destroyForcibly();
            for (Path file : List.of(in, out, err)) Files.delete(file);
        }
    }

    Program expect(int code) {
        assertThat(exitCode).as("exit code after:%n%s%s", out, err).isEqualTo(code);
        return this;
    }
}
