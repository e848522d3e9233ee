package io.sluice.it.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.producer.ConfigException;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.security.Tls;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaMiscPEMGenerator;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys and certificates in each form that people have them, proved by a handshake with a server that demands one. */
class StoresTest {
    private static final Credential AUTHORITY = Credential.authority("authority");
    private static final Credential SERVER = AUTHORITY.issue("localhost");
    private static final Credential APP = AUTHORITY.issue("app");
    private static final Credential RSA_APP = AUTHORITY.issue("rsa-app", "RSA");
    private static final BouncyCastleProvider PROVIDER = new BouncyCastleProvider();

    @TempDir
    Path folder;

    @Test
    void encryptedKeysOpenUnderEachScheme() throws Exception {
        Map<ASN1ObjectIdentifier, String> passwords = Map.of(
                PKCS8Generator.AES_256_CBC, "pässword",
                PKCS8Generator.AES_128_CBC, "password",
                PKCS8Generator.DES3_CBC, "password",
                PKCS8Generator.PBE_SHA1_3DES, "password");
        for (var scheme : passwords.entrySet()) {
            var encryptor = new JceOpenSSLPKCS8EncryptorBuilder(scheme.getKey())
                    .setPRF(
                            scheme.getKey().equals(PKCS8Generator.AES_256_CBC)
                                    ? PKCS8Generator.PRF_HMACSHA256
                                    : PKCS8Generator.PRF_HMACSHA1)
                    .setProvider(PROVIDER)
                    .setPassword(scheme.getValue().toCharArray());
            String key = Credential.pem(new JcaPKCS8Generator(APP.keys().getPrivate(), encryptor.build()));

            assertThat(identity(inline(APP, key, "ssl.key.password=" + scheme.getValue())))
                    .isEqualTo("CN=app");
            assertThatThrownBy(() -> inline(APP, key, "ssl.key.password=guess"))
                    .hasMessageContaining("ssl.key.password is wrong");
            assertThatThrownBy(() -> inline(APP, key)).hasMessageContaining("set ssl.key.password");
        }
    }

    @Test
    void traditionalKeysAreRead() throws Exception {
        for (Credential credential : new Credential[] {APP, RSA_APP}) {
            String key = Credential.pem(credential.keys().getPrivate());

            assertThat(key).containsPattern("BEGIN (RSA|EC) PRIVATE KEY");
            assertThat(identity(inline(credential, key)))
                    .isEqualTo(
                            credential.certificate().getSubjectX500Principal().getName());
        }
    }

    @Test
    void aKeyInOpenSslsOldEncryptionIsRefusedWithTheCure() throws IOException {
        var encryptor =
                new JcePEMEncryptorBuilder("AES-128-CBC").setProvider(PROVIDER).build("x".toCharArray());
        String key = Credential.pem(new JcaMiscPEMGenerator(RSA_APP.keys().getPrivate(), encryptor));

        assertThatThrownBy(() -> inline(RSA_APP, key, "ssl.key.password=x"))
                .hasMessageContaining("openssl pkcs8 -topk8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\r\n", " \n\n  ", " ", "", "\\n"})
    void lineBreaksInPemMayBeAnythingOrNothing(String lineBreak) throws Exception {
        String both = "\uFEFFBag Attributes\n" + APP.certificatePem() + AUTHORITY.certificatePem() + APP.keyPem();
        Path file = Files.writeString(folder.resolve("app.pem"), both.replace("\n", lineBreak));

        assertThat(identity(tls("ssl.keystore.type=pem", "ssl.keystore.location=" + file)))
                .isEqualTo("CN=app");
    }

    @Test
    void aDirectoryOfAuthoritiesIsTrusted() throws Exception {
        Files.writeString(folder.resolve("a.crt"), Credential.authority("other").certificatePem());
        Files.writeString(folder.resolve("1a2b3c4d.0"), AUTHORITY.certificatePem());

        assertThat(identity(inline(APP, APP.keyPem(), "ssl.truststore.certificates=", "ssl.ca.location=" + folder)))
                .isEqualTo("CN=app");
    }

    @Test
    void aRotatedKeyIsUsedOnlyOnceItIsWhole() throws Exception {
        Path key = Files.writeString(folder.resolve("app.key"), APP.keyPem());
        Path certificate = Files.writeString(folder.resolve("app.crt"), APP.certificatePem());
        Tls tls = tls("ssl.key.location=" + key, "ssl.certificate.location=" + certificate);
        Credential next = AUTHORITY.issue("next");

        Files.writeString(certificate, next.certificatePem().substring(0, 200));
        assertThat(identity(tls)).as("half a certificate").isEqualTo("CN=app");
        Files.writeString(certificate, next.certificatePem());
        assertThat(identity(tls)).as("a new certificate with the old key").isEqualTo("CN=app");
        Files.delete(key);
        assertThat(identity(tls)).as("no key").isEqualTo("CN=app");
        Files.writeString(key, next.keyPem());
        assertThat(identity(tls)).isEqualTo("CN=next");
    }

    @ParameterizedTest
    @ValueSource(strings = {"JKS", "PKCS12"})
    void aRotatedStoreIsUsedOnlyOnceItIsWhole(String type) throws Exception {
        Path store = APP.writeKeyStore(folder.resolve("app.store"), type);
        Tls tls = tls("ssl.keystore.location=" + store, "ssl.keystore.password=" + Credential.STORE_PASSWORD);
        byte[] next = Files.readAllBytes(RSA_APP.writeKeyStore(folder.resolve("next.store"), type));

        for (int length : new int[] {0, 10, next.length / 2, next.length - 1}) {
            Files.write(store, Arrays.copyOf(next, length));
            assertThat(identity(tls)).isEqualTo("CN=app");
        }
        Files.write(store, next);
        assertThat(identity(tls)).isEqualTo("CN=rsa-app");
    }

    @Test
    void mistakesAreNamedAtConstruction() throws Exception {
        String keys = "ssl.keystore.location=" + APP.writeKeyStore(folder.resolve("app.jks"), "JKS");
        Path trust = AUTHORITY.writeTrustStore(folder.resolve("trust.p12"), "PKCS12");
        String password = "ssl.keystore.password=" + Credential.STORE_PASSWORD;
        Path pem = Files.writeString(folder.resolve("ca.pem"), AUTHORITY.certificatePem());

        assertRefused("ssl.keystore.password is wrong", keys, "ssl.keystore.password=guess");
        assertRefused("ssl.key.password does not open", keys, password, "ssl.key.password=guess");
        assertRefused("set ssl.keystore.password", keys);
        assertRefused("Is it a trust store?", "ssl.keystore.location=" + trust, password);
        assertRefused(
                "only with ssl.truststore.password",
                "ssl.truststore.certificates=",
                "ssl.truststore.location=" + trust);
        assertRefused("Set ssl.truststore.type=PEM", "ssl.truststore.certificates=", "ssl.truststore.location=" + pem);
        assertRefused("are both set", "ssl.ca.location=" + pem);
        assertRefused("does not exist", "ssl.keystore.location=" + folder.resolve("missing"));
        assertRefused("must name a file", "ssl.key.location=" + APP.keyPem());
        assertRefused("its private key is missing", "ssl.certificate.location=" + pem);
        assertRefused("does not belong", "ssl.certificate.location=" + pem, "ssl.keystore.key=" + APP.keyPem());
        assertRefused("no END line", "ssl.truststore.certificates=-----BEGIN CERTIFICATE-----");
        assertRefused("this JVM offers TLSv1.3", "ssl.enabled.protocols=TLS1.3");
        assertRefused("expected https", "ssl.endpoint.identification.algorithm=false");
    }

    private static void assertRefused(String cause, String... pairs) {
        assertThatThrownBy(() -> tls(pairs))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContainingAny(
                        "guess", "s3cret", APP.keyPem().lines().toList().get(1));
    }

    private static Tls inline(Credential credential, String key, String... more) {
        Map<String, String> settings = settings(more);
        settings.put("ssl.keystore.key", key);
        settings.put("ssl.keystore.certificate.chain", credential.certificatePem());
        return new Tls(Settings.parse(settings));
    }

    private static Tls tls(String... pairs) {
        return new Tls(Settings.parse(settings(pairs)));
    }

    private static Map<String, String> settings(String... pairs) {
        Map<String, String> settings = new HashMap<>();
        settings.put("bootstrap.servers", "localhost:9093");
        settings.put("ssl.truststore.certificates", AUTHORITY.certificatePem());
        for (String pair : pairs) {
            settings.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
        }
        return settings;
    }

    /** Whom a server sees, after a handshake in memory. */
    private static String identity(Tls tls) throws Exception {
        SSLEngine client = tls.newEngine("localhost", 9093);
        SSLEngine server = SERVER.context(AUTHORITY).createSSLEngine();
        server.setUseClientMode(false);
        server.setNeedClientAuth(true);
        ByteBuffer toServer = ByteBuffer.allocate(1 << 16);
        ByteBuffer toClient = ByteBuffer.allocate(1 << 16);
        client.beginHandshake();
        server.beginHandshake();
        while (server.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
            step(client, toClient, toServer);
            step(server, toServer, toClient);
        }
        return server.getSession().getPeerPrincipal().getName();
    }

    private static void step(SSLEngine engine, ByteBuffer in, ByteBuffer out) throws IOException {
        switch (engine.getHandshakeStatus()) {
            case NEED_TASK -> engine.getDelegatedTask().run();
            case NEED_WRAP -> engine.wrap(ByteBuffer.allocate(0), out);
            default -> {
                engine.unwrap(in.flip(), ByteBuffer.allocate(1 << 15));
                in.compact();
            }
        }
    }
}
