package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.wire.ApiKey;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** The two ways to run a transaction. A broker tells which one we mean from the versions of our requests. */
public enum TransactionProtocol {
    /** Partitions and groups are added by requests of their own, and the epoch outlasts the transaction. */
    V1,
    /** KIP-890: the first write adds its partition or group, and every transaction ends by raising the epoch. */
    V2;

    /** The cluster feature whose finalized level chooses the protocol. */
    public static final String FEATURE = "transaction.version";

    public static TransactionProtocol ofFeatureLevel(int level) {
        return level >= 2 ? V2 : V1;
    }

    /** Whether a broker has every request version that v2 needs, given its newest version of each request. */
    static boolean supportsV2(ToIntFunction<ApiKey> newestVersion) {
        return Stream.of(ApiKey.PRODUCE, ApiKey.TXN_OFFSET_COMMIT, ApiKey.END_TXN)
                .allMatch(api -> newestVersion.applyAsInt(api) >= firstV2Version(api));
    }

    /** The oldest version of a request that means this protocol. */
    short minVersion(ApiKey api) {
        return this == V2 ? firstV2Version(api) : 0;
    }

    /** The newest version of a request that means this protocol. */
    short maxVersion(ApiKey api) {
        return this == V1 && firstV2Version(api) > 0 ? (short) (firstV2Version(api) - 1) : api.maxVersion();
    }

    /** Zero for a request that is the same under both. */
    private static short firstV2Version(ApiKey api) {
        return switch (api) {
            case PRODUCE -> 12;
            case TXN_OFFSET_COMMIT, END_TXN -> 5;
            default -> 0;
        };
    }
}
