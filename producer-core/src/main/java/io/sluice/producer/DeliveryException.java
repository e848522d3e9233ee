package io.sluice.producer;

import io.sluice.producer.internal.completion.RecordFailure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The failure of one record. {@link #delivery} says whether it is safe to send again, {@link #reason} why it failed,
 * and {@link #getCause} holds the last thing that really went wrong, if there was one.
 */
public class DeliveryException extends SluiceException {
    private static final long serialVersionUID = 1L;

    private final Reason reason;
    private final Delivery delivery;
    private final TopicPartition partition;
    private final long timestamp;
    private final int keyBytes;
    private final int valueBytes;
    private final int attempts;
    private final @Nullable String brokerError;

    /**
     * Describes a failed record. Applications need this only to fake a failure in their own tests.
     *
     * @param explanation what happened, and what to do about it
     * @param record the record, as its callback sees it
     * @param brokerError the name of the last error code that a broker gave, or null
     */
    public DeliveryException(
            String explanation,
            Reason reason,
            Delivery delivery,
            RecordMetadata record,
            int attempts,
            @Nullable String brokerError,
            @Nullable Throwable cause) {
        super(explanation, cause);
        this.reason = reason;
        this.delivery = delivery;
        this.partition = new TopicPartition(record.topic(), record.partition());
        this.timestamp = record.timestamp();
        this.keyBytes = record.serializedKeySize();
        this.valueBytes = record.serializedValueSize();
        this.attempts = attempts;
        this.brokerError = brokerError;
    }

    /** Whether the record can be in the log. */
    public Delivery delivery() {
        return delivery;
    }

    /** Why the record failed. */
    public Reason reason() {
        return reason;
    }

    /** The topic that the record was sent to. */
    public String topic() {
        return partition.topic();
    }

    /** The record's partition, or -1 if it failed before one was chosen. */
    public int partition() {
        return partition.partition();
    }

    /** How many requests carried the record. */
    public int attempts() {
        return attempts;
    }

    /** Kafka's name for the last error that a broker gave for the record, such as {@code NOT_ENOUGH_REPLICAS}. */
    public Optional<String> brokerError() {
        return Optional.ofNullable(brokerError);
    }

    /**
     * Returns this failure with a record's time and sizes in its message. A {@link RecordWriter} keeps neither, so its
     * failures lack them unless the application, which knows the record, adds them.
     */
    public DeliveryException describing(RecordMetadata record) {
        String explanation = String.valueOf(super.getMessage());
        return new DeliveryException(explanation, reason, delivery, record, attempts, brokerError, getCause());
    }

    /** Names the record by its place, time and sizes. Keys and values may be private, so they are never shown. */
    @Override
    public String getMessage() {
        // An illegal topic name can hold anything, and must not forge lines in a log.
        String name = "%.260s".formatted(topic()).replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
        String place = name + (partition() < 0 ? "" : "-" + partition());
        String details = keyBytes == RecordFailure.UNKNOWN_SIZE
                ? ""
                : " (timestamp " + timestamp + ", " + size("key", keyBytes) + ", " + size("value", valueBytes) + ")";
        return "Record for " + place + details + " is " + delivery + " after " + attempts
                + (attempts == 1 ? " attempt, " : " attempts, ") + reason + ": " + super.getMessage();
    }

    /** A whole buffer of records can fail at once, and the stack of the thread that reports them tells nothing. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }

    private static String size(String part, int bytes) {
        return bytes < 0 ? "no " + part : part + " of " + bytes + " B";
    }
}
