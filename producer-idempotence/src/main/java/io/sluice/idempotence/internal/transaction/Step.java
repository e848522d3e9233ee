package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;

/**
 * One attempt at one request to a coordinator, and what its answer means. A step is never repeated: to retry, wait as
 * the {@link Reaction} says and ask {@link TransactionMachine#nextStep} again, as the application may have aborted.
 */
public abstract sealed class Step<R extends Response>
        permits InitStep, AddPartitionsStep, AddGroupStep, CommitOffsetsStep, EndStep, AwaitMarkersStep {
    final TransactionMachine machine;
    final Identity identity;
    private final ApiKey apiKey;
    private final String purpose;

    /** {@code purpose} completes "Could not ...". */
    Step(TransactionMachine machine, ApiKey apiKey, String purpose) {
        this.machine = machine;
        this.identity = machine.identity();
        this.apiKey = apiKey;
        this.purpose = purpose;
    }

    public final ApiKey apiKey() {
        return apiKey;
    }

    public Coordinator coordinator() {
        return identity.coordinator();
    }

    /** The oldest version of the request that can say what this step means. */
    public short minVersion() {
        return identity.protocol().minVersion(apiKey);
    }

    public final short maxVersion() {
        return identity.protocol().maxVersion(apiKey);
    }

    /** Returns the request, which counts as sent from here on. */
    public abstract Request<R> send();

    public abstract ErrorCode errorOf(R response);

    public final Reaction onAnswer(R response) {
        ErrorCode error = errorOf(response);
        Reaction reaction = Reaction.to(error);
        if (reaction == Reaction.DONE) {
            onDone(response);
        } else if (reaction == Reaction.GIVE_UP) {
            onRefused(error);
        }
        return reaction;
    }

    /** The connection ended first. The request may have taken effect, or may still. */
    public void onUnanswered() {}

    /** The request, or the search for its coordinator, met an error that retrying will not cure. */
    public void onRefused(ErrorCode error) {
        machine.fail(refusal(error));
    }

    /** The coordinator speaks no version from {@link #minVersion} on. */
    public final void onBrokerTooOld() {
        machine.fail(Failure.fatal("Could not " + purpose + ": " + whyTooOld(), ErrorCode.UNSUPPORTED_VERSION));
    }

    String whyTooOld() {
        return "the broker supports no usable version of " + apiKey;
    }

    abstract void onDone(R response);

    final Failure refusal(ErrorCode error) {
        return Failure.ofRefusal(purpose, error);
    }
}
