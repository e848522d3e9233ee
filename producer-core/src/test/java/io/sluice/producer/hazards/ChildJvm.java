package io.sluice.producer.hazards;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a program of these tests in a JVM of its own. */
final class ChildJvm {
    private ChildJvm() {}

    /** Returns the last line that the program printed. */
    static String run(String javaHome, Path folder, List<String> options, Class<?> program, String... arguments)
            throws IOException, InterruptedException {
        return launch(List.of(), javaHome, folder, options, program, arguments);
    }

    /** As {@link #run}, after a shell has set limits that hold for that JVM alone. */
    static String runLimited(String ulimits, Path folder, List<String> options, Class<?> program, String... arguments)
            throws IOException, InterruptedException {
        List<String> shell = List.of("sh", "-c", ulimits + " && exec \"$@\"", "sh");
        return launch(shell, System.getProperty("java.home"), folder, options, program, arguments);
    }

    private static String launch(
            List<String> launcher,
            String javaHome,
            Path folder,
            List<String> options,
            Class<?> program,
            String... arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(List.of(
                Path.of(javaHome, "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(options);
        command.add(program.getName());
        command.addAll(List.of(arguments));
        Path out = folder.resolve("out");
        Path err = folder.resolve("err");
        Process child = new ProcessBuilder(command)
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        try {
            assertThat(child.waitFor(100, TimeUnit.SECONDS) && child.exitValue() == 0)
                    .as("%s ends well; it said: %s", program.getSimpleName(), Files.readString(err))
                    .isTrue();
        } finally {
            child.destroyForcibly();
        }
        List<String> lines = Files.readAllLines(out);
        return lines.get(lines.size() - 1);
    }
}
