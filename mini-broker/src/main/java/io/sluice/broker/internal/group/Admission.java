package io.sluice.broker.internal.group;

import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/** The answer to an {@link Application}. Only the leader is told the members. */
public record Admission(
        ErrorCode error, int generation, String protocol, String leaderId, String memberId, List<Member> members) {

    public static Admission refused(ErrorCode error, String memberId) {
        return new Admission(error, -1, "", "", memberId, List.of());
    }
}
