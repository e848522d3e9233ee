package io.sluice.broker.internal.security;

import static io.sluice.protocol.internal.wire.ErrorCode.ILLEGAL_SASL_STATE;
import static io.sluice.protocol.internal.wire.ErrorCode.SASL_AUTHENTICATION_FAILED;
import static io.sluice.protocol.internal.wire.ErrorCode.UNSUPPORTED_SASL_MECHANISM;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.sasl.ServerLogin;
import io.sluice.protocol.internal.wire.ApiKey;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** Who one connection is, and how far it has got in proving that: once, or again before its session ends (KIP-368). */
public final class Login {
    private static final long MIN_NANOS_BETWEEN_RENEWALS = TimeUnit.SECONDS.toNanos(1);

    private enum State {
        AWAITING_HANDSHAKE,
        EXCHANGING,
        ADMITTED
    }

    private final Access access;
    private final Scheduler scheduler;
    private final Supplier<String> certifiedUser;
    private State state;
    private @Nullable ServerLogin exchange;
    private @Nullable String mechanism;
    private @Nullable String user;
    private boolean succeeded;
    private long lifetimeMillis;
    private long expiresAtNanos = Scheduler.NEVER;
    private long renewableAtNanos;

    /** {@code certifiedUser} names the connection's user when there is no SASL. */
    public Login(Access access, Scheduler scheduler, Supplier<String> certifiedUser) {
        this.access = access;
        this.scheduler = scheduler;
        this.certifiedUser = certifiedUser;
        this.state = access.mechanisms().isEmpty() ? State.ADMITTED : State.AWAITING_HANDSHAKE;
    }

    public boolean isAdmitted() {
        return state == State.ADMITTED;
    }

    /** Whether a SASL login has ever been completed here, which makes the next one a re-login. */
    public boolean hasSucceeded() {
        return succeeded;
    }

    public String user() {
        if (user == null) user = certifiedUser.get();
        return user;
    }

    /** The length of the session that has just begun, or 0 if it has no end. */
    public long lifetimeMillis() {
        return isAdmitted() ? lifetimeMillis : 0;
    }

    /** Whether the connection may make this request now. If not, it is closed. */
    public boolean permits(ApiKey api) {
        return switch (state) {
            case AWAITING_HANDSHAKE -> api == ApiKey.API_VERSIONS || api == ApiKey.SASL_HANDSHAKE;
            case EXCHANGING -> api == ApiKey.SASL_AUTHENTICATE;
            case ADMITTED -> api == ApiKey.SASL_HANDSHAKE || scheduler.nowNanos() <= expiresAtNanos;
        };
    }

    public void handshake(String wanted) {
        if (state == State.ADMITTED) {
            if (lifetimeMillis == 0 || scheduler.nowNanos() < renewableAtNanos) throw new Refusal(ILLEGAL_SASL_STATE);
            renewableAtNanos = scheduler.nowNanos() + MIN_NANOS_BETWEEN_RENEWALS;
        }
        state = State.EXCHANGING;
        if (!access.mechanisms().contains(wanted) || (mechanism != null && !mechanism.equals(wanted))) {
            throw new Refusal(UNSUPPORTED_SASL_MECHANISM);
        }
        mechanism = wanted;
        exchange = access.begin(wanted, scheduler::wallClockMillis);
    }

    public byte[] respond(byte[] message) {
        ServerLogin current = exchange;
        if (current == null) throw new Refusal(ILLEGAL_SASL_STATE, "No SASL handshake is in progress");
        try {
            byte[] answer = current.respond(message);
            if (current.isComplete()) admit(current);
            return answer;
        } catch (SaslException e) {
            throw new Refusal(SASL_AUTHENTICATION_FAILED, String.valueOf(e.getMessage()));
        }
    }

    private void admit(ServerLogin completed) {
        if (user != null && !user.equals(completed.principal())) {
            throw new Refusal(SASL_AUTHENTICATION_FAILED, "A connection cannot change its user when it logs in again");
        }
        user = completed.principal();
        succeeded = true;
        exchange = null;
        state = State.ADMITTED;
        lifetimeMillis = TimeUnit.MILLISECONDS.convert(access.sessionLifetime());
        if (completed.credentialExpiryMillis() != Long.MAX_VALUE) {
            long leftMillis = Math.max(1, completed.credentialExpiryMillis() - scheduler.wallClockMillis());
            lifetimeMillis = lifetimeMillis == 0 ? leftMillis : Math.min(lifetimeMillis, leftMillis);
        }
        long lifetimeNanos = lifetimeMillis == 0 ? Scheduler.NEVER : TimeUnit.MILLISECONDS.toNanos(lifetimeMillis);
        expiresAtNanos = scheduler.nowNanos() + Math.min(lifetimeNanos, Scheduler.NEVER - scheduler.nowNanos());
    }
}
