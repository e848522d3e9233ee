package io.sluice.idempotence.internal.transaction;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.transaction.TransactionFailure.Severity;
import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.InitProducerIdResponse;
import io.sluice.protocol.internal.message.PartitionError;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.transaction.AddPartitionsToTxnResponse;
import io.sluice.protocol.internal.message.transaction.EndTxnResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Corners that a broker is hard to steer into. The stories that a user would see are told against the mini-broker. */
class TransactionStateMachineTest {
    private static final long ID = 7;
    private static final RuntimeException CAUSE = new RuntimeException("it expired");

    private final TransactionStateMachine machine = new TransactionStateMachine("payments", 60_000, false);

    @Test
    void anEmptyTransactionSendsNothing() {
        open(TransactionProtocol.V2);
        machine.commit();
        machine.onDrained();

        assertThat(machine.state()).isEqualTo(TransactionState.READY);
        assertThat(machine.nextRequest()).isNull();
    }

    @Test
    void askingWhetherAPartitionMayBeWrittenDoesNotAddIt() {
        open(TransactionProtocol.V1);

        assertThat(machine.mayProduce("orders", 0)).isFalse();
        assertThat(machine.nextRequest()).isNull();
    }

    @Test
    void theEndWaitsForTheRecords() {
        open(TransactionProtocol.V2);
        machine.maybeAddPartition("orders", 0, false);
        machine.commit();

        assertThat(machine.nextRequest()).isNull();
        machine.onDrained();
        assertThat(machine.nextRequest()).isInstanceOf(EndTxnHandler.class);
    }

    @Test
    void theMostSeverePartitionErrorDecides() {
        open(TransactionProtocol.V1);
        machine.maybeAddPartition("orders", 0, false);

        assertThat(add(ErrorCode.OPERATION_NOT_ATTEMPTED, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION))
                .isEqualTo(ResponseAction.RETRY);
        assertThat(add(ErrorCode.OPERATION_NOT_ATTEMPTED, ErrorCode.TOPIC_AUTHORIZATION_FAILED))
                .isEqualTo(ResponseAction.GIVE_UP);
        assertThat(machine.state()).isEqualTo(TransactionState.ABORTABLE_ERROR);
    }

    @Test
    void anAbortNeedNotKnowWhetherItsPartitionWasAdded() {
        open(TransactionProtocol.V1);
        machine.maybeAddPartition("orders", 0, false);
        sent(AddPartitionsToTxnHandler.class).onUnanswered();
        machine.abort();
        machine.onDrained();

        end(ErrorCode.INVALID_TXN_STATE, ProducerId.NONE);

        assertThat(machine.state()).isEqualTo(TransactionState.READY);
    }

    @Test
    void aGapHoldsTheNextTransactionUntilTheEpochHasRisen() {
        machine.onVersions(api -> api.maxVersion());
        open(TransactionProtocol.V1);
        machine.maybeAddPartition("orders", 0, false);
        add(NONE);
        machine.onRecordFailed(null, CAUSE, true);
        machine.abort();
        machine.onDrained();
        end(NONE, ProducerId.NONE);
        machine.begin();
        machine.maybeAddPartition("orders", 0, false);

        assertThat(machine.mayProduce("orders", 0)).isFalse();
        assertThat(((InitProducerIdHandler) machine.nextRequest()).startAttempt())
                .isEqualTo(new InitProducerIdRequest("payments", 60_000, ID, (short) 0));
    }

    @Test
    void anUpgradeTakesEffectBetweenTransactionsUnderANewEpoch() {
        open(TransactionProtocol.V1);
        machine.maybeAddPartition("orders", 0, false);
        add(NONE);
        machine.onFeatures(9, TransactionProtocol.V2);
        machine.onFeatures(8, TransactionProtocol.V1); // a broker that has not heard yet
        assertThat(machine.maxProduceVersion()).isEqualTo((short) 11);

        machine.commit();
        machine.onDrained();
        assertThat(machine.nextRequest().maxVersion()).isEqualTo((short) 4);
        end(NONE, ProducerId.NONE);
        grantEpoch(1);

        assertThat(machine.maxProduceVersion()).isGreaterThanOrEqualTo((short) 12);
    }

    @Test
    void aCommitRefusedAtOnceMayBeAborted() {
        commitOneRecord();

        end(ErrorCode.TRANSACTION_ABORTABLE, ProducerId.NONE);

        assertThat(machine.state()).isEqualTo(TransactionState.ABORTABLE_ERROR);
    }

    @Test
    void aCommitThatWasEverInDoubtIsNeverCalledAbortable() {
        commitOneRecord();
        sent(EndTxnHandler.class).onUnanswered();

        machine.onRecordFailed(null, CAUSE, false);
        assertThat(machine.state()).isEqualTo(TransactionState.COMMITTING);
        end(ErrorCode.TRANSACTION_ABORTABLE, ProducerId.NONE);

        assertThat(machine.failure().severity()).isEqualTo(Severity.FATAL);
        assertThat(machine.failure().what()).contains("may or may not have been committed");
    }

    @Test
    void theLastEpochIsFollowedByANewId() {
        commitOneRecord();

        end(NONE, new ProducerId(ID + 1, (short) 0));

        assertThat(machine.producerId()).isEqualTo(new ProducerId(ID + 1, (short) 0));
        assertThat(machine.nextRequest()).isNull();
    }

    private void open(TransactionProtocol protocol) {
        machine.init();
        machine.onFeatures(1, protocol);
        grantEpoch(0);
        machine.begin();
    }

    private void commitOneRecord() {
        open(TransactionProtocol.V2);
        machine.maybeAddPartition("orders", 0, false);
        machine.commit();
        machine.onDrained();
    }

    private void grantEpoch(int epoch) {
        sent(InitProducerIdHandler.class).onResponse(new InitProducerIdResponse(0, NONE, ID, (short) epoch));
    }

    private ResponseAction add(ErrorCode... errors) {
        List<PartitionError> partitions =
                Arrays.stream(errors).map(error -> new PartitionError(0, error)).toList();
        return sent(AddPartitionsToTxnHandler.class)
                .onResponse(new AddPartitionsToTxnResponse(0, List.of(new TopicData<>("orders", partitions))));
    }

    private void end(ErrorCode error, ProducerId next) {
        sent(EndTxnHandler.class).onResponse(new EndTxnResponse(0, error, next.id(), next.epoch()));
    }

    private <S extends TxnRequestHandler<?>> S sent(Class<S> expected) {
        S step = expected.cast(machine.nextRequest());
        step.startAttempt();
        return step;
    }
}
