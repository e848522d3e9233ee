package io.sluice.producer.internal.connection;

import io.sluice.producer.SaslMechanism;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.connection.ConnectionFailure.Step;
import io.sluice.protocol.internal.message.SaslAuthenticateRequest;
import io.sluice.protocol.internal.message.SaslAuthenticateResponse;
import io.sluice.protocol.internal.message.SaslHandshakeRequest;
import io.sluice.protocol.internal.message.SaslHandshakeResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.io.IOException;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** One login: a SaslHandshake that picks the mechanism, then SaslAuthenticate rounds. The mechanism runs on helper threads. */
final class SaslLogin {
    /** The mechanism's reply to a challenge. */
    private static final class Reply {
        final byte @Nullable [] token;
        final boolean complete;

        Reply(byte @Nullable [] token, boolean complete) {
            this.token = token;
            this.complete = complete;
        }
    }

    private static final int MAX_ROUNDS = 32;
    private static final short HANDSHAKE_VERSION = 1;
    private static final byte[] EMPTY = {};

    private final ConnectionSetup setup;
    private final SaslMechanism mechanism;
    private final String name;
    private final String host;
    private final BrokerVersions versions;

    private int rounds;
    private long lastSentNanos;
    private long lifetimeMillis;

    /** Helper threads only, and guarded by this. */
    private @Nullable SaslClient client;

    SaslLogin(ConnectionSetup setup, SaslMechanism mechanism, String name, String host, BrokerVersions versions) {
        this.setup = setup;
        this.mechanism = mechanism;
        this.name = name;
        this.host = host;
        this.versions = versions;
    }

    void start(long nowNanos) {
        if (versions.highest(ApiKey.SASL_HANDSHAKE, HANDSHAKE_VERSION, HANDSHAKE_VERSION) == BrokerVersions.NONE
                || authenticateVersion() == BrokerVersions.NONE) {
            refuse("the broker does not offer SaslHandshake 1 and SaslAuthenticate, which a login needs", nowNanos);
        } else {
            setup.ask(new SaslHandshakeRequest(name), HANDSHAKE_VERSION, this::onHandshake, nowNanos);
        }
    }

    private void onHandshake(SaslHandshakeResponse answer, long nowNanos) {
        ErrorCode error = answer.errorCode();
        if (error == ErrorCode.NONE) {
            setup.offload(this::begin, this::onReply, nowNanos);
        } else if (error == ErrorCode.UNSUPPORTED_SASL_MECHANISM) {
            refuse(
                    "this port does not offer the SASL mechanism " + name + ". Set sasl.mechanism to one of "
                            + Printable.of(answer.mechanisms()),
                    nowNanos);
        } else if (error == ErrorCode.ILLEGAL_SASL_STATE) {
            refuse(
                    "this port expects no SASL login. Use a SASL listener's port, or take SASL out of security.protocol",
                    nowNanos);
        } else {
            setup.fail(new IOException("it answered the SASL handshake with " + error), nowNanos);
        }
    }

    private void onReply(Reply reply, long nowNanos) {
        if (reply.complete && reply.token == null) {
            setup.onLoggedIn(lastSentNanos, lifetimeMillis, nowNanos);
        } else if (++rounds > MAX_ROUNDS) {
            refuse("the " + name + " login has not ended after " + MAX_ROUNDS + " rounds", nowNanos);
        } else {
            lastSentNanos = nowNanos;
            SaslAuthenticateRequest request = new SaslAuthenticateRequest(reply.token == null ? EMPTY : reply.token);
            setup.ask(
                    request,
                    authenticateVersion(),
                    (answer, answeredNanos) -> onAnswer(answer, reply.complete, answeredNanos),
                    nowNanos);
        }
    }

    private void onAnswer(SaslAuthenticateResponse answer, boolean complete, long nowNanos) {
        ErrorCode error = answer.errorCode();
        if (error != ErrorCode.NONE) {
            String said = Printable.of(answer.errorMessage() == null ? error : answer.errorMessage());
            // Amazon MSK reports its limit on new connections as a failed login.
            if (error == ErrorCode.SASL_AUTHENTICATION_FAILED && !said.contains("Too many connects")) {
                refuse("the broker refused the " + credentials() + " (" + name + "). It said: " + said, nowNanos);
            } else {
                setup.fail(new IOException("it broke off the " + name + " login: " + said), nowNanos);
            }
            return;
        }
        lifetimeMillis = answer.sessionLifetimeMs();
        if (complete) {
            setup.onLoggedIn(lastSentNanos, lifetimeMillis, nowNanos);
        } else {
            setup.offload(() -> evaluate(answer.authBytes()), this::onReply, nowNanos);
        }
    }

    private String credentials() {
        if (name.equals("PLAIN") || name.startsWith("SCRAM-")) return "user name or password";
        return name.equals("OAUTHBEARER") ? "token" : "credentials";
    }

    private short authenticateVersion() {
        return versions.highest(ApiKey.SASL_AUTHENTICATE, 0, Short.MAX_VALUE);
    }

    private void refuse(String why, long nowNanos) {
        setup.fail(new FinalRefusal(Step.SASL, why), nowNanos);
    }

    private synchronized Reply begin() throws IOException {
        client = mechanism.newClient(host);
        return client.hasInitialResponse() ? evaluate(EMPTY) : new Reply(EMPTY, false);
    }

    private synchronized Reply evaluate(byte[] challenge) throws SaslException {
        if (client == null) throw new SaslException("the login was abandoned");
        Reply reply = new Reply(client.evaluateChallenge(challenge), client.isComplete());
        if (reply.complete) dispose();
        return reply;
    }

    /** Frees the mechanism's client. Like the two above, it runs on a helper thread. */
    synchronized void dispose() {
        try {
            if (client != null) client.dispose();
        } catch (SaslException ignored) {
            // The login's outcome does not depend on whether its client could be freed.
        } finally {
            client = null;
        }
    }
}
