package io.sluice.benchmarks.internal.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A Markdown page with a marked part for each section of the comparison. */
final class Page {
    static final String END = "<!-- compare:end -->";

    private final Path file;
    private String text;

    private Page(Path file, String text) {
        this.file = file;
        this.text = text;
    }

    /** Reads the page, which must have the marks of all these sections. */
    static Page read(Path file, List<Section> sections) throws IOException {
        String text;
        try {
            text = Files.readString(file);
        } catch (IOException e) {
            throw new IOException("Cannot read %s as UTF-8 text: %s".formatted(file, e), e);
        }
        for (Section section : sections) {
            int begin = text.indexOf(beginning(section));
            if (begin < 0 || text.indexOf(END, begin) < 0) {
                throw new IOException(
                        "%s needs a line %s and, below it, a line %s".formatted(file, beginning(section), END));
            }
        }
        return new Page(file, text);
    }

    static String beginning(Section section) {
        return "<!-- compare:" + section.name() + " -->";
    }

    void fill(Section section, String tables) throws IOException {
        int from = text.indexOf(beginning(section)) + beginning(section).length();
        text = text.substring(0, from) + "\n\n" + tables + "\n" + text.substring(text.indexOf(END, from));
        Files.writeString(file, text);
    }
}
