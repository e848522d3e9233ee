package io.sluice.producer.internal.routing;

/** The variant of MurmurHash2 by which Kafka's Java clients place a key. */
public final class Murmur2 {
    private static final int SEED = 0x9747b28c;
    private static final int MIX = 0x5bd1e995;

    private Murmur2() {}

    public static int hash(byte[] key) {
        return hash(key, 0, key.length);
    }

    public static int hash(byte[] bytes, int from, int length) {
        int hash = SEED ^ length;
        int wordsEnd = from + (length & ~3);
        // Not "i < wordsEnd", which the JIT would unroll at great length for keys that take two or three turns.
        for (int i = from; i != wordsEnd; i += 4) {
            int word =
                    ((bytes[i] & 0xff) | (bytes[i + 1] & 0xff) << 8 | (bytes[i + 2] & 0xff) << 16 | bytes[i + 3] << 24)
                            * MIX;
            hash = (hash * MIX) ^ ((word ^ (word >>> 24)) * MIX);
        }
        int restBytes = length & 3;
        if (restBytes > 0) {
            // All three are read, some maybe twice, so that a key of a new length takes no branch that is not compiled.
            int last = wordsEnd + restBytes - 1;
            int rest = (bytes[wordsEnd] & 0xff)
                    | (bytes[Math.min(wordsEnd + 1, last)] & 0xff) << 8
                    | (bytes[last] & 0xff) << 16;
            hash = (hash ^ (rest & ((1 << (8 * restBytes)) - 1))) * MIX;
        }
        hash = (hash ^ (hash >>> 13)) * MIX;
        return hash ^ (hash >>> 15);
    }

    /** The sign bit is dropped, not negated: {@code Math.abs} would move half of all keys. */
    public static int partition(int hash, int count) {
        return (hash & Integer.MAX_VALUE) % count;
    }
}
