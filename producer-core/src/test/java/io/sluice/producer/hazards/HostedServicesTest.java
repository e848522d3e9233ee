package io.sluice.producer.hazards;

import static io.sluice.broker.Api.API_VERSIONS;
import static io.sluice.broker.Api.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Fault;
import io.sluice.broker.MiniBroker;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Azure Event Hubs does differently from Kafka. */
class HostedServicesTest extends Story {
    @ParameterizedTest
    @ValueSource(ints = {3, 2, 0})
    void aResetOnApiVersionsIsFollowedByALowerVersion(int highestAccepted) {
        Fault resets =
                broker.onEvery(API_VERSIONS).aboveVersion(highestAccepted).reset();

        startAndWriteFirst();

        assertThat(resets.hits()).isPositive();
    }

    @Test
    void anOrdinaryResetLowersTheVersionOfOneConnectionOnly() {
        broker.onNext(API_VERSIONS).reset();
        startAndWriteFirst();
        Fault newest = broker.onEvery(API_VERSIONS).aboveVersion(3).delay(Duration.ofMillis(1));

        broker.onNext(PRODUCE).disconnect();
        send("a").join();

        assertThat(newest.hits()).isOne();
    }

    @Test
    void requestsOfManySmallBatchesStayUnderItsSizeLimit() {
        int partitions = 2_000;
        broker.createTopic("clicks", partitions);
        Fault tooLarge = broker.onNext(PRODUCE).largerThan(1_046_528).disconnect();
        startAndWriteFirst("max.in.flight.requests.per.connection=1");
        producer.partitionsFor("clicks");
        Fault busy = broker.onNext(PRODUCE).hold();
        send("a");
        busy.awaitHit();

        for (int partition = 0; partition < partitions; partition++) send("clicks", partition, "x".repeat(600));
        busy.clear();
        producer.flush();

        assertThat(broker.records("clicks")).hasSize(partitions);
        assertThat(tooLarge.hits()).isZero();
    }

    /** An answer to a closed socket would reset the connection, and the rest of the burst would be lost unnoticed. */
    @Test
    void closeWaitsForTheLastAnswerToAcksZero() {
        broker.close();
        broker = MiniBroker.builder().answerAcksZero(true).start();
        broker.createTopic(ORDERS, 1);
        broker.onEvery(PRODUCE).delay(Duration.ofMillis(2));
        start("acks=0", "batch.size=16384");
        send("first").join();
        producer.checkHealth().join(); // its answer comes behind the first unwanted one

        for (int i = 0; i < 2_000; i++) send("x".repeat(1_000));
        producer.close();

        assertThat(log()).hasSize(2_001);
    }

    @Test
    void answersToAcksZeroAreDropped() {
        broker.close();
        broker = MiniBroker.builder().answerAcksZero(true).start();
        broker.createTopic(ORDERS, 1);
        start("acks=0", ONE_RECORD_PER_BATCH);
        List<String> values =
                IntStream.range(0, 300).mapToObj(Integer::toString).toList();

        for (String value : values) {
            send(value);
            if (value.endsWith("99")) producer.checkHealth().join(); // its answer comes among the unwanted ones
        }

        broker.awaitRecords(ORDERS, values.size());
        assertThat(log()).isEqualTo(values);
        assertThat(broker.requestCount(API_VERSIONS)).as("connections").isOne();
    }
}
