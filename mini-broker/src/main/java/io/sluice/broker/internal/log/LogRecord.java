package io.sluice.broker.internal.log;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record decoded from a log. Its arrays are copies. */
@SuppressWarnings("ArrayRecordComponent") // carried, never compared
public record LogRecord(
        long offset, long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
    /** One of a record's headers. */
    public record Header(String name, byte @Nullable [] value) {}
}
