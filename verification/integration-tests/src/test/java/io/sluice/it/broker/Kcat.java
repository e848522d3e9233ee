package io.sluice.it.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The kcat on the PATH. */
final class Kcat {
    private Kcat() {}

    /** Skips the tests if kcat is missing, or fails them if {@code sluice.kcat.required} is true. */
    static void assumeInstalled() {
        boolean installed = Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .anyMatch(folder -> new File(folder, "kcat").canExecute());
        if (Boolean.getBoolean("sluice.kcat.required")) {
            assertThat(installed).as("kcat is on the PATH").isTrue();
        }
        assumeTrue(installed, "The kcat cases are skipped, because kcat is not on the PATH");
    }

    static List<String> run(String bootstrapServers, String input, String... arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("kcat", "-b", bootstrapServers, "-m", "120"));
        if (!arguments[0].equals("-P")) command.addAll(List.of("-X", "fetch.wait.max.ms=20"));
        command.addAll(List.of(arguments));
        return Command.run(new ProcessBuilder(command), input);
    }
}
