package io.sluice.cli.internal.common;

/** What the process tells its caller. */
public final class ExitCode {
    public static final int OK = 0;
    public static final int FAILED = 1;
    public static final int USAGE = 2;
    public static final int INTERRUPTED = 130;

    private ExitCode() {}
}
