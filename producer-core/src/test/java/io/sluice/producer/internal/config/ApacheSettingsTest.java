package io.sluice.producer.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;

/** Walks the list of settings in kafka-clients. */
class ApacheSettingsTest {
    private static final Map<String, ConfigDef.ConfigKey> APACHES =
            ProducerConfig.configDef().configKeys();

    @Test
    void eachHasARow() {
        assertThat(SettingTable.names()).containsAll(APACHES.keySet());
    }

    @Test
    void apachesDefaultsAreAllAccepted() {
        Map<String, Object> spelledOut = Given.map();
        APACHES.values().stream()
                .filter(ConfigDef.ConfigKey::hasDefault)
                .forEach(key -> spelledOut.put(key.name, key.defaultValue));

        assertThat(Settings.parse(spelledOut).idempotent()).isTrue();
    }

    @Test
    void defaultsAreApachesButForTheBatchSizeAndTheSendBuffer() {
        List<String> differing = new ArrayList<>();
        for (ConfigDef.ConfigKey key : APACHES.values()) {
            Setting<?> ours = SettingTable.find(key.name);
            if (ours.support() != Setting.Support.HONOURED || !key.hasDefault()) continue;
            Object theirs = Values.nameOrSelf(Objects.requireNonNullElse(key.defaultValue, ""));
            if (!theirs.toString().equalsIgnoreCase(Objects.toString(ours.defaultValue(), ""))) {
                differing.add(key.name);
            }
        }

        assertThat(differing).containsExactlyInAnyOrder("batch.size", "send.buffer.bytes");
    }

    @Test
    void whatApacheHidesWeHide() {
        assertThat(APACHES.values())
                .filteredOn(key -> key.type == ConfigDef.Type.PASSWORD)
                .isNotEmpty()
                .allSatisfy(key -> assertThat(SettingTable.find(key.name).type().isSecret())
                        .as(key.name)
                        .isTrue());
    }

    @Test
    void thoseRefusedAreRefusedByName() {
        assertThat(APACHES.keySet())
                .filteredOn(name -> SettingTable.find(name).support() == Setting.Support.REFUSED)
                .isNotEmpty()
                .allSatisfy(name -> assertThat(Given.refusal(name + "=true")).startsWith(name + " is not supported"));
    }

    @Test
    void keyConstantsHaveApachesNames() throws ReflectiveOperationException {
        for (var apaches : ProducerConfig.class.getDeclaredFields()) {
            boolean isKey = apaches.getName().endsWith("_CONFIG")
                    && java.lang.reflect.Modifier.isPublic(apaches.getModifiers());
            if (isKey && !apaches.isAnnotationPresent(Deprecated.class)) {
                assertThat(io.sluice.producer.ProducerConfig.class
                                .getField(apaches.getName())
                                .get(null))
                        .isEqualTo(apaches.get(null));
            }
        }
    }
}
