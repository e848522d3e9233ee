package io.sluice.producer;

import static io.sluice.broker.Api.GET_TELEMETRY_SUBSCRIPTIONS;
import static io.sluice.broker.Api.PUSH_TELEMETRY;
import static io.sluice.producer.TransactionStories.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.sluice.broker.Fault;
import io.sluice.broker.KafkaError;
import io.sluice.broker.MiniBroker;
import io.sluice.broker.PushedMetrics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.shaded.io.opentelemetry.proto.metrics.v1.Metric;
import org.apache.kafka.shaded.io.opentelemetry.proto.metrics.v1.MetricsData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MetricsPushTest {
    private static final Duration OFTEN = Duration.ofMillis(10);
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String PREFIX = "org.apache.kafka.producer.";
    private static final String SENT = PREFIX + "record.send.total";

    @AutoClose
    private final MiniBroker broker = MiniBroker.start();

    @BeforeEach
    void createTopic() {
        broker.createTopic("orders", 1);
    }

    @Test
    void aClusterThatTakesNoMetricsIsAskedNothing() {
        try (var producer = open(true)) {
            assertThat(producer.clientInstanceId(Duration.ofDays(1))).isEmpty();
            send(producer, 1);
        }
        assertThat(broker.requestCount(GET_TELEMETRY_SUBSCRIPTIONS)).isZero();
    }

    @Test
    void turnedOffItAsksNothingAndHasNoId() {
        broker.subscribeToMetrics(OFTEN, "*");
        try (var producer = open(false)) {
            send(producer, 1);
            assertThatIllegalStateException()
                    .isThrownBy(() -> producer.clientInstanceId(PATIENCE))
                    .withMessageContaining("enable.metrics.push");
        }
        assertThat(broker.requestCount(GET_TELEMETRY_SUBSCRIPTIONS)).isZero();
    }

    @Test
    void closeSendsWhatTheIntervalHasNotUnderTheProducersId() {
        broker.subscribeToMetrics(Duration.ofHours(1), SENT);
        UUID id;
        try (var producer = open(true)) {
            id = producer.clientInstanceId(PATIENCE).orElseThrow();
            send(producer, 7);
        }
        assertThat(broker.pushedMetrics())
                .singleElement()
                .matches(push -> push.terminating() && push.clientInstanceId().equals(id));
        assertThat(pushed()).extracting(Metric::getName).containsExactly(SENT);
        assertThat(totalSent()).isEqualTo(7);
    }

    @Test
    void anEmptySubscriptionIsAskedForAgainAndAChangedOneIsFollowed() {
        broker.subscribeToMetrics(OFTEN);
        try (var producer = open(true)) {
            send(producer, 3);
            await(() -> broker.requestCount(GET_TELEMETRY_SUBSCRIPTIONS) > 2);
            assertThat(broker.requestCount(PUSH_TELEMETRY)).isZero();

            broker.subscribeToMetrics(OFTEN, SENT);
            await(() -> totalSent() == 3);
            broker.subscribeToMetrics(OFTEN, SENT, PREFIX + "node.request.latency.avg");
            send(producer, 4);
            await(() -> totalSent() == 7 && pushed().stream().anyMatch(Metric::hasGauge));
        }
        assertThat(totalSent()).isEqualTo(7);
        assertThat(broker.pushedMetrics().stream()
                        .map(PushedMetrics::clientInstanceId)
                        .distinct())
                .hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(
            names = {
                "UNKNOWN_SUBSCRIPTION_ID",
                "UNSUPPORTED_COMPRESSION_TYPE",
                "TELEMETRY_TOO_LARGE",
                "THROTTLING_QUOTA_EXCEEDED"
            })
    void theNextPushMakesUpForARefusedOne(KafkaError error) {
        broker.subscribeToMetrics(OFTEN, SENT);
        Fault refusing = broker.onEvery(PUSH_TELEMETRY).failWith(error);
        try (var producer = open(true)) {
            send(producer, 5);
            refusing.awaitHits((int) refusing.hits() + 2);
            refusing.clear();

            await(() -> totalSent() == 5);
        }
    }

    @Test
    void aPushWhoseAnswerIsLostIsNotCountedTwice() {
        broker.subscribeToMetrics(OFTEN);
        try (var producer = open(true)) {
            send(producer, 5);
            broker.onNext(PUSH_TELEMETRY).appendThenDisconnect();
            broker.subscribeToMetrics(OFTEN, SENT);

            await(() -> broker.pushedMetrics().size() > 2);
        }
        assertThat(totalSent()).isEqualTo(5);
    }

    @Test
    void aBrokerThatListsTheRequestsAndRefusesThemIsLeftAlone() {
        broker.subscribeToMetrics(OFTEN, "*");
        broker.onEvery(GET_TELEMETRY_SUBSCRIPTIONS).failWith(KafkaError.UNSUPPORTED_VERSION);
        try (var producer = open(true)) {
            assertThat(producer.clientInstanceId(Duration.ofDays(1))).isEmpty();
            send(producer, 20);
        }
        assertThat(broker.requestCount(GET_TELEMETRY_SUBSCRIPTIONS)).isOne();
    }

    @Test
    void closeDoesNotWaitLongForAnUnansweredLastPush() {
        broker.subscribeToMetrics(Duration.ofHours(1), "*");
        Fault silent = broker.onEvery(PUSH_TELEMETRY).goSilent();
        try (var producer = KafkaProducer.builder(broker.bootstrapServers())
                .set("request.timeout.ms", 3_600_000)
                .set("delivery.timeout.ms", 7_200_000)
                .build(new StringSerializer(), new StringSerializer())) {
            assertThat(producer.clientInstanceId(PATIENCE)).isPresent();
        }
        silent.awaitHit();
    }

    private Producer<String, String> open(boolean pushes) {
        return KafkaProducer.builder(broker.bootstrapServers())
                .set("enable.metrics.push", pushes)
                .build(new StringSerializer(), new StringSerializer());
    }

    private static void send(Producer<String, String> producer, int count) {
        for (int i = 0; i < count; i++) {
            producer.send(new ProducerRecord<>("orders", "v")).join();
        }
    }

    private double totalSent() {
        return pushed().stream()
                .filter(metric -> metric.getName().equals(SENT))
                .mapToDouble(metric -> metric.getSum().getDataPoints(0).getAsDouble())
                .sum();
    }

    private List<Metric> pushed() {
        return broker.pushedMetrics().stream()
                .flatMap(push -> decode(push).getResourceMetricsList().stream())
                .flatMap(resource -> resource.getScopeMetricsList().stream())
                .flatMap(scope -> scope.getMetricsList().stream())
                .toList();
    }

    private static MetricsData decode(PushedMetrics push) {
        try {
            return MetricsData.parseFrom(push.data());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
