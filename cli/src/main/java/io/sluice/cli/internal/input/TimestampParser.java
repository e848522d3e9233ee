package io.sluice.cli.internal.input;

import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.OFFSET_SECONDS;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a time as loggers write it. It guesses neither a zone nor the order of day and month. */
final class TimestampParser {
    private static final int MAX_CHARACTERS = 100;
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][+-]?\\d{1,2})?");

    /** Milliseconds from 1973 to 5138 are taken as such, and the other units from 2001 to 2100. The ranges do not meet. */
    private static final double[] LIKELY_MILLIS = {1e11, 1e14};

    private static final double[] LIKELY_MILLIS_FROM_OTHER_UNITS = {1e12, 4.1e12};

    private final @Nullable TimestampUnit unit;
    private final @Nullable ZoneId zone;

    /** Made at need, since building the layouts would slow the start of every JSON run. */
    private @Nullable DateLayouts layouts;

    /** The unit is for numbers, and the zone for times that name none. */
    TimestampParser(@Nullable TimestampUnit unit, @Nullable ZoneId zone) {
        this.unit = unit;
        this.zone = zone;
    }

    long toMillis(String written) throws BadLineException {
        String text = written.strip();
        if (text.length() > MAX_CHARACTERS) throw new BadLineException("the timestamp is too long to be a time");
        try {
            long millis = NUMBER.matcher(text).matches() ? ofNumber(text) : ofDate(text);
            if (millis < 0) {
                throw new BadLineException("the timestamp " + text + " is before 1970, which Kafka cannot store");
            }
            return millis;
        } catch (ArithmeticException e) {
            throw new BadLineException("the timestamp " + text + " is too large");
        } catch (DateTimeException e) {
            throw new BadLineException("the timestamp '" + text + "' is no time: " + e.getMessage());
        }
    }

    private long ofNumber(String text) throws BadLineException {
        BigDecimal count = new BigDecimal(text);
        if (unit != null) return unit.toMillis(count).longValueExact();
        for (TimestampUnit candidate : TimestampUnit.values()) {
            double[] likely = candidate == TimestampUnit.MS ? LIKELY_MILLIS : LIKELY_MILLIS_FROM_OTHER_UNITS;
            BigDecimal millis = candidate.toMillis(count);
            if (millis.doubleValue() >= likely[0] && millis.doubleValue() < likely[1]) return millis.longValueExact();
        }
        long millis = TimestampUnit.MS.toMillis(count).longValueExact();
        if (millis < 0) return millis;
        throw new BadLineException(
                "the timestamp " + text + " is an unlikely time in any unit; give --timestamp-unit s, ms, us or ns");
    }

    private long ofDate(String text) throws BadLineException {
        if (layouts == null) layouts = new DateLayouts();
        TemporalAccessor fields = layouts.parse(text);
        if (fields == null) {
            throw new BadLineException("the timestamp '" + text
                    + "' is neither a number nor a date and time in a known form, such as 2024-05-01T12:00:00Z");
        }
        LocalDateTime time = LocalDateTime.of(
                valueOf(YEAR, fields),
                valueOf(MONTH_OF_YEAR, fields),
                valueOf(DAY_OF_MONTH, fields),
                valueOf(HOUR_OF_DAY, fields),
                valueOf(MINUTE_OF_HOUR, fields),
                valueOf(SECOND_OF_MINUTE, fields),
                valueOf(NANO_OF_SECOND, fields));
        return time.atZone(zoneOf(text, fields)).toInstant().toEpochMilli();
    }

    private static int valueOf(ChronoField field, TemporalAccessor fields) {
        return fields.isSupported(field) ? (int) fields.getLong(field) : 0;
    }

    private ZoneId zoneOf(String text, TemporalAccessor fields) throws BadLineException {
        if (fields.isSupported(OFFSET_SECONDS)) return ZoneOffset.ofTotalSeconds(valueOf(OFFSET_SECONDS, fields));
        if (zone != null) return zone;
        throw new BadLineException("the timestamp '" + text
                + "' names no zone; write it with a zone, or give --timestamp-zone, such as UTC or Europe/Paris");
    }
}
