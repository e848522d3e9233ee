package io.sluice.producer.internal.security;

import static io.sluice.producer.internal.config.SecuritySettings.SSL_CA_LOCATION;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_CERTIFICATE_LOCATION;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_KEYMANAGER_ALGORITHM;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_KEYSTORE_CERTIFICATE_CHAIN;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_KEYSTORE_KEY;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_KEYSTORE_LOCATION;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_KEYSTORE_PASSWORD;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_KEYSTORE_TYPE;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_KEY_LOCATION;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_KEY_PASSWORD;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_TRUSTMANAGER_ALGORITHM;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_TRUSTSTORE_CERTIFICATES;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_TRUSTSTORE_LOCATION;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_TRUSTSTORE_PASSWORD;
import static io.sluice.producer.internal.config.SecuritySettings.SSL_TRUSTSTORE_TYPE;

import io.sluice.producer.ConfigException;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.config.Setting;
import io.sluice.producer.internal.config.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * The trust store and the key store as read at one moment. Two are equal if no file has changed between them.
 *
 * @param key a key store, or a PEM key
 * @param chain the key's certificates, where they are not in the same file
 */
record TlsStores(
        @Nullable KeyMaterial trust,
        @Nullable KeyMaterial key,
        @Nullable KeyMaterial chain) {
    static TlsStores read(Settings settings) {
        // "probe" is librdkafka's word for the system's certificates.
        List<Setting<String>> trustFiles = "probe".equals(settings.orNull(SSL_CA_LOCATION))
                ? List.of(SSL_TRUSTSTORE_LOCATION)
                : List.of(SSL_TRUSTSTORE_LOCATION, SSL_CA_LOCATION);
        return new TlsStores(
                KeyMaterial.read(settings, SSL_TRUSTSTORE_CERTIFICATES, trustFiles),
                KeyMaterial.read(settings, SSL_KEYSTORE_KEY, List.of(SSL_KEYSTORE_LOCATION, SSL_KEY_LOCATION)),
                KeyMaterial.read(settings, SSL_KEYSTORE_CERTIFICATE_CHAIN, List.of(SSL_CERTIFICATE_LOCATION)));
    }

    boolean isEmpty() {
        return trust == null && key == null && chain == null;
    }

    TrustManager[] trustManagers(Settings settings) throws GeneralSecurityException, IOException {
        TrustManagerFactory factory;
        try {
            factory = TrustManagerFactory.getInstance(settings.get(SSL_TRUSTMANAGER_ALGORITHM));
        } catch (NoSuchAlgorithmException e) {
            throw unknown(settings, SSL_TRUSTMANAGER_ALGORITHM);
        }
        factory.init(trust == null ? null : trustStore(trust, settings));
        return factory.getTrustManagers();
    }

    private static KeyStore trustStore(KeyMaterial trust, Settings settings)
            throws GeneralSecurityException, IOException {
        if (trust.isFrom(SSL_TRUSTSTORE_LOCATION) && !isPem(settings, SSL_TRUSTSTORE_TYPE)) {
            KeyStore store = open(trust, settings, SSL_TRUSTSTORE_TYPE, SSL_TRUSTSTORE_PASSWORD);
            for (String alias : Collections.list(store.aliases())) {
                if (store.getCertificate(alias) != null) return store;
            }
            throw trust.unusable(
                    "it shows no trusted certificate. A PKCS12 file shows them only with " + SSL_TRUSTSTORE_PASSWORD);
        }
        KeyStore store = emptyStore();
        for (Certificate certificate : certificatesOf(trust)) {
            store.setCertificateEntry("ca-" + store.size(), certificate);
        }
        return store;
    }

    KeyManager @Nullable [] keyManagers(Settings settings) throws GeneralSecurityException, IOException {
        if (key == null) {
            if (chain == null) return null;
            throw chain.unusable("its private key is missing. Set " + SSL_KEYSTORE_KEY + " or " + SSL_KEY_LOCATION);
        }
        KeyManagerFactory factory;
        try {
            factory = KeyManagerFactory.getInstance(settings.get(SSL_KEYMANAGER_ALGORITHM));
        } catch (NoSuchAlgorithmException e) {
            throw unknown(settings, SSL_KEYMANAGER_ALGORITHM);
        }
        if (key.isFrom(SSL_KEYSTORE_LOCATION) && !isPem(settings, SSL_KEYSTORE_TYPE)) {
            if (chain != null) throw chain.unusable(SSL_KEYSTORE_LOCATION + " is set too; remove one");
            KeyStore store = open(key, settings, SSL_KEYSTORE_TYPE, SSL_KEYSTORE_PASSWORD);
            factory.init(store, checkedKeyPassword(key, store, settings));
        } else {
            factory.init(pemKeyStore(key, chain == null ? key : chain, settings), new char[0]);
        }
        return factory.getKeyManagers();
    }

    /** Some key managers open keys only in mid-handshake, and then present no certificate without saying why. */
    private static char[] checkedKeyPassword(KeyMaterial key, KeyStore store, Settings settings)
            throws GeneralSecurityException {
        Setting<String> setting = settings.isSet(SSL_KEY_PASSWORD) ? SSL_KEY_PASSWORD : SSL_KEYSTORE_PASSWORD;
        char[] password = settings.isSet(setting) ? settings.get(setting).toCharArray() : new char[0];
        for (String alias : Collections.list(store.aliases())) {
            if (!store.isKeyEntry(alias)) continue;
            try {
                store.getKey(alias, password);
                return password;
            } catch (UnrecoverableKeyException e) {
                throw key.unusable(
                        settings.isSet(setting)
                                ? setting + " does not open its key. Set " + SSL_KEY_PASSWORD
                                        + " to the key's own password"
                                : "set " + setting);
            }
        }
        throw key.unusable("it holds no private key. Is it a trust store?");
    }

    private static KeyStore pemKeyStore(KeyMaterial key, KeyMaterial chain, Settings settings)
            throws GeneralSecurityException, IOException {
        List<Certificate> certificates = certificatesOf(chain);
        PrivateKey privateKey;
        try {
            privateKey = PemKeys.read(
                    key.text(),
                    settings.orNull(SSL_KEY_PASSWORD),
                    certificates.get(0).getPublicKey());
        } catch (GeneralSecurityException e) {
            throw key.unusable(String.valueOf(e.getMessage()));
        }
        KeyStore store = emptyStore();
        try {
            store.setKeyEntry("client", privateKey, new char[0], certificates.toArray(Certificate[]::new));
        } catch (KeyStoreException e) {
            throw chain.unusable("each certificate must be followed by its issuer's, the client's own first");
        }
        return store;
    }

    private static List<Certificate> certificatesOf(KeyMaterial material) {
        try {
            return Pem.certificatesOf(material.text());
        } catch (GeneralSecurityException e) {
            throw material.unusable(String.valueOf(e.getMessage()));
        }
    }

    private static KeyStore open(KeyMaterial file, Settings settings, Setting<String> type, Setting<String> password) {
        String secret = settings.orNull(password);
        try {
            KeyStore store = KeyStore.getInstance(settings.get(type));
            store.load(new ByteArrayInputStream(file.bytes()), secret == null ? null : secret.toCharArray());
            return store;
        } catch (KeyStoreException e) {
            throw new ConfigException(type.name(), Printable.of(settings.get(type)), "expected JKS, PKCS12 or PEM");
        } catch (IOException | GeneralSecurityException e) {
            if (e.getCause() instanceof UnrecoverableKeyException) throw file.unusable(password + " is wrong");
            if (Pem.appearsIn(file.text())) throw file.unusable("it is PEM text. Set " + type + "=PEM");
            throw file.unusable("it is not a whole " + settings.get(type) + " file (" + e + ")");
        }
    }

    private static boolean isPem(Settings settings, Setting<String> type) {
        return settings.get(type).equalsIgnoreCase("PEM");
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }

    static ConfigException unknown(Settings settings, Setting<String> setting) {
        return new ConfigException(setting.name(), Printable.of(settings.get(setting)), "this JVM does not offer it");
    }
}
