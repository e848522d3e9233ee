package io.sluice.it.internal.kafka;

import java.util.ArrayList;
import java.util.List;

/** Apache's command-line tools, of the latest release. */
public final class KafkaTools {
    private KafkaTools() {}

    /**
     * The process that one of Kafka's {@code bin} scripts would start.
     *
     * @param tool a class in {@code org.apache.kafka.tools}, such as {@code TopicCommand} or {@code ConsoleProducer}
     */
    public static ProcessBuilder command(String tool, String... arguments) {
        List<String> options = new ArrayList<>(Jvm.QUICK_START);
        options.addAll(List.of("-XX:-PrintWarnings", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
        return new ProcessBuilder(Jvm.command(
                Jvm.currentHome(),
                options,
                ClassPaths.of("kafka-tools"),
                "org.apache.kafka.tools." + tool,
                List.of(arguments)));
    }
}
