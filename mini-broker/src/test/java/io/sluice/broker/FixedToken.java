package io.sluice.broker;

import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;

/** Gives Apache's client one OAUTHBEARER token. Public, because that client creates it by name. */
public final class FixedToken implements AuthenticateCallbackHandler {
    static final String VALUE = "opaque";

    @Override
    public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> entries) {}

    @Override
    public void handle(Callback[] callbacks) {
        long now = System.currentTimeMillis();
        if (callbacks[0] instanceof OAuthBearerTokenCallback request) {
            request.token(new BasicOAuthBearerToken(VALUE, Set.of(), now + 3_600_000, "app", now));
        }
    }

    @Override
    public void close() {}
}
