package io.sluice.it.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.kafka.SluiceProducer;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.TelemetryRecorder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.stats.CumulativeSum;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.shaded.io.opentelemetry.proto.common.v1.KeyValue;
import org.apache.kafka.shaded.io.opentelemetry.proto.metrics.v1.Metric;
import org.apache.kafka.shaded.io.opentelemetry.proto.metrics.v1.MetricsData;
import org.apache.kafka.shaded.io.opentelemetry.proto.metrics.v1.NumberDataPoint;
import org.apache.kafka.shaded.io.opentelemetry.proto.metrics.v1.ResourceMetrics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What each client pushes to a real broker (KIP-714), as a plug-in there receives it. */
class PushedMetricsTest {
    private static final String PRODUCER = "org.apache.kafka.producer.";
    private static final String STREAM = "org.apache.kafka.stream.thread.";
    private static final int RECORDS = 20;

    /** One data point, and all about it that a backend's queries depend on. */
    private record Point(String name, String shape, double value) {}

    @TempDir
    Path folder;

    @Test
    void bothClientsPushTheSameNamesKindsAndAttributes() {
        try (RealKafka kafka = RealKafka.builder()
                .property("metric.reporters", TelemetryRecorder.class.getName())
                .property(TelemetryRecorder.FOLDER, folder.toString())
                .start()) {
            String topic = kafka.topics().fresh("pushed", 1);
            Map<String, String> apaches = run(kafka, topic, "apache", KafkaProducer::new);
            Map<String, String> ours = run(kafka, topic, "sluice", SluiceProducer::new);

            assertThat(ours)
                    .containsKeys(STREAM + "commit.total", STREAM + "thread.state")
                    .doesNotContainKey(STREAM + "withdrawn");
            Stream.of(
                            "connection.creation.total",
                            "connection.creation.rate",
                            "node.request.latency.avg",
                            "node.request.latency.max",
                            "produce.throttle.time.avg",
                            "produce.throttle.time.max",
                            "record.queue.time.avg",
                            "record.queue.time.max",
                            "request.latency.avg",
                            "request.latency.max",
                            "topic.record.send.total")
                    .forEach(name -> assertThat(ours).containsKey(PRODUCER + name));
            ours.keySet().retainAll(apaches.keySet());
            apaches.keySet().retainAll(ours.keySet());
            assertThat(ours).hasSizeGreaterThan(60).containsExactlyInAnyOrderEntriesOf(apaches);
        }
    }

    /** Returns each metric's shape, by name. */
    private Map<String, String> run(
            RealKafka kafka,
            String topic,
            String clientId,
            Function<Map<String, Object>, Producer<String, String>> open) {
        subscribe(kafka, PRODUCER + "record.send.total");
        Uuid id;
        try (Metrics application = new Metrics();
                Producer<String, String> producer = open.apply(Map.of(
                        "bootstrap.servers",
                        kafka.bootstrapServers(),
                        "client.id",
                        clientId,
                        "client.rack",
                        "zone-a",
                        "key.serializer",
                        StringSerializer.class,
                        "value.serializer",
                        StringSerializer.class))) {
            id = producer.clientInstanceId(Await.LIMIT);
            register(application, producer);
            Await.until(
                    "a push of the narrow subscription",
                    () -> pointsOf(clientId).stream()
                            .map(Point::name)
                            .collect(Collectors.toSet())
                            .equals(Set.of(PRODUCER + "record.send.total")));
            subscribe(kafka, "*");
            Await.until(
                    "a push of the wide one",
                    () -> pointsOf(clientId).stream()
                            .anyMatch(point -> point.name().startsWith(STREAM)));
            for (int i = 0; i < RECORDS; i++) producer.send(new ProducerRecord<>(topic, "v"));
            producer.flush();
            Await.until("the deltas add up", () -> sumOf(clientId, PRODUCER + "record.send.total") == RECORDS);
            Await.until(
                    "the topic's are there", () -> sumOf(clientId, PRODUCER + "topic.record.send.total") == RECORDS);
        }
        assertThat(sumOf(clientId, PRODUCER + "record.send.total")).isEqualTo(RECORDS);
        // Apache's client does not always deliver a delta from before the subscription changed, or its last push.
        if (clientId.equals("sluice")) {
            assertThat(sumOf(clientId, STREAM + "commit.total")).isEqualTo(3);
            List<Path> files = filesOf(clientId);
            assertThat(files.get(files.size() - 1).toString()).endsWith(id + ".true");
        }
        Map<String, String> shapes = new TreeMap<>();
        pointsOf(clientId).forEach(point -> shapes.put(point.name(), point.shape()));
        return shapes;
    }

    /** As Kafka Streams does with its own metrics. */
    private static void register(Metrics application, Producer<?, ?> producer) {
        Map<String, String> tags = Map.of("thread-id", "t-1");
        var commits = application.metricName("commit-total", "stream-thread-metrics", tags);
        var state = application.metricName("thread-state", "stream-thread-metrics", tags);
        var text = application.metricName("state", "stream-thread-metrics", tags);
        var withdrawn = application.metricName("withdrawn", "stream-thread-metrics", tags);
        application.sensor("commits").add(commits, new CumulativeSum());
        application.sensor("commits").record(3);
        application.addMetric(state, (Gauge<Integer>) (config, now) -> 4);
        application.addMetric(text, (Gauge<String>) (config, now) -> "RUNNING");
        application.addMetric(withdrawn, (Gauge<Integer>) (config, now) -> 1);
        Stream.of(commits, state, text, withdrawn)
                .map(application::metric)
                .forEach(producer::registerMetricForSubscription);
        producer.unregisterMetricFromSubscription(application.metric(withdrawn));
    }

    /** Returns once the broker has the subscription. */
    private static void subscribe(RealKafka kafka, String prefix) {
        var subscription = new ConfigResource(ConfigResource.Type.CLIENT_METRICS, "all-clients");
        List<AlterConfigOp> changes = Stream.of(
                        new ConfigEntry("metrics", prefix), new ConfigEntry("interval.ms", "100"))
                .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
                .toList();
        Await.result(kafka.admin()
                .incrementalAlterConfigs(Map.of(subscription, changes))
                .all());
        Await.until(
                "the broker has the subscription",
                () -> prefix.equals(Await.result(kafka.admin()
                                .describeConfigs(List.of(subscription))
                                .all())
                        .get(subscription)
                        .get("metrics")
                        .value()));
    }

    private double sumOf(String clientId, String name) {
        return pointsOf(clientId).stream()
                .filter(point -> point.name().equals(name))
                .mapToDouble(Point::value)
                .sum();
    }

    private List<Point> pointsOf(String clientId) {
        List<Point> points = new ArrayList<>();
        for (Path file : filesOf(clientId)) {
            for (ResourceMetrics resource : decode(file).getResourceMetricsList()) {
                resource.getScopeMetricsList().stream()
                        .flatMap(scope -> scope.getMetricsList().stream())
                        .forEach(metric -> points.add(pointOf(resource, metric)));
            }
        }
        return points;
    }

    private static Point pointOf(ResourceMetrics resource, Metric metric) {
        NumberDataPoint point = metric.hasSum()
                ? metric.getSum().getDataPoints(0)
                : metric.getGauge().getDataPoints(0);
        String kind = metric.hasSum()
                ? metric.getSum().getAggregationTemporality() + ", monotonic "
                        + metric.getSum().getIsMonotonic()
                : "gauge";
        Map<String, String> attributes = toMap(point.getAttributesList());
        attributes.computeIfPresent("node_id", (key, node) -> node.replaceAll("-+\\d+$", ""));
        String shape = "%s, %s, %s, resource %s, has a start %b"
                .formatted(
                        kind,
                        point.getValueCase(),
                        attributes,
                        toMap(resource.getResource().getAttributesList()),
                        point.getStartTimeUnixNano() > 0);
        return new Point(metric.getName(), shape, point.getAsDouble());
    }

    private static Map<String, String> toMap(List<KeyValue> attributes) {
        Map<String, String> map = new TreeMap<>();
        attributes.forEach(each -> map.put(each.getKey(), each.getValue().getStringValue()));
        return map;
    }

    private List<Path> filesOf(String clientId) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.getFileName().toString().startsWith(clientId))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static MetricsData decode(Path file) {
        try {
            return MetricsData.parseFrom(Files.readAllBytes(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
