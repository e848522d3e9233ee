package io.sluice.cli.internal.input;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a number in a timestamp field counts since 1970. */
enum TimestampUnit {
    S(3),
    MS(0),
    US(-3),
    NS(-6);

    private static final int MAX_CHARACTERS = 64;
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][+-]?\\d{1,2})?");

    /** 1973 and 5138 in milliseconds. Any date in between, counted in another unit, falls outside. */
    private static final long LEAST_LIKELY_MILLIS = 100_000_000_000L;

    private static final long GREATEST_LIKELY_MILLIS = 100_000_000_000_000L;

    private final int digitsToMillis;

    TimestampUnit(int digitsToMillis) {
        this.digitsToMillis = digitsToMillis;
    }

    /** Reads a number or an ISO 8601 time. Without a unit, a number has to look like milliseconds. */
    static long toMillis(String written, @Nullable TimestampUnit unit) throws BadLineException {
        String text = written.strip();
        if (text.length() > MAX_CHARACTERS) throw new BadLineException("the timestamp is too long to be a time");
        try {
            long millis = NUMBER.matcher(text).matches()
                    ? ofNumber(text, unit)
                    : OffsetDateTime.parse(text.replace(' ', 'T')).toInstant().toEpochMilli();
            if (millis < 0) {
                throw new BadLineException("the timestamp " + text + " is before 1970, which Kafka cannot store");
            }
            return millis;
        } catch (ArithmeticException e) {
            throw new BadLineException("the timestamp " + text + " is too large");
        } catch (DateTimeException e) {
            throw new BadLineException("the timestamp '" + text
                    + "' is neither a number nor an ISO 8601 time with a zone, such as 2024-05-01T12:00:00Z");
        }
    }

    private static long ofNumber(String text, @Nullable TimestampUnit unit) throws BadLineException {
        long millis = new BigDecimal(text)
                .movePointRight(unit == null ? 0 : unit.digitsToMillis)
                .setScale(0, RoundingMode.FLOOR)
                .longValueExact();
        if (unit == null && millis >= 0 && (millis < LEAST_LIKELY_MILLIS || millis >= GREATEST_LIKELY_MILLIS)) {
            throw new BadLineException("the timestamp " + text
                    + " does not look like milliseconds; give --timestamp-unit s, ms, us or ns");
        }
        return millis;
    }

    /** As it is typed, which is what completion offers. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
