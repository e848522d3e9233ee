package io.sluice.broker.internal.sasl;

import io.sluice.protocol.internal.sasl.Scram;
import javax.security.sasl.AuthenticationException;

/** Reads and checks the user names in SASL messages. */
final class Principals {
    private Principals() {}

    static String unescape(String escaped) throws AuthenticationException {
        String name = escaped.replace("=2C", ",").replace("=3D", "=");
        if (!Scram.escapeName(name).equals(escaped)) {
            throw new AuthenticationException("The user name holds an unescaped = sign");
        }
        return name;
    }

    /** The authorization id in the second field of a GS2 header: {@code a=name}, or nothing. */
    static String authorizationId(String field) throws AuthenticationException {
        if (field.isEmpty()) return "";
        if (!field.startsWith("a=")) throw new AuthenticationException("The authorization id is malformed");
        return unescape(field.substring(2));
    }

    static void requireActingAsSelf(String authorizationId, String principal) throws AuthenticationException {
        if (!authorizationId.isEmpty() && !authorizationId.equals(principal)) {
            throw new AuthenticationException("The authorization id must be empty or the user's own name");
        }
    }

    /** The same answer for an unknown user and a wrong password, so that it does not reveal which users exist. */
    static AuthenticationException wrongCredentials() {
        return new AuthenticationException("Authentication failed: unknown user or wrong password");
    }
}
