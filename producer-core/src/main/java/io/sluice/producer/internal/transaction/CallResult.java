package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.transaction.PreparedEnd;
import io.sluice.idempotence.internal.transaction.PreparedState;
import io.sluice.idempotence.internal.transaction.TransactionCall;
import io.sluice.idempotence.internal.transaction.TransactionFailure;
import io.sluice.idempotence.internal.transaction.TransactionState;
import io.sluice.idempotence.internal.transaction.TransactionStateMachine;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The result of one transactional call, which a repeat of that call shares. Applications never see it. */
final class CallResult extends CompletableFuture<Void> {
    final TransactionCall call;

    /** The progress of commitPrepared or abortPrepared. */
    @Nullable
    PreparedEnd preparedEnd;

    /** What prepareTransaction returns. */
    @Nullable
    PreparedState prepared;

    CallResult(TransactionCall call) {
        this.call = call;
    }

    /** Completes an init, prepare, commit or abort if the machine has finished it, and returns whether it has. */
    boolean completeIfFinished(TransactionStateMachine machine) {
        PreparedEnd end = preparedEnd;
        TransactionState goal = call == TransactionCall.PREPARE ? TransactionState.PREPARED : TransactionState.READY;
        boolean isFinished = end != null ? end.isDone() : machine.failure() != null || machine.state() == goal;
        if (isFinished) {
            prepared = machine.prepared();
            finish(end != null ? end.failure() : machine.failure());
        }
        return isFinished;
    }

    /** Succeeds if there is no failure. */
    void finish(@Nullable TransactionFailure failure) {
        if (failure == null) {
            complete(null);
        } else {
            completeExceptionally(TransactionErrors.of(failure));
        }
    }
}
