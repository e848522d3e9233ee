package io.sluice.producer;

import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes a UUID as its 36 characters, encoded as {@link StringSerializer} would. */
public class UUIDSerializer implements Serializer<UUID> {
    private final StringSerializer text = new StringSerializer();

    public UUIDSerializer() {}

    @Override
    public void configure(Map<String, ?> configs, boolean isKey) {
        text.configure(configs, isKey);
    }

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable UUID data) {
        return data == null ? null : text.serialize(topic, data.toString());
    }
}
