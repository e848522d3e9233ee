package io.sluice.producer.internal.accumulator;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.routing.Routes;

/** Says that a record was not accepted. It never reaches the application, which gets the failure instead. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    private final transient RecordFailure failure;
    private int partition = Routes.ANY_PARTITION;

    public Refusal(RecordFailure failure) {
        super(null, null, false, false);
        this.failure = failure;
    }

    public Refusal(Reason reason, String explanation) {
        this(new RecordFailure(reason, explanation));
    }

    public static Refusal closed() {
        return new Refusal(Reason.CLOSED, "the producer was closed while the record was being sent");
    }

    public static Refusal interrupted(String awaited) {
        Thread.currentThread().interrupt();
        return new Refusal(Reason.INTERRUPTED, "the thread was interrupted while it waited for " + awaited);
    }

    static Refusal halted() {
        return new Refusal(
                Reason.PARTITION_HALTED,
                "an earlier record failed under enable.gapless.guarantee; call resume() to send here again");
    }

    public RecordFailure failure() {
        return failure;
    }

    /** The partition that the record was meant for, if one had been chosen. */
    public int partition() {
        return partition;
    }

    /** Names the partition, unless one has been named. */
    public Refusal withPartitionIfUnknown(int chosen) {
        if (partition == Routes.ANY_PARTITION) {
            partition = chosen;
        }
        return this;
    }
}
