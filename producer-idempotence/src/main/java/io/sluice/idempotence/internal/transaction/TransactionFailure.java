package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why a transaction, or the whole producer, cannot go on.
 *
 * @param what what happened, as a sentence without its full stop
 * @param error the broker's answer, if there was one
 * @param unauthorizedTopics the topics that the coordinator would not add for lack of permission
 */
public record TransactionFailure(
        Severity severity,
        String what,
        @Nullable ErrorCode error,
        @Nullable Throwable cause,
        List<String> unauthorizedTopics) {
    /** How much is lost. */
    public enum Severity {
        /** This call to initTransactions, which may be repeated once the missing permission is granted. */
        INIT_DENIED,
        /** This transaction. */
        ABORTABLE,
        /** A prepared transaction that was to be committed: it has been aborted. */
        LOST,
        /** A prepared transaction that was to be committed: it has ended, and the cluster cannot say how. */
        MAYBE_LOST,
        /** The abort of a prepared transaction, which has been committed. */
        ALREADY_COMMITTED,
        /** The producer, because its transactional id is no longer its own. */
        FENCED,
        /** The producer, for any other reason. */
        FATAL
    }

    TransactionFailure(Severity severity, String what, @Nullable ErrorCode error, @Nullable Throwable cause) {
        this(severity, what, error, cause, List.of());
    }

    /** A record failed. Most errors cost only the transaction; some show that no later one could succeed. */
    public static TransactionFailure ofRecord(@Nullable ErrorCode error, Throwable cause, boolean renewsExpiredId) {
        Severity severity = error == null
                ? Severity.ABORTABLE
                : switch (error) {
                    // INVALID_PRODUCER_EPOCH is not here: the coordinator's answer to the abort tells if we are fenced.
                    case PRODUCER_FENCED -> Severity.FENCED;
                    case INVALID_PRODUCER_ID_MAPPING -> ofExpiredId(renewsExpiredId);
                    case CLUSTER_AUTHORIZATION_FAILED, TRANSACTIONAL_ID_AUTHORIZATION_FAILED, UNSUPPORTED_VERSION ->
                        Severity.FATAL;
                    default -> Severity.ABORTABLE;
                };
        return new TransactionFailure(severity, "A record failed (" + cause.getMessage() + ")", error, cause);
    }

    /** A coordinator refused for good. {@code attempt} completes "Could not ...". */
    static TransactionFailure ofRefusal(String attempt, ErrorCode error, boolean renewsExpiredId) {
        Severity severity = switch (error) {
            case PRODUCER_FENCED, INVALID_PRODUCER_EPOCH -> Severity.FENCED;
            case INVALID_PRODUCER_ID_MAPPING -> ofExpiredId(renewsExpiredId);
            case INVALID_TXN_STATE,
                    TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                    CLUSTER_AUTHORIZATION_FAILED,
                    UNSUPPORTED_VERSION,
                    UNSUPPORTED_FOR_MESSAGE_FORMAT -> Severity.FATAL;
            default -> Severity.ABORTABLE;
        };
        return new TransactionFailure(severity, "Could not " + attempt + ": " + error + explain(error), error, null);
    }

    static TransactionFailure fatal(String what, @Nullable ErrorCode error) {
        return new TransactionFailure(Severity.FATAL, what, error, null);
    }

    /** The same failure at a point where an abort cannot help. */
    TransactionFailure asFatal() {
        return severity == Severity.ABORTABLE ? withSeverity(Severity.FATAL) : this;
    }

    TransactionFailure withSeverity(Severity other) {
        return new TransactionFailure(other, what, error, cause, unauthorizedTopics);
    }

    TransactionFailure withUnauthorizedTopics(List<String> topics) {
        return new TransactionFailure(severity, what + ". Denied: " + String.join(", ", topics), error, cause, topics);
    }

    TransactionFailure withNote(String note) {
        return new TransactionFailure(severity, what + ". " + note, error, cause, unauthorizedTopics);
    }

    /** A coordinator that forgot the id also forgot any fencing, so renewing can revive a zombie (KAFKA-18019). */
    private static Severity ofExpiredId(boolean renewsExpiredId) {
        return renewsExpiredId ? Severity.ABORTABLE : Severity.FENCED;
    }

    private static String explain(ErrorCode error) {
        return switch (error) {
            case PRODUCER_FENCED, INVALID_PRODUCER_EPOCH ->
                " (a newer producer has this transactional.id, or the transaction outlived transaction.timeout.ms)";
            case INVALID_PRODUCER_ID_MAPPING -> " (the transactional.id expired, and may have a new owner)";
            case INVALID_TXN_STATE -> " (the transaction may have outlived transaction.timeout.ms)";
            case INVALID_TRANSACTION_TIMEOUT ->
                " (lower transaction.timeout.ms to the broker's transaction.max.timeout.ms)";
            case TRANSACTIONAL_ID_AUTHORIZATION_FAILED -> " (grant Write on the transactional id)";
            case TOPIC_AUTHORIZATION_FAILED -> " (grant Write on topics produced to, and Read on those consumed)";
            case GROUP_AUTHORIZATION_FAILED -> " (grant Read on the group)";
            case ILLEGAL_GENERATION, UNKNOWN_MEMBER_ID -> " (the group has rebalanced; poll the consumer again)";
            default -> "";
        };
    }
}
