package io.sluice.benchmarks.internal.load;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What a worker shall send, in a form that survives a command line. Immutable. */
public final class Workload {
    /** 100-byte values under 8,192 keys to 12 partitions, from one thread, as fast as they are taken. */
    public static final Workload BASE = new Workload(Map.of())
            .pattern(Pattern.FLOOD)
            .threads(1)
            .topics(1)
            .partitions(12)
            .valueBytes(100);

    private static final String SETTING = "setting:";

    /** How records are sent. Each has a {@link Load}. */
    public enum Pattern {
        FLOOD,
        SYNCHRONOUS,
        PACED,
        GROUPS,
        FROZEN_FOLLOWER,
        STREAMS,
        CONNECT,
        IDLE,
        FROZEN_BROKER,
        SPOOL_FLOOD,
        SPOOL_CLUSTER_GONE,
        SPOOL_NO_CLUSTER,
        SPOOL_RESTART,
        SPOOL_WAITERS,
        CLUSTER_DOWN
    }

    private final Map<String, String> values;

    private Workload(Map<String, String> values) {
        this.values = values;
    }

    static Workload parse(List<String> arguments) {
        Map<String, String> values = new TreeMap<>();
        arguments.stream().map(argument -> argument.split("=", 2)).forEach(pair -> values.put(pair[0], pair[1]));
        return new Workload(values);
    }

    public List<String> toArguments() {
        return values.entrySet().stream().map(Object::toString).toList();
    }

    public Workload pattern(Pattern pattern) {
        return with("pattern", pattern);
    }

    public Pattern pattern() {
        return Pattern.valueOf(text("pattern"));
    }

    public Workload pacedAt(int recordsPerSecond) {
        return pattern(Pattern.PACED).with("recordsPerSecond", recordsPerSecond);
    }

    int recordsPerSecond() {
        return Integer.parseInt(text("recordsPerSecond"));
    }

    public Workload inGroupsOf(int records) {
        return pattern(Pattern.GROUPS).with("groupRecords", records);
    }

    int groupRecords() {
        return Integer.parseInt(text("groupRecords"));
    }

    /** Each group is a transaction. The id is the topics' prefix, so that no entrant fences another. */
    public Workload transactional() {
        return with("transactional", true);
    }

    public boolean isTransactional() {
        return values.containsKey("transactional");
    }

    /** An option for the client's JVM. */
    public Workload jvmOption(String option) {
        return with("jvmOption", option);
    }

    public List<String> jvmOptions() {
        return values.containsKey("jvmOption") ? List.of(text("jvmOption")) : List.of();
    }

    /** The measured records of an early row come from other threads than the unmeasured ones. */
    public Workload fromNewThreads() {
        return with("newThreads", true);
    }

    boolean usesNewThreads() {
        return values.containsKey("newThreads");
    }

    /** The process that {@link FrozenFollowerLoad} freezes. */
    public Workload followerPid(long pid) {
        return with("followerPid", pid);
    }

    long followerPid() {
        return Long.parseLong(text("followerPid"));
    }

    /** Keys and values are strings, for {@link TextClient}. */
    public Workload asText() {
        return with("text", true).headers(0);
    }

    boolean isText() {
        return values.containsKey("text");
    }

    public Workload headers(int count) {
        return with("headers", count);
    }

    int headers() {
        return Integer.parseInt(text("headers"));
    }

    public Workload threads(int count) {
        return with("threads", count);
    }

    int threads() {
        return Integer.parseInt(text("threads"));
    }

    public Workload onVirtualThreads() {
        return with("virtual", true);
    }

    public boolean usesVirtualThreads() {
        return values.containsKey("virtual");
    }

    public Workload topics(int count) {
        return with("topics", count);
    }

    public Workload topicPrefix(String prefix) {
        return with("topicPrefix", prefix);
    }

    public List<String> topicNames() {
        return IntStream.range(0, Integer.parseInt(text("topics")))
                .mapToObj(index -> text("topicPrefix") + "-" + index)
                .toList();
    }

    public Workload partitions(int count) {
        return with("partitions", count);
    }

    public int partitions() {
        return Integer.parseInt(text("partitions"));
    }

    public Workload valueBytes(int count) {
        return with("valueBytes", count);
    }

    int valueBytes() {
        return Integer.parseInt(text("valueBytes"));
    }

    /** How many records a new JVM sends before the measuring begins, and how many then. */
    public Workload early(int unmeasured, int measured) {
        return with("unmeasured", unmeasured).with("measured", measured);
    }

    int unmeasuredRecords() {
        return Integer.parseInt(text("unmeasured"));
    }

    int measuredRecords() {
        return Integer.parseInt(text("measured"));
    }

    /** The length of a command's input. */
    public Workload lines(int count) {
        return with("lines", count);
    }

    int lines() {
        return Integer.parseInt(text("lines"));
    }

    public Workload withoutKeys() {
        return with("keyless", true);
    }

    boolean hasKeys() {
        return !values.containsKey("keyless");
    }

    /** A producer setting. */
    public Workload setting(String name, Object value) {
        return with(SETTING + name, value);
    }

    public Workload settings(Map<String, String> settings) {
        Map<String, String> changed = new TreeMap<>(values);
        settings.forEach((name, value) -> changed.put(SETTING + name, value));
        return new Workload(changed);
    }

    public Map<String, Object> settings() {
        Map<String, Object> settings = new HashMap<>();
        values.forEach((name, value) -> {
            if (name.startsWith(SETTING)) {
                settings.put(name.substring(SETTING.length()), value);
            }
        });
        if (isTransactional()) settings.put("transactional.id", text("topicPrefix"));
        return settings;
    }

    public String bootstrapServers() {
        return text(SETTING + "bootstrap.servers");
    }

    private Workload with(String name, Object value) {
        Map<String, String> changed = new TreeMap<>(values);
        changed.put(name, value.toString());
        return new Workload(changed);
    }

    private String text(String name) {
        return Objects.requireNonNull(values.get(name), name);
    }
}
