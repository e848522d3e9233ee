package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/** Passes bytes through unchanged. */
public class ByteArraySerializer implements Serializer<byte[]> {
    public ByteArraySerializer() {}

    @Override
    public byte @Nullable [] serialize(String topic, byte @Nullable [] data) {
        return data;
    }
}
