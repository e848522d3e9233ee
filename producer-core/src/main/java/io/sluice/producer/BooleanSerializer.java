package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/** Writes one byte: 1 for true, 0 for false. */
public class BooleanSerializer implements Serializer<Boolean> {
    public BooleanSerializer() {}

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable Boolean data) {
        return data == null ? null : new byte[] {(byte) (data ? 1 : 0)};
    }
}
