package io.sluice.frameworks;

import static io.sluice.frameworks.Program.AGENT;
import static io.sluice.frameworks.Program.TARGET;
import static io.sluice.frameworks.WatchedKafka.APACHE;
import static io.sluice.frameworks.WatchedKafka.SLUICE;
import static io.sluice.frameworks.WatchedKafka.assertWriter;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.net.NetworkInterface;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.Logger;
import org.slf4j.simple.SimpleLogger;

/**
 * Vendors' tracing agents beside Sluice's. {@link TracedShop} does the same on both clients, and what the tracer writes
 * into the records and reports to its {@link Collector} must be the same for both.
 */
class TracersTest {
    private static final String SHOP = TracedShop.class.getName();
    private static final String ORDER = "Sluice first: {0}; kafka-clients 4.4, not 3.7: {1}";
    private static final int WRITTEN = 3;
    private static final int SENT = WRITTEN + 1;

    private final String apachesTopic = WatchedKafka.newTopic("traced-by-apache");
    private final String sluicesTopic = WatchedKafka.newTopic("traced-by-sluice");

    @TempDir
    Path folder;

    /** These agents call their vendors and clouds' metadata services by default. Settings alone are not trusted with that. */
    @BeforeAll
    static void refuseToRunWithANetwork() throws IOException {
        assertThat(NetworkInterface.networkInterfaces().map(NetworkInterface::getName))
                .as(
                        "Tracing agents run only in a network namespace with nothing but loopback. Run this through Maven, on"
                                + " Linux with unshare and ip: see src/test/bin/java. The interfaces here")
                .containsExactly("lo");
    }

    @ParameterizedTest(name = ORDER)
    @CsvSource({"true, true", "false, false"})
    void datadog(boolean sluiceFirst, boolean onLatest) throws Exception {
        String endpoints = "{\"endpoints\": [\"/v0.4/traces\", \"/v0.1/pipeline_stats\"], \"version\": \"7.60.0\"}";
        try (Collector collector = Collector.plain(Map.of("/info", endpoints))) {
            String options = """
                    trace.agent.url=http://127.0.0.1:%d trace.methods=%s[order] data.streams.enabled=true
                    instrumentation.telemetry.enabled=false remote_configuration.enabled=false jmxfetch.enabled=false
                    trace.health.metrics.enabled=false crashtracking.enabled=false profiling.enabled=false
                    appsec.enabled=false cloud.provider.metadata=false trace.startup.logs=false
                    """.formatted(collector.port(), SHOP);
            run(sluiceFirst, onLatest, "dd-java-agent.jar", properties("dd.", options), () -> true);

            List<JsonNode> spans = flatten(flatten(collector.messagePack("/traces")));
            List<JsonNode> sluices = sameForBoth(topic -> spans.stream()
                    .filter(span -> span.path("resource").asText().equals("Produce Topic " + topic))
                    .map(TracersTest::lastingPartOfDatadogsSpan)
                    .toList());
            assertThat(sluices).hasSize(SENT);
            assertThat(sluices.get(0).at("/meta/messaging.kafka.cluster.id").asText())
                    .isEqualTo(WatchedKafka.clusterId());
            assertThat(sluices.get(WRITTEN).at("/meta/error.type").asText()).endsWith("RecordTooLargeException");
            assertThat(headerNames()).contains("x-datadog-trace-id", "traceparent", "dd-pathway-ctx-base64");
            assertThat(spans.stream().map(span -> span.path("span_id").asText()))
                    .containsAll(sluicesHeaders("x-datadog-parent-id"));

            // Data Streams gives the records' sizes as a sketch, in buckets of ten seconds.
            List<JsonNode> buckets = flatten(collector.messagePack("/pipeline_stats").stream()
                    .map(payload -> payload.path("Stats"))
                    .toList());
            List<JsonNode> edges =
                    flatten(buckets.stream().map(bucket -> bucket.path("Stats")).toList());
            assertThat(sameForBoth(topic -> edges.stream()
                            .filter(edge -> edge.path("EdgeTags").toString().contains("\"topic:" + topic + "\""))
                            .filter(edge -> edge.has("PayloadSize"))
                            .map(edge -> edge.path("EdgeTags"))
                            .distinct()
                            .toList()))
                    .hasSize(1);
        }
    }

    @ParameterizedTest(name = ORDER)
    @CsvSource({"true, true", "false, false"})
    void elastic(boolean sluiceFirst, boolean onLatest) throws Exception {
        try (Collector collector = Collector.plain(Map.of("/", "{\"version\": \"8.15.0\"}"))) {
            String options = """
                    server_url=http://127.0.0.1:%d service_name=shop trace_methods=%s#order cloud_provider=NONE
                    central_config=false metrics_interval=0s span_compression_enabled=false api_request_time=1s
                    span_stack_trace_min_duration=-1ms
                    """.formatted(collector.port(), SHOP);
            Callable<List<JsonNode>> reported = () -> collector.json("/intake").stream()
                    .filter(event -> event.has("span"))
                    .map(event -> event.path("span"))
                    .toList();
            run(
                    sluiceFirst,
                    onLatest,
                    "elastic-apm-agent.jar",
                    properties("elastic.apm.", options),
                    () -> reported.call().size() >= 2 * SENT);

            List<JsonNode> spans = reported.call();
            List<ObjectNode> sluices = sameForBoth(topic -> spans.stream()
                    .filter(span -> span.path("name").asText().endsWith(" " + topic))
                    // A span is reported when its callback has returned, which can be after the next span.
                    .sorted(Comparator.comparingLong(
                            span -> span.path("timestamp").asLong()))
                    .map(TracersTest::lastingPartOfElasticsSpan)
                    .toList());
            assertThat(sluices).hasSize(SENT);
            assertThat(sluices.get(0).at("/context/destination/port").asInt()).isPositive();
            assertThat(headerNames()).startsWith("intercepted-with-0").contains("traceparent");
            assertThat(spans.stream().map(span -> span.path("id").asText()))
                    .containsAll(sluicesHeaders("traceparent").stream()
                            .map(parent -> parent.split("-")[2])
                            .toList());
        }
    }

    /** This release of it instruments little of kafka-clients 4, with or without Sluice. */
    @ParameterizedTest(name = ORDER)
    @CsvSource({"true, false", "false, false"})
    void newRelic(boolean sluiceFirst, boolean onLatest) throws Exception {
        Map<String, String> answers = Map.of("method=preconnect", """
                {"return_value": {"redirect_host": "localhost"}}""", "method=connect", """
                {"return_value": {"agent_run_id": "1", "account_id": "1", "primary_application_id": "1",
                 "trusted_account_key": "1", "data_report_period": 60, "collect_errors": true, "collect_traces": true,
                 "sampling_target": 100, "sampling_target_period_in_seconds": 60}}""");
        Path certificate = folder.resolve("collector.pem");
        try (Collector collector = Collector.overTls(certificate, answers)) {
            List<String> options = properties("newrelic.config.", """
                    host=localhost port=%d app_name=shop license_key=stand-in sync_startup=true log_file_name=STDOUT
                    send_data_on_exit=true send_data_on_exit_threshold=0 kafka.metrics.interval=1
                    class_transformer.com.newrelic.instrumentation.kafka-clients-spans-0.11.0.0.enabled=true
                    utilization.detect_aws=false utilization.detect_azure=false utilization.detect_gcp=false
                    utilization.detect_pcf=false utilization.detect_docker=false utilization.detect_kubernetes=false
                    jar_collector.enabled=false jmx.enabled=false jfr.enabled=false security.agent.enabled=false
                    application_logging.enabled=false
                    """.formatted(collector.port()));
            options.add("-Dnewrelic.config.ca_bundle_path=" + certificate);
            options.add("-Dnewrelic.config.extensions.dir="
                    + locationOf(TracedShop.class).resolve("newrelic-extensions"));
            long[] checks = {0};
            // It reads the producers' metrics each second, but reports nothing until it exits.
            run(sluiceFirst, onLatest, "newrelic-agent.jar", options, () -> ++checks[0] > 10);

            Map<String, Long> counts = new TreeMap<>();
            for (JsonNode report : collector.json("method=metric_data")) {
                for (JsonNode metric : report.path(3)) {
                    if (metric.at("/0/scope").asText().isEmpty()) {
                        counts.merge(
                                metric.at("/0/name").asText(), metric.at("/1/0").asLong(), Long::sum);
                    }
                }
            }
            for (String topic : List.of(apachesTopic, sluicesTopic)) {
                assertThat(counts)
                        .containsEntry("MessageBroker/Kafka/Topic/Produce/Named/" + topic, (long) SENT)
                        .containsKey(
                                "MessageBroker/Kafka/Internal/producer-topic-metrics/" + topic + "/record-send-total")
                        .containsKey("MessageBroker/Kafka/Nodes/" + WatchedKafka.address() + "/Produce/" + topic);
            }
            assertThat(headerNames()).containsExactly("intercepted-with-0", "newrelic");
        }
    }

    /** Runs the shop until it has sold and the tracer has reported, and checks who wrote each topic. */
    private void run(
            boolean sluiceFirst,
            boolean onLatest,
            String tracerJar,
            List<String> options,
            Callable<Boolean> hasReported)
            throws Exception {
        String tracer = "-javaagent:" + TARGET.resolve(tracerJar);
        List<String> classPath = new ArrayList<>();
        classPath.add((onLatest ? locationOf(KafkaProducer.class) : TARGET.resolve("kafka-clients.jar")).toString());
        for (Class<?> type : List.of(TracedShop.class, Logger.class, SimpleLogger.class)) {
            classPath.add(locationOf(type).toString());
        }
        List<String> arguments = new ArrayList<>(sluiceFirst ? List.of(AGENT, tracer) : List.of(tracer, AGENT));
        arguments.addAll(options);
        arguments.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), SHOP));
        arguments.addAll(List.of(WatchedKafka.address(), apachesTopic, sluicesTopic));
        ProcessBuilder command = Program.javaCommand(arguments).directory(folder.toFile());
        command.environment().clear(); // a developer's own keys and proxies for these vendors must not apply

        try (Program shop = new Program(tracerJar, command)) {
            shop.await(
                    "the tracer has reported",
                    () -> shop.output().lines().anyMatch("sold"::equals) && hasReported.call());
            shop.finish();
        }
        assertWriter(apachesTopic, APACHE);
        assertWriter(sluicesTopic, SLUICE);
    }

    /** Asserts that Sluice's topic gives what Apache's does, but for its name, and returns that. */
    private <T> List<T> sameForBoth(Function<String, List<T>> observe) {
        List<T> sluices = observe.apply(sluicesTopic);
        assertThat(sluices.toString().replace(sluicesTopic, "TOPIC"))
                .isEqualTo(observe.apply(apachesTopic).toString().replace(apachesTopic, "TOPIC"));
        return sluices;
    }

    /** The names that every record of both topics has, in their order. */
    private List<String> headerNames() {
        List<List<String>> records = sameForBoth(topic -> WatchedKafka.topics().read(topic).stream()
                .map(record -> Arrays.stream(record.headers().toArray())
                        .map(Header::key)
                        .toList())
                .toList());
        assertThat(records).hasSize(WRITTEN).containsOnly(records.get(0));
        return records.get(0);
    }

    private List<String> sluicesHeaders(String name) {
        return WatchedKafka.topics().read(sluicesTopic).stream()
                .map(record -> new String(record.headers().lastHeader(name).value(), UTF_8))
                .toList();
    }

    /** Leaves out ids, times, threads, and the words of an error, which are each client's own. */
    private static JsonNode lastingPartOfDatadogsSpan(JsonNode span) {
        ObjectNode part = without(span, "trace_id", "span_id", "parent_id", "start", "duration");
        part.set("meta", without(span.path("meta"), "error.message", "error.stack", "pathway.hash", "_dd.p.tid"));
        return part;
    }

    /** On either client, a record that fails inside {@code send} may be reported before its destination is set. */
    private static ObjectNode lastingPartOfElasticsSpan(JsonNode span) {
        ObjectNode part = without(span, "id", "trace_id", "parent_id", "transaction_id", "timestamp", "duration");
        if (span.path("outcome").asText().equals("failure")) {
            part.set("context", without(span.path("context"), "destination"));
        }
        return part;
    }

    private static ObjectNode without(JsonNode object, String... names) {
        return object.<ObjectNode>deepCopy().without(Set.of(names));
    }

    private static List<JsonNode> flatten(List<JsonNode> arrays) {
        List<JsonNode> elements = new ArrayList<>();
        arrays.forEach(array -> array.forEach(elements::add));
        return elements;
    }

    private static List<String> properties(String prefix, String pairs) {
        return new ArrayList<>(Stream.of(pairs.strip().split("\\s+"))
                .map(pair -> "-D" + prefix + pair)
                .toList());
    }

    private static Path locationOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
