package io.sluice.producer;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A record to send. The producer copies what it needs and keeps no reference to it.
 *
 * <p>Without a partition, one is chosen from the key. Without a timestamp, the time of sending is used. A null value is
 * a tombstone.
 *
 * @param <K> the key's type
 * @param <V> the value's type
 */
public class ProducerRecord<K, V> {
    /** Most records name neither. Sharing one field keeps those at 32 bytes, where a sixth would make them 40. */
    private record Placement(
            @Nullable Integer partition, @Nullable Long timestamp) {}

    private final String topic;
    private final @Nullable Placement placement;
    private final @Nullable K key;
    private final @Nullable V value;
    private @Nullable RecordHeaders headers; // made on first use: most records have none

    /** A record with every part given. The timestamp is in milliseconds since 1970; the headers are copied. */
    public ProducerRecord(
            String topic,
            @Nullable Integer partition,
            @Nullable Long timestamp,
            @Nullable K key,
            @Nullable V value,
            @Nullable Iterable<Header> headers) {
        if (topic == null) {
            throw new IllegalArgumentException("A record needs a topic, but it is null");
        }
        if (partition != null && partition < 0) {
            throw new IllegalArgumentException(
                    "The partition is " + partition + "; give 0 or more, or null to have one chosen");
        }
        if (timestamp != null && timestamp < 0) {
            throw new IllegalArgumentException(
                    "The timestamp is " + timestamp + "; give 0 or more, or null for the time of sending");
        }
        this.topic = topic;
        this.placement = partition == null && timestamp == null ? null : new Placement(partition, timestamp);
        this.key = key;
        this.value = value;
        this.headers = headers == null ? null : new RecordHeaders(headers);
    }

    public ProducerRecord(
            String topic, @Nullable Integer partition, @Nullable Long timestamp, @Nullable K key, @Nullable V value) {
        this(topic, partition, timestamp, key, value, null);
    }

    public ProducerRecord(
            String topic,
            @Nullable Integer partition,
            @Nullable K key,
            @Nullable V value,
            @Nullable Iterable<Header> headers) {
        this(topic, partition, null, key, value, headers);
    }

    public ProducerRecord(String topic, @Nullable Integer partition, @Nullable K key, @Nullable V value) {
        this(topic, partition, null, key, value, null);
    }

    public ProducerRecord(String topic, @Nullable K key, @Nullable V value) {
        this(topic, null, null, key, value, null);
    }

    public ProducerRecord(String topic, @Nullable V value) {
        this(topic, null, null, null, value, null);
    }

    public String topic() {
        return topic;
    }

    public @Nullable Integer partition() {
        return placement == null ? null : placement.partition();
    }

    public @Nullable Long timestamp() {
        return placement == null ? null : placement.timestamp();
    }

    public @Nullable K key() {
        return key;
    }

    public @Nullable V value() {
        return value;
    }

    /** This record's own headers, which may be changed until it is sent. */
    public Headers headers() {
        if (headers == null) {
            headers = new RecordHeaders();
        }
        return headers;
    }

    /** Whether there is at least one header. Unlike {@link #headers()}, this never allocates. */
    public boolean hasHeaders() {
        return headers != null && !headers.isEmpty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ProducerRecord<?, ?> that
                && topic.equals(that.topic)
                && Objects.equals(placement, that.placement)
                && Objects.equals(key, that.key)
                && Objects.equals(value, that.value)
                && Objects.equals(headersIfAny(), that.headersIfAny());
    }

    @Override
    public int hashCode() {
        return Objects.hash(topic, placement, key, value, headersIfAny());
    }

    @Override
    public String toString() {
        return "ProducerRecord(topic=%s, partition=%s, headers=%s, key=%s, value=%s, timestamp=%s)"
                .formatted(topic, partition(), hasHeaders() ? headers : "[]", key, value, timestamp());
    }

    private @Nullable Headers headersIfAny() {
        return hasHeaders() ? headers : null;
    }
}
