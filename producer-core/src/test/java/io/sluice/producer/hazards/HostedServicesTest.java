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
