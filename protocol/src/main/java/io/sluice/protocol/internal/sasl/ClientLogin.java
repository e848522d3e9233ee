package io.sluice.protocol.internal.sasl;

import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** What our mechanisms share: the client speaks first, and Kafka uses no SASL security layer. */
public abstract class ClientLogin implements SaslClient {
    private final String mechanism;

    protected ClientLogin(String mechanism) {
        this.mechanism = mechanism;
    }

    @Override
    public final String getMechanismName() {
        return mechanism;
    }

    @Override
    public final boolean hasInitialResponse() {
        return true;
    }

    @Override
    public final byte[] unwrap(byte[] incoming, int offset, int length) {
        throw new IllegalStateException(mechanism + " has no security layer");
    }

    @Override
    public final byte[] wrap(byte[] outgoing, int offset, int length) {
        throw new IllegalStateException(mechanism + " has no security layer");
    }

    @Override
    public final @Nullable Object getNegotiatedProperty(String name) {
        return null;
    }

    @Override
    public void dispose() throws SaslException {}
}
