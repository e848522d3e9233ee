package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Objects;

/**
 * One attempt at one request of a transaction, and what its answer means. A handler is used once. To retry, wait as the
 * {@link ResponseAction} says and ask {@link TransactionStateMachine#nextRequest} again: the application may have
 * aborted meanwhile.
 */
public abstract sealed class TxnRequestHandler<R extends Response>
        permits InitProducerIdHandler,
                AddPartitionsToTxnHandler,
                AddOffsetsToTxnHandler,
                TxnOffsetCommitHandler,
                EndTxnHandler,
                PreviousEndTxnHandler,
                CheckEpochHandler,
                EndPreparedHandler,
                MarkerSearchHandler {
    final TransactionStateMachine machine;
    final Transaction transaction;
    private final ApiKey apiKey;
    private final String purpose;

    /** {@code purpose} completes "Could not ...". */
    TxnRequestHandler(TransactionStateMachine machine, ApiKey apiKey, String purpose) {
        this.machine = machine;
        this.transaction = machine.transaction();
        this.apiKey = apiKey;
        this.purpose = purpose;
    }

    public final ApiKey apiKey() {
        return apiKey;
    }

    public Recipient<?> recipient() {
        return Coordinator.ofTransaction(machine.transactionalId);
    }

    /** The oldest version of the request that has the fields that this handler needs. */
    public short minVersion() {
        return protocol().minVersion(apiKey);
    }

    public final short maxVersion() {
        return protocol().maxVersion(apiKey);
    }

    TransactionProtocol protocol() {
        return machine.protocol();
    }

    /** Builds the request for the caller to send, and notes that it may take effect from now on. */
    public abstract Request<R> startAttempt();

    public abstract ErrorCode errorOf(R response);

    /** What to do about an error in the response, or in the search for the recipient. */
    public ResponseAction actionFor(ErrorCode error) {
        return ResponseAction.of(error);
    }

    public final ResponseAction onResponse(R response) {
        ErrorCode error = errorOf(response);
        ResponseAction action = actionFor(error);
        if (action == ResponseAction.DONE) {
            onSuccess(response);
        } else if (action == ResponseAction.GIVE_UP) {
            onRefused(error, response);
        }
        return action;
    }

    /** The connection ended first. The request may have taken effect, or may still. */
    public void onUnanswered() {}

    /** The request, or the search for its recipient, met an error that retrying will not cure. */
    public void onRefused(ErrorCode error) {
        machine.fail(refusal(error));
    }

    /** For a handler that needs more of the response than its error. */
    void onRefused(ErrorCode error, R response) {
        onRefused(error);
    }

    /** The coordinator speaks no version from {@link #minVersion} on. */
    public final void onBrokerTooOld() {
        machine.fail(
                TransactionFailure.fatal("Could not " + purpose + ": " + whyTooOld(), ErrorCode.UNSUPPORTED_VERSION));
    }

    String whyTooOld() {
        return "the broker supports no usable version of " + apiKey;
    }

    abstract void onSuccess(R response);

    final ProducerId producerId() {
        return Objects.requireNonNull(machine.producerId());
    }

    final TransactionFailure refusal(ErrorCode error) {
        return TransactionFailure.ofRefusal(purpose, error, machine.renewsExpiredId);
    }
}
