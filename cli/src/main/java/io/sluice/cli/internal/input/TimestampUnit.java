package io.sluice.cli.internal.input;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;

/** What a number in a timestamp field counts since 1970. */
enum TimestampUnit {
    S(3),
    MS(0),
    US(-3),
    NS(-6);

    private final int digitsToMillis;

    TimestampUnit(int digitsToMillis) {
        this.digitsToMillis = digitsToMillis;
    }

    BigDecimal toMillis(BigDecimal count) {
        return count.movePointRight(digitsToMillis).setScale(0, RoundingMode.FLOOR);
    }

    /** As it is typed, which is what completion offers. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
