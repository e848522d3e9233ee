package io.sluice.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import io.sluice.broker.MiniBrokerBuilder;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsPluginTest extends BrokerFixture {
    /** Holds the broker's self-signed certificate, and trusts it. */
    private static SSLContext context;

    @BeforeAll
    static void makeCertificate(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("broker.p12");
        List<String> keytool = new ArrayList<>();
        keytool.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        keytool.addAll(List.of("-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1".split(" ")));
        keytool.addAll(List.of("-storepass", "password", "-keystore", file.toString()));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();

        KeyStore store = KeyStore.getInstance(file.toFile(), "password".toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, "password".toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    }

    @Override
    MiniBrokerBuilder plan() {
        return MiniBroker.builder().tls(context);
    }

    @Test
    void anUnknownAuthorityIsAnSslAuthenticationException() {
        assertThat(failureOf(producer("security.protocol", "SSL").send(order("v"))))
                .isInstanceOf(SslAuthenticationException.class);
    }

    @Test
    void anEngineFactoryBringsItsOwnTrust() throws Exception {
        producer("security.protocol", "SSL", "ssl.engine.factory.class", Bundled.class, "bundle", context)
                .send(order("v"))
                .get();

        assertThat(broker.values("orders")).containsExactly("v");
    }

    /** Like Spring Boot's factory, it finds a live object among the settings. */
    public static final class Bundled implements SslEngineFactory {
        private SSLContext bundle;

        @Override
        public void configure(Map<String, ?> configs) {
            bundle = (SSLContext) configs.get("bundle");
        }

        @Override
        public SSLEngine createClientSslEngine(String host, int port, String hostCheck) {
            assertThat(hostCheck).isEqualTo("https");
            return bundle.createSSLEngine(host, port);
        }

        @Override
        public SSLEngine createServerSslEngine(String host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean shouldBeRebuilt(Map<String, Object> configs) {
            return false;
        }

        @Override
        public Set<String> reconfigurableConfigs() {
            return Set.of();
        }

        @Override
        public KeyStore keystore() {
            return null;
        }

        @Override
        public KeyStore truststore() {
            return null;
        }

        @Override
        public void close() {}
    }
}
