package io.sluice.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.sluice.broker.junit.MiniBrokerExtension;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A production topic with tiered storage can be created as it is defined, and its mistakes are caught. */
@ExtendWith(MiniBrokerExtension.class)
class TieredStorageSettingsTest {
    private static final Map<String, String> TIERED = Map.of(
            "remote.storage.enable", "true",
            "retention.ms", "1000000",
            "local.retention.ms", "1",
            "retention.bytes", "1000000");

    @Test
    void localRetentionDropsNothing(MiniBroker broker) throws Exception {
        broker.createTopic("orders", 1, TIERED);
        try (var producer = Apache.producer(broker, Map.of())) {
            producer.send(new ProducerRecord<>("orders", "tea")).get();
        }
        Thread.sleep(5);

        assertThat(broker.values("orders")).containsExactly("tea");
    }

    @ParameterizedTest
    @CsvSource({
        "cleanup.policy, compact, cleanup.policy is compact",
        "local.retention.ms, -1, local.retention.ms is -1",
        "local.retention.bytes, 1000001, local.retention.bytes is 1000001",
        "remote.copy.lag.ms, 2, at most local.retention.ms",
        "remote.copy.lag.bytes, 1000001, at most local.retention.bytes",
        "remote.log.copy.disable, true, equal to retention.ms"
    })
    void conflictIsRefusedByName(String key, String value, String cause, MiniBroker broker) {
        Map<String, String> settings = new HashMap<>(TIERED);
        settings.put(key, value);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> broker.createTopic("orders", 1, settings))
                .withMessageContaining(cause);
    }

    @Test
    void turningItOffNeedsLeaveToDelete(MiniBroker broker) {
        broker.createTopic("orders", 1, TIERED);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> broker.configureTopic("orders", "remote.storage.enable", "false"))
                .withMessageContaining("remote.log.delete.on.disable");
        broker.configureTopic("orders", "remote.log.delete.on.disable", "true");
        broker.configureTopic("orders", "remote.storage.enable", "false");
    }
}
