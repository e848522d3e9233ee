package io.sluice.cli.internal.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.sluice.spool.internal.envelope.JsonNesting;
import java.io.IOException;
import java.util.regex.Pattern;

/** What the two JSON formats share. */
final class Json {
    private static final int MAX_DEPTH = 1000;
    private static final Pattern DOCUMENT_OPENING = Pattern.compile("\\s*+(\\[\\s*+\\{?|\\{)\\s*+");

    /** Lengths need no limits of their own: the line has one, and long numbers are never converted. */
    static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private Json() {}

    /** Some lines of an indented document, such as the last item of an array, are JSON and would pass for records. */
    static void refuseDocument(byte[] bytes, int from, int to) throws IOException {
        if (DOCUMENT_OPENING
                .matcher(new String(bytes, from, to - from, ISO_8859_1))
                .matches()) {
            throw new IOException(
                    "it is JSON spread over lines, and does not start as an array; put each record on one line, with jq -c . for"
                            + " objects or jq -c '.NAME[]' for the items of a field, or send it all as one with --format whole");
        }
    }

    /** An object or an array shows by its last bracket that it is whole, whether a line end follows or not. */
    static boolean isClosed(byte[] bytes, int from, int to) {
        JsonNesting nesting = new JsonNesting();
        for (int at = from; at < to; at++) nesting.follow(bytes[at]);
        return to > from
                && (bytes[to - 1] == '}' || bytes[to - 1] == ']')
                && nesting.depth() == 0
                && !nesting.isInString();
    }

    static void refuseMark(byte[] bytes, int from, int to) throws BadLineException {
        if (Bytes.startsWith(bytes, from, to, FileHead.UTF_8_MARK)) {
            throw new BadLineException(
                    "the line starts with a byte-order mark; if files were joined, name each of them instead");
        }
    }

    static void expectEnd(JsonParser parser) throws IOException, BadLineException {
        if (parser.nextToken() != null) {
            throw new BadLineException("more than one JSON value; put each on a line of its own");
        }
    }

    static BadLineException explain(IOException failure) {
        if (failure instanceof StreamConstraintsException) {
            return new BadLineException(
                    "the JSON is nested more than " + MAX_DEPTH + " deep, or a name is over 50,000 bytes");
        }
        if (!(failure instanceof JsonProcessingException syntax)) {
            return new BadLineException("not JSON: " + failure.getMessage());
        }
        String said = syntax.getOriginalMessage();
        if (failure instanceof JsonEOFException || said.startsWith("Unexpected end-of-input")) {
            return new BadLineException("the JSON is unfinished; each value must be on one line, as jq -c prints it");
        }
        // The rest of Jackson's message names parser features, which a user of the command cannot set.
        String cause = said.split(": enable `| \\(for | \\(not recognized| \\(start marker", 2)[0];
        return new BadLineException(
                "not JSON near column " + syntax.getLocation().getColumnNr() + ": " + cause
                        + (cause.contains("UTF-8") ? "; save the file as UTF-8" : ""));
    }
}
