package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/**
 * What became of one record of a {@link SendProcessor}.
 *
 * @param record the very object that the publisher gave, so a subclass of it can carry what the subscriber needs
 * @param metadata where it was written; the offset is -1 if it failed
 * @param failure why it failed, or null if it was acknowledged
 * @param <K> the key's type
 * @param <V> the value's type
 */
public record RecordOutcome<K, V>(
        ProducerRecord<K, V> record,
        RecordMetadata metadata,
        @Nullable DeliveryException failure) {

    /** Leaves out the key and the value, which may be private. */
    @Override
    public String toString() {
        return failure == null ? metadata.toString() : failure.getMessage();
    }
}
