package io.sluice.cli.internal.input;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import java.io.IOException;

/** What the two JSON formats share. */
final class Json {
    private static final int MAX_DEPTH = 1000;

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
        // Jackson goes on to advise programmers.
        String cause = said.split(": enable `| \\(for | \\(not recognized| \\(start marker", 2)[0];
        return new BadLineException(
                "not JSON near column " + syntax.getLocation().getColumnNr() + ": " + cause
                        + (cause.contains("UTF-8") ? "; save the file as UTF-8" : ""));
    }
}
