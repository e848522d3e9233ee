package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/** A call gave up waiting. What it asked for may still happen. */
public class TimeoutException extends SluiceException {
    private static final long serialVersionUID = 1L;

    public TimeoutException() {
        super("Timed out");
    }

    public TimeoutException(Throwable cause) {
        super(cause.toString(), cause);
    }

    public TimeoutException(String message) {
        super(message);
    }

    public TimeoutException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
