package io.sluice.protocol.internal.sasl;

import javax.security.sasl.AuthenticationException;

/** User names as SASL messages carry them. */
final class Identities {
    private Identities() {}

    static String escape(String name) {
        return name.replace("=", "=3D").replace(",", "=2C");
    }

    static String unescape(String escaped) throws AuthenticationException {
        String name = escaped.replace("=2C", ",").replace("=3D", "=");
        if (!escape(name).equals(escaped)) {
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

    /** One answer for a stranger and for a wrong password. */
    static AuthenticationException wrongCredentials() {
        return new AuthenticationException("Authentication failed: unknown user or wrong password");
    }
}
