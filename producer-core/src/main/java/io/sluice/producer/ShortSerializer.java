package io.sluice.producer;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes two bytes, the most significant first. */
public class ShortSerializer implements Serializer<Short> {
    public ShortSerializer() {}

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable Short data) {
        return data == null
                ? null
                : ByteBuffer.allocate(Short.BYTES).putShort(data).array();
    }
}
