package io.sluice.producer;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes a buffer's bytes from index 0 to its limit, whatever its position, and leaves the buffer as it was. */
public class ByteBufferSerializer implements Serializer<ByteBuffer> {
    public ByteBufferSerializer() {}

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // the array is used only where it is exactly the buffer's content
    public byte @Nullable [] serialize(String topic, @Nullable ByteBuffer data) {
        if (data == null) return null;
        if (data.hasArray() && data.array().length == data.limit()) return data.array();
        byte[] bytes = new byte[data.limit()];
        data.get(0, bytes);
        return bytes;
    }
}
