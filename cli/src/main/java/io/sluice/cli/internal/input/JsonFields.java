package io.sluice.cli.internal.input;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks that a line is JSON and, in the same pass, picks out some of its fields. */
final class JsonFields {
    private final List<String> names;
    private final PathNode root = new PathNode();

    /** Each name is that of a top-level field or, if it starts with a slash, a JSON Pointer. */
    JsonFields(List<String> names) {
        this.names = names;
        for (int slot = 0; slot < names.size(); slot++) {
            stepTo(names.get(slot)).slots.add(slot);
        }
    }

    private PathNode stepTo(String name) {
        if (!name.startsWith("/")) return root.child(name);
        PathNode step = root;
        for (JsonPointer rest = JsonPointer.compile(name); !rest.matches(); rest = rest.tail()) {
            step = step.child(rest.getMatchingProperty());
        }
        return step;
    }

    /** The fields in the order of their names: a string's text, null for null, and anything else as it is written. */
    List<byte @Nullable []> read(byte[] line) throws BadLineException {
        Extraction reading = new Extraction(line);
        try (JsonParser parser = Json.FACTORY.createParser(line)) {
            parser.nextToken();
            reading.visit(parser, root);
            Json.expectEnd(parser);
        } catch (IOException e) {
            throw Json.explain(e);
        }
        for (int slot = 0; slot < names.size(); slot++) {
            if (!reading.found[slot]) throw missing(names.get(slot));
        }
        return reading.values;
    }

    private static BadLineException missing(String name) {
        boolean dotted = name.contains(".") && !name.startsWith("/");
        return new BadLineException(
                "no field '" + name + "'" + (dotted ? "; for a nested one write /" + name.replace('.', '/') : ""));
    }

    /** A place in the document that is wanted, or on the way to one that is. */
    private static final class PathNode {
        final Map<String, PathNode> children = new HashMap<>();
        final List<Integer> slots = new ArrayList<>();

        PathNode child(String name) {
            return children.computeIfAbsent(name, unused -> new PathNode());
        }
    }

    private final class Extraction {
        final byte[] line;
        final List<byte @Nullable []> values = new ArrayList<>(Collections.nCopies(names.size(), null));
        final boolean[] found = new boolean[names.size()];

        Extraction(byte[] line) {
            this.line = line;
        }

        void visit(JsonParser parser, @Nullable PathNode step) throws IOException, BadLineException {
            if (step == null) {
                parser.skipChildren();
                return;
            }
            JsonToken token = parser.currentToken();
            int from = (int) parser.currentTokenLocation().getByteOffset();
            if (token == JsonToken.START_OBJECT) {
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    parser.nextToken();
                    visit(parser, step.children.get(name));
                }
            } else if (token == JsonToken.START_ARRAY) {
                for (int index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
                    visit(parser, step.children.get(Integer.toString(index)));
                }
            }
            for (int slot : step.slots) {
                if (found[slot]) throw new BadLineException("the field '" + names.get(slot) + "' appears twice");
                found[slot] = true;
                if (token.isStructStart()) {
                    values.set(slot, Arrays.copyOfRange(line, from, (int)
                            parser.currentLocation().getByteOffset()));
                } else if (token != JsonToken.VALUE_NULL) {
                    values.set(slot, Utf8.encode(parser.getText()));
                }
            }
        }
    }
}
