package io.sluice.realkafka.internal;

import java.util.ArrayList;
import java.util.List;

/** Apache's command-line tools, of the latest release. */
public final class KafkaTools {
    /** What Kafka's own scripts give the console producer, for when its speed matters. */
    public static final List<String> SCRIPT_OPTIONS =
            List.of("-Xmx512m", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20", "-XX:InitiatingHeapOccupancyPercent=35");

    private KafkaTools() {}

    /**
     * The process that one of Kafka's {@code bin} scripts would start.
     *
     * @param tool a class in {@code org.apache.kafka.tools}, such as {@code TopicCommand} or {@code ConsoleProducer}
     */
    public static ProcessBuilder command(String tool, String... arguments) {
        return command(Jvm.QUICK_START, tool, arguments);
    }

    public static ProcessBuilder command(List<String> jvmOptions, String tool, String... arguments) {
        List<String> options = new ArrayList<>(jvmOptions);
        options.addAll(List.of("-XX:-PrintWarnings", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
        return new ProcessBuilder(Jvm.command(
                Jvm.currentHome(),
                options,
                ClassPaths.of("kafka-tools"),
                "org.apache.kafka.tools." + tool,
                List.of(arguments)));
    }
}
