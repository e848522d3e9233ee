package io.sluice.frameworks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The one broker of these tests. Its request log names the software behind each write, so no client is taken at its word. */
final class WatchedKafka {
    static final String SLUICE = "sluice";
    static final String APACHE = "apache-kafka-java";

    private static final String LOGGED_REQUEST = "Completed request:";
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final RealKafka KAFKA = RealKafka.builder()
            .jvmOption("-Dorg.slf4j.simpleLogger.log.kafka.request.logger=debug")
            .start();

    private WatchedKafka() {}

    static String address() {
        return KAFKA.bootstrapServers();
    }

    static Topics topics() {
        return KAFKA.topics();
    }

    static String clusterId() {
        return Await.result(KAFKA.admin().describeCluster().clusterId());
    }

    static String newTopic(String prefix) {
        return topics().fresh(prefix, 1, Map.of("retention.ms", "600000"));
    }

    static List<String> committedValues(String topic) {
        return topics().readCommitted(topic).stream()
                .map(record -> new String(record.value(), UTF_8))
                .toList();
    }

    /** Asserts that this software wrote to the topic, and no other did. */
    static void assertWriter(String topic, String... software) throws IOException {
        // A request is logged after its answer is sent.
        Await.until(
                "the writes to " + topic + " are logged", () -> writersOf(topic).size() >= software.length);
        assertThat(writersOf(topic)).as("the writers of " + topic).containsExactlyInAnyOrder(software);
    }

    private static Set<String> writersOf(String topic) throws IOException {
        String id = Await.result(KAFKA.admin().describeTopics(List.of(topic)).allTopicNames())
                .get(topic)
                .topicId()
                .toString();
        String log = KAFKA.output(0);
        Set<String> writers = new HashSet<>();
        for (String line : log.substring(0, log.lastIndexOf('\n')).lines().toList()) {
            if (!line.contains("\"requestApiKeyName\":\"PRODUCE\"")) continue;
            if (!line.contains(topic) && !line.contains(id)) continue;
            JsonNode logged = JSON.readTree(line.substring(line.indexOf(LOGGED_REQUEST) + LOGGED_REQUEST.length()));
            for (JsonNode written : logged.at("/request/topicData")) {
                if (written.path("name").asText().equals(topic)
                        || written.path("topicId").asText().equals(id)) {
                    writers.add(logged.at("/clientInformation/softwareName").asText());
                }
            }
        }
        return writers;
    }
}
