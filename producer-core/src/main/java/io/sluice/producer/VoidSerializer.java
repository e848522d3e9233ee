package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/** Writes null, for records that have no key or no value. */
public class VoidSerializer implements Serializer<Void> {
    public VoidSerializer() {}

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable Void data) {
        return null;
    }
}
