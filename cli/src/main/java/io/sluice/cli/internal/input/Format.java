package io.sluice.cli.internal.input;

import io.sluice.producer.ProducerRecord;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Turns a line into a record. */
public interface Format {
    /** Returns null for an empty line that stands for no record. The record may point into {@code bytes}. */
    @Nullable
    ParsedRecord parse(byte[] bytes, int from, int to) throws BadLineException;

    /** Whether the input may also be one JSON array of such lines. */
    default boolean isJson() {
        return false;
    }

    /**
     * Sees each line of an input up to the first that gives a record.
     *
     * @throws IOException if the line shows that the input as a whole is not in this format
     */
    default void inspectOpening(byte[] bytes, int from, int to) throws IOException {}

    /** The record that any line gives, less its value; null unless the value is just the line and nothing else varies. */
    default @Nullable ProducerRecord<byte[], byte[]> withoutValue() {
        return null;
    }

    /** Whether a line shows by itself that nothing is missing at its end. */
    default boolean isEvidentlyWhole(byte[] bytes, int from, int to) {
        return isJson() && Json.isClosed(bytes, from, to);
    }
}
