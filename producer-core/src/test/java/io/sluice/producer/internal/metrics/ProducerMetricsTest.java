package io.sluice.producer.internal.metrics;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.sun.management.ThreadMXBean;
import io.sluice.producer.Metric;
import io.sluice.producer.MetricName;
import io.sluice.producer.Reason;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.DoubleAdder;
import org.junit.jupiter.api.Test;

class ProducerMetricsTest {
    private long nowNanos;
    private ProducerMetrics metrics = new ProducerMetrics("shop", () -> nowNanos);

    @Test
    void aBatchCountsForItsTopicAndForTheProducer() {
        metrics.topic("orders").batchSent(10, 400, 1000, 150, 0.25, MILLISECONDS.toNanos(4), nowNanos);
        metrics.topic("audit").batchSent(30, 3000, 3000, 120, 0.75, MILLISECONDS.toNanos(8), nowNanos);

        assertThat(ofTopic("orders", "record-send-total")).isEqualTo(10);
        assertThat(ofTopic("orders", "byte-total")).isEqualTo(400);
        assertThat(ofTopic("orders", "compression-rate")).isEqualTo(0.4);
        assertThat(ofProducer("record-send-total")).isEqualTo(40);
        assertThat(ofProducer("batch-send-total")).isEqualTo(2);
        assertThat(ofProducer("batch-size-avg")).isEqualTo(1700);
        assertThat(ofProducer("batch-fill-avg")).isEqualTo(0.5);
        assertThat(ofProducer("record-size-avg")).isEqualTo(100);
        assertThat(ofProducer("record-size-max")).isEqualTo(150);
        assertThat(ofProducer("record-queue-time-avg")).isEqualTo(6);
        assertThat(ofProducer("record-queue-time-max")).isEqualTo(8);
    }

    @Test
    void requestsCountForTheirBroker() {
        BrokerMetrics broker = metrics.broker(2);
        broker.connectionOpened(nowNanos);
        broker.connectionClosed(nowNanos);
        broker.connectionOpened(nowNanos);
        broker.requestSent(500, nowNanos);
        broker.requestAnswered(60, MILLISECONDS.toNanos(3), nowNanos);
        broker.throttled(250, nowNanos);
        broker.requestsInFlight(() -> 4);

        assertThat(read("producer-node-metrics", "outgoing-byte-total", "node-id", "node-2"))
                .isEqualTo(500);
        assertThat(read("producer-node-metrics", "requests-in-flight", "node-id", "node-2"))
                .isEqualTo(4);
        assertThat(ofProducer("incoming-byte-total")).isEqualTo(60);
        assertThat(ofProducer("request-latency-max")).isEqualTo(3);
        assertThat(ofProducer("produce-throttle-time-max")).isEqualTo(250);
        assertThat(ofProducer("connection-count")).isEqualTo(1);
    }

    @Test
    void failuresAreCountedByReason() {
        metrics.topic("orders").failed(Reason.TIMED_OUT, 7, nowNanos);
        metrics.failed(Reason.BUFFER_FULL, 1, nowNanos);

        assertThat(ofProducer("record-error-total")).isEqualTo(8);
        assertThat(ofProducer("buffer-exhausted-total")).isEqualTo(1);
        assertThat(read("producer-failure-metrics", "record-failure-total", "reason", "timed_out"))
                .isEqualTo(7);
        assertThat(read("producer-failure-metrics", "record-failure-total", "reason", "too_large"))
                .isZero();
        assertThat(read(
                        "producer-topic-failure-metrics",
                        "record-failure-total",
                        "topic",
                        "orders",
                        "reason",
                        "timed_out"))
                .isEqualTo(7);
    }

    @Test
    void aSteadyRateReadsTheSameAtAnyPointOfTheWindow() {
        nowNanos = SECONDS.toNanos(1000);
        for (int second = 0; second < 200; second++) {
            metrics.topic("orders").batchAcknowledged(100, 1, nowNanos);
            nowNanos += SECONDS.toNanos(1);
            assertThat(ofTopic("orders", "record-ack-rate")).isEqualTo(100);
        }
    }

    @Test
    void oldSamplesLeaveTheWindowButNotTheTotals() {
        metrics.topic("orders").batchAcknowledged(5, SECONDS.toNanos(2), nowNanos);
        nowNanos = SECONDS.toNanos(59);
        assertThat(ofProducer("delivery-latency-max")).isEqualTo(2000);

        nowNanos = SECONDS.toNanos(60);
        assertThat(ofProducer("delivery-latency-max")).isNaN();
        assertThat(ofProducer("delivery-latency-p99")).isNaN();
        assertThat(ofProducer("record-ack-rate")).isZero();
        assertThat(ofProducer("record-ack-total")).isEqualTo(5);

        metrics.topic("orders").batchAcknowledged(5, MILLISECONDS.toNanos(1), nowNanos);
        assertThat(ofProducer("delivery-latency-p99")).isCloseTo(1, withinPercentage(4));
    }

    @Test
    void theWindowCanBeChosen() {
        metrics = new ProducerMetrics("shop", () -> nowNanos, new Window(SECONDS.toNanos(1), 5));
        metrics.broker(1).throttled(9, nowNanos);

        nowNanos = MILLISECONDS.toNanos(4999);
        assertThat(ofProducer("produce-throttle-time-max")).isEqualTo(9);
        nowNanos = MILLISECONDS.toNanos(5000);
        assertThat(ofProducer("produce-throttle-time-max")).isNaN();
    }

    @Test
    void percentilesStayWithinTheirStatedErrorAtEveryScale() {
        Random random = new Random(1);
        for (long scaleNanos = 1_000_000; scaleNanos < SECONDS.toNanos(200); scaleNanos *= 3) {
            metrics = new ProducerMetrics("shop", () -> nowNanos);
            long[] samples = random.longs(1000, scaleNanos / 4, scaleNanos * 4).toArray();
            for (long sample : samples) metrics.topic("orders").batchAcknowledged(1, sample, nowNanos);
            Arrays.sort(samples);

            assertThat(ofProducer("delivery-latency-p50")).isCloseTo(samples[499] / 1e6, withinPercentage(3.2));
            assertThat(ofProducer("delivery-latency-p99")).isCloseTo(samples[989] / 1e6, withinPercentage(3.2));
            assertThat(ofTopic("orders", "delivery-latency-p50")).isCloseTo(samples[499] / 1e6, withinPercentage(12.5));
        }
    }

    @Test
    void metricsAndTheirMapAreLive() {
        Map<MetricName, Metric> view = metrics.view();
        Metric sent = view.get(name("producer-metrics", "record-send-total"));
        int before = view.size();

        metrics.topic("orders").batchSent(3, 100, 100, 10, 1, 0, nowNanos);
        metrics.broker(1);
        assertThat(sent.metricValue()).isEqualTo(3.0);
        assertThat(view.size()).isGreaterThan(before);

        metrics.removeTopic("orders");
        metrics.removeBroker(1);
        assertThat(view).hasSize(before);
        assertThat(sent.metricValue()).isEqualTo(3.0);
        assertThatThrownBy(view::clear).isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void aCounterThatJoinsLateIsFedEveryTotalExactly() {
        TopicMetrics topic = metrics.topic("orders");
        BrokerMetrics broker = metrics.broker(1);
        roundTrips(topic, broker, 3);
        Map<Definition, DoubleAdder> counters = new HashMap<>();
        for (Definition metric : metrics.overall.definitions()) {
            DoubleAdder counter = new DoubleAdder();
            assertThat(metric.feed(metrics.overall, counter::add))
                    .isEqualTo(metric.name().endsWith("-total"));
            if (metric.name().endsWith("-total")) counters.put(metric, counter);
        }

        roundTrips(topic, broker, 4);
        metrics.timeSpent(BlockingCall.FLUSH, 9);

        counters.forEach(
                (metric, counter) -> assertThat(counter.sum()).as(metric.name()).isEqualTo(ofProducer(metric.name())));
    }

    @Test
    void recordingAllocatesNothingOnceUnderWay() {
        TopicMetrics topic = metrics.topic("orders");
        BrokerMetrics broker = metrics.broker(1);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        roundTrips(topic, broker, 1);

        long before = threads.getCurrentThreadAllocatedBytes();
        roundTrips(topic, broker, 100_000);
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(10_000);
    }

    @Test
    void aBusyTopicTakesUnderFourKilobytes() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        BrokerMetrics broker = metrics.broker(1);
        roundTrips(metrics.topic("first"), broker, 1);

        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 1000; i++) roundTrips(metrics.topic(Integer.toString(i)), broker, 1);
        assertThat((threads.getCurrentThreadAllocatedBytes() - before) / 1000).isLessThan(4096);
    }

    @Test
    void theManualNamesEveryMetric() throws IOException {
        String page = Files.readString(Path.of("../docs/observability.md"));
        metrics.topic("orders").failed(Reason.CLOSED, 1, nowNanos);
        metrics.broker(1);

        for (MetricName metric : metrics.view().keySet()) {
            String stem = metric.name().replaceFirst("-(total|rate|avg|max|p50|p99)$", "");
            assertThat(page)
                    .contains("`" + metric.group() + "`")
                    .containsAnyOf("`" + metric.name() + "`", "`" + stem + "-`");
        }
    }

    private void roundTrips(TopicMetrics topic, BrokerMetrics broker, int count) {
        for (int i = 0; i < count; i++) {
            nowNanos += 1_000_000;
            topic.batchSent(10, 900, 1000, 100, 0.5, i, nowNanos);
            broker.requestSent(1000, nowNanos);
            broker.requestAnswered(50, i, nowNanos);
            topic.batchAcknowledged(10, i, nowNanos);
        }
    }

    private double ofProducer(String name) {
        return read("producer-metrics", name);
    }

    private double ofTopic(String topic, String name) {
        return read("producer-topic-metrics", name, "topic", topic);
    }

    private double read(String group, String name, String... tags) {
        return (Double) metrics.view().get(name(group, name, tags)).metricValue();
    }

    private static MetricName name(String group, String name, String... tagPairs) {
        Map<String, String> tags = new HashMap<>(Map.of("client-id", "shop"));
        for (int i = 0; i < tagPairs.length; i += 2) tags.put(tagPairs[i], tagPairs[i + 1]);
        return new MetricName(name, group, "", tags);
    }
}
