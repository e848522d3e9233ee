package io.sluice.broker.internal.group;

import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/** The answer to a {@link JoinAttempt}. Only the leader is told the members. */
public record JoinResult(
        ErrorCode error, int generation, String protocol, String leaderId, String memberId, List<Member> members) {

    public static JoinResult refused(ErrorCode error, String memberId) {
        return new JoinResult(error, -1, "", "", memberId, List.of());
    }
}
