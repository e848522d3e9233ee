package io.sluice.producer;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes four bytes, the most significant first. */
public class IntegerSerializer implements Serializer<Integer> {
    public IntegerSerializer() {}

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable Integer data) {
        return data == null
                ? null
                : ByteBuffer.allocate(Integer.BYTES).putInt(data).array();
    }
}
