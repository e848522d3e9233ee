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
 *
 * <p>A broker before 2.5 takes no epoch. There we ask only straight after an EndTxn, whose success shows that we were
 * not fenced, and go on only if we get the very next epoch, which shows that no other instance came between.
 */
final class InitProducerIdHandler extends TxnRequestHandler<InitProducerIdResponse> {
    static final short FIRST_VERSION_WITH_EPOCH = 3;

    /** After this epoch the coordinator grants a new producer id, at epoch 0. */
    private static final short LAST_EPOCH = Short.MAX_VALUE - 1;

    private final ProducerId held;
    private final boolean isRenewal;
    private final boolean namesEpoch;

    InitProducerIdHandler(TransactionStateMachine machine) {
        super(machine, ApiKey.INIT_PRODUCER_ID, "get a producer epoch");
        held = Objects.requireNonNullElse(machine.producerId(), ProducerId.NONE);
        isRenewal = !held.equals(ProducerId.NONE);
        namesEpoch = isRenewal && machine.brokerChecksEpoch();
    }

    @Override
    public InitProducerIdRequest startAttempt() {
        ProducerId named = namesEpoch ? held : ProducerId.NONE;
        return new InitProducerIdRequest(
                machine.transactionalId, machine.transactionTimeoutMillis, named.id(), named.epoch());
    }

    @Override
    public ErrorCode errorOf(InitProducerIdResponse response) {
        return response.errorCode();
    }

    @Override
    void onSuccess(InitProducerIdResponse response) {
        ProducerId granted = new ProducerId(response.producerId(), response.producerEpoch());
        boolean isNextEpoch = held.epoch() >= LAST_EPOCH
                ? granted.epoch() == 0
                : granted.id() == held.id() && granted.epoch() == held.epoch() + 1;
        if (isRenewal && !namesEpoch && !isNextEpoch) {
            String what = "Could not renew the producer epoch: another instance may have used this transactional.id,"
                    + " and brokers before 2.5 cannot tell";
            machine.fail(new TransactionFailure(Severity.FENCED, what, null, null));
        } else {
            machine.onInitialized(granted);
        }
    }

    @Override
    public void onRefused(ErrorCode error) {
        boolean isDenied = error == ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED
                || error == ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
        TransactionFailure failure = refusal(error);
        machine.fail(isDenied && !isRenewal ? failure.withSeverity(Severity.INIT_DENIED) : failure.asFatal());
    }
}
