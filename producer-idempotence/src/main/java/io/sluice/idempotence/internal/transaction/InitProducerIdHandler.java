package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.transaction.TransactionFailure.Severity;
import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.InitProducerIdResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Objects;

/**
 * Gets a new epoch. The first time, that fences every older instance. Later we name the epoch that we hold (KIP-360),
 * so that if a newer instance has fenced us meanwhile we are refused, rather than fencing it in turn.
 */
final class InitProducerIdHandler extends TxnRequestHandler<InitProducerIdResponse> {
    static final short FIRST_VERSION_WITH_EPOCH = 3;

    private final ProducerId held;

    InitProducerIdHandler(TransactionStateMachine machine) {
        super(machine, ApiKey.INIT_PRODUCER_ID, "get a producer epoch");
        held = Objects.requireNonNullElse(machine.producerId(), ProducerId.NONE);
    }

    @Override
    public short minVersion() {
        return held.equals(ProducerId.NONE) ? 0 : FIRST_VERSION_WITH_EPOCH;
    }

    @Override
    String whyTooOld() {
        return held.equals(ProducerId.NONE)
                ? super.whyTooOld()
                : "the last transaction lost a batch, and brokers before 2.5 cannot renew an epoch safely";
    }

    @Override
    public InitProducerIdRequest startAttempt() {
        return new InitProducerIdRequest(
                machine.transactionalId, machine.transactionTimeoutMillis, held.id(), held.epoch());
    }

    @Override
    public ErrorCode errorOf(InitProducerIdResponse response) {
        return response.errorCode();
    }

    @Override
    void onSuccess(InitProducerIdResponse response) {
        machine.onInitialized(new ProducerId(response.producerId(), response.producerEpoch()));
    }

    @Override
    public void onRefused(ErrorCode error) {
        boolean isDenied = error == ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED
                || error == ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
        TransactionFailure failure = refusal(error);
        machine.fail(
                isDenied && held.equals(ProducerId.NONE)
                        ? failure.withSeverity(Severity.INIT_DENIED)
                        : failure.asFatal());
    }
}
