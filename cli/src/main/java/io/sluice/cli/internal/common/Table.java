package io.sluice.cli.internal.common;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** Columns of text: the first is set to the left, the others to the right. */
public final class Table {
    private final List<String[]> rows = new ArrayList<>();

    public Table(String... headings) {
        rows.add(headings);
    }

    public void add(String... cells) {
        rows.add(cells);
    }

    public void print(PrintStream out) {
        int[] widths = new int[rows.get(0).length];
        for (String[] row : rows) {
            for (int i = 0; i < row.length; i++) widths[i] = Math.max(widths[i], row[i].length());
        }
        for (String[] row : rows) {
            StringBuilder line = new StringBuilder("  ").append(row[0]).append(" ".repeat(widths[0] - row[0].length()));
            for (int i = 1; i < row.length; i++) {
                line.append(" ".repeat(2 + widths[i] - row[i].length())).append(row[i]);
            }
            out.println(line.toString().stripTrailing());
        }
    }
}
