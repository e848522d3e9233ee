package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/** A named value that travels with a record. {@link RecordHeader} is the usual one. */
public interface Header {
    String key();

    byte @Nullable [] value();
}
