package io.sluice.producer.internal.completion;

import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What the records that fail together have in common. Each gets its own {@link DeliveryException} from it. */
public record RecordFailure(
        Reason reason,
        String explanation,
        @Nullable Throwable cause,
        @Nullable String brokerError,
        Delivery delivery,
        int attempts) {

    /** A key's or value's size that was not kept. A {@link DeliveryException} then names no sizes and no time. */
    public static final int UNKNOWN_SIZE = -2;

    /** The failure of records that no request has carried. */
    public RecordFailure(Reason reason, String explanation, @Nullable Throwable cause) {
        this(reason, explanation, cause, null, Delivery.NOT_WRITTEN, 0);
    }

    public RecordFailure(Reason reason, String explanation) {
        this(reason, explanation, null);
    }

    public RecordFailure withBrokerError(@Nullable String name) {
        return new RecordFailure(reason, explanation, cause, name, delivery, attempts);
    }

    /** The same failure, for a batch with this history. */
    public RecordFailure after(int attemptsMade, boolean inDoubt) {
        Delivery known = inDoubt ? Delivery.MAYBE_WRITTEN : Delivery.NOT_WRITTEN;
        return new RecordFailure(reason, explanation, cause, brokerError, known, attemptsMade);
    }

    /** For a record of which nothing was kept but its place. */
    public DeliveryException toException(TopicPartition partition) {
        return toException(anyRecordOf(partition));
    }

    static RecordMetadata anyRecordOf(TopicPartition partition) {
        return new RecordMetadata(partition, -1, -1, UNKNOWN_SIZE, UNKNOWN_SIZE);
    }

    public DeliveryException toException(RecordMetadata record) {
        return new DeliveryException(explanation, reason, delivery, record, attempts, brokerError, cause);
    }
}
