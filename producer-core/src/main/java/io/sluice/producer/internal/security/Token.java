package io.sluice.producer.internal.security;

import com.grack.nanojson.JsonObject;
import java.io.IOException;
import java.util.Base64;

/**
 * An OAuth access token.
 *
 * @param expiryMillis the wall-clock time at which it runs out; 0 if unknown, and then it is not kept
 */
record Token(String value, long expiryMillis) {
    /** Above any real token, and below the 512 KiB that a broker takes during a login. */
    static final int MAX_CHARACTERS = 256 << 10;

    /** Where tokens come from. It may block. */
    interface Issuer {
        Token fetch(long nowMillis) throws IOException;
    }

    /** Takes the expiry from the token's {@code exp} claim, if it is a JWT. Only the broker validates the token. */
    static Token of(String text) throws IOException {
        if (text.length() > MAX_CHARACTERS) throw new IOException("the OAuth token is over 256 KiB");
        String value = text.strip();
        String[] parts = value.split("\\.", 4);
        if (parts.length != 3) return new Token(value, 0);
        try {
            byte[] claims = Base64.getUrlDecoder().decode(parts[1]);
            return new Token(value, (long)
                    (TokenJson.objectIn(claims).orElseGet(JsonObject::new).getDouble("exp") * 1000));
        } catch (IllegalArgumentException opaque) {
            return new Token(value, 0);
        }
    }

    @Override
    public String toString() {
        return "Token[hidden]";
    }
}
