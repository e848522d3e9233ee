package io.sluice.broker.internal.group;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A client's request to join a group.
 *
 * @param memberId empty when the client has none yet
 * @param protocols the assignors it can use, best first, each with a subscription that only clients read
 * @param confirmsId whether the client knows to ask again with the id it is given (JoinGroup 4 and later)
 */
public record Application(
        String memberId,
        @Nullable String instanceId,
        String clientId,
        String clientHost,
        Duration sessionTimeout,
        Duration rebalanceTimeout,
        String protocolType,
        Map<String, byte[]> protocols,
        boolean confirmsId) {}
