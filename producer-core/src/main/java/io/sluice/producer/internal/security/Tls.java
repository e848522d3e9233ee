package io.sluice.producer.internal.security;

import static io.sluice.producer.internal.config.SecuritySettings.SSL_CIPHER_SUITES;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_CONTEXT;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_ENABLED_PROTOCOLS;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_PROTOCOL;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_PROVIDER;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_SECURE_RANDOM_IMPLEMENTATION;

import io.sluice.producer.ConfigException;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.config.Setting;
import io.sluice.producer.internal.config.Settings;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.NoSuchAlgorithmException;
import java.security.NoSuchProviderException;
import java.security.SecureRandom;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the TLS engine for each connection, from the stores as they are on disk at that moment. Thread-safe. */
public final class Tls {
    private static final Logger LOG = LoggerFactory.getLogger(Tls.class);

    private final Settings settings;
    private final @Nullable String hostCheck;

    // Guarded by this.
    private TlsStores stores;
    private SSLContext context;
    private @Nullable String reportedProblem;

    /** Throws {@link ConfigException} if a store cannot be used or a setting is wrong. */
    public Tls(Settings settings) {
        this.settings = settings;
        hostCheck = hostCheck(settings);
        stores = TlsStores.read(settings);
        context = settings.isSet(SSL_CONTEXT) ? handedIn(settings, stores) : build(settings, stores);
        SSLParameters supported;
        try {
            supported = context.getSupportedSSLParameters();
        } catch (IllegalStateException e) {
            throw new ConfigException(SSL_CONTEXT + " has not been initialised: call its init method", e);
        }
        requireAmong(settings, SSL_ENABLED_PROTOCOLS, supported.getProtocols());
        requireAmong(settings, SSL_CIPHER_SUITES, supported.getCipherSuites());
    }

    /** Reads files, so it is not for the Sender thread. */
    public SSLEngine newEngine(String host, int port) {
        SSLEngine engine = currentContext().createSSLEngine(host, port);
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm(hostCheck);
        List<String> protocols = chosen(settings, SSL_ENABLED_PROTOCOLS);
        if (!protocols.isEmpty()) parameters.setProtocols(protocols.toArray(String[]::new));
        List<String> suites = chosen(settings, SSL_CIPHER_SUITES);
        if (!suites.isEmpty()) parameters.setCipherSuites(suites.toArray(String[]::new));
        engine.setSSLParameters(parameters);
        return engine;
    }

    /** Compares contents rather than dates, which miss quick rewrites and swapped symbolic links. */
    synchronized SSLContext currentContext() {
        try {
            TlsStores latest = TlsStores.read(settings);
            if (!latest.equals(stores)) {
                context = build(settings, latest);
                stores = latest;
                LOG.info("The TLS stores have changed; new connections use the new ones");
            }
            reportedProblem = null;
        } catch (ConfigException e) {
            if (!Objects.equals(e.getMessage(), reportedProblem)) {
                LOG.warn("{}. The TLS stores read earlier stay in force", e.getMessage());
            }
            reportedProblem = e.getMessage();
        }
        return context;
    }

    private static SSLContext handedIn(Settings settings, TlsStores stores) {
        if (!(settings.get(SSL_CONTEXT) instanceof SSLContext given)) {
            throw new ConfigException(SSL_CONTEXT + " must be a javax.net.ssl.SSLContext object");
        }
        if (!stores.isEmpty()) {
            throw new ConfigException(
                    SSL_CONTEXT + " brings its own keys and trust: remove it, or the settings that name stores");
        }
        return given;
    }

    private static SSLContext build(Settings settings, TlsStores stores) {
        try {
            SSLContext built = emptyContext(settings);
            built.init(stores.keyManagers(settings), stores.trustManagers(settings), random(settings));
            return built;
        } catch (GeneralSecurityException | IOException e) {
            throw new ConfigException("Cannot set up TLS from the ssl.* settings: " + e, e);
        }
    }

    private static SSLContext emptyContext(Settings settings) {
        String protocol = settings.get(SSL_PROTOCOL);
        String provider = settings.orNull(SSL_PROVIDER);
        try {
            return provider == null ? SSLContext.getInstance(protocol) : SSLContext.getInstance(protocol, provider);
        } catch (NoSuchAlgorithmException e) {
            throw TlsStores.unknown(settings, SSL_PROTOCOL);
        } catch (NoSuchProviderException e) {
            throw TlsStores.unknown(settings, SSL_PROVIDER);
        }
    }

    private static @Nullable SecureRandom random(Settings settings) {
        String algorithm = settings.orNull(SSL_SECURE_RANDOM_IMPLEMENTATION);
        try {
            return algorithm == null ? null : SecureRandom.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw TlsStores.unknown(settings, SSL_SECURE_RANDOM_IMPLEMENTATION);
        }
    }

    private static @Nullable String hostCheck(Settings settings) {
        String algorithm = settings.get(SSL_ENDPOINT_IDENTIFICATION_ALGORITHM);
        return switch (algorithm.toUpperCase(Locale.ROOT)) {
            case "", "NONE" -> null;
            case "HTTPS", "LDAPS" -> algorithm;
            default ->
                throw new ConfigException(
                        SSL_ENDPOINT_IDENTIFICATION_ALGORITHM.name(),
                        Printable.of(algorithm),
                        "expected https, or nothing at all to turn the check off");
        };
    }

    /** Empty unless the user has chosen, so that the context's own defaults hold. */
    private static List<String> chosen(Settings settings, Setting<List<String>> setting) {
        return settings.isSet(setting) ? settings.get(setting) : List.of();
    }

    private static void requireAmong(Settings settings, Setting<List<String>> setting, String[] supported) {
        for (String name : chosen(settings, setting)) {
            if (!List.of(supported).contains(name)) {
                throw new ConfigException(
                        setting.name(), Printable.of(name), "this JVM offers " + String.join(", ", supported));
            }
        }
    }
}
