package io.sluice.producer.internal.metadata;

import io.sluice.producer.Reason;
import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.protocol.internal.wire.ErrorCode;
import org.jspecify.annotations.Nullable;

/** An error code from a broker, as the cause of a record's failure. */
public final class BrokerError extends SluiceException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_DETAIL_CHARS = 500;

    private final ErrorCode code;

    /** The detail is the broker's own message, if it sent one. */
    public BrokerError(Broker broker, ErrorCode code, @Nullable String detail) {
        this(broker, code, detail, advice(code));
    }

    private BrokerError(Broker broker, ErrorCode code, @Nullable String detail, String advice) {
        super(broker + " answered " + code + quoted(detail) + advice);
        this.code = code;
    }

    /** A topic is missing, and we told the broker not to create it. */
    static BrokerError topicNotCreated(Broker broker) {
        String advice = "; allow.auto.create.topics is false, so check the topic's name, or create it";
        return new BrokerError(broker, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, null, advice);
    }

    /** The name of the error code behind a cause, if there is one. */
    public static @Nullable String nameIn(@Nullable Throwable cause) {
        return cause instanceof BrokerError error ? error.code.name() : null;
    }

    public ErrorCode code() {
        return code;
    }

    /** The failure of records for which this error is final. */
    public RecordFailure toFailure() {
        return new RecordFailure(reason(), String.valueOf(getMessage()), this).withBrokerError(code.name());
    }

    /** It is made on the Sender thread, whose stack tells the application nothing. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }

    private Reason reason() {
        return switch (code) {
            case MESSAGE_TOO_LARGE, RECORD_LIST_TOO_LARGE -> Reason.TOO_LARGE;
            case INVALID_RECORD, INVALID_TIMESTAMP, CORRUPT_MESSAGE -> Reason.INVALID_RECORD;
            case INVALID_TOPIC_EXCEPTION -> Reason.INVALID_TOPIC;
            case TOPIC_AUTHORIZATION_FAILED, CLUSTER_AUTHORIZATION_FAILED, TRANSACTIONAL_ID_AUTHORIZATION_FAILED ->
                Reason.NOT_AUTHORIZED;
            case UNSUPPORTED_VERSION, UNSUPPORTED_FOR_MESSAGE_FORMAT, UNSUPPORTED_COMPRESSION_TYPE ->
                Reason.UNSUPPORTED;
            default -> Reason.REJECTED;
        };
    }

    private static String quoted(@Nullable String detail) {
        if (detail == null || detail.isBlank()) {
            return "";
        }
        return " (\""
                + detail.substring(0, Math.min(detail.length(), MAX_DETAIL_CHARS))
                        .replaceAll("\\p{C}", "?") + "\")";
    }

    private static String advice(ErrorCode code) {
        return switch (code) {
            case MESSAGE_TOO_LARGE -> "; shrink the record or raise the topic's max.message.bytes";
            case RECORD_LIST_TOO_LARGE -> "; lower batch.size or raise the topic's segment.bytes";
            case TOPIC_AUTHORIZATION_FAILED ->
                "; the user is denied this topic, and needs the Write and Describe permissions on it";
            case CLUSTER_AUTHORIZATION_FAILED ->
                "; idempotence needs the Write permission on some topic (before Kafka 2.8, IdempotentWrite on the cluster)";
            case UNKNOWN_TOPIC_OR_PARTITION -> "; check the topic's name, or create it";
            case UNKNOWN_TOPIC_ID -> "; the topic has been deleted, or this broker has yet to hear of it";
            case NOT_ENOUGH_REPLICAS, NOT_ENOUGH_REPLICAS_AFTER_APPEND ->
                "; fewer replicas are in sync than min.insync.replicas";
            case UNSUPPORTED_FOR_MESSAGE_FORMAT ->
                "; raise the topic's message.format.version to 0.11 or later, or set enable.idempotence=false";
            case UNSUPPORTED_COMPRESSION_TYPE ->
                "; zstd needs inter.broker.protocol.version 2.1 or later, so change compression.type";
            default -> "";
        };
    }
}
