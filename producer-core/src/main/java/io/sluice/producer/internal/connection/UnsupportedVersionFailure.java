package io.sluice.producer.internal.connection;

import io.sluice.producer.SluiceException;

/** The broker and the producer share no version of a request. */
public final class UnsupportedVersionFailure extends SluiceException {
    private static final long serialVersionUID = 1L;

    UnsupportedVersionFailure(String message) {
        super(message);
    }
}
