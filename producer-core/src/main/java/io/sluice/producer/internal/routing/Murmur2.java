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
        int hash = SEED ^ key.length;
        int wholeWordBytes = key.length & ~3;
        for (int i = 0; i < wholeWordBytes; i += 4) {
            int word = (int) WORDS.get(key, i) * MIX;
            hash = (hash * MIX) ^ ((word ^ (word >>> 24)) * MIX);
        }
        if (wholeWordBytes < key.length) {
            int rest = key[wholeWordBytes] & 0xff;
            if (wholeWordBytes + 1 < key.length) {
                rest |= (key[wholeWordBytes + 1] & 0xff) << 8;
            }
            if (wholeWordBytes + 2 < key.length) {
                rest |= (key[wholeWordBytes + 2] & 0xff) << 16;
            }
            hash = (hash ^ rest) * MIX;
        }
        hash = (hash ^ (hash >>> 13)) * MIX;
        return hash ^ (hash >>> 15);
    }

    /** The sign bit is dropped, not negated: {@code Math.abs} would move half of all keys. */
    public static int partition(int hash, int count) {
        return (hash & Integer.MAX_VALUE) % count;
    }
}
