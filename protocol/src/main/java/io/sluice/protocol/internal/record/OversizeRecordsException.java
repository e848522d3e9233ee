package io.sluice.protocol.internal.record;

import io.sluice.protocol.internal.wire.MalformedMessageException;

/** A batch's records decompress to more than the reader allows. */
public final class OversizeRecordsException extends MalformedMessageException {
    private static final long serialVersionUID = 1L;

    OversizeRecordsException(String message, Throwable cause) {
        super(message, cause);
    }
}
