package io.sluice.cli.internal.perf;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Locale;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** How keys are chosen among the whole numbers below a bound. */
enum Keys {
    NONE,
    RANGE,
    RANDOM;

    byte @Nullable [] next(long index, int bound, SplittableRandom random) {
        return switch (this) {
            case NONE -> null;
            case RANGE -> Long.toString(index % bound).getBytes(US_ASCII);
            case RANDOM -> Integer.toString(random.nextInt(bound)).getBytes(US_ASCII);
        };
    }

    /** As it is typed, which is what completion offers. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
