package io.sluice.producer.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.producer.ConfigException;
import io.sluice.producer.Headers;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RoundRobinPartitioner;
import io.sluice.producer.Serializer;
import io.sluice.producer.StringSerializer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PluginsTest {
    private static final String APACHES = "org.apache.kafka.common.serialization.";
    private static final List<String> EVENTS = new ArrayList<>();

    public static class Watcher implements ProducerInterceptor<String, String> {
        Map<String, ?> configs;

        @Override
        public void configure(Map<String, ?> configs) {
            this.configs = configs;
        }

        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            return record;
        }

        @Override
        public void close() {
            EVENTS.add("closed");
        }
    }

    public static class Broken extends Watcher {
        @Override
        public void configure(Map<String, ?> configs) {
            throw new IllegalStateException("no registry");
        }

        @Override
        public void close() {
            throw new IllegalStateException("never opened");
        }
    }

    public static class ForApache extends org.apache.kafka.common.serialization.StringSerializer {}

    private static Plugins<String, String> load(String key, Object value) {
        Map<String, Object> map = Given.map(
                "key.serializer=" + APACHES + "StringSerializer",
                "value.serializer=io.sluice.producer.StringSerializer");
        map.put(key, value);
        return new Plugins<>(Settings.parse(map), null, null);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Boolean",
                "ByteArray",
                "ByteBuffer",
                "Double",
                "Float",
                "Integer",
                "Long",
                "Short",
                "String",
                "UUID",
                "Void"
            })
    void apachesStockSerializersMapToOurs(String kind) throws ClassNotFoundException {
        Class<?> ours = Class.forName("io.sluice.producer." + kind + "Serializer");

        assertThat(load("value.serializer", APACHES + kind + "Serializer ").valueSerializer())
                .isInstanceOf(ours);
        assertThat(load("value.serializer", Class.forName(APACHES + kind + "Serializer"))
                        .valueSerializer())
                .isInstanceOf(ours);
    }

    @Test
    void soDoesItsRoundRobinPartitioner() {
        assertThat(load("partitioner.class", "org.apache.kafka.clients.producer.RoundRobinPartitioner")
                        .partitioner())
                .isInstanceOf(RoundRobinPartitioner.class);
    }

    @Test
    void otherClassesForApachesClientPointToTheAdapter() {
        for (Object named :
                List.of(APACHES + "ListSerializer", ForApache.class.getName(), ForApache.class, new ForApache())) {
            assertThatThrownBy(() -> load("value.serializer", named))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContainingAll("value.serializer", "kafka-adapter");
        }
        assertThat(Given.refusal("metric.reporters=com.example.Reporter"))
                .contains("com.example.Reporter", "kafka-adapter");
    }

    @ParameterizedTest
    @CsvSource({
        "com.example.Missing,no such class",
        "java.lang.String,implementation of io.sluice.producer.Serializer",
        "io.sluice.producer.Serializer,public constructor",
        "'',is not set"
    })
    void aWrongClassIsExplained(String named, String explanation) {
        assertThatThrownBy(() -> load("value.serializer", named))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("value.serializer", named, explanation);
    }

    @Test
    void serializersAreToldWhichSideTheyServe() {
        var plugins = load("key.serializer.encoding", "UTF-16BE");

        assertThat(plugins.keySerializer().serialize("t", "a")).containsExactly(0, 'a');
        assertThat(plugins.valueSerializer().serialize("t", "a")).containsExactly('a');
    }

    @Test
    void namedPluginsSeeUnknownKeysAndTheClientIdButReadyMadeOnesAreLeftAlone() {
        Object live = new Object();
        Watcher readyMade = new Watcher();
        Map<String, Object> map = Given.map();
        map.putAll(Map.of("my.registry", live, "interceptor.classes", List.of(Watcher.class, readyMade)));
        Settings settings = Settings.parse(map);

        var interceptors = new Plugins<>(settings, new StringSerializer(), new StringSerializer()).interceptors();

        Map<String, ?> seen = ((Watcher) interceptors.get(0)).configs;
        assertThat(seen.get("my.registry")).isSameAs(live);
        assertThat(seen.get("client.id")).isEqualTo(settings.clientId());
        assertThat(interceptors.get(1)).isSameAs(readyMade);
        assertThat(readyMade.configs).isNull();
    }

    @Test
    void aFailureClosesThoseAlreadyOpened() {
        EVENTS.clear();

        assertThatThrownBy(() -> load("interceptor.classes", Watcher.class.getName() + " , " + Broken.class.getName()))
                .hasMessageContainingAll("Broken", "no registry");

        assertThat(EVENTS).containsExactly("closed");
    }

    @Test
    void onlyPluginsThatOverrideTheLongerFormUseHeaders() {
        Serializer<String> stamping = new Serializer<>() {
            @Override
            public byte[] serialize(String topic, String data) {
                return null;
            }

            @Override
            public byte[] serialize(String topic, Headers headers, String data) {
                return null;
            }
        };
        Serializer<String> lambda = (topic, data) -> null;

        assertThat(HeaderUse.by(stamping)).isTrue();
        assertThat(HeaderUse.by(lambda)).isFalse();
        assertThat(HeaderUse.by(new StringSerializer())).isFalse();
        assertThat(HeaderUse.by(new Watcher())).isFalse();
    }
}
