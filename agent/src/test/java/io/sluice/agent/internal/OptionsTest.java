package io.sluice.agent.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The options with which a team rolls the agent out. */
class OptionsTest extends AgentFixture {
    private static final String KEEPING = "Keeping Apache's producer for till: ";

    @TempDir
    Path folder;

    @AfterEach
    void restoreOptions() {
        useArguments("enabled=true");
    }

    @Test
    void aPropertyTurnsOffTheWholeJvmAndSaysSo() throws Exception {
        String output = new Launch(folder)
                .option("-javaagent:" + AGENT + "=enabled=true")
                .option("-Dsluice.enabled=false")
                .run(Shop.class, broker.bootstrapServers(), "none");

        assertThat(output)
                .contains("sluice.enabled is false, so Sluice " + RELEASE + " switches nothing", "written by 4.");
    }

    @Test
    void argumentsAndVariablesReachTheAgent() throws Exception {
        String output = new Launch(folder)
                .option("-javaagent:" + AGENT + "=client.ids=billing")
                .variable("SLUICE_AGENT_REPORT_ONLY", "true")
                .run(Shop.class, broker.bootstrapServers(), "none");

        assertThat(output).contains("written by 4.");
        assertThat(agentLines(output))
                .containsExactly("INFO " + KEEPING
                        + "report only; it is left out, as client.ids is billing; otherwise it would be switched");
    }

    @Test
    void aPropertyWinsOverAVariableAndThatOverAnArgument() {
        assertThat(read("enabled=true", Map.of(), Map.of("SLUICE_ENABLED", "false"))
                        .isEnabled())
                .isFalse();
        assertThat(read("", Map.of("sluice.enabled", " TRUE "), Map.of("SLUICE_AGENT_ENABLED", "false"))
                        .isEnabled())
                .isTrue();
        assertThat(read("", Map.of("sluice.enabled", "false", "sluice.agent.enabled", "true"), Map.of())
                        .isEnabled())
                .isTrue();
    }

    @Test
    void onlyTheListedClientIdsAreSwitched() {
        useArguments("client.ids=orders-*+ a.b +producer-tx");

        assertThat(writerFor("client.id", "orders-7")).isEqualTo("sluice");
        assertThat(writerFor("client.id", "a.b")).isEqualTo("sluice");
        assertThat(writerFor("client.id", "", "transactional.id", "tx")).isEqualTo("sluice");
        assertThat(writerFor("client.id", "a-b")).startsWith("4.");
        assertThat(writerFor("client.id", "my-orders-7")).startsWith("4.");
        assertThat(read("", Map.of("sluice.agent.client.ids", "a, b"), Map.of()).exclusionOf("b"))
                .isNull();
    }

    @Test
    void aCanaryIsItsShareOfTheHostsAndOnlyGrows() {
        assertThat(canary(0)).isEmpty();
        assertThat(canary(5)).hasSizeBetween(35, 65);
        assertThat(canary(50)).hasSizeBetween(450, 550).containsAll(canary(5));
        assertThat(canary(100)).hasSize(1000);
    }

    /** By the rule in docs/rollout.md, the number of this host is 28. */
    @Test
    void aHostKeepsItsPlaceInEveryRelease() {
        useArguments("canary.percent=28,canary.host=shop-1");
        assertThat(writerFor()).startsWith("4.");
        useArguments("canary.percent=29,canary.host=shop-1");
        assertThat(writerFor()).isEqualTo("sluice");

        assertThat(agentLines())
                .startsWith(
                        "INFO " + KEEPING + "the host shop-1 joins the canary at 29 percent, and canary.percent is 28");
    }

    @Test
    void withoutAGivenNameTheMachinesIsUsed() {
        assertThat(read("canary.percent=0", Map.of(), Map.of()).exclusionOf("till"))
                .matches("the host \\S+ joins .*");
    }

    @Test
    void aReportListsEveryRefusedSettingAndStartsNothing() {
        useArguments("report.only=true");
        Path spool = folder.resolve("spool");

        assertThat(writerFor("metric.reporters", "org.apache.kafka.common.metrics.JmxReporter"))
                .startsWith("4.");
        assertThat(writerFor("enable.gapless.guarantee", "maybe", "transaction.two.phase.commit.enable", true))
                .startsWith("4.");
        assertThat(writerFor("spool.dir", spool.toString(), "spool.sync", "sometimes"))
                .startsWith("4.");

        assertThat(spool).doesNotExist();
        assertThat(agentLines())
                .satisfiesExactly(
                        line -> assertThat(line).isEqualTo("INFO " + KEEPING + "report only; it would be switched"),
                        line -> assertThat(line)
                                .startsWith("WARN " + KEEPING + "report only; it would stay Apache's")
                                .contains("enable.gapless.guarantee", "transaction.two.phase.commit.enable"),
                        line -> assertThat(line)
                                .startsWith("ERROR")
                                .contains("its constructor would fail", "spool.sync"));
    }

    @Test
    void aFallbackListsEveryRefusedSettingToo() {
        assertThat(writerFor("enable.gapless.guarantee", "maybe", "transaction.two.phase.commit.enable", true))
                .startsWith("4.");

        assertThat(agentLines())
                .singleElement()
                .asString()
                .contains("enable.gapless.guarantee", "transaction.two.phase.commit.enable");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "report.onyl=true    | the agent has no option report.onyl; it has enabled, report.only",
                "report.only         | report.only is empty; give true or false",
                "enabled=off         | enabled is off; give true or false",
                "client.ids=+        | client.ids is +; give client ids",
                "client.ids=till,b   | the agent has no option b",
                "canary.percent=101  | canary.percent is 101; give a whole number from 0 to 100",
                "canary.percent=0.05 | canary.percent is 0.05; give a whole number",
            })
    void aWrongOptionIsNamedAndNothingIsSwitched(String arguments, String message) {
        useArguments(arguments);

        assertThat(writerFor()).startsWith("4.");
        assertThat(agentLines()).singleElement().asString().startsWith("WARN " + KEEPING + message);
        assertThatThrownBy(() -> writerFor("spool.dir", folder.toString())).hasMessageContaining(message);
    }

    @Test
    void unknownPropertiesAndVariablesAreNamedAsWritten() {
        Map<String, String> environment = Map.of("SLUICE_AGENT_REPORT", "true", "SLUICE_AGENT_JAR", "/opt/agent.jar");

        assertThat(read("", Map.of("sluice.agent.canary", "5"), environment).problems())
                .satisfiesExactly(
                        variable -> assertThat(variable).contains("no option SLUICE_AGENT_REPORT;"),
                        property -> assertThat(property).contains("no option sluice.agent.canary;"));
    }

    private String writerFor(Object... pairs) {
        try (var producer = new KafkaProducer<String, String>(settings(pairs))) {
            return Shop.writerOf(producer);
        }
    }

    private static List<String> canary(int percent) {
        return IntStream.range(0, 1000)
                .mapToObj(number -> "shop-" + number)
                .filter(host -> new Canary(percent, host).exclusion() == null)
                .toList();
    }

    private static void useArguments(String arguments) {
        ConstructorHook.use(read(arguments, Map.of(), Map.of()));
    }

    private static AgentOptions read(
            String arguments, Map<String, String> properties, Map<String, String> environment) {
        Properties system = new Properties();
        system.putAll(properties);
        return AgentOptions.read(arguments, system, environment);
    }
}
