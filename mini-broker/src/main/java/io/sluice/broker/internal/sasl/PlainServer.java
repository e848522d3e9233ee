package io.sluice.broker.internal.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.function.Function;
import javax.security.sasl.AuthenticationException;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** The broker's side of PLAIN (RFC 4616). */
public final class PlainServer implements ServerLogin {
    private final Function<String, @Nullable String> passwords;
    private String principal = "";

    /** Takes a lookup from a user to the password, or to null for an unknown user. */
    public PlainServer(Function<String, @Nullable String> passwords) {
        this.passwords = passwords;
    }

    @Override
    public byte[] respond(byte[] message) throws SaslException {
        String[] parts = new String(message, UTF_8).split("\0", 4);
        if (parts.length != 3 || parts[1].isEmpty() || parts[2].isEmpty()) {
            throw new AuthenticationException("A PLAIN message needs an authorization id, a user and a password");
        }
        String user = parts[1];
        String expected = passwords.apply(user);
        if (expected == null || !MessageDigest.isEqual(expected.getBytes(UTF_8), parts[2].getBytes(UTF_8))) {
            throw Principals.wrongCredentials();
        }
        Principals.requireActingAsSelf(parts[0], user);
        principal = user;
        return new byte[0];
    }

    @Override
    public boolean isComplete() {
        return !principal.isEmpty();
    }

    @Override
    public String principal() {
        return principal;
    }
}
