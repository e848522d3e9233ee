package io.sluice.compression.internal;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Compressed bytes are corrupt, or hold more than the reader allows. */
public final class DecompressionException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean overLimit;

    private DecompressionException(String message, @Nullable Throwable cause, boolean overLimit) {
        super(message, cause);
        this.overLimit = overLimit;
    }

    static DecompressionException corrupt(String codec, IOException cause) {
        return new DecompressionException("The records are not valid " + codec + ": " + cause, cause, false);
    }

    static DecompressionException overLimit(int maxBytes) {
        return new DecompressionException(
                "The records take more than the limit of " + maxBytes + " bytes uncompressed", null, true);
    }

    public boolean isOverLimit() {
        return overLimit;
    }
}
