package io.sluice.agent.internal.isolated;

import io.sluice.kafka.internal.AgentAccess;
import java.lang.reflect.Constructor;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.clients.producer.internals.ProducerMetadata;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.requests.MetadataResponse;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * What tracing agents read from a {@code KafkaProducer}'s private fields, made for one that runs on Sluice. Nothing here
 * connects anywhere, and a failure here never stops the switch.
 */
final class TracerSupport {
    /** An agent's jar is on the system class path. Work that only one tracer needs is done only beside that tracer. */
    private static final boolean HAS_DATADOG = isPresent("datadog/trace/bootstrap/AgentBootstrap.class");

    private static final boolean WANTS_CLUSTER_ID =
            HAS_DATADOG || isPresent("io/opentelemetry/javaagent/OpenTelemetryAgent.class");

    private static final short METADATA_VERSION = 9;

    private final AgentAccess<Object, Object> producer;
    private final ApiVersions apiVersions = new ApiVersions();
    private final @Nullable Metadata metadata;
    private volatile @Nullable String shownClusterId;

    TracerSupport(AgentAccess<Object, Object> producer) {
        this.producer = producer;
        metadata = newMetadata(producer.bootstrapServers());
    }

    /** A new map, by the fields' names. New Relic's agent adds a reporter to {@code metrics}, so that is the real one. */
    Map<String, @Nullable Object> apachesFields() {
        Map<String, @Nullable Object> fields = new HashMap<>();
        fields.put("clientId", producer.clientId());
        fields.put("apiVersions", apiVersions);
        fields.put("producerConfig", newConfig());
        fields.put("metadata", metadata);
        fields.put("metrics", producer.metrics());
        return fields;
    }

    /** Returns the size that Datadog's Data Streams reports for the record, or 0 if nothing reads it. */
    int afterSend(ProducerRecord<Object, Object> record, Future<RecordMetadata> sent) {
        showClusterId();
        return HAS_DATADOG ? producer.apachesSizeEstimate(record, sent) : 0;
    }

    /**
     * Datadog's agent learns the cluster's id by watching {@code Metadata.update}, and OpenTelemetry's reads the result.
     * Making the response loads all of Apache's message classes, which would slow every other application's start.
     */
    void showClusterId() {
        if (!WANTS_CLUSTER_ID || metadata == null) return;
        String clusterId = producer.clusterId();
        if (clusterId != null && !clusterId.equals(shownClusterId)) update(metadata, clusterId);
    }

    private void update(Metadata target, String clusterId) {
        try {
            var response = new MetadataResponse(new MetadataResponseData().setClusterId(clusterId), METADATA_VERSION);
            target.updateWithCurrentRequestVersion(response, false, System.currentTimeMillis());
        } catch (RuntimeException | LinkageError e) {
            logMissing("the cluster's id", e);
        }
        shownClusterId = clusterId;
    }

    /** The constructor differs between releases, but takes only times, a clock that goes unused, and plain helpers. */
    private static @Nullable Metadata newMetadata(List<String> bootstrapServers) {
        try {
            Constructor<?> constructor = ProducerMetadata.class.getConstructors()[0];
            List<@Nullable Object> arguments = new ArrayList<>();
            for (Class<?> type : constructor.getParameterTypes()) {
                if (type == long.class) {
                    arguments.add(Long.valueOf(1));
                } else {
                    arguments.add(
                            type.isInterface() ? null : type.getConstructor().newInstance());
                }
            }
            Metadata metadata = (Metadata) constructor.newInstance(arguments.toArray());
            List<InetSocketAddress> addresses = new ArrayList<>();
            for (String server : bootstrapServers) {
                String host = Utils.getHost(server);
                if (host != null) addresses.add(InetSocketAddress.createUnresolved(host, Utils.getPort(server)));
            }
            metadata.bootstrap(addresses);
            return metadata;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            logMissing("metadata", e);
            return null;
        }
    }

    /** Tracers want the cluster's address. With all the settings, Apache's checks and config providers would run again. */
    private @Nullable ProducerConfig newConfig() {
        try {
            Map<String, Object> few = Map.of(
                    ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                    producer.bootstrapServers(),
                    ProducerConfig.CLIENT_ID_CONFIG,
                    producer.clientId(),
                    ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG,
                    ByteArraySerializer.class,
                    ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG,
                    ByteArraySerializer.class);
            return (ProducerConfig) silentConstructor().newInstance(ProducerConfig.configDef(), few, false);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            logMissing("producerConfig", e);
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

    private static boolean isPresent(String classFile) {
        return ClassLoader.getSystemResource(classFile) != null;
    }

    private static void logMissing(String what, Throwable cause) {
        Loggers.getLogger("Agent").warn("A tracing agent will not find this producer's {}: {}", what, cause.toString());
    }
}
