package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/** A key or value could not be turned into bytes. The record was not accepted. */
public class SerializationException extends SluiceException {
    private static final long serialVersionUID = 1L;

    public SerializationException() {
        super("A key or value could not be serialized");
    }

    public SerializationException(Throwable cause) {
        super(cause.toString(), cause);
    }

    public SerializationException(String message) {
        super(message);
    }

    public SerializationException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
