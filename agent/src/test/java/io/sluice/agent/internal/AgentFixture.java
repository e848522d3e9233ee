package io.sluice.agent.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.MiniBroker;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A mini-broker, and the log. The tests' own JVM runs under the packaged agent, and has no other copy of the adapter. */
abstract class AgentFixture {
    static final Path AGENT = locationOf(Premain.class);

    static final String RELEASE = ConstructorHook.RELEASE;

    private static final String LOGGER = " org.apache.kafka.clients.producer.sluice.Agent -";

    final MiniBroker broker = MiniBroker.start();

    private final PrintStream standardError = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    @BeforeEach
    void captureLog() {
        broker.createTopic("orders", 1);
        System.setErr(new PrintStream(log, true, UTF_8));
    }

    @AfterEach
    void stop() {
        System.setErr(standardError);
        standardError.print(log());
        broker.close();
    }

    Map<String, Object> settings(Object... pairs) {
        Map<String, Object> settings = new HashMap<>();
        settings.put("bootstrap.servers", broker.bootstrapServers());
        settings.put("client.id", "till");
        settings.put("key.serializer", "org.apache.kafka.common.serialization.StringSerializer");
        settings.put("value.serializer", "org.apache.kafka.common.serialization.StringSerializer");
        for (int i = 0; i < pairs.length; i += 2) settings.put((String) pairs[i], pairs[i + 1]);
        return settings;
    }

    String log() {
        return log.toString(UTF_8);
    }

    /** What the agent has logged through slf4j: each line's level and message, without the release. */
    List<String> agentLines() {
        return agentLines(log());
    }

    static List<String> agentLines(String output) {
        return output.lines()
                .filter(line -> line.contains(LOGGER))
                .map(line -> line.substring(line.indexOf("] ") + 2).replace(LOGGER, ""))
                .map(line -> line.replace(" (Sluice " + RELEASE + ")", "").replace("Sluice " + RELEASE, "Sluice"))
                .toList();
    }

    static Path locationOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}
