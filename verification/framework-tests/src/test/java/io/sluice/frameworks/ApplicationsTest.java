package io.sluice.frameworks;

import static io.sluice.frameworks.Program.AGENT;
import static io.sluice.frameworks.Program.built;
import static io.sluice.frameworks.Program.classPathOf;
import static io.sluice.frameworks.WatchedKafka.SLUICE;
import static io.sluice.frameworks.WatchedKafka.address;
import static io.sluice.frameworks.WatchedKafka.assertWriter;
import static io.sluice.frameworks.WatchedKafka.committedValues;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Applications whose frameworks construct the producer. */
class ApplicationsTest {
    /** The first property turns off both the starter and the agent, and the second turns the agent on again. */
    static final List<String> AGENT_WITHOUT_STARTER =
            List.of(AGENT, "-Dsluice.enabled=false", "-Dsluice.agent.enabled=true");

    private static final String AGENT_SWITCHED = "sluice.Agent";

    private String topic = WatchedKafka.newTopic("orders");

    @ParameterizedTest
    @ValueSource(strings = {"boot-3", "boot-4"})
    void theStarterIsTheWholeSwitch(String app) throws Exception {
        runBoot(app, topic, List.of());

        assertSluiceWroteThree();
    }

    @ParameterizedTest
    @ValueSource(strings = {"boot-3", "boot-4"})
    void theAgentReachesIntoBootsNestedJars(String app) throws Exception {
        String output = runBoot(app, topic, AGENT_WITHOUT_STARTER);

        assertThat(output).contains(AGENT_SWITCHED).doesNotContain("Switched kafkaProducerFactory");
        assertSluiceWroteThree();
    }

    @Test
    void theStarterAndTheAgentGetAlong() throws Exception {
        String output = runBoot("boot-4", topic, List.of(AGENT));

        assertThat(output).contains("Switched kafkaProducerFactory").doesNotContain(AGENT_SWITCHED);
        assertSluiceWroteThree();
    }

    @Test
    void springCloudStreamRunsOnSluice() throws Exception {
        run(
                "cloud-stream",
                AGENT,
                "-Dspring.kafka.bootstrap-servers=" + address(),
                "-Dspring.cloud.stream.kafka.binder.brokers=" + address(),
                "-Dspring.cloud.stream.bindings.orders.destination=" + topic,
                "-jar",
                built("cloud-stream", "app.jar"));

        assertSluiceWroteThree();
    }

    @Test
    void quarkusRunsOnSluice() throws Exception {
        run(
                "quarkus",
                AGENT,
                "-Dkafka.bootstrap.servers=" + address(),
                "-Dmp.messaging.outgoing.orders.topic=" + topic,
                "-jar",
                built("quarkus", "quarkus-app/quarkus-run.jar"));

        assertSluiceWroteThree();
    }

    @Test
    void log4jsAppenderRunsOnSluiceWithoutFeedingOnItsLog() throws Exception {
        topic += "-new"; // the Sender logs that it is missing, while the first line waits

        String output = run(
                "log4j",
                AGENT,
                "-Dbootstrap.servers=" + address(),
                "-Dtopic=" + topic,
                "-cp",
                classPathOf("log4j"),
                "io.sluice.apps.log4j.LoggingApp");

        // Had the appender taken the Sender's line, the Sender would have waited for itself.
        assertThat(output).containsPattern("\\[sluice-[^]]*] \\w+ org.apache.kafka.clients.producer.sluice.");
        assertSluiceWroteThree();
    }

    static String runBoot(String app, String topic, List<String> options) throws Exception {
        List<String> arguments = new ArrayList<>(options);
        arguments.addAll(List.of(
                "-Dspring.kafka.bootstrap-servers=" + address(),
                "-Dspring.kafka.template.default-topic=" + topic,
                "-Dspring.kafka.producer.transaction-id-prefix=" + topic,
                "-jar",
                built(app, "app.jar")));
        return Program.java(app, arguments).finish();
    }

    private static String run(String app, String... arguments) throws Exception {
        return Program.java(app, List.of(arguments)).finish();
    }

    private void assertSluiceWroteThree() throws IOException {
        assertThat(committedValues(topic)).containsExactly("one", "two", "three");
        assertWriter(topic, SLUICE);
    }
}
