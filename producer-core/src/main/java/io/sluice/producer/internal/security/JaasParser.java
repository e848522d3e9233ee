package io.sluice.producer.internal.security;

import io.sluice.producer.ConfigException;
import java.io.IOException;
import java.io.StreamTokenizer;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Reads JAAS text. Errors give a place and never quote the text: after a stray space or quote, any word may be part
 * of a password. That is also why the JDK's own file parser, which does quote, is not used.
 */
final class JaasParser {
    private static final Set<String> FLAGS = Set.of("required", "requisite", "sufficient", "optional");
    private static final String TYPOGRAPHIC_QUOTES = "\u201c\u201d\u2018\u2019";

    private final String source;
    private final StreamTokenizer tokens;

    private JaasParser(String source, String text) {
        this.source = source;
        tokens = new StreamTokenizer(new StringReader(text));
        tokens.resetSyntax();
        tokens.wordChars('!', 0xff);
        tokens.whitespaceChars(0, ' ');
        tokens.whitespaceChars(0xa0, 0xa0);
        "=;{}/".chars().forEach(tokens::ordinaryChar);
        tokens.quoteChar('"');
        tokens.quoteChar('\'');
        tokens.slashSlashComments(true);
        tokens.slashStarComments(true);
        next();
    }

    /** Reads a setting's value: {@code module flag name=value ... ;}. */
    static JaasEntry parseEntry(String source, String text) {
        JaasParser parser = new JaasParser(source, text);
        JaasEntry entry = parser.entry();
        if (parser.tokens.ttype != StreamTokenizer.TT_EOF) {
            throw parser.error("text follows the first ';'. Give one login module, and quote a value that holds a ';'");
        }
        return entry;
    }

    /** Reads a login configuration file: <code>Name { entries };</code> any number of times. */
    static Map<String, List<JaasEntry>> parseFile(String source, String text) {
        JaasParser parser = new JaasParser(source, text);
        Map<String, List<JaasEntry>> sections = new LinkedHashMap<>();
        while (parser.tokens.ttype != StreamTokenizer.TT_EOF) {
            String name = parser.word("expected the name of a section, such as KafkaClient");
            if (!parser.skip('{')) throw parser.error("expected '{' after the name of a section");
            List<JaasEntry> entries = sections.computeIfAbsent(name, unused -> new ArrayList<>());
            while (!parser.skip('}')) {
                if (parser.tokens.ttype == StreamTokenizer.TT_EOF) throw parser.error("a section has no closing '}'");
                entries.add(parser.entry());
            }
            parser.skip(';');
        }
        return sections;
    }

    private JaasEntry entry() {
        if (isQuoted()) throw error("it begins with a quote. Quote the options' values only, not the whole entry");
        String module = word("expected the class name of a login module");
        String noFlag = "expected 'required' after the login module's class name";
        if (!FLAGS.contains(text(noFlag).toLowerCase(Locale.ROOT))) throw error(noFlag);
        Map<String, String> options = new LinkedHashMap<>();
        for (int number = 1; !skip(';'); number++) {
            if (tokens.ttype == StreamTokenizer.TT_EOF) {
                throw error("it ends without ';'. Check that every quote is closed, and that the '\\' of a continued"
                        + " line is the last character on it");
            }
            String malformed = "option " + number + " is not name=\"value\". Put each value in straight double quotes,"
                    + " with '\\' before any quote inside it";
            String name = word(malformed);
            if (!skip('=')) throw error(malformed);
            if (tokens.ttype == StreamTokenizer.TT_WORD && TYPOGRAPHIC_QUOTES.indexOf(tokens.sval.charAt(0)) >= 0) {
                throw error("option " + number + " is in typographic quotes. Use straight ones");
            }
            options.put(name, text(malformed));
        }
        return new JaasEntry(module, options);
    }

    private boolean isQuoted() {
        return tokens.ttype == '"' || tokens.ttype == '\'';
    }

    private String word(String otherwise) {
        if (tokens.ttype == StreamTokenizer.TT_WORD && tokens.sval.startsWith("#")) {
            throw error("'#' starts no comment in JAAS. Use // instead");
        }
        return text(otherwise);
    }

    private String text(String otherwise) {
        if (tokens.ttype != StreamTokenizer.TT_WORD && !isQuoted()) throw error(otherwise);
        String text = tokens.sval;
        next();
        return text;
    }

    private boolean skip(char symbol) {
        if (tokens.ttype != symbol) return false;
        next();
        return true;
    }

    private void next() {
        try {
            tokens.nextToken();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ConfigException error(String problem) {
        String line = tokens.lineno() > 1 ? ", line " + tokens.lineno() : "";
        return new ConfigException("Cannot read " + source + line + ": " + problem);
    }
}
