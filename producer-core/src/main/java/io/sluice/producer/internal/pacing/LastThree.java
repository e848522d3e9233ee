package io.sluice.producer.internal.pacing;

/** The latest three samples of a time, so that one outlier does not move an estimate. */
final class LastThree {
    private long newest;
    private long middle;
    private long oldest;
    private boolean isEmpty = true;

    void add(long sample) {
        oldest = isEmpty ? sample : middle;
        middle = isEmpty ? sample : newest;
        newest = sample;
        isEmpty = false;
    }

    void clear() {
        isEmpty = true;
    }

    boolean isEmpty() {
        return isEmpty;
    }

    long least() {
        return Math.min(newest, Math.min(middle, oldest));
    }

    long median() {
        return Math.max(Math.min(newest, middle), Math.min(Math.max(newest, middle), oldest));
    }
}
