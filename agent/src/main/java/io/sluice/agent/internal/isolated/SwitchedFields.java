package io.sluice.agent.internal.isolated;

import io.sluice.kafka.SluiceProducer;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Makes what a switched {@code KafkaProducer} holds: its {@link SluiceProducer}, and what tracing agents read. */
final class SwitchedFields {
    private SwitchedFields() {}

    @SuppressWarnings("unchecked") // the types of keys and values are erased on both sides
    static Map<String, @Nullable Object> create(
            Map<String, Object> settings, @Nullable Object keySerializer, @Nullable Object valueSerializer) {
        Map<String, @Nullable Object> fields = new HashMap<>();
        fields.put("apiVersions", new ApiVersions()); // first: if it cannot link, no producer is left running

        Map<String, Object> withFallback = new HashMap<>(settings);
        withFallback.remove(ProducerSwitch.ENABLED);
        withFallback.put("sluice.internal.has.fallback", true); // Apache's producer may need the serializers next
        SluiceProducer<Object, Object> producer = new SluiceProducer<>(
                withFallback, (Serializer<Object>) keySerializer, (Serializer<Object>) valueSerializer);
        String clientId = producer.metrics().keySet().iterator().next().tags().get("client-id");
        fields.put("sluice$producer", producer);
        fields.put("clientId", clientId);
        fields.put("producerConfig", configForTracers(settings, clientId));
        return fields;
    }

    /** Tracers want the cluster's address. With all the settings, Apache's checks and config providers would run again. */
    private static @Nullable ProducerConfig configForTracers(Map<String, Object> settings, @Nullable String clientId) {
        Map<String, @Nullable Object> few = new HashMap<>();
        few.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, settings.get(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG));
        few.put(ProducerConfig.CLIENT_ID_CONFIG, clientId);
        few.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        few.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        try {
            return (ProducerConfig) silentConstructor().newInstance(ProducerConfig.configDef(), few, false);
        } catch (ReflectiveOperationException | RuntimeException e) {
            Loggers.getLogger("Agent").debug("Tracing agents will find no producerConfig", e);
            return null;
        }
    }

    /**
     * ProducerConfig's own constructors log Apache's defaults as if they were in force. This one makes a ProducerConfig
     * by running only its superclass's, as serialization libraries do.
     */
    private static Constructor<?> silentConstructor() throws ReflectiveOperationException {
        Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
        return (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                .invoke(
                        factory.getMethod("getReflectionFactory").invoke(null),
                        ProducerConfig.class,
                        AbstractConfig.class.getConstructor(ConfigDef.class, Map.class, boolean.class));
    }
}
