package io.sluice.frameworks;

import static io.sluice.frameworks.Program.AGENT;
import static io.sluice.frameworks.WatchedKafka.SLUICE;
import static io.sluice.frameworks.WatchedKafka.assertWriter;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two agents that both rewrite {@code KafkaProducer}. */
class OpenTelemetryTest {
    private static final String TRACER = "-javaagent:" + Program.TARGET.resolve("opentelemetry-javaagent.jar");

    /** Nothing leaves the JVM but its output: no collector is called, and no cloud is asked where this runs. */
    private static final List<String> OFFLINE = List.of(
            "-Dotel.traces.exporter=console",
            "-Dotel.metrics.exporter=none",
            "-Dotel.logs.exporter=none",
            "-Dotel.resource.providers.aws.enabled=false",
            "-Dotel.resource.providers.azure.enabled=false",
            "-Dotel.resource.providers.gcp.enabled=false");

    private final String topic = WatchedKafka.newTopic("traced");

    @ParameterizedTest(name = "Sluice's agent first: {0}")
    @ValueSource(booleans = {true, false})
    void eachRecordCarriesItsSpan(boolean sluiceFirst) throws Exception {
        List<String> options = new ArrayList<>(sluiceFirst ? List.of(AGENT, TRACER) : List.of(TRACER, AGENT));
        options.addAll(OFFLINE);

        // Without --sync the spans would end in the tool's shutdown hook, too late to be exported.
        assertTraced(ToolsTest.consoleProducer(topic, options, "--sync").finish("one\ntwo\nthree\n"));
    }

    @Test
    void soItDoesInABootApplicationOnKafkaClients3() throws Exception {
        List<String> options = new ArrayList<>(List.of(TRACER));
        options.addAll(ApplicationsTest.AGENT_WITHOUT_STARTER);
        options.addAll(OFFLINE);

        String output = ApplicationsTest.runBoot("boot-3", topic, options);

        assertTraced(output);
        assertThat(output.lines().filter(line -> line.contains(" PRODUCER")))
                .allMatch(span -> span.contains("cluster.id=" + WatchedKafka.clusterId()));
    }

    private void assertTraced(String output) throws IOException {
        assertThat(WatchedKafka.topics().read(topic)).hasSize(3).allSatisfy(record -> {
            assertThat(record.headers().headers("traceparent")).hasSize(1);
            String[] parent =
                    new String(record.headers().lastHeader("traceparent").value(), UTF_8).split("-");
            assertThat(output.lines().filter(line -> line.contains(parent[1] + " " + parent[2] + " PRODUCER")))
                    .singleElement()
                    .asString()
                    .contains("offset=" + record.offset(), "=" + topic);
        });
        assertWriter(topic, SLUICE);
    }
}
