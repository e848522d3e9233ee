package io.sluice.producer.internal.security;

import static io.sluice.producer.internal.config.SecuritySettings.SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_SECRET;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_OAUTHBEARER_HEADER_URLENCODE;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_OAUTHBEARER_JWT_RETRIEVER_CLASS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_OAUTHBEARER_SCOPE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.producer.ConfigException;
import io.sluice.producer.internal.config.SecuritySettings;
import io.sluice.producer.internal.config.Setting;
import io.sluice.producer.internal.config.Settings;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a client says to a token endpoint, which includes how it proves itself. */
interface TokenGrant {
    /**
     * One request.
     *
     * @param secrets what must be hidden if the endpoint repeats it in an error
     */
    record Request(String form, @Nullable String authorization, List<String> secrets) {
        @Override
        public String toString() {
            return "Request[hidden]";
        }
    }

    Request next(long nowMillis) throws IOException;

    /** Chooses as Apache's client does: by the retriever's class, then an assertion if there is one, then the secret. */
    static TokenGrant of(Settings settings, Map<String, String> jaasOptions) {
        String scope = parameter("scope", given(settings, SASL_OAUTHBEARER_SCOPE, jaasOptions, "scope"));
        String id = given(settings, SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID, jaasOptions, "clientId");
        String secret = given(settings, SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_SECRET, jaasOptions, "clientSecret");
        if (OAuthMechanism.classNameOf(settings.get(SASL_OAUTHBEARER_JWT_RETRIEVER_CLASS))
                .endsWith(OAuthMechanism.JWT_BEARER_RETRIEVER)) {
            // RFC 7523, section 2.1: the assertion is the grant.
            return withAssertion(
                    settings,
                    "grant_type=" + encode("urn:ietf:params:oauth:grant-type:jwt-bearer") + scope,
                    "assertion");
        }
        String form = "grant_type=client_credentials" + scope;
        boolean signs = settings.isSet(SecuritySettings.ASSERTION_PRIVATE_KEY_FILE)
                && (settings.isSet(SecuritySettings.ASSERTION_CLAIM_ISS) || secret.isEmpty());
        if (signs || settings.isSet(SecuritySettings.ASSERTION_FILE)) {
            // Section 2.2: the assertion takes the place of the client's secret.
            String type = parameter("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
            return withAssertion(settings, form + parameter("client_id", id) + type, "client_assertion");
        }
        require(id, SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID, "clientId");
        require(secret, SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_SECRET, "clientSecret");
        String pair =
                settings.get(SASL_OAUTHBEARER_HEADER_URLENCODE) ? encode(id) + ":" + encode(secret) : id + ":" + secret;
        String basic = Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
        Request request = new Request(form, "Basic " + basic, List.of(basic, secret, encode(secret)));
        return nowMillis -> request;
    }

    private static TokenGrant withAssertion(Settings settings, String form, String name) {
        Assertions assertions = new Assertions(settings);
        return nowMillis -> {
            String assertion = assertions.next(nowMillis);
            return new Request(form + parameter(name, assertion), null, List.of(assertion, encode(assertion)));
        };
    }

    /** Empty if it is neither a setting nor an option of the JAAS entry. */
    private static String given(
            Settings settings, Setting<String> setting, Map<String, String> jaasOptions, String option) {
        return (settings.isSet(setting) ? settings.get(setting) : jaasOptions.getOrDefault(option, "")).strip();
    }

    private static void require(String value, Setting<String> setting, String option) {
        if (value.isEmpty()) {
            throw new ConfigException("The token endpoint needs " + setting + ", or " + option + " in the JAAS entry");
        }
    }

    private static String parameter(String name, String value) {
        return value.isEmpty() ? "" : "&" + name + "=" + encode(value);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
