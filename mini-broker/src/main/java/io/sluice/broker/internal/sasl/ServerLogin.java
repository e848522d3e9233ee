package io.sluice.broker.internal.sasl;

import javax.security.sasl.SaslException;

/** The broker's side of one SASL exchange. */
public interface ServerLogin {
    /**
     * Answers the client's next message.
     *
     * @throws SaslException if the login is refused; the message holds no secret and may be sent to the client
     */
    byte[] respond(byte[] message) throws SaslException;

    boolean isComplete();

    /** Who logged in. Meaningful once complete. */
    String principal();

    /** The wall-clock time at which the credential runs out, or {@code Long.MAX_VALUE}. */
    default long credentialExpiryMillis() {
        return Long.MAX_VALUE;
    }
}
