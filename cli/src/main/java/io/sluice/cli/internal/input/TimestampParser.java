package io.sluice.cli.internal.input;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a time as loggers write it. It guesses neither a zone nor the order of day and month. */
final class TimestampParser {
    private static final int MAX_CHARACTERS = 100;
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][+-]?\\d{1,2})?");

    /** Milliseconds from 1973 to 5138 are taken as such, and the other units from 2001 to 2100. The ranges do not meet. */
    private static final double[] LIKELY_MILLIS = {1e11, 1e14};

    private static final double[] LIKELY_MILLIS_FROM_OTHER_UNITS = {1e12, 4.1e12};

    private static final List<String> MONTHS =
            List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun),? )?";
    private static final String TIME =
            "(?<hour>\\d\\d):?(?<minute>\\d\\d)(?::?(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?";
    /** After an offset, Java writes the zone's name and Go its abbreviation and the monotonic clock. They add nothing. */
    private static final String ZONE =
            "(?: ?(?:(?<utc>z|utc|gmt)|(?:utc|gmt)?(?<offset>[+-]\\d\\d(?::?\\d\\d){0,2})(?: [a-z]{2,5}| [+-]\\d+)?)"
                    + "(?:\\[[\\w/+-]+])?(?: m=[+-][\\d.]+)?)?";

    private static final List<Pattern> LAYOUTS = List.of(
            // 2024-05-01T12:00:00.123+0200, 2024-05-01 12:00:00,123, 2024/05/01 12:00:00, 20240501T120000Z
            layout("(?<year>\\d{4})[-/]?(?<month>\\d\\d)[-/]?(?<day>\\d\\d)[t ]" + TIME + ZONE),
            // 01/May/2024:12:00:00 +0000, Wed, 01 May 2024 12:00:00 GMT
            layout(WEEKDAY + "(?<day>\\d\\d?)[-/ ](?<month>[a-z]{3})[-/ ](?<year>\\d{4})[: ]" + TIME + ZONE),
            // Wed May  1 12:00:00 UTC 2024
            layout(WEEKDAY + "(?<month>[a-z]{3}) {1,2}(?<day>\\d\\d?) " + TIME + ZONE + " (?<year>\\d{4})"));

    private final @Nullable TimestampUnit unit;
    private final @Nullable ZoneId zone;

    /** The unit is for numbers, and the zone for times that name none. */
    TimestampParser(@Nullable TimestampUnit unit, @Nullable ZoneId zone) {
        this.unit = unit;
        this.zone = zone;
    }

    private static Pattern layout(String regex) {
        return Pattern.compile("\\[?" + regex + "]?", Pattern.CASE_INSENSITIVE);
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
        for (Pattern layout : LAYOUTS) {
            Matcher parts = layout.matcher(text);
            if (!parts.matches()) continue;
            return localTime(parts).atZone(zoneOf(parts)).toInstant().toEpochMilli();
        }
        throw new BadLineException("the timestamp '" + text
                + "' is neither a number nor a date and time in a known form, such as 2024-05-01T12:00:00Z");
    }

    private static LocalDateTime localTime(Matcher parts) {
        String month = parts.group("month").toLowerCase(Locale.ROOT);
        String fraction = parts.group("fraction") == null ? "" : parts.group("fraction");
        return LocalDateTime.of(
                number(parts, "year"),
                Character.isDigit(month.charAt(0)) ? Integer.parseInt(month) : MONTHS.indexOf(month) + 1,
                number(parts, "day"),
                number(parts, "hour"),
                number(parts, "minute"),
                number(parts, "second"),
                Integer.parseInt((fraction + "000").substring(0, 3)) * 1_000_000);
    }

    private static int number(Matcher parts, String name) {
        return parts.group(name) == null ? 0 : Integer.parseInt(parts.group(name));
    }

    private ZoneId zoneOf(Matcher parts) throws BadLineException {
        if (parts.group("offset") != null) return ZoneOffset.of(parts.group("offset"));
        if (parts.group("utc") != null) return ZoneOffset.UTC;
        if (zone != null) return zone;
        throw new BadLineException("the timestamp '" + parts.group()
                + "' names no zone; write it with a zone, or give --timestamp-zone, such as UTC or Europe/Paris");
    }
}
