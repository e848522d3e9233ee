package io.sluice.producer.internal.security;

import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_CALLBACK_HANDLER_CLASS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_OAUTHBEARER_EXTENSIONS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_OAUTHBEARER_JWT_RETRIEVER_CLASS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_OAUTHBEARER_TOKEN_SUPPLIER;

import io.sluice.producer.ConfigException;
import io.sluice.producer.SaslMechanism;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.config.Setting;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.SettingsFile;
import io.sluice.protocol.internal.sasl.BearerClient;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import javax.security.sasl.AuthenticationException;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** OAUTHBEARER, with tokens from the user's supplier, a token endpoint, a file, or unsigned from the JAAS entry. */
final class OAuthMechanism implements SaslMechanism {
    /** Apache's handlers whose work is done here, under their present and former names. */
    private static final Set<String> KNOWN_HANDLERS = Set.of(
            "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
            "org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerLoginCallbackHandler",
            "org.apache.kafka.common.security.oauthbearer.internals.unsecured.OAuthBearerUnsecuredLoginCallbackHandler");

    static final String JWT_BEARER_RETRIEVER = "org.apache.kafka.common.security.oauthbearer.JwtBearerJwtRetriever";

    private static final Set<String> KNOWN_RETRIEVERS = Set.of(
            JWT_BEARER_RETRIEVER,
            "org.apache.kafka.common.security.oauthbearer.DefaultJwtRetriever",
            "org.apache.kafka.common.security.oauthbearer.ClientCredentialsJwtRetriever",
            "org.apache.kafka.common.security.oauthbearer.FileJwtRetriever");

    private static final int MAX_PORT = 65_535;

    private final TokenCache tokens;
    private final Map<String, String> extensions;

    private OAuthMechanism(TokenCache tokens, Map<String, String> extensions) {
        this.tokens = tokens;
        this.extensions = extensions;
    }

    static OAuthMechanism of(Settings settings, @Nullable JaasEntry entry) {
        requireBuiltIn(settings, SASL_LOGIN_CALLBACK_HANDLER_CLASS, KNOWN_HANDLERS, "OAuthBearerLoginCallbackHandler");
        requireBuiltIn(
                settings,
                SASL_OAUTHBEARER_JWT_RETRIEVER_CLASS,
                KNOWN_RETRIEVERS,
                "retrieval by client credentials, by a JWT bearer grant or from a file");
        Map<String, String> options = entry == null ? Map.of() : entry.options();
        return new OAuthMechanism(
                new TokenCache(source(settings, options), settings, System::currentTimeMillis),
                extensions(settings, options));
    }

    private static void requireBuiltIn(Settings settings, Setting<Object> setting, Set<String> known, String builtIn) {
        Object given = settings.orNull(setting);
        if (given == null) return;
        String name = classNameOf(given);
        if (known.stream().noneMatch(name::endsWith)) {
            throw new ConfigException(
                    setting.name(),
                    Printable.of(name),
                    "only Apache's " + builtIn + " is built in. Hand in a token supplier, or use kafka-adapter");
        }
    }

    static String classNameOf(Object plugin) {
        return plugin instanceof String text
                ? text
                : (plugin instanceof Class<?> type ? type : plugin.getClass()).getName();
    }

    @Override
    public String name() {
        return "OAUTHBEARER";
    }

    @Override
    public SaslClient newClient(String host) throws IOException {
        Token earlier = tokens.held();
        Token token = tokens.current();
        boolean wasValid = token.expiryMillis() > System.currentTimeMillis();
        return new BearerClient(token.value(), extensions, () -> {
            tokens.discard(token);
            // A cached token may have been revoked, or have expired on its way, so that refusal is retried with a new
            // token. The refusal of a token that was just fetched shows a wrong setting, and is final.
            if (wasValid && (token.equals(earlier) || token.expiryMillis() <= System.currentTimeMillis())) {
                throw new SaslException("the broker no longer accepts the OAuth token, so another will be fetched");
            }
        });
    }

    private static Token.Issuer source(Settings settings, Map<String, String> options) {
        if (settings.isSet(SASL_OAUTHBEARER_TOKEN_SUPPLIER)) {
            if (settings.get(SASL_OAUTHBEARER_TOKEN_SUPPLIER) instanceof Supplier<?> supplier) {
                return nowMillis -> ask(supplier);
            }
            throw new ConfigException(SASL_OAUTHBEARER_TOKEN_SUPPLIER + " must be a Supplier<String> object");
        }
        if (settings.isSet(SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL)) return at(settings, options);
        if (options.keySet().stream().anyMatch(option -> option.startsWith(UnsecuredTokens.PREFIX))) {
            return new UnsecuredTokens(options);
        }
        throw new ConfigException("OAUTHBEARER needs tokens: set " + SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL
                + ", or hand in a token supplier");
    }

    private static Token ask(Supplier<?> supplier) throws IOException {
        Object token;
        try {
            token = supplier.get();
        } catch (RuntimeException e) {
            throw new IOException("the token supplier threw " + e, e);
        }
        if (token instanceof String text) return Token.of(text);
        throw new AuthenticationException("the token supplier returned no String");
    }

    private static Token.Issuer at(Settings settings, Map<String, String> options) {
        String expected = SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL + " must be a whole https, http or file URL";
        try {
            URI url = new URI(settings.get(SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL));
            String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
            if (scheme.equals("file")) return inFile(Path.of(url));
            if (scheme.matches("https?")) {
                URL web = url.toURL(); // which, unlike URI, knows a host name with an underscore
                if (!web.getHost().isEmpty() && web.getPort() <= MAX_PORT) {
                    return new TokenEndpoint(web, settings, options);
                }
            }
            throw new ConfigException(expected);
        } catch (URISyntaxException | MalformedURLException | IllegalArgumentException e) {
            // Not kept as the cause: a URL may hold a key.
            throw new ConfigException(expected);
        }
    }

    /** Read for every login, because whatever rotates the file may do so at any time. */
    private static Token.Issuer inFile(Path file) {
        SettingsFile.readText(file);
        return nowMillis -> {
            try {
                String token = SettingsFile.readText(file).strip();
                if (token.isEmpty()) throw new IOException("the token file " + file + " is empty");
                return new Token(token, 0);
            } catch (ConfigException e) {
                throw new IOException(e.getMessage(), e);
            }
        };
    }

    private static Map<String, String> extensions(Settings settings, Map<String, String> options) {
        Map<String, String> extensions = new LinkedHashMap<>();
        options.forEach((option, value) -> {
            String[] kindAndName = option.split("_", 2);
            if (kindAndName.length == 2
                    && Set.of("extension", "unsecuredLoginExtension").contains(kindAndName[0])) {
                extensions.put(kindAndName[1], value);
            }
        });
        for (String pair : settings.get(SASL_OAUTHBEARER_EXTENSIONS)) {
            String[] nameAndValue = pair.split("=", 2);
            if (nameAndValue.length < 2) {
                throw new ConfigException(SASL_OAUTHBEARER_EXTENSIONS + " must be name=value pairs between commas");
            }
            extensions.put(nameAndValue[0].strip(), nameAndValue[1].strip());
        }
        try {
            for (Map.Entry<String, String> extension : extensions.entrySet()) {
                BearerClient.checkExtension(extension.getKey(), extension.getValue());
            }
        } catch (AuthenticationException e) {
            throw new ConfigException(String.valueOf(e.getMessage()), e);
        }
        return extensions;
    }
}
