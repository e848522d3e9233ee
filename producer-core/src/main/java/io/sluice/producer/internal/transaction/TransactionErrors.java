package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.transaction.TransactionCall;
import io.sluice.idempotence.internal.transaction.TransactionFailure;
import io.sluice.idempotence.internal.transaction.TransactionState;
import io.sluice.producer.AbortableTransactionException;
import io.sluice.producer.Delivery;
import io.sluice.producer.FatalTransactionException;
import io.sluice.producer.ProducerFencedException;
import io.sluice.producer.TransactionLostException;
import io.sluice.producer.TransactionTimeoutException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns the state machine's failures into exceptions that say what happened and what to do. */
final class TransactionErrors {
    private TransactionErrors() {}

    static RuntimeException of(TransactionFailure failure) {
        String error = failure.error() == null ? null : failure.error().name();
        Throwable cause = failure.unauthorizedTopics().isEmpty()
                ? failure.cause()
                : new UnauthorizedTopics(failure.unauthorizedTopics());
        return switch (failure.severity()) {
            case INIT_DENIED ->
                new FatalTransactionException(
                        failure.what()
                                + ". Close this producer, or call initTransactions again once it has the permission",
                        error,
                        cause);
            case ABORTABLE ->
                new AbortableTransactionException(
                        failure.what()
                                + ". The transaction cannot commit; call abortTransaction (inTransaction does so itself)",
                        error,
                        cause);
            case LOST -> new TransactionLostException(failure.what(), Delivery.NOT_WRITTEN, error);
            case MAYBE_LOST -> new TransactionLostException(failure.what(), Delivery.MAYBE_WRITTEN, error);
            case ALREADY_COMMITTED -> new IllegalStateException(failure.what() + ": it has been committed");
            case FENCED ->
                new ProducerFencedException(failure.what() + ". This producer is fenced; close it", error, cause);
            case FATAL -> new FatalTransactionException(failure.what() + ". Close this producer", error, cause);
        };
    }

    static AbortableTransactionException aborted() {
        return new AbortableTransactionException("The application aborted the transaction", null, null);
    }

    static IllegalStateException wrongState(TransactionCall call, TransactionState state) {
        return wrongState(call, state.description() + " (state " + state + ")", state.legalCalls());
    }

    static IllegalStateException mustRepeat(TransactionCall call, TransactionCall unfinished) {
        return wrongState(call, "the outcome of " + unfinished.methodName() + " is unknown", List.of(unfinished));
    }

    private static IllegalStateException wrongState(
            TransactionCall call, String situation, List<TransactionCall> legalCalls) {
        String legal = legalCalls.stream().map(each -> each.methodName() + ", ").collect(Collectors.joining());
        return new IllegalStateException(
                "Cannot call " + call.methodName() + " while " + situation + ". Legal now: " + legal + "close");
    }

    static IllegalStateException otherToken(TransactionCall call) {
        return new IllegalStateException("Cannot call " + call.methodName()
                + " with this token while the producer is busy with another prepared transaction. End that one first");
    }

    static TransactionTimeoutException unfinished(
            TransactionCall call, String waitingFor, @Nullable InterruptedException interrupt) {
        String how = interrupt == null ? " did not finish within max.block.ms" : " was interrupted";
        String advice = call == TransactionCall.COMMIT
                ? "The transaction may yet commit; call commitTransaction again to learn its fate"
                : "Its outcome is unknown; call it again";
        return new TransactionTimeoutException(
                call.methodName() + how + ", waiting for " + waitingFor + ". " + advice, null, interrupt);
    }
}
