package io.sluice.cli.internal.common;

/** The command line is wrong, and nothing has been sent. The message says how to put it right. */
public final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UsageException(String message) {
        super(message);
    }

    public static void require(boolean condition, String otherwise) {
        if (!condition) throw new UsageException(otherwise);
    }
}
