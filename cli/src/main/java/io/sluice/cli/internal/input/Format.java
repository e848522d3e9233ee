package io.sluice.cli.internal.input;

import io.sluice.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Turns a line into a record. */
public interface Format {
    /** Returns null for an empty line that stands for no record. The record shares nothing with {@code bytes}. */
    @Nullable
    ProducerRecord<byte[], byte[]> parse(byte[] bytes, int from, int to) throws BadLineException;

    /** The record that any line gives, less its value; null unless the value is just the line and nothing else varies. */
    default @Nullable ProducerRecord<byte[], byte[]> withoutValue() {
        return null;
    }
}
