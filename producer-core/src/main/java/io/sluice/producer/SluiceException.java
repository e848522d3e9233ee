package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/** The base of every exception that the producer throws. */
public class SluiceException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SluiceException(String message) {
        super(message);
    }

    public SluiceException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
