package io.sluice.broker.internal.log;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;

/** The settings of a topic, under Kafka's names. Every value is held as a number; a choice is its place in the list. */
public enum TopicSetting {
    CLEANUP_POLICY("delete", new Syntax(Type.LIST, "delete, compact, both or empty", TopicSetting::policyBits)),
    COMPRESSION_TYPE("producer", oneOf("uncompressed", "gzip", "snappy", "lz4", "zstd", "producer")),
    COMPRESSION_GZIP_LEVEL("-1", new Syntax(Type.INT, "-1, or from 1 to 9", TopicSetting::gzipLevel)),
    COMPRESSION_LZ4_LEVEL("9", between(1, 17)),
    COMPRESSION_ZSTD_LEVEL("3", between(-131_072, 22)),
    DELETE_RETENTION_MS("86400000", atLeast(0)),
    MAX_COMPACTION_LAG_MS("9223372036854775807", atLeast(1)),
    MAX_DECOMPRESSED_MESSAGE_BYTES("2147483639", between(1, 2_147_483_639)),
    MAX_MESSAGE_BYTES("1048588", between(0, Integer.MAX_VALUE)),
    MESSAGE_TIMESTAMP_AFTER_MAX_MS("3600000", atLeast(0)),
    MESSAGE_TIMESTAMP_BEFORE_MAX_MS("9223372036854775807", atLeast(0)),
    MESSAGE_TIMESTAMP_TYPE("CreateTime", oneOf("CreateTime", "LogAppendTime")),
    MIN_CLEANABLE_DIRTY_RATIO("0.5", new Syntax(Type.DOUBLE, "a number from 0 to 1", TopicSetting::percent)),
    MIN_COMPACTION_LAG_MS("0", atLeast(0)),
    MIN_INSYNC_REPLICAS("1", between(1, Integer.MAX_VALUE)),
    RETENTION_BYTES("-1", atLeast(Long.MIN_VALUE)),
    RETENTION_MS("-1", atLeast(-1)),
    SEGMENT_BYTES("1073741824", between(1_048_576, Integer.MAX_VALUE)),
    SEGMENT_MS("604800000", atLeast(1)),
    UNCLEAN_LEADER_ELECTION_ENABLE("false", flag()),

    // The rest have no effect. They are checked and stored so that a production topic's settings can be applied.

    // There are no files.
    FILE_DELETE_DELAY_MS("60000", atLeast(0)),
    FLUSH_MESSAGES("9223372036854775807", atLeast(1)),
    FLUSH_MS("9223372036854775807", atLeast(0)),
    INDEX_INTERVAL_BYTES("4096", between(0, Integer.MAX_VALUE)),
    PREALLOCATE("false", flag()),
    SEGMENT_INDEX_BYTES("10485760", between(4, Integer.MAX_VALUE)),
    SEGMENT_JITTER_MS("0", atLeast(0)),

    // There is no tiered storage.
    LOCAL_RETENTION_BYTES("-2", atLeast(-2)),
    LOCAL_RETENTION_MS("-2", atLeast(-2)),
    REMOTE_COPY_LAG_BYTES("-1", atLeast(-1)),
    REMOTE_COPY_LAG_MS("0", atLeast(-1)),
    REMOTE_LOG_COPY_DISABLE("false", flag()),
    REMOTE_LOG_DELETE_ON_DISABLE("false", flag()),
    REMOTE_STORAGE_ENABLE("false", flag()),

    // There are no replication quotas and no share groups.
    FOLLOWER_REPLICATION_THROTTLED_REPLICAS("", replicaList()),
    LEADER_REPLICATION_THROTTLED_REPLICAS("", replicaList()),
    ERRORS_DEADLETTERQUEUE_GROUP_ENABLE("false", flag());

    static final int DELETE = 1;
    static final int COMPACT = 2;
    private static final int MAX_VALUE_CHARS = 64;
    private static final int MAX_REPLICA_LIST_CHARS = 1024;

    private final String key = name().toLowerCase(Locale.ROOT).replace('_', '.');
    private final String defaultValue;

    @SuppressWarnings("ImmutableEnumChecker") // its parser is a pure function
    private final Syntax syntax;

    TopicSetting(String defaultValue, Syntax syntax) {
        this.defaultValue = defaultValue;
        this.syntax = syntax;
    }

    public static TopicSetting named(String key) {
        for (TopicSetting setting : values()) {
            if (setting.key.equals(key)) return setting;
        }
        throw new Refusal(ErrorCode.INVALID_CONFIG, "Unknown topic config name: " + key);
    }

    public String key() {
        return key;
    }

    public String defaultValue() {
        return defaultValue;
    }

    public Type type() {
        return syntax.type;
    }

    long parse(String value) {
        if (value.length() > syntax.maxChars) {
            throw new Refusal(
                    ErrorCode.INVALID_CONFIG,
                    "The value of %s is longer than %d characters: it must be %s"
                            .formatted(key, syntax.maxChars, syntax.allowed));
        }
        try {
            return syntax.parser.applyAsLong(value.strip());
        } catch (IllegalArgumentException e) {
            throw new Refusal(
                    ErrorCode.INVALID_CONFIG,
                    "Invalid value %s for configuration %s: it must be %s".formatted(value, key, syntax.allowed));
        }
    }

    private static Syntax atLeast(long min) {
        String allowed = min == Long.MIN_VALUE ? "a whole number" : "at least " + min;
        return new Syntax(Type.LONG, allowed, text -> within(Long.parseLong(text), min, Long.MAX_VALUE));
    }

    private static Syntax between(int min, int max) {
        return new Syntax(Type.INT, "from " + min + " to " + max, text -> within(Long.parseLong(text), min, max));
    }

    private static Syntax oneOf(String... choices) {
        return new Syntax(Type.STRING, "one of " + String.join(", ", choices), text -> placeOf(text, choices));
    }

    private static Syntax flag() {
        return new Syntax(
                Type.BOOLEAN, "true or false", text -> placeOf(text.toLowerCase(Locale.ROOT), "false", "true"));
    }

    private static Syntax replicaList() {
        return new Syntax(
                Type.LIST,
                "*, or a list of partition:broker pairs",
                MAX_REPLICA_LIST_CHARS,
                TopicSetting::replicaCount);
    }

    private static long replicaCount(String text) {
        List<String> items = Arrays.stream(text.split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
        if (!items.equals(List.of("*")) && !items.stream().allMatch(item -> item.matches("[0-9]+:[0-9]+"))) {
            throw new IllegalArgumentException();
        }
        return items.size();
    }

    private static long policyBits(String text) {
        if (text.isEmpty()) return 0;
        long bits = 0;
        for (String policy : text.split(",", -1)) {
            bits |= placeOf(policy.strip(), "delete", "compact") == 0 ? DELETE : COMPACT;
        }
        return bits;
    }

    private static long gzipLevel(String text) {
        return text.equals("-1") ? -1 : within(Long.parseLong(text), 1, 9);
    }

    private static long percent(String text) {
        double ratio = Double.parseDouble(text);
        if (!(ratio >= 0 && ratio <= 1)) throw new IllegalArgumentException();
        return Math.round(ratio * 100);
    }

    private static long placeOf(String text, String... choices) {
        return within(List.of(choices).indexOf(text), 0, choices.length);
    }

    private static long within(long value, long min, long max) {
        if (value < min || value > max) throw new IllegalArgumentException();
        return value;
    }

    /** A value's type, as DescribeConfigs reports it. */
    public enum Type {
        BOOLEAN(1),
        STRING(2),
        INT(3),
        LONG(5),
        DOUBLE(6),
        LIST(7);

        private final byte code;

        Type(int code) {
            this.code = (byte) code;
        }

        public byte code() {
            return code;
        }
    }

    private record Syntax(Type type, String allowed, int maxChars, ToLongFunction<String> parser) {
        Syntax(Type type, String allowed, ToLongFunction<String> parser) {
            this(type, allowed, MAX_VALUE_CHARS, parser);
        }
    }
}
