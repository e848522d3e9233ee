package io.sluice.broker.internal.group;

import io.sluice.broker.internal.cluster.CoordinatorMemory;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A client's request to join a group.
 *
 * @param memberId empty when the client has none yet
 * @param protocols the assignors it can use, best first, each with a subscription that only clients read
 * @param confirmsId whether the client knows to ask again with the id it is given (JoinGroup 4 and later)
 */
public record JoinAttempt(
        String memberId,
        @Nullable String instanceId,
        String clientId,
        String clientHost,
        Duration sessionTimeout,
        Duration rebalanceTimeout,
        String protocolType,
        Map<String, byte[]> protocols,
        boolean confirmsId) {
    /** The heap that a member with this attempt takes, before it has an assignment. */
    long sizeBytes() {
        long bytes = CoordinatorMemory.sizeOfOwner(clientId)
                + CoordinatorMemory.sizeOfEntry(protocolType)
                + CoordinatorMemory.sizeOfEntry(Objects.requireNonNullElse(instanceId, ""));
        for (Map.Entry<String, byte[]> protocol : protocols.entrySet()) {
            bytes += CoordinatorMemory.sizeOfEntry(protocol.getKey()) + protocol.getValue().length;
        }
        return bytes;
    }
}
