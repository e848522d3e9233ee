package io.sluice.producer.internal.spooldir;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/** What all producers of the JVM know about one log. See {@link SharedDirectory} for why it is a map. Any thread may call. */
record SharedLog(Path path, ConcurrentMap<String, Object> fields) {
    long bytes() {
        return (Long) fields.getOrDefault("bytes", 0L);
    }

    void setBytes(long bytes) {
        fields.put("bytes", bytes);
    }

    boolean isHeld() {
        return fields.containsKey("holder");
    }

    /** Whether a producer stores its new records in it. */
    boolean isHeldByProducer() {
        return "producer".equals(fields.get("holder"));
    }

    void holdAsProducer(List<String> servers) {
        fields.put("servers", servers);
        fields.put("producers", producers() + 1);
        fields.put("holder", "producer");
    }

    /** How many producers have held it. */
    int producers() {
        return (Integer) fields.getOrDefault("producers", 0);
    }

    /** {@code stop} ends the draining, and returns when the log has been let go of. */
    void holdToDrain(List<String> servers, String login, Runnable stop) {
        fields.put("servers", servers);
        fields.put("holder", Map.entry(login, stop));
    }

    /** The login of the producer that drains it in its own producer's absence, if one does. */
    @Nullable
    String drainersLogin() {
        return fields.get("holder") instanceof Map.Entry<?, ?> drainer ? (String) drainer.getKey() : null;
    }

    void stopDrainer() {
        if (fields.get("holder") instanceof Map.Entry<?, ?> drainer) ((Runnable) drainer.getValue()).run();
    }

    void release() {
        fields.remove("holder");
    }

    List<?> servers() {
        return (List<?>) fields.getOrDefault("servers", List.of());
    }

    String clusterId() {
        return (String) fields.getOrDefault("clusterId", "");
    }

    /** When the oldest record of a topic was stored that an earlier producer left in this log, or null. */
    @Nullable
    Long oldestEarlierMillis(String topic) {
        return (Long) ((Map<?, ?>) fields.getOrDefault("earlier", Map.of())).get(topic);
    }

    void setEarlierRecords(String clusterId, Map<String, Long> oldestMillisByTopic) {
        fields.put("clusterId", clusterId);
        fields.put("earlier", oldestMillisByTopic);
    }
}
