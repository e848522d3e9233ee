package io.sluice.producer.internal.pacing;

import static io.sluice.producer.internal.pacing.ModelConnection.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.internal.pacing.ModelConnection.Cluster;
import io.sluice.producer.internal.pacing.ModelConnection.Latencies;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The pacer against models of clusters. What it must match is the best of 1, 2 and 5 requests in flight, unpaced. */
class PacerTest {
    private static final Cluster NEAR = new Cluster(0.1, 0.6, 0.5, 10);
    private static final Cluster ZONES = new Cluster(0.5, 15, 0.5, 60);
    private static final Cluster SLOW = new Cluster(0.5, 100, 0.3, 200);
    private static final Cluster FAR = new Cluster(60, 1, 0.5, 30);
    private static final Cluster FAR_ZONES = new Cluster(30, 15, 0.3, 60);
    private static final Cluster SERIAL_STORE = new Cluster(1, 250, 0.2, 0);
    private static final Cluster PIPELINING_STORE = new Cluster(250, 1, 0.5, 0);

    /** A quota makes a broker pause after every request, which the client sees as service time. */
    private static final Cluster THROTTLED = new Cluster(10, 80, 0.9, 500);

    private static final int RATE = 700;

    static Stream<Cluster> clusters() {
        return Stream.of(NEAR, ZONES, SLOW, FAR, FAR_ZONES, SERIAL_STORE, PIPELINING_STORE, THROTTLED);
    }

    @ParameterizedTest
    @MethodSource("clusters")
    void latencyIsWithinATenthOfTheBestFixedLimit(Cluster cluster) {
        double millis = 200 * latencyOf(cluster) + 2000;
        for (int rate : List.of(30, RATE)) {
            double paced = 0;
            double best = 0;
            for (int seed = 0; seed < 3; seed++) {
                paced += new ModelConnection(new Pacer(5), 5, seed)
                        .run(cluster, rate, millis)
                        .millisAt(0.5);
                best += bestFixedMedian(cluster, rate, millis, seed);
            }
            assertThat(paced).as("%d records a second", rate).isLessThanOrEqualTo(1.1 * best);
        }
    }

    @Test
    void whereTheBrokerIsTheSlowPartLatencyIsAThirdOfThatOfFiveInFlight() {
        // These have no pauses, which would be the 99th percentile of both.
        for (Cluster cluster : List.of(new Cluster(0.5, 15, 0.5, 0), new Cluster(0.5, 100, 0.3, 0))) {
            Latencies paced = new ModelConnection(new Pacer(5), 5, 1).run(cluster, RATE, 30_000);
            Latencies unpaced = new ModelConnection(null, 5, 1).run(cluster, RATE, 30_000);

            assertThat(paced.millisAt(0.5)).isLessThan(0.3 * unpaced.millisAt(0.5));
            assertThat(paced.millisAt(0.99)).isLessThan(0.5 * unpaced.millisAt(0.99));
        }
    }

    @ParameterizedTest
    @MethodSource("clusters")
    void followsAChangeWithinASecondOrTwentyRequestsAndStaysThere(Cluster after) {
        SoftAssertions softly = new SoftAssertions();
        double periodMillis = 50 * latencyOf(after) + 500;
        double best = bestFixedMedian(after, RATE, 10 * periodMillis, 0);
        clusters().forEach(before -> {
            ModelConnection connection = new ModelConnection(new Pacer(5), 5, 7);
            connection.run(before, RATE, 100 * latencyOf(before));
            connection.run(after, RATE, 2 * latencyOf(before) + Math.max(1000, 20 * latencyOf(after)));
            for (int period = 0; period < 3; period++) {
                softly.assertThat(connection.run(after, RATE, periodMillis).millisAt(0.5))
                        .as("period %d after %s", period, before)
                        .isLessThanOrEqualTo(1.25 * best);
            }
        });
        softly.assertAll();
    }

    @Test
    void tellsTheRoundTripFromTheServiceTime() {
        Pacer pacer = new Pacer(5);
        new ModelConnection(pacer, 5, 0).run(new Cluster(40, 20, 0, 0), RATE, 1000);

        assertThat(pacer.roundTripNanos()).isBetween(39 * MILLISECOND, 41 * MILLISECOND);
        assertThat(pacer.serviceNanos()).isBetween(19 * MILLISECOND, 21 * MILLISECOND);
    }

    @Test
    void holdsNothingOnceItsConnectionHasClosed() {
        Pacer pacer = new Pacer(5);
        pacer.onSent(false, 0);
        pacer.onAnswered(0, 10 * MILLISECOND);
        pacer.onSent(false, 10 * MILLISECOND);
        assertThat(pacer.nextRequestNanos()).isEqualTo(Pacer.AFTER_AN_ANSWER);

        pacer.onUnanswered();

        assertThat(pacer.nextRequestNanos()).isZero();
    }

    private static double bestFixedMedian(Cluster cluster, int rate, double millis, long seed) {
        return IntStream.of(1, 2, 5)
                .mapToDouble(limit -> new ModelConnection(null, limit, seed)
                        .run(cluster, rate, millis)
                        .millisAt(0.5))
                .min()
                .orElseThrow();
    }

    private static double latencyOf(Cluster cluster) {
        return cluster.roundTripMillis() + cluster.serviceMillis();
    }
}
