package io.sluice.producer.internal.connection;

import io.sluice.producer.SaslMechanism;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.connection.ConnectionFailure.Step;
import io.sluice.producer.internal.network.Offload;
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

/** One login: the handshake that picks the mechanism, then tokens to and fro. The mechanism runs on helper threads. */
final class SaslLogin {
    interface Outcome {
        /** The session lasts {@code lifetimeMillis} from no earlier than {@code startNanos}; for ever if that is 0. */
        void onLoggedIn(long startNanos, long lifetimeMillis, long nowNanos);
    }

    /** What the mechanism made of a challenge. */
    private static final class Move {
        final byte @Nullable [] token;
        final boolean complete;

        Move(byte @Nullable [] token, boolean complete) {
            this.token = token;
            this.complete = complete;
        }
    }

    private static final int MAX_ROUNDS = 32;
    private static final short HANDSHAKE_VERSION = 1;
    private static final byte[] EMPTY = {};

    private final Dialogue dialogue;
    private final SaslMechanism mechanism;
    private final String name;
    private final String host;
    private final BrokerVersions versions;
    private final Outcome outcome;

    private int rounds;
    private long lastSentNanos;
    private long lifetimeMillis;

    /** Helper threads only, and guarded by this. */
    private @Nullable SaslClient client;

    SaslLogin(
            Dialogue dialogue,
            SaslMechanism mechanism,
            String name,
            String host,
            BrokerVersions versions,
            Outcome outcome) {
        this.dialogue = dialogue;
        this.mechanism = mechanism;
        this.name = name;
        this.host = host;
        this.versions = versions;
        this.outcome = outcome;
    }

    void start(long nowNanos) {
        if (versions.highest(ApiKey.SASL_HANDSHAKE, HANDSHAKE_VERSION, HANDSHAKE_VERSION) == BrokerVersions.NONE
                || authenticateVersion() == BrokerVersions.NONE) {
            refuse("the broker does not offer SaslHandshake 1 and SaslAuthenticate, which a login needs", nowNanos);
        } else {
            dialogue.ask(new SaslHandshakeRequest(name), HANDSHAKE_VERSION, this::onHandshake, nowNanos);
        }
    }

    /** Frees the mechanism's client after a login that did not finish. */
    void abandon(Offload offload) {
        offload.runAndForget(this::dispose);
    }

    private void onHandshake(SaslHandshakeResponse answer, long nowNanos) {
        ErrorCode error = answer.errorCode();
        if (error == ErrorCode.NONE) {
            dialogue.offload(this::begin, this::onMove, nowNanos);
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
            dialogue.fail(new IOException("it answered the SASL handshake with " + error), nowNanos);
        }
    }

    private void onMove(Move move, long nowNanos) {
        if (move.complete && move.token == null) {
            outcome.onLoggedIn(lastSentNanos, lifetimeMillis, nowNanos);
        } else if (++rounds > MAX_ROUNDS) {
            refuse("the " + name + " login has not ended after " + MAX_ROUNDS + " rounds", nowNanos);
        } else {
            lastSentNanos = nowNanos;
            SaslAuthenticateRequest request = new SaslAuthenticateRequest(move.token == null ? EMPTY : move.token);
            dialogue.ask(
                    request,
                    authenticateVersion(),
                    (answer, answeredNanos) -> onAnswer(answer, move.complete, answeredNanos),
                    nowNanos);
        }
    }

    private void onAnswer(SaslAuthenticateResponse answer, boolean complete, long nowNanos) {
        ErrorCode error = answer.errorCode();
        if (error != ErrorCode.NONE) {
            String said = Printable.of(answer.errorMessage() == null ? error : answer.errorMessage());
            if (error == ErrorCode.SASL_AUTHENTICATION_FAILED) {
                refuse("the broker refused the " + credentials() + " (" + name + "). It said: " + said, nowNanos);
            } else {
                dialogue.fail(new IOException("it broke off the " + name + " login: " + said), nowNanos);
            }
            return;
        }
        lifetimeMillis = answer.sessionLifetimeMs();
        if (complete) {
            outcome.onLoggedIn(lastSentNanos, lifetimeMillis, nowNanos);
        } else {
            dialogue.offload(() -> evaluate(answer.authBytes()), this::onMove, nowNanos);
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
        dialogue.fail(new FinalRefusal(Step.SASL, why), nowNanos);
    }

    private synchronized Move begin() throws IOException {
        client = mechanism.newClient(host);
        return client.hasInitialResponse() ? evaluate(EMPTY) : new Move(EMPTY, false);
    }

    private synchronized Move evaluate(byte[] challenge) throws SaslException {
        if (client == null) throw new SaslException("the login was abandoned");
        Move move = new Move(client.evaluateChallenge(challenge), client.isComplete());
        if (move.complete) dispose();
        return move;
    }

    private synchronized void dispose() {
        try {
            if (client != null) client.dispose();
        } catch (SaslException ignored) {
            // The login's outcome does not depend on its tidying up.
        } finally {
            client = null;
        }
    }
}
