package io.sluice.producer.simulation;

import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** The only source of chance in a run. */
final class Dice {
    static final long MILLISECOND = 1_000_000;

    private final SplittableRandom random;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    /** Both ends included. */
    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    int oneOf(int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Evenly spread. */
    long nanosUpTo(long maxNanos) {
        return random.nextLong(maxNanos + 1);
    }

    /** Mostly short, now and then as long as the limit. */
    long skewedNanosUpTo(long maxNanos) {
        double fraction = random.nextDouble();
        return (long) (fraction * fraction * fraction * maxNanos);
    }

    RandomGenerator split() {
        return random.split();
    }
}
