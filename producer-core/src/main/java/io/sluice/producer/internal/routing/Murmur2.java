package io.sluice.producer.internal.routing;

/** The variant of MurmurHash2 by which Kafka's Java clients place a key. */
public final class Murmur2 {
    private static final int SEED = 0x9747b28c;
    private static final int MIX = 0x5bd1e995;

    private Murmur2() {}

    public static int hash(byte[] key) {
        int hash = SEED ^ key.length;
        int wholeWordBytes = key.length & ~3;
        for (int i = 0; i < wholeWordBytes; i += 4) {
            int word = (key[i] & 0xff) | (key[i + 1] & 0xff) << 8 | (key[i + 2] & 0xff) << 16 | key[i + 3] << 24;
            word *= MIX;
            hash = (hash * MIX) ^ ((word ^ (word >>> 24)) * MIX);
        }
        if (wholeWordBytes < key.length) {
            int rest = 0;
            for (int i = key.length - 1; i >= wholeWordBytes; i--) {
                rest = rest << 8 | (key[i] & 0xff);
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
