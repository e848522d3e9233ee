package io.sluice.benchmarks.internal.compare;

import java.util.Locale;

/** The shapes of a chart, in the style that all charts share. */
final class Svg {
    static final int WIDTH = 820;
    static final String OURS = "#0b6fb8";
    static final String OTHERS = "#7b8794";
    static final String TRACK = "#e4e7eb";

    private final StringBuilder shapes = new StringBuilder();

    void heading(int y, String text) {
        shapes.append("<text x=\"12\" y=\"" + y + "\" font-size=\"15\" font-weight=\"bold\">" + text + "</text>\n");
    }

    /** The anchor is SVG's: {@code start}, {@code middle} or {@code end}. */
    void text(double x, double y, String anchor, String text) {
        shapes.append(String.format(
                Locale.ROOT, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, text));
    }

    void rectangle(double x, double y, double width, double height, String colour) {
        shapes.append(String.format(
                Locale.ROOT,
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
                x,
                y,
                width,
                height,
                colour));
    }

    void line(double fromX, double fromY, double toX, double toY, String colour, boolean dashed) {
        shapes.append(String.format(
                Locale.ROOT,
                "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" stroke-width=\"2.5\"%s/>\n",
                fromX,
                fromY,
                toX,
                toY,
                colour,
                dashed ? " stroke-dasharray=\"6 5\"" : ""));
    }

    String toDocument(int height) {
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
                font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1f2933">
                <rect width="100%%" height="100%%" fill="white"/>
                %3$s</svg>
                """, WIDTH, height, shapes);
    }
}
