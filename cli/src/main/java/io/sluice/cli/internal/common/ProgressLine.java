package io.sluice.cli.internal.common;

import java.util.ArrayList;
import java.util.List;

/** The text of a progress bar. */
public final class ProgressLine {
    private static final int MIN_BAR_COLUMNS = 10;
    private static final int MAX_BAR_COLUMNS = 40;
    private static final int MIN_COLUMNS_WITH_BAR = 40;
    private static final String GAP = "  ";

    /** Set aside for the figures, so that the bar keeps its width as they grow. */
    private static final int FIGURES_COLUMNS = 58;

    private ProgressLine() {}

    /** Without a total, as for a pipe, there are figures but no bar. */
    public static String describe(
            int columns, long bytesRead, long totalBytes, long acknowledged, long failed, double seconds) {
        boolean sized = totalBytes > 0 && bytesRead > 0;
        double share = sized ? Math.min(1, (double) bytesRead / totalBytes) : 0;
        List<String> parts = new ArrayList<>();
        parts.add(sized ? bar(columns, share) + (int) (share * 100) + "%" : Units.size(bytesRead) + " read");
        if (failed > 0) parts.add(Units.grouped(failed) + " failed");
        parts.add(Units.grouped(acknowledged) + " acked");
        parts.add(Units.size((long) (bytesRead / seconds)) + "/s");
        if (sized) parts.add(share < 1 ? (long) Math.ceil(seconds / share - seconds) + " s left" : "waiting");
        // A number that is cut short could be read as a smaller one, so those that do not fit are left out.
        while (String.join(GAP, parts).length() >= columns && !parts.isEmpty()) parts.remove(parts.size() - 1);
        return String.join(GAP, parts);
    }

    private static String bar(int columns, double share) {
        if (columns < MIN_COLUMNS_WITH_BAR) return "";
        int width = Math.max(MIN_BAR_COLUMNS, Math.min(MAX_BAR_COLUMNS, columns - FIGURES_COLUMNS));
        int done = (int) (share * width);
        return "[" + "#".repeat(done) + "-".repeat(width - done) + "] ";
    }
}
