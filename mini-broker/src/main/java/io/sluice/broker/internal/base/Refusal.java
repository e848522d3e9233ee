package io.sluice.broker.internal.base;

import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/** A refused request: the error code that a client gets, and the reason in words. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** A reason may quote a client, and still has to fit in a response. */
    private static final int MAX_REASON_CHARS = 1000;

    private final ErrorCode error;
    private final String reason;
    private final transient List<BadRecord> badRecords;

    public Refusal(ErrorCode error) {
        this(error, error.name());
    }

    public Refusal(ErrorCode error, String reason) {
        this(error, reason, List.of());
    }

    public Refusal(ErrorCode error, String reason, List<BadRecord> badRecords) {
        super(reason, null, false, false); // an answer, not a bug: a stack trace would say nothing
        this.error = error;
        this.reason = reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS));
        this.badRecords = badRecords;
    }

    public ErrorCode error() {
        return error;
    }

    public String reason() {
        return reason;
    }

    /** The records to blame, when a batch is refused for some of its records. */
    public List<BadRecord> badRecords() {
        return badRecords;
    }

    /** The error with which the action is refused, or NONE once it has been carried out. */
    public static ErrorCode errorOf(Runnable action) {
        try {
            action.run();
            return ErrorCode.NONE;
        } catch (Refusal refusal) {
            return refusal.error;
        }
    }

    /** A record's place in its batch, and what is wrong with it. */
    public record BadRecord(int index, String reason) {}
}
