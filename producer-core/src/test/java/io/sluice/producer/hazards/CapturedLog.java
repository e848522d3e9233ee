package io.sluice.producer.hazards;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;

/** What the producer logs while this is open. The tests' logger writes to standard error. */
final class CapturedLog implements AutoCloseable {
    private final PrintStream original = System.err;
    private final ByteArrayOutputStream captured = new ByteArrayOutputStream();

    CapturedLog() {
        System.setErr(new PrintStream(captured, true, UTF_8));
    }

    String text() {
        return captured.toString(UTF_8);
    }

    List<String> lines() {
        return text().lines()
                .filter(line -> line.startsWith("[sluice-sender | story]"))
                .toList();
    }

    @Override
    public void close() {
        System.setErr(original);
    }
}
