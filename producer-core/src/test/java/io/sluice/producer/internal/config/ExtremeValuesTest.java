package io.sluice.producer.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import io.sluice.producer.ConfigException;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.StringSerializer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tries every setting at 0, 1, -1 and its maximum: a record is delivered, or the setting is refused by name. */
class ExtremeValuesTest {
    private static final MiniBroker BROKER = MiniBroker.start();
    private static final Map<String, ConfigDef.ConfigKey> APACHES =
            ProducerConfig.configDef().configKeys();

    /** Values that leave a record no room, no partition, or perhaps no time. */
    private static final Map<String, Reason> IMPLIED_FAILURES = Map.of(
            "buffer.memory=0",
            Reason.TOO_LARGE,
            "buffer.memory=1",
            Reason.TOO_LARGE,
            "max.request.size=0",
            Reason.TOO_LARGE,
            "max.request.size=1",
            Reason.TOO_LARGE,
            "delivery.timeout.ms=1",
            Reason.TIMED_OUT,
            "request.timeout.ms=1",
            Reason.TIMED_OUT,
            "key.partitions=2147483647",
            Reason.UNKNOWN_PARTITION);

    /** In range for Apache's producer, which then refuses them over other settings or delivers nothing. */
    private static final List<String> USELESS_IN_APACHES = List.of("delivery.timeout.ms=0", "request.timeout.ms=0");

    @TempDir
    static Path spool;

    @AfterAll
    static void stopBroker() {
        BROKER.close();
    }

    static Stream<Setting<?>> settings() {
        return SettingTable.SECTIONS.stream()
                .flatMap(section -> section.settings().stream())
                .filter(setting -> setting != SpoolSettings.SPOOL_DIR); // any text is a path
    }

    @ParameterizedTest
    @MethodSource("settings")
    void worksOrIsRefusedByName(Setting<?> setting) throws Exception {
        for (long value : extremesOf(setting)) {
            String assignment = setting + "=" + value;
            Map<String, Object> given = new HashMap<>(Map.of("bootstrap.servers", BROKER.bootstrapServers()));
            given.putAll(companionsOf(setting, value));
            given.put(setting.name(), Long.toString(value));
            try {
                deliver(given, setting + "." + value);
            } catch (ConfigException refusal) {
                assertThat(refusal).as(assignment).hasMessageContaining(setting.name());
                assertThat(apacheTakesNumber(setting, value) && !USELESS_IN_APACHES.contains(assignment))
                        .as("Apache's client takes %s", assignment)
                        .isFalse();
            } catch (ExecutionException failure) {
                assertThat(((DeliveryException) failure.getCause()).reason())
                        .as("%s: %s", assignment, failure)
                        .isEqualTo(IMPLIED_FAILURES.get(assignment));
            }
        }
    }

    private static List<Long> extremesOf(Setting<?> setting) {
        List<Long> values = new ArrayList<>(List.of(0L, 1L, -1L));
        Matcher maximum =
                Pattern.compile(" to (\\d+)\\b").matcher(setting.type().allowed());
        if (maximum.find()) {
            values.add(Long.parseLong(maximum.group(1)));
        } else if (setting.type().allowed().startsWith("a whole number")) {
            values.addAll(List.of((long) Integer.MAX_VALUE, Long.MAX_VALUE));
        }
        return values.stream().distinct().toList();
    }

    /** What else it takes for the setting to matter, or for a failure to come soon. */
    private static Map<String, String> companionsOf(Setting<?> setting, long value) {
        if (setting == DeliverySettings.REQUEST_TIMEOUT_MS && value == 1) return Map.of("delivery.timeout.ms", "500");
        if (setting.name().equals("key.partitions")) return Map.of("max.block.ms", "100");
        if (setting == SpoolSettings.SPOOL_MAX_BYTES) return Map.of("spool.dir", spool.toString());
        Matcher level = Pattern.compile("compression\\.(\\w+)\\.level").matcher(setting.name());
        return level.matches() ? Map.of("compression.type", level.group(1)) : Map.of();
    }

    private static void deliver(Map<String, Object> given, String topic) throws Exception {
        var producer = new KafkaProducer<>(given, new StringSerializer(), new StringSerializer());
        try {
            BROKER.createTopic(topic, 2);
            if (given.containsKey("transactional.id")) {
                producer.initTransactions();
                producer.beginTransaction();
            }
            var keyed = producer.send(new ProducerRecord<>(topic, "key", "a"));
            var keyless = producer.send(new ProducerRecord<>(topic, "b"));
            assertThat(producer.awaitBacklog(Duration.ofSeconds(20)))
                    .as("%s is flushed", topic)
                    .isTrue();
            keyed.get(0, TimeUnit.SECONDS);
            keyless.get(0, TimeUnit.SECONDS);
            assertThat(producer.metrics().toString()).contains("record-send-rate");
        } finally {
            producer.close(Duration.ZERO);
        }
        if (!given.containsKey("transactional.id")) {
            assertThat(BROKER.awaitRecords(topic, 2)).hasSize(2);
        }
    }

    private static boolean apacheTakesNumber(Setting<?> setting, long value) {
        ConfigDef.ConfigKey key = APACHES.get(setting.name());
        if (key == null) return false;
        try {
            Object parsed = ConfigDef.parseType(key.name, Long.toString(value), key.type);
            if (key.validator != null) key.validator.ensureValid(key.name, parsed);
            return parsed instanceof Number;
        } catch (org.apache.kafka.common.config.ConfigException refused) {
            return false;
        }
    }
}
