package io.sluice.producer.internal.routing;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The variant of MurmurHash2 by which Kafka's Java clients place a key. */
public final class Murmur2 {
    private static final int SEED = 0x9747b28c;
    private static final int MIX = 0x5bd1e995;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private Murmur2() {}

    public static int hash(byte[] key) {
        return hash(key, 0, key.length);
    }

    public static int hash(byte[] bytes, int from, int length) {
        int hash = SEED ^ length;
        int wordsEnd = from + (length & ~3);
        for (int i = from; i < wordsEnd; i += 4) {
            int word = (int) WORDS.get(bytes, i) * MIX;
            hash = (hash * MIX) ^ ((word ^ (word >>> 24)) * MIX);
        }
        int rest = 0;
        for (int i = from + length - 1; i >= wordsEnd; i--) {
            rest = rest << 8 | (bytes[i] & 0xff);
        }
        hash = (hash ^ rest) * ((length & 3) == 0 ? 1 : MIX);
        hash = (hash ^ (hash >>> 13)) * MIX;
        return hash ^ (hash >>> 15);
    }

    /** The sign bit is dropped, not negated: {@code Math.abs} would move half of all keys. */
    public static int partition(int hash, int count) {
        return (hash & Integer.MAX_VALUE) % count;
    }
}
