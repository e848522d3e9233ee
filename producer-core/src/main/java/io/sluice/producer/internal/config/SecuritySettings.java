package io.sluice.producer.internal.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** TLS and SASL. */
public final class SecuritySettings {
    static final Section ROWS = new Section("Security");

    public static final Setting<String> SECURITY_PROTOCOL = ROWS.honoured(
            "security.protocol",
            Type.oneOf("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"),
            "PLAINTEXT",
            "Whether connections use TLS, a SASL login, both or neither.");
    public static final Setting<String> SSL_PROTOCOL =
            ROWS.honoured("ssl.protocol", Type.TEXT, "TLSv1.3", "The protocol asked of `SSLContext`.");
    public static final Setting<List<String>> SSL_ENABLED_PROTOCOLS = ROWS.honoured(
            "ssl.enabled.protocols", Type.LIST, List.of("TLSv1.2", "TLSv1.3"), "The TLS versions offered.");
    public static final Setting<List<String>> SSL_CIPHER_SUITES = ROWS.honoured(
            "ssl.cipher.suites", Type.LIST, List.of(), "The cipher suites offered; empty means the JDK's.");
    public static final Setting<String> SSL_PROVIDER =
            ROWS.honoured("ssl.provider", Type.TEXT, null, "The security provider for TLS.");
    public static final Setting<String> SSL_ENDPOINT_IDENTIFICATION_ALGORITHM = ROWS.honoured(
            "ssl.endpoint.identification.algorithm",
            Type.TEXT_OR_EMPTY,
            "https",
            "Checks the broker's certificate against its host name. Empty turns that off.");
    public static final Setting<String> SSL_TRUSTSTORE_TYPE =
            ROWS.honoured("ssl.truststore.type", Type.TEXT, "JKS", "JKS, PKCS12 or PEM.");
    public static final Setting<String> SSL_TRUSTSTORE_LOCATION = ROWS.honoured(
            "ssl.truststore.location",
            Type.TEXT,
            null,
            "A file of the certificates to trust. Unset, the JDK's are trusted.");
    public static final Setting<String> SSL_TRUSTSTORE_PASSWORD =
            ROWS.honoured("ssl.truststore.password", Type.SECRET, null, "Opens that file.");
    public static final Setting<String> SSL_TRUSTSTORE_CERTIFICATES =
            ROWS.honoured("ssl.truststore.certificates", Type.SECRET, null, "The certificates to trust, as PEM text.");
    public static final Setting<String> SSL_KEYSTORE_TYPE =
            ROWS.honoured("ssl.keystore.type", Type.TEXT, "JKS", "JKS, PKCS12 or PEM.");
    public static final Setting<String> SSL_KEYSTORE_LOCATION = ROWS.honoured(
            "ssl.keystore.location",
            Type.TEXT,
            null,
            "A file with this client's key and certificates, for mutual TLS.");
    public static final Setting<String> SSL_KEYSTORE_PASSWORD =
            ROWS.honoured("ssl.keystore.password", Type.SECRET, null, "Opens that file.");
    public static final Setting<String> SSL_KEYSTORE_KEY =
            ROWS.honoured("ssl.keystore.key", Type.SECRET, null, "This client's private key, as PEM text.");
    public static final Setting<String> SSL_KEYSTORE_CERTIFICATE_CHAIN = ROWS.honoured(
            "ssl.keystore.certificate.chain", Type.SECRET, null, "This client's certificates, as PEM text.");
    public static final Setting<String> SSL_KEY_PASSWORD =
            ROWS.honoured("ssl.key.password", Type.SECRET, null, "Decrypts the private key.");
    public static final Setting<String> SSL_KEYMANAGER_ALGORITHM = ROWS.honoured(
            "ssl.keymanager.algorithm", Type.TEXT, "SunX509", "The algorithm asked of `KeyManagerFactory`.");
    public static final Setting<String> SSL_TRUSTMANAGER_ALGORITHM = ROWS.honoured(
            "ssl.trustmanager.algorithm", Type.TEXT, "PKIX", "The algorithm asked of `TrustManagerFactory`.");
    public static final Setting<String> SSL_SECURE_RANDOM_IMPLEMENTATION = ROWS.honoured(
            "ssl.secure.random.implementation", Type.TEXT, null, "The algorithm asked of `SecureRandom`.");
    public static final Setting<String> SSL_CA_LOCATION = ROWS.honoured(
            "ssl.ca.location",
            Type.TEXT,
            null,
            "A PEM file, or a directory of them, with the certificates to trust. librdkafka's name.");
    public static final Setting<String> SSL_CERTIFICATE_LOCATION = ROWS.honoured(
            "ssl.certificate.location",
            Type.TEXT,
            null,
            "A PEM file with this client's certificates. librdkafka's name.");
    public static final Setting<String> SSL_KEY_LOCATION = ROWS.honoured(
            "ssl.key.location", Type.TEXT, null, "A PEM file with this client's private key. librdkafka's name.");
    public static final Setting<Object> SSL_CONTEXT =
            ROWS.honoured("ssl.context", Type.PLUGIN, null, "An `SSLContext` object, in place of stores.");
    public static final Setting<Object> SASL_MECHANISM_CLASS = ROWS.honoured(
            "sasl.mechanism.class",
            Type.PLUGIN,
            null,
            "A `SaslMechanism` of your own, in place of the other `sasl.*` settings.");
    public static final Setting<String> SASL_MECHANISM = ROWS.honoured(
            "sasl.mechanism", Type.TEXT, "GSSAPI", "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or GSSAPI.");
    public static final Setting<String> SASL_JAAS_CONFIG =
            ROWS.honoured("sasl.jaas.config", Type.SECRET, null, "The login module and its options.");
    public static final Setting<String> SASL_USERNAME = ROWS.honoured(
            "sasl.username", Type.TEXT, null, "The user for PLAIN and SCRAM, in place of `sasl.jaas.config`.");
    public static final Setting<String> SASL_PASSWORD =
            ROWS.honoured("sasl.password", Type.SECRET, null, "That user's password.");
    public static final Setting<String> SASL_KERBEROS_SERVICE_NAME = ROWS.honoured(
            "sasl.kerberos.service.name", Type.TEXT, null, "The first part of the brokers' Kerberos principal.");
    public static final Setting<String> SASL_KERBEROS_PRINCIPAL = ROWS.honoured(
            "sasl.kerberos.principal",
            Type.TEXT,
            null,
            "Who logs in, where `sasl.jaas.config` is not set. librdkafka's name.");
    public static final Setting<String> SASL_KERBEROS_KEYTAB = ROWS.honoured(
            "sasl.kerberos.keytab",
            Type.TEXT,
            null,
            "That principal's keytab; unset, the ticket cache is used. librdkafka's name.");
    public static final Setting<Object> SASL_OAUTHBEARER_TOKEN_SUPPLIER = ROWS.honoured(
            "sasl.oauthbearer.token.supplier",
            Type.PLUGIN,
            null,
            "A `Supplier<String>` object that gives tokens, in place of a token endpoint.");
    public static final Setting<List<String>> SASL_OAUTHBEARER_EXTENSIONS = ROWS.honoured(
            "sasl.oauthbearer.extensions",
            Type.LIST,
            List.of(),
            "`name=value` pairs sent with the token. librdkafka's name.");
    public static final Setting<Object> SASL_LOGIN_CALLBACK_HANDLER_CLASS = ROWS.honoured(
            "sasl.login.callback.handler.class",
            Type.PLUGIN,
            null,
            "Only Apache's OAuth login handler, whose work is built in. Others need kafka-adapter.");
    public static final Setting<Object> SASL_OAUTHBEARER_JWT_RETRIEVER_CLASS = ROWS.honoured(
            "sasl.oauthbearer.jwt.retriever.class",
            Type.PLUGIN,
            "org.apache.kafka.common.security.oauthbearer.DefaultJwtRetriever",
            "Only Apache's own four retrievers, whose work is built in. Others need kafka-adapter.");
    public static final Setting<String> SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL = ROWS.honoured(
            "sasl.oauthbearer.token.endpoint.url",
            Type.TEXT,
            null,
            "Where tokens are fetched; a `file:` URL names a file that holds one.");
    public static final Setting<String> SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID =
            ROWS.honoured("sasl.oauthbearer.client.credentials.client.id", Type.TEXT, null, "The OAuth client.");
    public static final Setting<String> SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_SECRET = ROWS.honoured(
            "sasl.oauthbearer.client.credentials.client.secret", Type.SECRET, null, "That client's secret.");
    public static final Setting<String> SASL_OAUTHBEARER_SCOPE =
            ROWS.honoured("sasl.oauthbearer.scope", Type.TEXT, null, "The scope to ask for.");
    public static final Setting<Boolean> SASL_OAUTHBEARER_HEADER_URLENCODE = ROWS.honoured(
            "sasl.oauthbearer.header.urlencode",
            Type.BOOLEAN,
            false,
            "URL-encodes the id and secret in the Authorization header.");
    public static final Setting<String> ASSERTION_FILE = ROWS.honoured(
            "sasl.oauthbearer.assertion.file",
            Type.TEXT,
            null,
            "A file with a signed assertion for the token endpoint, in place of a secret. It is read for each token, so it may be rotated.");
    public static final Setting<String> ASSERTION_PRIVATE_KEY_FILE = ROWS.honoured(
            "sasl.oauthbearer.assertion.private.key.file",
            Type.TEXT,
            null,
            "A PEM file with the key that signs assertions, if there is no assertion file. It may be rotated too.");
    public static final Setting<String> ASSERTION_PRIVATE_KEY_PASSPHRASE =
            ROWS.honoured("sasl.oauthbearer.assertion.private.key.passphrase", Type.SECRET, null, "Decrypts that key.");
    public static final Setting<String> ASSERTION_ALGORITHM = ROWS.honoured(
            "sasl.oauthbearer.assertion.algorithm",
            Type.oneOf("RS256", "ES256"),
            "RS256",
            "How assertions are signed: with an RSA key, or one on the curve P-256.");
    public static final Setting<String> ASSERTION_CLAIM_ISS = ROWS.honoured(
            "sasl.oauthbearer.assertion.claim.iss", Type.TEXT, null, "The assertion's issuer, usually the client id.");
    public static final Setting<String> ASSERTION_CLAIM_SUB = ROWS.honoured(
            "sasl.oauthbearer.assertion.claim.sub", Type.TEXT, null, "Its subject, usually the client id too.");
    public static final Setting<String> ASSERTION_CLAIM_AUD = ROWS.honoured(
            "sasl.oauthbearer.assertion.claim.aud", Type.TEXT, null, "Its audience, usually the token endpoint's URL.");
    public static final Setting<Integer> ASSERTION_CLAIM_EXP_SECONDS = ROWS.honoured(
            "sasl.oauthbearer.assertion.claim.exp.seconds", Type.intBetween(0, 86_400), 300, "How long it is valid.");
    public static final Setting<Integer> ASSERTION_CLAIM_NBF_SECONDS = ROWS.honoured(
            "sasl.oauthbearer.assertion.claim.nbf.seconds",
            Type.intBetween(0, 3600),
            60,
            "How long before its making it is valid, for a server whose clock is behind.");
    public static final Setting<Boolean> ASSERTION_CLAIM_JTI_INCLUDE = ROWS.honoured(
            "sasl.oauthbearer.assertion.claim.jti.include", Type.BOOLEAN, false, "Gives each assertion a random id.");
    public static final Setting<String> ASSERTION_TEMPLATE_FILE = ROWS.honoured(
            "sasl.oauthbearer.assertion.template.file",
            Type.TEXT,
            null,
            "A JSON file whose `header` and `payload` objects add to each assertion, such as a `kid`.");
    public static final Setting<Long> SASL_LOGIN_CONNECT_TIMEOUT_MS = ROWS.honoured(
            "sasl.login.connect.timeout.ms",
            Type.MILLIS_OR_NEGATIVE,
            null,
            "How long connecting to the token endpoint may take; unset, 10 s.");
    public static final Setting<Long> SASL_LOGIN_READ_TIMEOUT_MS = ROWS.honoured(
            "sasl.login.read.timeout.ms", Type.MILLIS_OR_NEGATIVE, null, "How long its answer may take; unset, 10 s.");
    public static final Setting<Long> SASL_LOGIN_RETRY_BACKOFF_MS = ROWS.honoured(
            "sasl.login.retry.backoff.ms",
            Type.MILLIS_OR_NEGATIVE,
            100L,
            "The pause before asking it again. It doubles with each failure.");
    public static final Setting<Long> SASL_LOGIN_RETRY_BACKOFF_MAX_MS = ROWS.honoured(
            "sasl.login.retry.backoff.max.ms", Type.MILLIS_OR_NEGATIVE, 10_000L, "Where that doubling stops.");
    public static final Setting<Double> SASL_LOGIN_REFRESH_WINDOW_FACTOR = ROWS.honoured(
            "sasl.login.refresh.window.factor",
            Type.doubleBetween(0.5, 1.0),
            0.8,
            "The share of a token's life after which it is renewed.");
    public static final Setting<Double> SASL_LOGIN_REFRESH_WINDOW_JITTER = ROWS.honoured(
            "sasl.login.refresh.window.jitter",
            Type.doubleBetween(0.0, 0.25),
            0.05,
            "The most that is added to that share at random.");
    public static final Setting<Integer> SASL_LOGIN_REFRESH_MIN_PERIOD_SECONDS = ROWS.honoured(
            "sasl.login.refresh.min.period.seconds", Type.intBetween(0, 900), 60, "The least time between renewals.");
    public static final Setting<Integer> SASL_LOGIN_REFRESH_BUFFER_SECONDS = ROWS.honoured(
            "sasl.login.refresh.buffer.seconds",
            Type.intBetween(0, 3600),
            300,
            "Renews at least this long before a token expires.");

    static {
        String kerberos = "A ticket is replaced by logging in again, once 80% of its life has passed.";
        ROWS.noEffect("sasl.kerberos.kinit.cmd", Type.TEXT, kerberos);
        ROWS.noEffect("sasl.kerberos.min.time.before.relogin", Type.MILLIS_OR_NEGATIVE, kerberos);
        ROWS.noEffect("sasl.kerberos.ticket.renew.jitter", Type.TEXT, kerberos);
        ROWS.noEffect("sasl.kerberos.ticket.renew.window.factor", Type.TEXT, kerberos);
        String brokers = "Tokens are checked by the broker, not by the client.";
        ROWS.noEffect("sasl.oauthbearer.allow.unverified.audience", Type.BOOLEAN, brokers);
        ROWS.noEffect("sasl.oauthbearer.allow.unverified.issuer", Type.BOOLEAN, brokers);
        ROWS.noEffect("sasl.oauthbearer.clock.skew.seconds", Type.TEXT, brokers);
        ROWS.noEffect("sasl.oauthbearer.expected.audience", Type.LIST, brokers);
        ROWS.noEffect("sasl.oauthbearer.expected.issuer", Type.TEXT, brokers);
        ROWS.noEffect("sasl.oauthbearer.jwks.endpoint.refresh.ms", Type.MILLIS_OR_NEGATIVE, brokers);
        ROWS.noEffect("sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms", Type.MILLIS_OR_NEGATIVE, brokers);
        ROWS.noEffect("sasl.oauthbearer.jwks.endpoint.retry.backoff.ms", Type.MILLIS_OR_NEGATIVE, brokers);
        ROWS.noEffect("sasl.oauthbearer.jwks.endpoint.url", Type.TEXT, brokers);
        ROWS.noEffect("sasl.oauthbearer.jwt.validator.class", Type.PLUGIN, brokers);
        ROWS.noEffect("sasl.oauthbearer.scope.claim.name", Type.TEXT, brokers);
        ROWS.noEffect("sasl.oauthbearer.sub.claim.name", Type.TEXT, brokers);
        ROWS.refused(
                "sasl.client.callback.handler.class",
                Type.PLUGIN,
                null,
                "Use kafka-adapter, which runs handlers written for Apache's client.");
        ROWS.refused("sasl.login.class", Type.PLUGIN, null, "Plug in a mechanism instead.");
        ROWS.refused("ssl.engine.factory.class", Type.PLUGIN, null, "Hand in an SSLContext instead.");
        ROWS.refused(
                "security.providers", Type.TEXT, null, "Register the provider with java.security.Security instead.");
        ROWS.noEffect(
                "sasl.oauthbearer.method", Type.TEXT, "librdkafka's switch. Here the token endpoint's URL is enough.");
        ROWS.refused(
                "enable.ssl.certificate.verification",
                Type.BOOLEAN,
                true,
                "Trust the broker's certificate through ssl.ca.location instead.");
        ROWS.refused("ssl.crl.location", Type.TEXT, null, "Hand in an SSLContext that checks revocation instead.");
        ROWS.alias("ssl.ca.pem", SSL_TRUSTSTORE_CERTIFICATES);
        ROWS.alias("ssl.certificate.pem", SSL_KEYSTORE_CERTIFICATE_CHAIN);
        ROWS.alias("ssl.key.pem", SSL_KEYSTORE_KEY);
        ROWS.alias("sasl.mechanisms", SASL_MECHANISM);
        ROWS.alias("sasl.oauthbearer.client.id", SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_ID);
        ROWS.alias("sasl.oauthbearer.client.secret", SASL_OAUTHBEARER_CLIENT_CREDENTIALS_CLIENT_SECRET);
    }

    private SecuritySettings() {}

    /** The name of a setting under this prefix that gives a store or a credential, or null if none does. */
    public static @Nullable String firstGiven(Settings settings, String prefix) {
        for (Setting<?> setting : ROWS.settings()) {
            boolean telling = setting.defaultValue() == null && setting.support() == Setting.Support.HONOURED;
            if (telling && setting.name().startsWith(prefix) && settings.isSet(setting)) return setting.name();
        }
        return null;
    }
}
