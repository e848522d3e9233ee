package io.sluice.cli.internal.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.channels.ReadableByteChannel;

/** A command's surroundings. Results go to {@link #out}; all else goes to standard error, around one status line. */
public final class Terminal {
    private static final String ERASE_LINE = "\r\033[K";
    private static final String WRAP_OFF = "\033[?7l";
    private static final String WRAP_ON = "\033[?7h";

    private final ReadableByteChannel in;
    private final PrintStream out;
    private final PrintStream err;
    private final int columns;
    private final Interruption interruption = new Interruption();
    private boolean statusShown;

    /**
     * Describes the surroundings.
     *
     * @param in a channel, because an interrupt can end a read from one
     * @param columns the width of the terminal on standard error, or 0 if it is none
     */
    public Terminal(ReadableByteChannel in, PrintStream out, PrintStream err, int columns) {
        this.in = in;
        this.out = out;
        this.err = err;
        this.columns = columns;
    }

    public static Terminal ofProcess() {
        Integer fromLauncher = Integer.getInteger("sluice.columns");
        return new Terminal(
                new FileInputStream(FileDescriptor.in).getChannel(),
                printing(FileDescriptor.out),
                printing(FileDescriptor.err),
                fromLauncher != null ? fromLauncher : isInteractive() ? 80 : 0);
    }

    /** Whether standard input and output are both a terminal. Java 22 to 24 claim a console even when they are not. */
    @SuppressWarnings("SystemConsoleNull") // those versions are left out; Console.isTerminal is not in Java 17
    public static boolean isInteractive() {
        int java = Runtime.version().feature();
        return (java < 22 || java > 24) && System.console() != null;
    }

    private static PrintStream printing(FileDescriptor descriptor) {
        return new PrintStream(new BufferedOutputStream(new FileOutputStream(descriptor)), true, UTF_8);
    }

    public ReadableByteChannel in() {
        return in;
    }

    public PrintStream out() {
        return out;
    }

    public int columns() {
        return columns;
    }

    public Interruption interruption() {
        return interruption;
    }

    public synchronized void note(String text) {
        clearStatus();
        err.println(text);
    }

    /** Reports an error in one line, whatever file names or brokers' words it quotes. */
    public void complain(String problem) {
        note("sluice: " + Escaped.of(problem));
    }

    /** Replaces the status line. The cursor is left at its start, so that a log message overwrites it. */
    public synchronized void showStatus(String status) {
        String shown = status.substring(0, Math.min(status.length(), columns - 1));
        // The window may be narrower than we were told, and a line that wrapped could not be erased.
        // With wrapping off, extra characters overwrite the last column, so a space is printed last.
        err.print(ERASE_LINE + WRAP_OFF + shown + " " + WRAP_ON + "\r");
        err.flush();
        statusShown = true;
    }

    public synchronized void clearStatus() {
        if (!statusShown) return;
        err.print(ERASE_LINE);
        err.flush();
        statusShown = false;
    }
}
