package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.internal.common.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** One run of the command inside this JVM. */
public final class Run {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final Terminal terminal;
    private final CompletableFuture<Integer> exitCode = new CompletableFuture<>();

    /** Starts it on a thread of its own. */
    public Run(ReadableByteChannel in, int columns, Function<Terminal, Integer> command) {
        terminal = new Terminal(in, new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8), columns);
        new Thread(() -> {
                    try {
                        exitCode.complete(command.apply(terminal));
                    } catch (RuntimeException | Error crash) {
                        exitCode.completeExceptionally(crash);
                    } finally {
                        terminal.interruption().commandEnded();
                    }
                })
                .start();
    }

    public static Run start(ReadableByteChannel in, String... arguments) {
        return new Run(in, 0, terminal -> Sluice.run(terminal, arguments));
    }

    public static Run of(byte[] input, String... arguments) {
        Run run = start(Channels.newChannel(new ByteArrayInputStream(input)), arguments);
        run.exitCode();
        return run;
    }

    public static Run of(String... arguments) {
        return of(new byte[0], arguments);
    }

    public static void await(BooleanSupplier condition) {
        long deadlineNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        while (!condition.getAsBoolean()) {
            assertThat(deadlineNanos - System.nanoTime())
                    .as("time left to wait")
                    .isPositive();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
    }

    public int exitCode() {
        return exitCode.join();
    }

    public Run expect(int code) {
        assertThat(exitCode()).as("exit code after:%n%s%s", out(), err()).isEqualTo(code);
        return this;
    }

    public void pressCtrlC() {
        terminal.interruption().raise();
    }

    public String out() {
        return out.toString(UTF_8);
    }

    public String err() {
        return err.toString(UTF_8);
    }
}
