package io.sluice.producer.internal.transaction;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.idempotence.internal.transaction.TxnRequestHandler;
import io.sluice.producer.AbortableTransactionException;
import io.sluice.producer.internal.config.Settings;
import io.sluice.protocol.internal.message.InitProducerIdResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** An order of events that a running Sender leaves to chance. */
class TransactionManagerTest {
    private final TransactionManager manager = new TransactionManager(
            Settings.parse(Map.of("bootstrap.servers", "localhost:9092", "transactional.id", "payments")),
            null,
            new Random(1),
            new StalledSender());

    @Test
    void aCommitThatTimedOutAndThenFailedSaysSoEvenWhileCloseAborts() {
        initialise();
        manager.begin();
        manager.abandonWait(manager.commit());
        manager.onBatchFailed(null, new RuntimeException("a record failed"), false);

        manager.abortIfOpen();

        assertThatThrownBy(manager.commit()::join).hasCauseInstanceOf(AbortableTransactionException.class);
    }

    @SuppressWarnings("unchecked") // the first request is always InitProducerId
    private void initialise() {
        manager.init();
        manager.update(machine -> ((TxnRequestHandler<InitProducerIdResponse>) machine.nextRequest())
                .onResponse(new InitProducerIdResponse(0, ErrorCode.NONE, 7, (short) 0)));
    }

    private static final class StalledSender implements TransactionManager.Host {
        @Override
        public void post(Runnable task) {}

        @Override
        public CompletableFuture<Void> flush() {
            return new CompletableFuture<>();
        }

        @Override
        public boolean hasProduceInFlight() {
            return true;
        }

        @Override
        public void dropUnsent(Throwable cause) {}

        @Override
        public void failEverything(Throwable cause) {}

        @Override
        public void retryHeldPartitions() {}
    }
}
