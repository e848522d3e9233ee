package io.sluice.it.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.realkafka.internal.Await;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

/** The mini-broker has the topic settings that real Kafka has, and takes the same values for them. */
class TopicSettingsConformanceTest {
    private static final List<String> VALUES = List.of(
            ("|-3|-2|-1|0|1|3|4|9|10|18|23|0.5| 7 |1048575|1048576|2147483639|2147483640|2147483648|9223372036854775808"
                            + "|true|FALSE|soon|*|*,0:1|0:1|0:1, 2:3|0:1,|0:|delete|compact, delete|delete,delete|delete,|Delete"
                            + "|zstd|none|LogAppendTime")
                    .split("\\|"));

    @Test
    void namesTypesAndDefaultsAreKafkas() {
        Map<String, ConfigEntry> kafkas = describe(Subject.REAL_KAFKA);
        Map<String, ConfigEntry> ours = describe(Subject.MINI_BROKER);

        assertThat(ours.keySet()).hasSize(37).isEqualTo(kafkas.keySet());
        assertThat(kafkas).allSatisfy((key, entry) -> {
            assertThat(ours.get(key).type()).as(key).isEqualTo(entry.type());
            if (entry.isDefault() && !key.equals("retention.ms")) {
                assertThat(ours.get(key).value()).as(key).isEqualTo(entry.value());
            }
        });
    }

    @Test
    void sameValuesAreAcceptedAndRefused() {
        List<Map<String, String>> definitions = new ArrayList<>();
        for (String key : describe(Subject.REAL_KAFKA).keySet()) {
            VALUES.forEach(value -> definitions.add(Map.of(key, value)));
        }
        // The real cluster has tiered storage turned off, and the mini-broker plays one that has it on.
        definitions.remove(Map.of("remote.storage.enable", "true"));
        definitions.add(Map.of("min.compaction.lag.ms", "2", "max.compaction.lag.ms", "2"));
        definitions.add(Map.of("min.compaction.lag.ms", "3", "max.compaction.lag.ms", "2"));
        definitions.add(Map.of("local.retention.ms", "3", "retention.ms", "2"));

        Map<Map<String, String>, String> kafkas = verdicts(Subject.REAL_KAFKA, definitions);
        Map<Map<String, String>, String> ours = verdicts(Subject.MINI_BROKER, definitions);

        assertThat(Set.copyOf(kafkas.values())).contains("accepted", "InvalidConfigurationException");
        assertThat(definitions.stream()
                        .filter(settings -> !ours.get(settings).equals(kafkas.get(settings)))
                        .map(settings ->
                                settings + ": " + ours.get(settings) + ", but in Kafka " + kafkas.get(settings)))
                .isEmpty();
    }

    private static Map<String, ConfigEntry> describe(Subject subject) {
        var topic =
                new ConfigResource(ConfigResource.Type.TOPIC, subject.topics().fresh("described", 1, Map.of()));
        Map<String, ConfigEntry> entries = new TreeMap<>();
        Await.result(subject.admin().describeConfigs(List.of(topic)).all())
                .get(topic)
                .entries()
                .forEach(entry -> entries.put(entry.name(), entry));
        return entries;
    }

    private static Map<Map<String, String>, String> verdicts(Subject subject, List<Map<String, String>> definitions) {
        List<NewTopic> topics = definitions.stream()
                .map(settings -> new NewTopic(Subject.freshName("checked"), 1, (short) 1).configs(settings))
                .toList();
        Map<String, KafkaFuture<Void>> results = subject.admin()
                .createTopics(topics, new CreateTopicsOptions().validateOnly(true))
                .values();
        Map<Map<String, String>, String> verdicts = new LinkedHashMap<>();
        for (NewTopic topic : topics) {
            Throwable refusal = catchThrowable(results.get(topic.name())::get);
            verdicts.put(
                    topic.configs(),
                    refusal == null ? "accepted" : refusal.getCause().getClass().getSimpleName());
        }
        return verdicts;
    }
}
