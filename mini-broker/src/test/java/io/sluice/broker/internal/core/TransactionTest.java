package io.sluice.broker.internal.core;

import static io.sluice.broker.internal.core.SteppedCluster.errorOf;
import static io.sluice.protocol.internal.wire.ErrorCode.CONCURRENT_TRANSACTIONS;
import static io.sluice.protocol.internal.wire.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_PRODUCER_EPOCH;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_PRODUCER_ID_MAPPING;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_TXN_STATE;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_COORDINATOR;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.InitProducerIdResponse;
import io.sluice.protocol.internal.message.ProduceResponse;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What takes time or several nodes. The coordinator's answers themselves are held against real Kafka elsewhere. */
class TransactionTest {
    private static final String ID = "app";

    private SteppedCluster cluster;
    private SteppedCluster.Client coordinator;
    private long producerId;
    private short epoch;

    @Test
    void timeLimitAbortsAndFences() {
        begin(Duration.ZERO, Map.of());
        write(0, "a");

        cluster.pass(Duration.ofSeconds(10));

        assertThat(cluster.partition.lastStableOffset()).isEqualTo(2);
        assertThat(cluster.committed()).isEmpty();
        assertThat(errorOf(write(1, "b"))).isEqualTo(INVALID_PRODUCER_EPOCH);
        assertThat(end(true)).isEqualTo(INVALID_TXN_STATE);
    }

    @Test
    void nextTransactionWaitsAWhileForTheMarkers() {
        begin(Duration.ofMillis(150), Map.of());
        write(0, "a");
        end(true);
        var early = write(0, "b");

        cluster.pass(Duration.ofMillis(100));
        assertThat(errorOf(early)).isEqualTo(CONCURRENT_TRANSACTIONS);
        assertThat(cluster.committed()).isEmpty();
        var patient = write(0, "b");
        cluster.pass(Duration.ofMillis(100));

        assertThat(errorOf(patient)).isEqualTo(NONE);
        assertThat(cluster.committed()).containsExactly("0:a");
    }

    @Test
    void markerThatDiesWithItsLeaderIsWrittenAgain() {
        begin(Duration.ZERO, Map.of());
        write(0, "a");
        cluster.core.node(1).holdReplication(true);
        end(true);
        assertThat(cluster.committed()).isEmpty();

        cluster.core.node(0).stop();
        cluster.pass(Duration.ZERO);

        assertThat(cluster.committed()).containsExactly("0:a");
    }

    @Test
    void coordinatorMovesAndLoadsWithoutLosingTheTransaction() {
        begin(Duration.ZERO, Map.of());
        write(0, "a");

        cluster.core.coordinators().moveTo(cluster.core.node(1).node(), Duration.ofSeconds(1));

        assertThat(end(true)).isEqualTo(NOT_COORDINATOR);
        coordinator = cluster.connect(1);
        assertThat(end(true)).isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
        cluster.pass(Duration.ofSeconds(1));
        assertThat(end(true)).isEqualTo(NONE);
        assertThat(cluster.committed()).containsExactly("0:a");
    }

    @Test
    void lastEpochGivesANewId() {
        begin(Duration.ZERO, Map.of());
        epoch = 32_766;
        cluster.core.transactions().setEpoch(ID, epoch);
        long oldId = producerId;
        write(0, "a");

        end(true);

        assertThat(producerId).isNotEqualTo(oldId);
        assertThat(epoch).isZero();
        assertThat(coordinator
                        .ask(new EndTxnRequest(ID, oldId, (short) 32_766, true), 5)
                        .get()
                        .producerId())
                .isEqualTo(producerId);
        assertThat(cluster.committed()).containsExactly("0:a");
    }

    @Test
    void idExpiresAfterAWeek() {
        begin(Duration.ZERO, Map.of());

        cluster.pass(Duration.ofDays(7));

        assertThat(errorOf(write(0, "a"))).isEqualTo(INVALID_PRODUCER_ID_MAPPING);
    }

    @Test
    void compactionIgnoresAbortedAndOpenTransactions() {
        begin(Duration.ZERO, Map.of("cleanup.policy", "compact"));
        write(0, "x=committed");
        end(true);
        write(0, "x=aborted");
        end(false);
        write(0, "x=open");

        cluster.partition.compact();

        assertThat(cluster.stored()).containsExactly("0:committed", "4:open");
    }

    private void begin(Duration markerDelay, Map<String, String> topicSettings) {
        cluster = new SteppedCluster(
                options -> {
                    options.nodes = 3;
                    options.markerDelay = markerDelay;
                },
                topicSettings);
        cluster.core.coordinators().moveTo(cluster.core.node(2).node(), Duration.ZERO);
        coordinator = cluster.connect(2);
        InitProducerIdResponse response = coordinator
                .ask(new InitProducerIdRequest(ID, 10_000, -1, (short) -1), 5)
                .get();
        producerId = response.producerId();
        epoch = response.producerEpoch();
    }

    private SteppedCluster.Answer<ProduceResponse> write(int sequence, String record) {
        return cluster.connect(0)
                .ask(
                        SteppedCluster.produceRequest(
                                ID, -1, SteppedCluster.batch(producerId, epoch, sequence, true, record)),
                        12);
    }

    private ErrorCode end(boolean commit) {
        EndTxnResponse response = coordinator
                .ask(new EndTxnRequest(ID, producerId, epoch, commit), 5)
                .get();
        if (response.errorCode() == NONE) {
            producerId = response.producerId();
            epoch = response.producerEpoch();
        }
        return response.errorCode();
    }
}
