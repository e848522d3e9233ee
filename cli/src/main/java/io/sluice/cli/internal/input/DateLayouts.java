package io.sluice.cli.internal.input;

import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_WEEK;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.YEAR;

import java.text.ParsePosition;
import java.time.DayOfWeek;
import java.time.Month;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.TemporalAccessor;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The forms of date and time that are understood. In none of them can the day be taken for the month. */
final class DateLayouts {
    /**
     * What adds nothing to the instant: digits beyond nanoseconds and, after an offset, the zone's name as Java writes
     * it, or its abbreviation and the monotonic clock as Go does.
     */
    private static final Pattern DECORATION = Pattern.compile(
            "(?<=[.,]\\d{9})\\d+|\\[[\\w/+-]+]| m=[+-][\\d.]+|([+-]\\d\\d(?::?\\d\\d){0,2}) (?:[a-z]{2,5}|[+-]\\d+)\\b",
            Pattern.CASE_INSENSITIVE);

    private static final DateTimeFormatter TIME_AND_ZONE = finish(builder()
            .appendPattern("HH[:]mm[[:]ss[")
            .appendFraction(NANO_OF_SECOND, 1, 9, true)
            .appendPattern("][,")
            .appendFraction(NANO_OF_SECOND, 1, 9, false)
            .appendPattern("]]")
            .parseLenient()
            .appendPattern("[[ ]['UTC']['GMT']")
            .appendOffset("+HH", "Z")
            .appendPattern("][[ ]")
            .appendOffset("+HH", "UTC")
            .appendPattern("][[ ]")
            .appendOffset("+HH", "GMT")
            .appendPattern("]"));

    private static final DateTimeFormatter WEEKDAY = finish(
            builder().appendText(DAY_OF_WEEK, abbreviations(DayOfWeek.values())).appendPattern("[,] "));

    private static final DateTimeFormatter MONTH =
            finish(builder().appendText(MONTH_OF_YEAR, abbreviations(Month.values())));

    /** The first four are the commonest forms. Later layouts cover them too, but each optional part costs time. */
    private static final List<DateTimeFormatter> LAYOUTS = List.of(
            // 2024-05-01T12:00:00.123Z
            finish(builder()
                    .appendValue(YEAR, 4)
                    .appendPattern("-MM-dd'T'HH:mm:ss")
                    .appendFraction(NANO_OF_SECOND, 0, 9, true)
                    .appendOffsetId()),
            // 2024-05-01 12:00:00,123, 2024-05-01 12:00:00.123 +0200
            finish(builder()
                    .appendValue(YEAR, 4)
                    .appendPattern("-MM-dd HH:mm:ss[,SSS]")
                    .appendFraction(NANO_OF_SECOND, 0, 9, true)
                    .appendPattern("[ xx]")),
            // Wed, 01 May 2024 12:00:00 GMT
            finish(builder()
                    .append(WEEKDAY)
                    .appendPattern("dd ")
                    .append(MONTH)
                    .appendLiteral(' ')
                    .appendValue(YEAR, 4)
                    .appendPattern(" HH:mm:ss ")
                    .appendOffset("+HHMM", "GMT")),
            // 01/May/2024:12:00:00 +0000
            finish(builder()
                    .appendPattern("dd/")
                    .append(MONTH)
                    .appendLiteral('/')
                    .appendValue(YEAR, 4)
                    .appendPattern(":HH:mm:ss xx")),
            // 2024-05-01T12:00:00.123+0200, 2024-05-01 12:00:00,123, 2024/05/01 12:00:00, 20240501T120000Z
            finish(builder()
                    .appendValue(YEAR, 4)
                    .appendPattern("[-][/]MM[-][/]dd['T'][ ]")
                    .append(TIME_AND_ZONE)),
            // 01-May-2024 12:00:00.123, wed 1 may 2024 12:00 UTC
            finish(builder()
                    .appendOptional(WEEKDAY)
                    .appendValue(DAY_OF_MONTH, 1, 2, SignStyle.NOT_NEGATIVE)
                    .appendPattern("[-][/][ ]")
                    .append(MONTH)
                    .appendPattern("[-][/][ ]")
                    .appendValue(YEAR, 4)
                    .appendPattern("[:][ ]")
                    .append(TIME_AND_ZONE)),
            // Wed May  1 12:00:00 UTC 2024
            finish(builder()
                    .appendOptional(WEEKDAY)
                    .append(MONTH)
                    .appendPattern(" [ ]d ")
                    .append(TIME_AND_ZONE)
                    .appendLiteral(' ')
                    .appendValue(YEAR, 4)));

    // An input keeps to one form, so what fitted the last time is tried first.
    private DateTimeFormatter latest = LAYOUTS.get(0);
    private boolean wasDecorated;

    /** The fields as they are written, which may be no real date. Null if the text has none of the forms. */
    @Nullable
    TemporalAccessor parse(String written) {
        String text =
                written.startsWith("[") && written.endsWith("]") ? written.substring(1, written.length() - 1) : written;
        TemporalAccessor fields = wasDecorated ? null : parse(text, latest);
        if (fields != null) return fields;
        String bare = DECORATION.matcher(text).replaceAll("$1");
        wasDecorated = bare.length() < text.length();
        fields = parse(bare, latest);
        for (int i = 0; fields == null && i < LAYOUTS.size(); i++) {
            latest = LAYOUTS.get(i);
            fields = parse(bare, latest);
        }
        return fields;
    }

    private static @Nullable TemporalAccessor parse(String text, DateTimeFormatter layout) {
        ParsePosition position = new ParsePosition(0);
        TemporalAccessor fields = layout.parseUnresolved(text, position);
        return position.getIndex() == text.length() ? fields : null;
    }

    private static DateTimeFormatterBuilder builder() {
        return new DateTimeFormatterBuilder().parseCaseInsensitive();
    }

    private static DateTimeFormatter finish(DateTimeFormatterBuilder builder) {
        return builder.parseStrict().toFormatter(Locale.ROOT);
    }

    /** The first three letters of each English name. Taking them from a locale would load the JDK's locale data. */
    @SuppressWarnings("EnumOrdinal") // months and weekdays count from 1, in the order of their constants
    private static Map<Long, String> abbreviations(Enum<?>[] names) {
        Map<Long, String> byNumber = new HashMap<>();
        for (Enum<?> name : names) byNumber.put(name.ordinal() + 1L, name.name().substring(0, 3));
        return byNumber;
    }
}
