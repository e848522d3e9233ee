package io.sluice.examples;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs part of an example in a JVM of its own, so that it can really crash. */
final class ChildProcess {
    private static final int KILLED = 137;

    private ChildProcess() {}

    static void run(Class<?> main, String... args) throws IOException, InterruptedException {
        run(0, main, args);
    }

    /** The process must call {@link #die}. */
    static void runToItsDeath(Class<?> main, String... args) throws IOException, InterruptedException {
        run(KILLED, main, args);
    }

    /** Ends this process as {@code kill -9} does: nothing is closed, and no shutdown hook runs. */
    static void die() {
        Runtime.getRuntime().halt(KILLED);
    }

    private static void run(int expectedStatus, Class<?> main, String... args)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(args));
        int status = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start()
                .waitFor();
        if (status != expectedStatus) throw new IllegalStateException("A child process ended with status " + status);
    }
}
