package io.sluice.producer.internal.pacing;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sluice.broker.internal.fault.Effect;
import io.sluice.broker.internal.fault.Rule;
import io.sluice.broker.internal.fault.Target;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.PartitionStatus.WaitingFor;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The whole producer on slow and distant clusters. All times are simulated. */
class PacedProducerTest {
    private static final int MEBIBYTE = 1 << 20;
    private static final int EVENT_HUBS_BYTES = 1_046_528;
    private static final Target PRODUCE = Target.of(ApiKey.PRODUCE);

    /** Small batches and requests make a backlog out of little data. */
    private static final Map<String, Object> SMALL =
            Map.of("batch.size", 2000, "max.request.size", 4500, "buffer.memory", 400_000);

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip"})
    void aRecordWaitsForOneRequestBeforeItsOwnAndNotForFive(String codec) {
        DistantCluster cluster = slowBroker(200, 20);
        SteppedProducer producer = new SteppedProducer(cluster, Map.of("compression.type", codec));
        producer.stream(2000, ofMillis(500));

        producer.stream(2000, ofSeconds(1));

        assertThat(producer.medianMillis()).isLessThan(1.65 * 21);
        assertThat(producer.metricOfNodeZero("pacing-service-time")).isCloseTo(20, within(2.0));

        assertThat(cluster.mostConnectionsToANode).isOne();
        producer.finish();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void threadsThatEachWaitForTheirRecordWaitForOneRequestAndNotForTwo(int nodes) {
        DistantCluster cluster = new DistantCluster(12, options -> {
            options.nodes = nodes;
            options.produceDelay = ofMillis(6);
        });
        SteppedProducer producer = new SteppedProducer(cluster, Map.of());
        producer.sendAndWait(32, ofMillis(300));

        producer.sendAndWait(32, ofMillis(700));

        assertThat(producer.medianMillis()).isLessThan(7 + 1.5);
        producer.finish();
    }

    @Test
    void theStatusNamesWhatEachPartitionWaitsFor() {
        DistantCluster cluster = slowBroker(1000, 200);
        SteppedProducer producer = new SteppedProducer(cluster, Map.of("linger.ms", 10));
        producer.stream(10_000, ofMillis(1));
        cluster.pass(ofSeconds(1));
        producer.stream(100, ofMillis(120));
        producer.stream(1000, ofMillis(1));

        assertThat(producer.status())
                .extracting(PartitionStatus::waitingFor)
                .startsWith(WaitingFor.ANSWER)
                .endsWith(WaitingFor.PACING, WaitingFor.LINGER);
    }

    @Test
    void aDistantBrokerGetsEvenlySpacedRequests() {
        DistantCluster cluster = slowBroker(12, 1);
        cluster.roundTrip = ofMillis(60);
        SteppedProducer producer = new SteppedProducer(cluster, Map.of());
        producer.stream(2000, ofSeconds(1));

        producer.stream(2000, ofSeconds(1));

        assertThat(producer.medianMillis()).isLessThan(61 + 7);
        assertThat(producer.latencyMillis(1, partition -> true)).isLessThan(61 + 18);
        assertThat(producer.metricOfNodeZero("pacing-round-trip")).isCloseTo(60, within(2.0));
        producer.finish();
    }

    @Test
    void aLingerThatIsSetIsWaitedOut() {
        SteppedProducer producer = new SteppedProducer(slowBroker(3, 20), Map.of("linger.ms", 100));
        producer.stream(1000, ofMillis(500));

        producer.stream(1000, ofSeconds(1));

        assertThat(producer.medianMillis()).isCloseTo(50 + 21, within(5.0));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 64})
    void anObjectStoreTakesNearlyHalfOfTheBufferInEachRequestTime(int pipelinedRequests) {
        SteppedProducer producer = new SteppedProducer(objectStore(pipelinedRequests), Map.of());
        producer.flood(4096, ofSeconds(3));

        // Answers come three times a second, so a short window would count one more or less by chance.
        long bytesPerSecond = producer.flood(4096, ofSeconds(12));
        assertThat(bytesPerSecond).isGreaterThan(4 * 15 * MEBIBYTE);
        producer.finish();
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 30})
    void aBurstAfterAPauseSoonReachesAnObjectStoresRate(int pauseSeconds) {
        DistantCluster cluster = objectStore(1);
        SteppedProducer producer = new SteppedProducer(cluster, Map.of());
        producer.flood(4096, ofSeconds(3));
        cluster.pass(ofSeconds(pauseSeconds));

        assertThat(producer.flood(4096, ofSeconds(2))).isGreaterThan(30 * MEBIBYTE);
        producer.finish();
    }

    @Test
    void aFloodPutsAFullBatchOfEveryPartitionIntoEachRequest() {
        DistantCluster cluster = new DistantCluster(12, options -> {
            options.nodes = 3;
            options.produceDelay = ofMillis(100);
        });
        SteppedProducer producer = new SteppedProducer(cluster, Map.of("batch.size", 262_144));

        producer.flood(1024, ofSeconds(1));

        assertThat(producer.flood(1024, ofSeconds(2))).isGreaterThan(12 * 262_144 * 9);
        assertThat(producer.metric("requests-in-flight")).isLessThanOrEqualTo(3 * 2);
        assertThat(cluster.mostConnectionsToANode).isOne();
    }

    @Test
    void aRoundTripThatGrowsDuringAFloodIsNoticed() {
        DistantCluster cluster = slowBroker(12, 20);
        SteppedProducer producer = new SteppedProducer(cluster, SMALL);
        producer.flood(500, ofSeconds(5));
        assertThat(producer.metricOfNodeZero("pacing-round-trip")).isLessThan(2);

        cluster.roundTrip = ofMillis(100);
        producer.flood(500, ofSeconds(2));

        assertThat(producer.metricOfNodeZero("pacing-round-trip")).isCloseTo(100, within(5.0));
    }

    static Stream<Effect> refusalsOfALargeRequest() {
        return Stream.of(new Effect.Disconnect(false), new Effect.Fail(ErrorCode.MESSAGE_TOO_LARGE.code(), false));
    }

    @ParameterizedTest
    @MethodSource("refusalsOfALargeRequest")
    void aBrokerThatRefusesLargeRequestsFailsNoRecordAndIsNotAskedAgain(Effect refusal) {
        DistantCluster cluster = slowBroker(12, 200);
        Rule limit = cluster.core.faults().arm(PRODUCE.largerThan(EVENT_HUBS_BYTES), refusal, Rule.UNTIL_CLEARED);
        SteppedProducer producer = new SteppedProducer(cluster, Map.of("buffer.memory", 8 * MEBIBYTE));

        producer.flood(200_000, ofSeconds(6));

        producer.finish();
        assertThat(limit.hits()).isBetween(1L, 5L);
    }

    @Test
    void requestsStaySmallIfTheirSizeIsSetOrAResendCouldDoHarm() {
        for (var setting : Map.of("max.request.size", EVENT_HUBS_BYTES - 200, "retries", 3, "acks", "1")
                .entrySet()) {
            DistantCluster cluster = slowBroker(12, 200);
            SteppedProducer producer = new SteppedProducer(
                    cluster, Map.of("buffer.memory", 4 * MEBIBYTE, setting.getKey(), setting.getValue()));

            producer.flood(10_000, ofSeconds(2));

            assertThat(cluster.largestRequestBytes).as(setting.getKey()).isLessThanOrEqualTo(EVENT_HUBS_BYTES);
        }
    }

    @Test
    void aBacklogOpensConnectionsThatCloseAfterIt() {
        DistantCluster cluster = slowBroker(16, 50);
        SteppedProducer producer = new SteppedProducer(cluster, SMALL);
        producer.flood(500, ofSeconds(3));

        assertThat(producer.flood(500, ofSeconds(1))).isGreaterThan(3 * 3000 * 20);
        assertThat(cluster.mostConnectionsToANode).isEqualTo(4);

        producer.stream(20, ofSeconds(15));
        assertThat(cluster.connections()).isOne();
        producer.finish();
    }

    @Test
    void theSettingCapsTheConnections() {
        DistantCluster cluster = slowBroker(16, 50);
        SteppedProducer producer = new SteppedProducer(
                cluster, Map.of("max.connections.per.broker", 1, "max.request.size", 4500, "buffer.memory", 400_000));

        producer.flood(500, ofSeconds(3));

        assertThat(cluster.connectionsDialled).isOne();
    }

    @Test
    void aBrokerThatAllowsOneConnectionCostsNoRecordAndFewAttempts() {
        DistantCluster cluster = slowBroker(16, 50);
        cluster.connectionQuota = 1;
        SteppedProducer producer = new SteppedProducer(cluster, SMALL);

        assertThat(producer.flood(500, ofSeconds(9))).isGreaterThan(3000 * 19);

        assertThat(cluster.connectionsDialled).isBetween(2, 4);
        producer.finish();
    }

    @Test
    void aThrottlingBrokerGetsNoFurtherConnection() {
        DistantCluster cluster = slowBroker(16, 50);
        cluster.core.faults().arm(PRODUCE, new Effect.Throttle(ofMillis(500)), Rule.UNTIL_CLEARED);
        SteppedProducer producer = new SteppedProducer(cluster, SMALL);

        producer.flood(500, ofSeconds(10));

        assertThat(cluster.connectionsDialled).isOne();
    }

    @Test
    void aFrozenFollowerHoldsUpOnlyItsOwnPartitions() {
        DistantCluster cluster = replicated(12);
        SteppedProducer producer = new SteppedProducer(cluster, Map.of());
        producer.stream(500, ofSeconds(1));
        cluster.holdFollower(0, true);
        cluster.holdFollower(2, true);

        producer.stream(500, ofSeconds(8));

        assertThat(producer.latencyMillis(1, partition -> partition != 0 && partition != 2))
                .isLessThan(700);
        assertThat(producer.medianMillis()).isLessThan(20);
        assertThat(producer.status())
                .filteredOn(status -> status.waitingFor() == WaitingFor.SLOW_REPLICA)
                .extracting(status -> status.partition().partition())
                .containsExactly(0, 2);
        assertThat(cluster.connections()).isEqualTo(3);

        cluster.holdFollower(0, false);
        cluster.holdFollower(2, false);
        producer.stream(100, ofSeconds(12));
        assertThat(cluster.connections()).isEqualTo(2);
        producer.finish();
    }

    @Test
    void followersThatAreAllFrozenCostOneConnectionAndAFewRequestsAtEachLeader() {
        DistantCluster cluster = replicated(12);
        SteppedProducer producer = new SteppedProducer(cluster, Map.of());
        producer.stream(500, ofSeconds(1));
        long requestsBefore = cluster.produceRequests();
        cluster.core.nodes().forEach(node -> node.holdReplication(true));

        producer.stream(500, ofSeconds(20));

        assertThat(cluster.connectionsDialled).isEqualTo(2 * 2);
        assertThat(cluster.produceRequests() - requestsBefore).isLessThanOrEqualTo(2 * 6);
        cluster.core.nodes().forEach(node -> node.holdReplication(false));
        producer.finish();
    }

    @Test
    void aClusterThatHasBecomeSlowForGoodIsSoonServedOnOneConnectionAgain() {
        DistantCluster cluster = replicated(12);
        SteppedProducer producer = new SteppedProducer(cluster, Map.of());
        producer.stream(500, ofSeconds(1));
        cluster.core.cluster().options().replicationDelay = ofSeconds(1);

        producer.stream(100, ofSeconds(25));

        assertThat(cluster.connections()).isEqualTo(2);
        assertThat(cluster.connectionsDialled).isEqualTo(2 * 2);
        producer.finish();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aShortTimeoutCostsNoBackoffAndSoNoRecordWhetherOrNotAConnectionCanBeMade(boolean dialsAreIgnored) {
        DistantCluster cluster = replicated(4);
        SteppedProducer producer = new SteppedProducer(
                cluster, Map.of("request.timeout.ms", 1000, "delivery.timeout.ms", 1100, "retry.backoff.ms", 1000));
        producer.stream(100, ofSeconds(3));
        cluster.ignoresDials = dialsAreIgnored;
        cluster.holdFollower(0, true);
        cluster.after(ofMillis(600), () -> cluster.holdFollower(0, false));

        producer.stream(100, ofSeconds(2));

        producer.finish();
        assertThat(producer.latencyMillis(1, partition -> true)).isLessThan(630);
    }

    @Test
    void aBackfillIsNotSentAgainToABrokerThatMayHaveForgottenIt() {
        DistantCluster cluster = replicated(4);
        SteppedProducer producer = new SteppedProducer(cluster, Map.of());
        producer.timestampAge = ofDays(2);
        producer.stream(100, ofSeconds(1));
        cluster.holdFollower(0, true);
        cluster.after(ofMillis(100), cluster.topic.partition(0)::expireProducers);
        cluster.after(ofSeconds(1), () -> cluster.holdFollower(0, false));

        producer.stream(100, ofSeconds(2));

        producer.finish();
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("sluice.pacing.seeds", 20));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void partitionsThatChangeConnectionAmidFaultsAreWrittenOnceAndInOrder(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        DistantCluster cluster = replicated(16);
        cluster.roundTrip = ofMillis(random.nextInt(1, 60));
        cluster.core.cluster().setProduceDelay(ofMillis(random.nextInt(40)));
        SteppedProducer producer = new SteppedProducer(cluster, SMALL);

        for (int round = 0; round < 10; round++) {
            int partition = random.nextInt(16);
            switch (random.nextInt(6)) {
                case 0 -> cluster.core.node(partition % 2).dropConnections();
                case 1 -> cluster.core.faults().arm(PRODUCE, new Effect.Disconnect(true), 1);
                case 2 -> cluster.core.faults().arm(PRODUCE, new Effect.ApplyLate(ofMillis(random.nextInt(900))), 1);
                default -> {
                    cluster.holdFollower(partition, true);
                    cluster.after(ofMillis(random.nextInt(3000)), () -> cluster.holdFollower(partition, false));
                }
            }
            if (random.nextInt(4) == 0) {
                producer.stream(200, ofMillis(800));
            } else {
                producer.flood(500, ofMillis(500));
            }
        }

        producer.finish();
        assertThat(cluster.mostConnectionsToANode).isLessThanOrEqualTo(5);
    }

    private static DistantCluster objectStore(int pipelinedRequests) {
        return new DistantCluster(48, options -> {
            options.nodes = 3;
            options.produceDelay = ofMillis(250);
            options.pipelinedRequests = pipelinedRequests;
        });
    }

    private static DistantCluster slowBroker(int partitions, int millisPerRequest) {
        return new DistantCluster(partitions, options -> options.produceDelay = ofMillis(millisPerRequest));
    }

    /** Two nodes, which lead the even and the odd partitions and follow the others. */
    private static DistantCluster replicated(int partitions) {
        return new DistantCluster(partitions, options -> {
            options.nodes = 2;
            options.replicationDelay = ofMillis(7);
        });
    }
}
