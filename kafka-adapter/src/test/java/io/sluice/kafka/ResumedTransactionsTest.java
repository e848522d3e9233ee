package io.sluice.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Api;
import io.sluice.kafka.internal.ResumableTransactions;
import io.sluice.producer.PreparedTransaction;
import io.sluice.producer.TransactionLostException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions that another producer ends: with a token, and in Flink's way, with a producer id and epoch. */
class ResumedTransactionsTest extends BrokerFixture {
    @Test
    void aTokenIsCommittedByANewProducerOrReportedLost() {
        var first = flushed("a", "kept");
        PreparedTransaction kept = first.prepareTransaction();
        first.close();
        PreparedTransaction lost = flushed("b", "lost").prepareTransaction();
        broker.timeOutTransaction("b");

        var second = producer("transactional.id", "a");
        second.commitPrepared(kept);
        assertThatThrownBy(() -> second.commitPrepared(lost)).isInstanceOf(TransactionLostException.class);
        second.abortPrepared(lost);

        assertThat(broker.committedValues("orders")).containsExactly("kept");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aFlushedTransactionSurvivesCloseAndIsCommittedTwice(int version) {
        broker.finalizeTransactionVersion(version);
        var writer = flushed("sink-1", "a");
        var written = ResumableTransactions.of(writer);
        writer.close();
        assertThat(written.epoch()).isZero();

        var committer = resuming("sink-1", written);
        committer.commitTransaction();
        committer.commitTransaction();

        assertThat(broker.committedValues("orders")).containsExactly("a");
        assertThat(broker.requestCount(Api.INIT_PRODUCER_ID)).isOne();
    }

    @ParameterizedTest
    @CsvSource({"1, 2", "2, 2"})
    void aCommitUnderEitherProtocolIsRecognised(int written, int offeredLater) {
        broker.finalizeTransactionVersion(written);
        var writer = flushed("sink-1", "a");
        var door = ResumableTransactions.of(writer);
        long producerId = door.producerId();
        short epoch = door.epoch();
        writer.commitTransaction();
        broker.finalizeTransactionVersion(offeredLater);

        var committer = producer("transactional.id", "sink-1");
        ResumableTransactions.of(committer).resume(producerId, epoch);
        committer.commitTransaction();

        assertThat(broker.committedValues("orders")).containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aTimedOutTransactionFailsForGoodInApachesTerms(int version) {
        broker.finalizeTransactionVersion(version);
        var written = ResumableTransactions.of(flushed("sink-1", "lost"));
        broker.timeOutTransaction("sink-1");

        assertThatThrownBy(resuming("sink-1", written)::commitTransaction)
                .isInstanceOf(version == 1 ? ProducerFencedException.class : InvalidTxnStateException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void oneProducerTakesIdAfterIdEvenOnceFenced(int version) {
        broker.finalizeTransactionVersion(version);
        var producer = flushed("sink-0", "fenced");
        var door = ResumableTransactions.of(producer);
        assertThatThrownBy(() -> door.setTransactionalId("too-soon")).isInstanceOf(IllegalStateException.class);
        producer("transactional.id", "sink-0").initTransactions();
        assertThatThrownBy(producer::commitTransaction).isInstanceOf(ProducerFencedException.class);
        long handshakes = broker.requestCount(Api.API_VERSIONS);

        for (String id : new String[] {"sink-1", "sink-2", "sink-1"}) {
            door.setTransactionalId(id);
            assertThat(door.producerId()).isEqualTo(-1);
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(order(id));
            producer.commitTransaction();
        }

        assertThat(broker.committedValues("orders")).containsExactly("sink-1", "sink-2", "sink-1");
        assertThat(broker.requestCount(Api.API_VERSIONS)).isEqualTo(handshakes);
    }

    private SluiceProducer<String, String> flushed(String transactionalId, String value) {
        var producer = producer("transactional.id", transactionalId);
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(order(value));
        producer.flush();
        return producer;
    }

    private SluiceProducer<String, String> resuming(String transactionalId, ResumableTransactions written) {
        var committer = producer("transactional.id", "committer");
        var door = ResumableTransactions.of(committer);
        door.setTransactionalId(transactionalId);
        door.resume(written.producerId(), written.epoch());
        return committer;
    }
}
