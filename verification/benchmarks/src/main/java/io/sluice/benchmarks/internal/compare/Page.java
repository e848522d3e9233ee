package io.sluice.benchmarks.internal.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A Markdown page with a marked part that the comparison fills in. */
final class Page {
    static final String BEGIN = "<!-- compare:begin -->";
    static final String END = "<!-- compare:end -->";

    private Page() {}

    /** Returns the page's text, if it has the marks. */
    static String read(Path page) throws IOException {
        String text;
        try {
            text = Files.readString(page);
        } catch (IOException e) {
            throw new IOException("Cannot read %s as UTF-8 text: %s".formatted(page, e), e);
        }
        if (!text.contains(BEGIN) || text.indexOf(END) < text.indexOf(BEGIN)) {
            throw new IOException("%s needs a line %s and, below it, a line %s".formatted(page, BEGIN, END));
        }
        return text;
    }

    static void fill(Path page, String tables, String chart) throws IOException {
        String text = read(page);
        String before = text.substring(0, text.indexOf(BEGIN) + BEGIN.length());
        Files.writeString(page, before + "\n\n" + tables + "\n" + text.substring(text.indexOf(END)));
        Files.writeString(page.resolveSibling("performance.svg"), chart);
    }
}
