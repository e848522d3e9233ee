package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/** A named value that travels with a record. {@link RecordHeader} is the usual one. */
public interface Header {
    /** The name, which need not be unique within a record. */
    String key();

    /** The bytes, or null. The array is not a copy. */
    byte @Nullable [] value();
}
