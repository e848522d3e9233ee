package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;
import static io.sluice.broker.Api.SASL_AUTHENTICATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Fault;
import io.sluice.broker.MiniBroker;
import io.sluice.broker.MiniBrokerBuilder;
import io.sluice.producer.PartitionStatus.WaitingFor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitions that change connection while the producer has a spool, is in a transaction, or must log in. */
class ExtraConnectionsTest extends Story {
    private static final String CLICKS = "clicks";
    private static final int PARTITIONS = 8;
    private static final int RECORDS_PER_BURST = 160;
    private static final String[] LOGIN = {
        "security.protocol=SASL_PLAINTEXT", "sasl.mechanism=PLAIN", "sasl.username=app", "sasl.password=secret"
    };

    private final List<String> sent = new ArrayList<>();

    @Test
    void aSpoolsBacklogIsWrittenOnceAndInOrderThoughAConnectionBreaks(@TempDir Path directory) {
        startOnSlowBroker(MiniBroker.builder(), "spool.dir=" + directory);

        sendUntilWidened();
        Fault loss = broker.onNext(PRODUCE).appendThenDisconnect();
        sendUntil("an answer is lost", () -> loss.hits() > 0);

        await("the spool is empty", () -> producer.partitionStatus().isEmpty());
        assertLogHoldsWhatWasSent();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aTransactionEndsOnlyAfterItsBatchesOnEveryConnection(int transactionVersion) {
        startOnSlowBroker(MiniBroker.builder().transactionVersion(transactionVersion), "transactional.id=payments");
        producer.initTransactions();

        producer.beginTransaction();
        sendUntilWidened();
        Fault loss = broker.onNext(PRODUCE).appendThenDisconnect();
        sendUntil("an answer is lost", () -> loss.hits() > 0);
        sendBurst();
        producer.commitTransaction();
        assertLogHoldsWhatWasSent();
        List<String> committed = new ArrayList<>(sent);

        producer.beginTransaction();
        long requests = broker.requestCount(PRODUCE);
        sendBurst();
        await("some of it has left", () -> broker.requestCount(PRODUCE) > requests);
        producer.abortTransaction();
        producer.beginTransaction();
        send(CLICKS, 1, "last");
        producer.commitTransaction();

        committed.add("last");
        assertThat(broker.committedValues(CLICKS)).containsExactlyInAnyOrderElementsOf(committed);
    }

    @Test
    void everyConnectionLogsIn() {
        startOnSlowBroker(secured(), LOGIN);

        sendUntil("a second connection has logged in", () -> metric("successful-authentication-total") > 1);
        sendBurst();

        producer.flush();
        assertLogHoldsWhatWasSent();
    }

    @Test
    void aRefusedLoginOnAnExtraConnectionFailsNoRecord() {
        startOnSlowBroker(secured(), LOGIN);
        sendBurst();
        await("the first connection has logged in", () -> broker.requestCount(PRODUCE) > 0);
        Fault refusals = broker.onEvery(SASL_AUTHENTICATE).refuseLogin("Authentication failed");

        sendUntil("a login is refused", () -> refusals.hits() > 0);
        sendBurst();

        producer.flush();
        assertLogHoldsWhatWasSent();
    }

    @Test
    void aSpoolsSlowPartitionHoldsUpNoOtherAndGoesOnWithoutTheFirstConnection(@TempDir Path directory) {
        useNodes(2);
        broker.createTopic(CLICKS, 3); // Node 0 leads partitions 0 and 2.
        start("spool.dir=" + directory, "reconnect.backoff.ms=3600000", "reconnect.backoff.max.ms=3600000");
        send(CLICKS, 0, "first");
        send(CLICKS, 2, "first");
        broker.awaitRecords(CLICKS, 2);
        await("the spool is empty", () -> producer.partitionStatus().isEmpty());
        broker.holdReplication(CLICKS, 0, 1);

        send(CLICKS, 0, "held");
        await(
                "the partition is kept apart",
                () -> producer.partitionStatus().stream()
                        .anyMatch(status -> status.waitingFor() == WaitingFor.SLOW_REPLICA));
        await("it has been sent again", () -> broker.node(0).connectionCount() > 1 && inFlight() > 0);
        send(CLICKS, 2, "free").join();
        await("only that partition is left", () -> producer.partitionStatus().size() == 1);
        assertThat(broker.values(CLICKS, 2)).containsExactly("first", "free");

        broker.onNext(PRODUCE).appendThenDisconnect();
        send(CLICKS, 2, "unanswered");
        await("the first connection is lost", this::anyHasAnError);
        send(CLICKS, 0, "next").join();
        skip(Duration.ofMinutes(1)); // After so late an answer, the partition stays on the extra connection.
        broker.resumeReplication(CLICKS, 0, 1);

        await("the slow partition is written", () -> broker.values(CLICKS, 0).size() >= 3);
        assertThat(broker.values(CLICKS, 0)).containsExactly("first", "held", "next");
    }

    private static MiniBrokerBuilder secured() {
        return MiniBroker.builder().sasl("PLAIN").user("app", "secret");
    }

    /** Small batches and requests make a backlog out of little data. */
    private void startOnSlowBroker(MiniBrokerBuilder builder, String... settings) {
        broker.close();
        broker = builder.produceDelay(Duration.ofMillis(12)).start();
        broker.createTopic(CLICKS, PARTITIONS);
        start(Stream.concat(Stream.of("batch.size=2000", "max.request.size=4500"), Stream.of(settings))
                .toArray(String[]::new));
    }

    private void sendUntilWidened() {
        sendUntil("there is a second connection", () -> broker.node(0).connectionCount() > 1);
        sendBurst();
        await("the partitions have moved", () -> backlog() < RECORDS_PER_BURST);
    }

    private void sendUntil(String what, BooleanSupplier condition) {
        await(what, () -> {
            if (backlog() < 2 * RECORDS_PER_BURST) sendBurst();
            return condition.getAsBoolean();
        });
    }

    private int backlog() {
        return sent.size() - broker.records(CLICKS).size();
    }

    private void sendBurst() {
        for (int i = 0; i < RECORDS_PER_BURST; i++) {
            String value = sent.size() + "x".repeat(400);
            send(CLICKS, sent.size() % PARTITIONS, value);
            sent.add(value);
        }
    }

    private void assertLogHoldsWhatWasSent() {
        for (int partition = 0; partition < PARTITIONS; partition++) {
            assertThat(broker.values(CLICKS, partition))
                    .isEqualTo(IntStream.iterate(partition, i -> i < sent.size(), i -> i + PARTITIONS)
                            .mapToObj(sent::get)
                            .toList());
        }
    }
}
