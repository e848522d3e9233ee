package io.sluice.kafka;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.SluiceException;
import io.sluice.producer.TransactionException;
import io.sluice.producer.TransactionLostException;
import io.sluice.producer.TransactionTimeoutException;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.transaction.UnauthorizedTopics;
import java.net.SocketTimeoutException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Turns Sluice's exceptions into the classes that Apache's client uses in the same situation, because frameworks branch
 * on them. The message stays Sluice's, and Sluice's exception stays among the causes.
 */
final class ApacheErrors {
    private ApacheErrors() {}

    /** For a record's callback or future, or for the caller of any method. */
    static KafkaException translate(Throwable thrown) {
        if (!(thrown instanceof SluiceException failure)) return new KafkaException(thrown);
        if (failure instanceof DeliveryException record) return ofRecord(record, record);
        if (failure instanceof TransactionException transaction) return ofTransaction(transaction);
        String message = failure.getMessage();
        Optional<KafkaException> named =
                named(BrokerError.nameIn(find(BrokerError.class, failure).orElse(null)), failure);
        if (failure instanceof io.sluice.producer.TimeoutException) return timeout(failure, named);
        if (failure instanceof io.sluice.producer.ConfigException) return caused(new ConfigException(message), failure);
        if (failure.getCause() instanceof InterruptedException cause) return new InterruptException(message, cause);
        return named.or(() -> ofConnection(failure)).orElseGet(() -> new KafkaException(message, failure));
    }

    /** The first exception of a type among a failure and its causes. */
    static <T> Optional<T> find(Class<T> type, @Nullable Throwable failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable link = failure; link != null && seen.add(link); link = link.getCause()) {
            if (type.isInstance(link)) return Optional.of(type.cast(link));
        }
        return Optional.empty();
    }

    /**
     * Takes the class from {@code origin} and the message from {@code failure}. They differ when a record is dropped
     * because another one, the origin, failed the transaction.
     */
    private static KafkaException ofRecord(DeliveryException origin, DeliveryException failure) {
        String message = failure.getMessage();
        Optional<KafkaException> named = origin.brokerError().flatMap(error -> named(error, failure));
        return switch (origin.reason()) {
            case TIMED_OUT, UNKNOWN_PARTITION -> timeout(failure, named);
            case BUFFER_FULL -> caused(new BufferExhaustedException(message), failure);
            case RETRIES_EXHAUSTED -> named.orElseGet(() -> ofUnanswered(origin, failure));
            case TOO_LARGE -> named.orElseGet(() -> new RecordTooLargeException(message, failure));
            case INVALID_TOPIC -> caused(new InvalidTopicException(message, Set.of(origin.topic())), failure);
            case INVALID_RECORD ->
                named.or(() -> ofPlugin(origin, failure)).orElseGet(() -> new InvalidRecordException(message, failure));
            case AUTHENTICATION_FAILED ->
                ofConnection(failure).orElseGet(() -> new AuthenticationException(message, failure));
            case NOT_AUTHORIZED ->
                named.orElse(null) instanceof TopicAuthorizationException
                        ? caused(new TopicAuthorizationException(message, Set.of(origin.topic())), failure)
                        : named.orElseGet(() -> new AuthorizationException(message, failure));
            case UNSUPPORTED -> named.orElseGet(() -> new UnsupportedVersionException(message, failure));
            case TRANSACTION_ABORTED ->
                ofFailedTransaction(origin, failure).orElseGet(() -> new TransactionAbortedException(message, failure));
            case PRODUCER_FAILED ->
                ofFailedTransaction(origin, failure)
                        .or(() -> named)
                        .orElseGet(() -> new KafkaException(message, failure));
            case REJECTED -> named.orElseGet(() -> new KafkaException(message, failure));
            default -> new KafkaException(message, failure); // Apache's client has no class for the others
        };
    }

    /** Apache's client fails a record with the very {@link ApiException} that its serializer or partitioner threw. */
    private static Optional<KafkaException> ofPlugin(DeliveryException origin, DeliveryException failure) {
        if (!(origin.getCause() instanceof ApiException thrown)) return Optional.empty();
        return origin.equals(failure)
                ? Optional.of(thrown)
                : named(Errors.forException(thrown).name(), failure);
    }

    /** A record that was dropped because its transaction failed gets the class of that failure. */
    private static Optional<KafkaException> ofFailedTransaction(DeliveryException origin, DeliveryException failure) {
        return find(TransactionException.class, origin)
                .flatMap(state -> ofFencing(state, failure)
                        .or(() -> state.getCause() instanceof DeliveryException first
                                ? Optional.of(ofRecord(first, failure))
                                : ofCoordinator(state, failure)));
    }

    /** Streams looks at a timeout's direct cause to tell a missing topic from a slow broker. */
    private static KafkaException timeout(SluiceException failure, Optional<KafkaException> lastError) {
        return new TimeoutException(failure.getMessage(), lastError.isPresent() ? lastError.get() : failure);
    }

    /** Apache's client tells a request that timed out from a connection that broke. */
    private static KafkaException ofUnanswered(DeliveryException origin, DeliveryException failure) {
        return find(SocketTimeoutException.class, origin).isPresent()
                ? new TimeoutException(failure.getMessage(), failure)
                : new NetworkException(failure.getMessage(), failure);
    }

    /** Empty unless a connection was refused for good. */
    private static Optional<KafkaException> ofConnection(SluiceException failure) {
        String message = failure.getMessage();
        return find(ConnectionFailure.class, failure)
                .filter(connection -> !connection.canHeal())
                .map(connection -> switch (connection.step()) {
                    case TLS -> new SslAuthenticationException(message, failure);
                    case SASL -> new SaslAuthenticationException(message, failure);
                    case VERSIONS -> new UnsupportedVersionException(message, failure);
                    case DNS, TCP, REQUESTS -> new KafkaException(message, failure);
                });
    }

    private static KafkaException ofTransaction(TransactionException failure) {
        String message = failure.getMessage();
        if (failure instanceof TransactionTimeoutException) {
            return failure.getCause() instanceof InterruptedException cause
                    ? new InterruptException(message, cause)
                    : new TimeoutException(message, failure);
        }
        Optional<KafkaException> fenced = ofFencing(failure, failure);
        if (fenced.isPresent()) return fenced.get();
        if (failure.getCause() instanceof DeliveryException record) {
            // Wrapped, as Apache wraps it: a bare TimeoutException would invite the caller to commit again.
            KafkaException cause = ofRecord(record, record);
            return cause instanceof InvalidProducerEpochException ? cause : new KafkaException(message, cause);
        }
        return ofCoordinator(failure, failure)
                .or(() -> ofConnection(failure))
                .orElseGet(() -> new KafkaException(message, failure));
    }

    private static Optional<KafkaException> ofCoordinator(TransactionException state, SluiceException failure) {
        String error = state.brokerError().orElse("");
        return switch (error) {
            case "ILLEGAL_GENERATION", "UNKNOWN_MEMBER_ID", "STALE_MEMBER_EPOCH", "GROUP_ID_NOT_FOUND" ->
                Optional.of(caused(new CommitFailedException(failure.getMessage()), failure));
            case "TOPIC_AUTHORIZATION_FAILED" -> {
                Set<String> topics = find(UnauthorizedTopics.class, state)
                        .map(UnauthorizedTopics::topics)
                        .orElse(Set.of());
                yield Optional.of(caused(new TopicAuthorizationException(failure.getMessage(), topics), failure));
            }
            default -> named(error, failure);
        };
    }

    private static Optional<KafkaException> ofFencing(TransactionException state, SluiceException failure) {
        // Brokers before 2.7 say INVALID_PRODUCER_EPOCH for a fenced transaction, and Apache's client calls that
        // fenced.
        boolean isLostToFencing = state instanceof TransactionLostException
                && state.brokerError().orElse("").equals(Errors.INVALID_PRODUCER_EPOCH.name());
        if (!isLostToFencing && !(state instanceof io.sluice.producer.ProducerFencedException)) return Optional.empty();
        boolean expired = state.brokerError().orElse("").equals(Errors.INVALID_PRODUCER_ID_MAPPING.name());
        String message = failure.getMessage();
        // Not a ?: expression, for which newer compilers name the two classes' parent, and kafka-clients 3.9 lacks it.
        if (expired) return Optional.of(caused(new InvalidPidMappingException(message), failure));
        return Optional.of(caused(new ProducerFencedException(message), failure));
    }

    /** Apache's class for a broker's error, unless this kafka-clients is too old to know it. */
    private static Optional<KafkaException> named(@Nullable String error, SluiceException failure) {
        for (Errors known : Errors.values()) {
            if (known != Errors.NONE && known.name().equals(error)) {
                return Optional.of(caused(known.exception(String.valueOf(failure.getMessage())), failure));
            }
        }
        return Optional.empty();
    }

    /** Many of Apache's exceptions have no constructor that takes a cause. */
    private static KafkaException caused(KafkaException exception, Throwable cause) {
        exception.initCause(cause);
        return exception;
    }
}
