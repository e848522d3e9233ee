package io.sluice.benchmarks.internal.load;

import org.jspecify.annotations.Nullable;

/** The callback of every measured record. Both clients report successes from one thread, before a flush returns. */
final class Acknowledgements implements Client.OutcomeListener {
    // In the middle of an array, so that counting does not contend with what a sending thread reads next to it.
    private static final int COUNT = 16;

    private final long[] padded = new long[2 * COUNT];
    private volatile @Nullable Exception failure;

    @Override
    public void onOutcome(@Nullable Exception failure) {
        if (failure == null) {
            padded[COUNT]++;
        } else {
            this.failure = failure;
        }
    }

    /** Checks that every record sent since the last check succeeded. */
    void check(long sent) {
        if (failure != null || padded[COUNT] != sent) {
            throw new IllegalStateException(
                    "%d of %d records were acknowledged".formatted(padded[COUNT], sent), failure);
        }
        padded[COUNT] = 0;
    }
}
