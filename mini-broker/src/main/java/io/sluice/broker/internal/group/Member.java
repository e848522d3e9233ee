package io.sluice.broker.internal.group;

import io.sluice.broker.internal.base.Alarm;
import io.sluice.broker.internal.base.Scheduler;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One consumer in a group, with the request of its that is waiting for the others, if any. */
public final class Member {
    static final byte[] NOTHING = new byte[0];

    private final Alarm sessionEnd;
    private @Nullable Consumer<JoinResult> waitingJoin;
    private @Nullable BiConsumer<ErrorCode, byte[]> waitingSync;
    String id;
    JoinAttempt attempt;
    byte[] assignment = NOTHING;

    Member(String id, JoinAttempt attempt, Scheduler scheduler, Consumer<Member> onSilence) {
        this.id = id;
        this.attempt = attempt;
        this.sessionEnd = new Alarm(scheduler, () -> onSilence.accept(this));
    }

    public String id() {
        return id;
    }

    public JoinAttempt attempt() {
        return attempt;
    }

    public byte[] subscription(String protocol) {
        return attempt.protocols().getOrDefault(protocol, NOTHING);
    }

    public byte[] assignment() {
        return assignment;
    }

    boolean offersTheSameAs(JoinAttempt other) {
        return List.copyOf(attempt.protocols().keySet())
                        .equals(List.copyOf(other.protocols().keySet()))
                && other.protocols().entrySet().stream()
                        .allMatch(offer -> Arrays.equals(offer.getValue(), subscription(offer.getKey())));
    }

    /** Starts the session timeout afresh. It does not run while the member is waiting for the group. */
    void heardFrom() {
        sessionEnd.cancel();
        if (waitingJoin == null && waitingSync == null) sessionEnd.ensure(attempt.sessionTimeout());
    }

    boolean hasJoined() {
        return waitingJoin != null;
    }

    void awaitJoin(Consumer<JoinResult> reply) {
        answerJoin(JoinResult.refused(ErrorCode.REBALANCE_IN_PROGRESS, id));
        waitingJoin = reply;
        heardFrom();
    }

    void awaitSync(BiConsumer<ErrorCode, byte[]> reply) {
        answerSync(ErrorCode.REBALANCE_IN_PROGRESS);
        waitingSync = reply;
        heardFrom();
    }

    void answerJoin(JoinResult result) {
        if (waitingJoin == null) return;
        waitingJoin.accept(result);
        waitingJoin = null;
        heardFrom();
    }

    void answerSync(ErrorCode error) {
        if (waitingSync == null) return;
        waitingSync.accept(error, error == ErrorCode.NONE ? assignment : NOTHING);
        waitingSync = null;
        heardFrom();
    }

    /** Ends the session under the present id. */
    void dismiss(ErrorCode error) {
        answerJoin(JoinResult.refused(error, id));
        answerSync(error);
        sessionEnd.cancel();
    }
}
