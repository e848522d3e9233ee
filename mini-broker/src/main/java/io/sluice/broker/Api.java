package io.sluice.broker;

import io.sluice.protocol.internal.wire.ApiKey;

/** The requests that the mini-broker serves, under the names that Kafka's protocol gives them. */
public enum Api {
    PRODUCE,
    FETCH,
    LIST_OFFSETS,
    OFFSET_FOR_LEADER_EPOCH,
    METADATA,
    API_VERSIONS,
    SASL_HANDSHAKE,
    SASL_AUTHENTICATE,
    FIND_COORDINATOR,
    INIT_PRODUCER_ID,
    ADD_PARTITIONS_TO_TXN,
    ADD_OFFSETS_TO_TXN,
    TXN_OFFSET_COMMIT,
    END_TXN,
    JOIN_GROUP,
    SYNC_GROUP,
    HEARTBEAT,
    LEAVE_GROUP,
    OFFSET_COMMIT,
    OFFSET_FETCH,
    LIST_GROUPS,
    DESCRIBE_GROUPS,
    DELETE_GROUPS,
    CREATE_TOPICS,
    CREATE_PARTITIONS,
    DELETE_TOPICS,
    DELETE_RECORDS,
    DESCRIBE_CONFIGS,
    INCREMENTAL_ALTER_CONFIGS,
    GET_TELEMETRY_SUBSCRIPTIONS,
    PUSH_TELEMETRY;

    ApiKey key() {
        return ApiKey.valueOf(name());
    }
}
