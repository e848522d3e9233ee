package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/** A record's headers, in order. A key may appear more than once. Not thread-safe. */
public interface Headers extends Iterable<Header> {
    /** Appends a header and returns this object. */
    Headers add(Header header);

    /** Appends a header and returns this object. */
    Headers add(String key, byte @Nullable [] value);

    /** Removes every header with this key and returns this object. */
    Headers remove(String key);

    /** The last header with this key, or null. */
    @Nullable
    Header lastHeader(String key);

    /** Every header with this key, in order. */
    Iterable<Header> headers(String key);

    /** All headers, in a new array. */
    Header[] toArray();
}
