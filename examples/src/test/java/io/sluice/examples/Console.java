package io.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** Catches what a program prints. */
final class Console {
    private Console() {}

    /** Standard output and standard error together, with the platform's line ends made plain. */
    static String of(Runnable program) {
        PrintStream out = System.out;
        PrintStream err = System.err;
        var captured = new ByteArrayOutputStream();
        System.setOut(new PrintStream(captured, true, UTF_8));
        System.setErr(System.out);
        try {
            program.run();
        } finally {
            System.setOut(out);
            System.setErr(err);
        }
        return captured.toString(UTF_8).replace(System.lineSeparator(), "\n");
    }
}
