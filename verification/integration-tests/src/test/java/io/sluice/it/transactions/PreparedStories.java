package io.sluice.it.transactions;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.producer.Delivery;
import io.sluice.producer.PreparedTransaction;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerFencedException;
import io.sluice.producer.TransactionLostException;
import io.sluice.realkafka.internal.RealKafka;

/** Stories of prepared transactions that must hold on every release of Kafka. */
final class PreparedStories {
    private PreparedStories() {}

    /** Every token is tried at once and again after successors have run, and must give the same answer. */
    static void tokensKeepTheirOutcomes(RealKafka kafka) {
        Ledger ledger = new Ledger(kafka);
        PreparedTransaction recovered;
        try (var first = ledger.startInstance()) {
            ledger.commit(first, ledger.writeAndPrepare(first));
            recovered = ledger.writeAndPrepare(first);
        }
        try (var second = ledger.newInstance()) {
            ledger.commit(second, recovered);
            second.commitPrepared(recovered);
            second.initTransactions();
            PreparedTransaction aborted = ledger.writeAndPrepare(second);
            second.abortPrepared(aborted);
            second.abortPrepared(aborted);
            assertLost(second, aborted);
            PreparedTransaction committed = ledger.writeAndPrepare(second);
            ledger.commit(second, committed);
            second.beginTransaction();
            ledger.write(second).join();

            try (var third = ledger.newInstance()) {
                third.commitPrepared(committed); // It must leave the half-written transaction alone.
                third.initTransactions();
                assertThatThrownBy(second::prepareTransaction).isInstanceOf(ProducerFencedException.class);
                PreparedTransaction fenced = ledger.writeAndPrepare(third);
                try (var fourth = ledger.startInstance()) {
                    assertLost(third, fenced);
                    ledger.writeAndCommit(fourth);
                    fourth.commitPrepared(recovered);
                    assertLost(fourth, fenced);
                    assertLost(fourth, aborted);
                }
            }
        }
        ledger.assertReaderSeesExactlyWhatWasCommitted();
    }

    static void assertLost(Producer<?, ?> producer, PreparedTransaction token) {
        assertThatThrownBy(() -> producer.commitPrepared(token))
                .matches(
                        thrown -> thrown instanceof TransactionLostException lost
                                && lost.delivery() == Delivery.NOT_WRITTEN,
                        "is certain");
    }
}
