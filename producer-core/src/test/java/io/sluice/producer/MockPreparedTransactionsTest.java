package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MockPreparedTransactionsTest {
    private static final ProducerRecord<String, String> ORDER = new ProducerRecord<>("orders", "a");

    private final MockProducer<String, String> producer =
            new MockProducer<>(false, new StringSerializer(), new StringSerializer());
    private PreparedTransaction token;

    @BeforeEach
    void prepare() {
        producer.initTransactions();
        producer.beginTransaction();
        var sent = producer.send(ORDER);
        token = PreparedTransaction.parse(producer.prepareTransaction().toString());
        assertThat(sent).isCompleted();
    }

    @Test
    void itTakesNoMoreRecordsAndCommitsTwice() {
        assertThatIllegalStateException().isThrownBy(() -> producer.send(ORDER));
        assertThat(producer.history()).isEmpty();

        producer.commitPrepared(token);
        producer.commitPrepared(token);

        assertThat(producer.history()).containsExactly(ORDER);
        assertThatIllegalStateException().isThrownBy(() -> producer.abortPrepared(token));
    }

    @Test
    void itOutlivesCloseAndIsCommittedAfterARestart() {
        producer.close();
        producer.restart();
        assertThat(producer.uncommittedRecords()).containsExactly(ORDER);

        producer.commitPrepared(token);
        producer.initTransactions();
        producer.commitPrepared(token);

        assertThat(producer.history()).containsExactly(ORDER);
    }

    @Test
    void initTransactionsBeforeRecoveryLosesIt() {
        producer.restart();
        producer.initTransactions();

        assertLost();
    }

    @Test
    void aTimeoutLosesItAndFencesItsProducer() {
        producer.timeOutTransaction();

        assertLost();
        assertThatThrownBy(producer::beginTransaction).isInstanceOf(ProducerFencedException.class);
    }

    @Test
    void itIsAbortedTwice() {
        producer.abortPrepared(token);
        producer.abortPrepared(token);

        assertLost();
        producer.beginTransaction();
    }

    @Test
    void aCommitThatTimesOutIsRepeated() {
        producer.failNextCommit(new TransactionTimeoutException("slow", null, null));

        assertThatThrownBy(() -> producer.commitPrepared(token)).isInstanceOf(TransactionTimeoutException.class);
        assertThatIllegalStateException().isThrownBy(producer::abortTransaction);
        producer.commitPrepared(token);

        assertThat(producer.history()).containsExactly(ORDER);
    }

    private void assertLost() {
        assertThatThrownBy(() -> producer.commitPrepared(token))
                .isInstanceOfSatisfying(
                        TransactionLostException.class,
                        lost -> assertThat(lost.delivery()).isEqualTo(Delivery.NOT_WRITTEN));
        assertThat(producer.history()).isEmpty();
    }
}
