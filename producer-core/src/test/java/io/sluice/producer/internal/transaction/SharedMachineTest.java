package io.sluice.producer.internal.transaction;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.idempotence.internal.transaction.Call;
import io.sluice.idempotence.internal.transaction.Step;
import io.sluice.idempotence.internal.transaction.TransactionMachine;
import io.sluice.producer.AbortableTransactionException;
import io.sluice.protocol.internal.message.InitProducerIdResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import org.junit.jupiter.api.Test;

class SharedMachineTest {
    private final SharedMachine shared = new SharedMachine(new TransactionMachine("payments", 60_000));

    @Test
    void aCommitThatTimedOutAndThenFailedSaysSoEvenWhileCloseAborts() {
        initialise();
        shared.begin();
        shared.markUnreported(shared.start(Call.COMMIT, TransactionMachine::commit));
        shared.update(machine -> machine.onRecordFailed(null, new RuntimeException("a record failed"), false));

        shared.abortIfOpen();

        assertThatThrownBy(shared.start(Call.COMMIT, TransactionMachine::commit)::join)
                .hasCauseInstanceOf(AbortableTransactionException.class);
    }

    @SuppressWarnings("unchecked") // the first step is always InitProducerId
    private void initialise() {
        shared.start(Call.INIT, TransactionMachine::init);
        shared.update(machine -> ((Step<InitProducerIdResponse>) machine.nextStep())
                .onAnswer(new InitProducerIdResponse(0, ErrorCode.NONE, 7, (short) 0)));
    }
}
