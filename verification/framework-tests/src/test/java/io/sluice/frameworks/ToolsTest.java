package io.sluice.frameworks;

import static io.sluice.frameworks.Program.AGENT;
import static io.sluice.frameworks.WatchedKafka.APACHE;
import static io.sluice.frameworks.WatchedKafka.SLUICE;
import static io.sluice.frameworks.WatchedKafka.assertWriter;
import static io.sluice.frameworks.WatchedKafka.committedValues;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.realkafka.internal.KafkaTools;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Kafka's own command-line producers. */
class ToolsTest {
    private final String topic = WatchedKafka.newTopic("tools");

    @Test
    void theConsoleProducerRunsOnSluice() throws Exception {
        consoleProducer(topic, List.of(AGENT)).finish("one\ntwo\nthree\n");

        assertThat(committedValues(topic)).containsExactly("one", "two", "three");
        assertWriter(topic, SLUICE);
    }

    @Test
    void withoutTheAgentTheBrokerSeesApachesClient() throws Exception {
        consoleProducer(topic, List.of()).finish("one\n");

        assertWriter(topic, APACHE);
    }

    @Test
    void thePerformanceTestRunsOnSluiceInTransactions() throws Exception {
        String arguments = "--topic %s --num-records 5000 --record-size 100 --throughput -1 --print-metrics"
                + " --transaction-duration-ms 100 --bootstrap-server %s";

        String output = tool("ProducerPerformance", List.of(AGENT), arguments.formatted(topic, WatchedKafka.address()))
                .finish();

        assertThat(output).contains("5000 records sent").containsPattern("record-send-total:.*: 5000");
        assertThat(committedValues(topic)).hasSize(5000);
        assertWriter(topic, SLUICE);
    }

    static Program consoleProducer(String topic, List<String> jvmOptions, String... flags) throws IOException {
        String arguments = "--topic %s --bootstrap-server %s %s";
        return tool(
                "ConsoleProducer",
                jvmOptions,
                arguments.formatted(topic, WatchedKafka.address(), String.join(" ", flags)));
    }

    private static Program tool(String name, List<String> jvmOptions, String arguments) throws IOException {
        List<String> options = new ArrayList<>(Program.JVM_OPTIONS);
        options.addAll(jvmOptions);
        return new Program(name, KafkaTools.command(options, name, arguments.split(" ")));
    }
}
