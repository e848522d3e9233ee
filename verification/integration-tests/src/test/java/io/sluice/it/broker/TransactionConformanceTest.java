package io.sluice.it.broker;

import static io.sluice.protocol.internal.message.FetchRequest.READ_COMMITTED;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_PRODUCER_EPOCH;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_PRODUCER_ID_MAPPING;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_TRANSACTION_TIMEOUT;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_TXN_STATE;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.OPERATION_NOT_ATTEMPTED;
import static io.sluice.protocol.internal.wire.ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static io.sluice.protocol.internal.wire.ErrorCode.PRODUCER_FENCED;
import static io.sluice.protocol.internal.wire.ErrorCode.TRANSACTION_ABORTABLE;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.protocol.internal.message.FetchResponse;
import io.sluice.protocol.internal.record.ControlMarker;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.realkafka.internal.Await;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Raw transactional requests, of both protocols, get the same answers from real Kafka and from the mini-broker. */
@ParameterizedClass
@EnumSource(Subject.class)
class TransactionConformanceTest {
    private static final boolean COMMIT = true;
    private static final boolean ABORT = false;

    private final RawClient client;
    private final String topic;
    private final String transactionalId = Subject.freshName("conformance");

    TransactionConformanceTest(Subject subject) {
        client = new RawClient(subject.bootstrapServers());
        topic = subject.topics().fresh("transactions", 1);
    }

    @AfterEach
    void disconnect() throws IOException {
        client.close();
    }

    @Test
    void initRaisesTheEpochAndMayBeRepeated() {
        RawTransactor first = started(1);
        RawTransactor repeat = first.twin();
        RawTransactor stale = first.twin();

        assertThat(List.of(first.init(), repeat.init())).containsOnly(NONE);
        assertThat(List.of(first.epoch, repeat.epoch)).containsOnly((short) 1);
        assertThat(started(1).epoch).isEqualTo((short) 2);
        assertThat(List.of(first.init(), stale.init())).containsOnly(PRODUCER_FENCED);
    }

    @Test
    void timeLimitHasBounds() {
        RawTransactor producer = new RawTransactor(client, transactionalId, topic, 1);

        assertThat(List.of(producer.init(0), producer.init(900_001))).containsOnly(INVALID_TRANSACTION_TIMEOUT);
    }

    @Test
    void firstVersionMustAddPartitionsFirstAndAllAtOnce() {
        RawTransactor producer = started(1);

        assertThat(producer.addPartitions(0, 1)).containsExactly(OPERATION_NOT_ATTEMPTED, UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(producer.produce(0, 10)).isEqualTo(INVALID_TXN_STATE);
        assertThat(producer.produce(0, 11)).isEqualTo(TRANSACTION_ABORTABLE);
        assertThat(List.of(producer.end(COMMIT), producer.end(ABORT))).containsOnly(INVALID_TXN_STATE);
    }

    @Test
    void firstVersionKeepsEpochAndSequences() {
        RawTransactor producer = started(1);
        producer.write(0);

        assertThat(List.of(producer.end(COMMIT), producer.end(COMMIT))).containsOnly(NONE);
        assertThat(producer.end(ABORT)).isEqualTo(INVALID_TXN_STATE);
        assertThat(producer.addPartitions(0)).containsExactly(NONE);
        assertThat(producer.produce(5)).isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(producer.produce(1)).isEqualTo(NONE);
    }

    @Test
    void secondVersionRaisesTheEpochAndRestartsSequences() {
        RawTransactor producer = started(2);
        assertThat(producer.produce(3)).isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);
        producer.write(0);
        RawTransactor repeat = producer.twin();
        RawTransactor late = producer.twin();

        assertThat(List.of(producer.end(COMMIT), repeat.end(COMMIT))).containsOnly(NONE);
        assertThat(List.of(producer.epoch, repeat.epoch)).containsOnly((short) 1);
        assertThat(late.end(ABORT)).isEqualTo(INVALID_TXN_STATE);
        assertThat(late.produce(1)).isEqualTo(INVALID_PRODUCER_EPOCH);
        assertThat(producer.produce(1)).isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);
        producer.write(0);
        assertThat(late.end(COMMIT)).isEqualTo(PRODUCER_FENCED);
    }

    @Test
    void secondVersionMayAbortNothingButNotCommitIt() {
        RawTransactor producer = started(2);

        assertThat(producer.end(COMMIT)).isEqualTo(INVALID_TXN_STATE);
        assertThat(List.of(producer.end(ABORT), producer.end(ABORT))).containsOnly(NONE);
        assertThat(producer.epoch).isEqualTo((short) 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void successorAbortsAndFences(int version) {
        RawTransactor old = started(version);
        old.write(0);

        RawTransactor successor = started(version);

        assertThat(successor.epoch).isEqualTo((short) 2);
        assertThat(old.produce(1)).isEqualTo(INVALID_PRODUCER_EPOCH);
        assertThat(List.of(old.end(COMMIT), old.end(ABORT), old.init())).containsOnly(PRODUCER_FENCED);
        assertThat(readStable(2).abortedTransactions())
                .containsExactly(new FetchResponse.AbortedTransaction(old.id, 0));
    }

    @Test
    void producerMayAbortItsOwnTransactionByInit() {
        RawTransactor producer = started(2);
        producer.write(0);

        assertThat(producer.init()).isEqualTo(NONE);
        assertThat(producer.epoch).isEqualTo((short) 1);
    }

    @Test
    void strangerIsUnmapped() {
        RawTransactor stranger = started(1);
        stranger.id += 1_000_000;

        assertThat(stranger.addPartitions(0)).containsExactly(INVALID_PRODUCER_ID_MAPPING);
        assertThat(stranger.end(ABORT)).isEqualTo(INVALID_PRODUCER_ID_MAPPING);
    }

    @Test
    void openTransactionAdmitsNoPlainBatch() {
        RawTransactor producer = started(2);
        producer.write(0);

        assertThat(client.produce(topic, Batch.of(1).from(producer.id, 0, 1)).errorCode())
                .isEqualTo(INVALID_TXN_STATE);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void readersStopAtAnOpenTransactionAndLearnOfItsAbort(int version) {
        RawTransactor producer = started(version);
        client.produce(topic, Batch.of(1));
        producer.write(0);
        client.produce(topic, Batch.of(1));
        FetchResponse.Partition open = client.fetch(topic, 0, READ_COMMITTED, 1 << 20);
        assertThat(List.of(open.lastStableOffset(), open.highWatermark())).containsExactly(1L, 3L);
        assertThat(RecordBatch.readAll(open.records())).hasSize(1);

        producer.end(ABORT);

        RecordBatch marker = RecordBatch.readAll(readStable(4).records()).get(3);
        assertThat(ControlMarker.of(marker)).isEqualTo(ControlMarker.ABORT);
        assertThat(marker.producerEpoch()).isEqualTo(producer.epoch);
        assertThat(client.fetch(topic, 2, READ_COMMITTED, 1 << 20).abortedTransactions())
                .containsExactly(new FetchResponse.AbortedTransaction(producer.id, 1));
    }

    private RawTransactor started(int version) {
        RawTransactor producer = new RawTransactor(client, transactionalId, topic, version);
        assertThat(producer.init()).isEqualTo(NONE);
        return producer;
    }

    private FetchResponse.Partition readStable(long endOffset) {
        Await.until(
                "the marker is written",
                () -> client.fetch(topic, 0, READ_COMMITTED, 1).lastStableOffset() == endOffset);
        return client.fetch(topic, 0, READ_COMMITTED, 1 << 20);
    }
}
