package io.sluice.broker.internal.core;

import static io.sluice.protocol.internal.wire.ErrorCode.ILLEGAL_GENERATION;
import static io.sluice.protocol.internal.wire.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.REBALANCE_IN_PROGRESS;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.internal.message.group.HeartbeatRequest;
import io.sluice.broker.internal.message.group.JoinGroupRequest;
import io.sluice.broker.internal.message.group.JoinGroupResponse;
import io.sluice.broker.internal.message.group.SyncGroupRequest;
import io.sluice.broker.internal.message.group.SyncGroupResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The timeouts of a rebalance, which stock clients would take minutes to show. */
class GroupTest {
    private static final String GROUP = "readers";

    private final SteppedCluster cluster = new SteppedCluster(1, Map.of());

    @Test
    void silentMemberExpires() {
        JoinGroupResponse member = joinAndSync();
        cluster.pass(Duration.ofSeconds(9));
        assertThat(heartbeat(member)).isEqualTo(NONE);
        cluster.pass(Duration.ofSeconds(9));
        assertThat(heartbeat(member)).isEqualTo(NONE);

        cluster.pass(Duration.ofSeconds(10));

        assertThat(heartbeat(member)).isEqualTo(UNKNOWN_MEMBER_ID);
    }

    @Test
    void memberThatBeatsButNeverRejoinsIsDroppedAtTheRebalanceTimeout() {
        JoinGroupResponse slow = joinAndSync();
        var newcomer = join("", "range");

        for (int second = 0; second < 30; second++) {
            assertThat(heartbeat(slow)).isEqualTo(REBALANCE_IN_PROGRESS);
            cluster.pass(Duration.ofSeconds(1));
        }

        assertThat(newcomer.get().members())
                .extracting(JoinGroupResponse.Member::memberId)
                .containsExactly(newcomer.get().memberId());
    }

    @Test
    void followerWaitsForTheLeadersAssignment() {
        JoinGroupResponse first = joinAndSync();
        var follower = join("", "sticky", "range");
        JoinGroupResponse leader = join(first.memberId(), "range").get();
        assertThat(leader.protocolName()).isEqualTo("range");
        assertThat(follower.get().members()).isEmpty();
        var share = sync(follower.get(), List.of());
        assertThat(share.hasCome()).isFalse();

        sync(leader, List.of(new SyncGroupRequest.Assignment(follower.get().memberId(), new byte[] {7})));

        assertThat(share.get().assignment()).containsExactly(7);
        assertThat(heartbeat(first)).isEqualTo(ILLEGAL_GENERATION);
    }

    @Test
    void memberWithNoProtocolInCommonIsRefused() {
        joinAndSync();

        assertThat(join("", "other").get().errorCode()).isEqualTo(INCONSISTENT_GROUP_PROTOCOL);
    }

    private JoinGroupResponse joinAndSync() {
        JoinGroupResponse member = join("", "range").get();
        assertThat(sync(member, List.of()).get().errorCode()).isEqualTo(NONE);
        return member;
    }

    private SteppedCluster.Answer<JoinGroupResponse> join(String memberId, String... protocols) {
        var offers = Arrays.stream(protocols)
                .map(name -> new JoinGroupRequest.Protocol(name, new byte[0]))
                .toList();
        return cluster.connect(0)
                .ask(new JoinGroupRequest(GROUP, 10_000, 30_000, memberId, null, "consumer", offers), 3);
    }

    private SteppedCluster.Answer<SyncGroupResponse> sync(
            JoinGroupResponse member, List<SyncGroupRequest.Assignment> assignments) {
        return cluster.connect(0)
                .ask(new SyncGroupRequest(GROUP, member.generationId(), member.memberId(), null, assignments), 3);
    }

    private ErrorCode heartbeat(JoinGroupResponse member) {
        return cluster.connect(0)
                .ask(new HeartbeatRequest(GROUP, member.generationId(), member.memberId(), null), 3)
                .get()
                .errorCode();
    }
}
