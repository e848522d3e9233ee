package io.sluice.spool.internal.log;

import org.jspecify.annotations.Nullable;

/**
 * What a read found, from the position that it asked for up to {@code end}.
 *
 * @param batch null if those records are lost to damage
 * @param storedMillis when the first of them was stored
 */
public record Slice(long end, @Nullable EncodedBatch batch, long storedMillis) {
    static Slice lostUpTo(long end) {
        return new Slice(end, null, 0);
    }
}
