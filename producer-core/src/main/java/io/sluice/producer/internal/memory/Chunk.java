package io.sluice.producer.internal.memory;

import org.jspecify.annotations.Nullable;

/** An array that a batch fills, and its link to the next one there or in the pool. It belongs to whoever has the chain. */
public final class Chunk {
    /** This object and the array's header. */
    private static final int OVERHEAD_BYTES = 40;

    public final byte[] bytes;

    /** How much of it is in use. */
    public int length;

    public @Nullable Chunk next;

    Chunk(int capacityBytes) {
        bytes = new byte[capacityBytes];
    }

    /** What a chunk of this size takes of the budget. No chunk takes nothing. */
    public static long costOf(int capacityBytes) {
        return capacityBytes == 0 ? 0 : (long) capacityBytes + OVERHEAD_BYTES;
    }
}
