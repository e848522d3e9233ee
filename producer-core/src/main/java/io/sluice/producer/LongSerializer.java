package io.sluice.producer;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes eight bytes, the most significant first. */
public class LongSerializer implements Serializer<Long> {
    public LongSerializer() {}

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable Long data) {
        return data == null
                ? null
                : ByteBuffer.allocate(Long.BYTES).putLong(data).array();
    }
}
