package io.sluice.broker.internal.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.protocol.internal.sasl.BearerClient;
import java.util.function.Function;
import javax.security.sasl.AuthenticationException;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** The broker's side of OAUTHBEARER (RFC 7628). Extensions are accepted and ignored. */
public final class BearerServer implements ServerLogin {
    /** Whom a valid token stands for, and until what wall-clock time. */
    public record Grant(String principal, long expiryMillis) {}

    private static final String REFUSAL = "{\"status\":\"invalid_token\"}";
    private static final String TOKEN_PREFIX = BearerClient.SEPARATOR + "auth=Bearer ";

    private final Function<String, @Nullable Grant> tokens;
    private boolean refused;
    private @Nullable Grant grant;

    /** Takes a lookup from a token to its grant, or to null if it is unknown or has expired. */
    public BearerServer(Function<String, @Nullable Grant> tokens) {
        this.tokens = tokens;
    }

    @Override
    public byte[] respond(byte[] message) throws SaslException {
        if (refused) throw new AuthenticationException(REFUSAL);
        String text = new String(message, UTF_8);
        String[] header = text.split(",", 3);
        int prefixAt = text.indexOf(TOKEN_PREFIX);
        if (header.length < 3
                || !header[0].equals("n")
                || prefixAt < 0
                || !text.endsWith(BearerClient.SEPARATOR.repeat(2))) {
            throw new AuthenticationException("The OAUTHBEARER message is malformed");
        }
        int tokenAt = prefixAt + TOKEN_PREFIX.length();
        Grant found = tokens.apply(text.substring(tokenAt, text.indexOf(BearerClient.SEPARATOR, tokenAt))
                .strip());
        if (found == null) {
            refused = true;
            return REFUSAL.getBytes(UTF_8);
        }
        Principals.requireActingAsSelf(Principals.authorizationId(header[1]), found.principal());
        grant = found;
        return new byte[0];
    }

    @Override
    public boolean isComplete() {
        return grant != null;
    }

    @Override
    public String principal() {
        return grant == null ? "" : grant.principal();
    }

    @Override
    public long credentialExpiryMillis() {
        return grant == null ? Long.MAX_VALUE : grant.expiryMillis();
    }
}
