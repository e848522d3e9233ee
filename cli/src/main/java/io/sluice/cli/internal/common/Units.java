package io.sluice.cli.internal.common;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** Numbers for people, the same in every locale. {@code String.format} is avoided: it is slow to load. */
public final class Units {
    private static final List<String> SIZES = List.of("kB", "MB", "GB", "TB", "PB", "EB");

    private Units() {}

    /** Such as {@code 1,234,567}. */
    public static String grouped(long number) {
        StringBuilder digits = new StringBuilder(Long.toString(number));
        for (int at = digits.length() - 3; at > (number < 0 ? 1 : 0); at -= 3) digits.insert(at, ',');
        return digits.toString();
    }

    /** Such as {@code 1 record} and {@code 2 records}. */
    public static String count(long number, String noun) {
        return grouped(number) + " " + noun + (number == 1 ? "" : "s");
    }

    /** Such as {@code 12.3 MB}, in powers of 1000. */
    public static String size(long bytes) {
        if (bytes < 1000) return bytes + " B";
        double scaled = bytes / 1000.0;
        int unit = 0;
        for (; scaled >= 999.95; unit++) scaled /= 1000;
        return decimal(scaled, 1) + " " + SIZES.get(unit);
    }

    public static String decimal(double number, int places) {
        return BigDecimal.valueOf(number).setScale(places, RoundingMode.HALF_UP).toPlainString();
    }
}
