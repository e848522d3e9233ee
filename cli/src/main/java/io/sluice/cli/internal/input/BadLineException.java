package io.sluice.cli.internal.input;

/** A line that cannot become a record. The message gives the cause. */
public final class BadLineException extends Exception {
    private static final long serialVersionUID = 1L;

    BadLineException(String cause) {
        super(cause, null, false, false);
    }
}
