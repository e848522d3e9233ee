package io.sluice.protocol.internal.wire;

import org.jspecify.annotations.Nullable;

/** The APIs that we send or serve, each with the versions that our messages can read and write. */
public enum ApiKey {
    // Key, lowest version, highest version, first flexible version.
    PRODUCE(0, 3, 13, 9),
    FETCH(1, 4, 11, 12),
    LIST_OFFSETS(2, 1, 7, 6),
    METADATA(3, 0, 13, 9),
    OFFSET_COMMIT(8, 2, 7, 8),
    OFFSET_FETCH(9, 1, 7, 6),
    FIND_COORDINATOR(10, 0, 3, 3),
    JOIN_GROUP(11, 0, 5, 6),
    HEARTBEAT(12, 0, 3, 4),
    LEAVE_GROUP(13, 0, 3, 4),
    SYNC_GROUP(14, 0, 3, 4),
    DESCRIBE_GROUPS(15, 0, 6, 5),
    LIST_GROUPS(16, 0, 5, 3),
    SASL_HANDSHAKE(17, 0, 1, Short.MAX_VALUE),
    API_VERSIONS(18, 0, 5, 3),
    CREATE_TOPICS(19, 2, 7, 5),
    DELETE_TOPICS(20, 1, 5, 4),
    DELETE_RECORDS(21, 0, 2, 2),
    INIT_PRODUCER_ID(22, 0, 5, 2),
    OFFSET_FOR_LEADER_EPOCH(23, 2, 4, 4),
    ADD_PARTITIONS_TO_TXN(24, 0, 3, 3),
    ADD_OFFSETS_TO_TXN(25, 0, 4, 3),
    END_TXN(26, 0, 5, 3),
    TXN_OFFSET_COMMIT(28, 0, 6, 3),
    DESCRIBE_CONFIGS(32, 1, 4, 4),
    SASL_AUTHENTICATE(36, 0, 2, 2),
    CREATE_PARTITIONS(37, 0, 3, 2),
    DELETE_GROUPS(42, 0, 2, 2),
    INCREMENTAL_ALTER_CONFIGS(44, 0, 1, 1),
    GET_TELEMETRY_SUBSCRIPTIONS(71, 0, 0, 0),
    PUSH_TELEMETRY(72, 0, 0, 0);

    private static final ApiKey[] ALL = values();

    private final short id;
    private final short minVersion;
    private final short maxVersion;
    private final short firstFlexibleVersion;

    ApiKey(int id, int minVersion, int maxVersion, int firstFlexibleVersion) {
        this.id = (short) id;
        this.minVersion = (short) minVersion;
        this.maxVersion = (short) maxVersion;
        this.firstFlexibleVersion = (short) firstFlexibleVersion;
    }

    /** The API with this key, or null if it is not one of ours. */
    public static @Nullable ApiKey forId(int id) {
        for (ApiKey api : ALL) {
            if (api.id == id) return api;
        }
        return null;
    }

    public short id() {
        return id;
    }

    public short minVersion() {
        return minVersion;
    }

    public short maxVersion() {
        return maxVersion;
    }

    public boolean supports(short version) {
        return version >= minVersion && version <= maxVersion;
    }

    /** Whether this version has compact lengths and tagged fields (KIP-482). */
    public boolean isFlexible(short version) {
        return version >= firstFlexibleVersion;
    }
}
