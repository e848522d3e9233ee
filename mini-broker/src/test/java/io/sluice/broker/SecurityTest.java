package io.sluice.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnsupportedSaslMechanismException;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Apache's producer against the mini-broker's TLS and SASL. */
class SecurityTest {
    private static final String STORE_PASSWORD = "store-password";

    /** One self-signed certificate serves as the broker's, the client's and the authority's. */
    private static Path store;

    private static SSLContext context;

    @BeforeAll
    static void makeCertificate(@TempDir Path folder) throws Exception {
        store = folder.resolve("store.p12");
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        keytool.addAll(List.of("-genkeypair -keyalg EC -dname CN=app -ext san=ip:127.0.0.1".split(" ")));
        keytool.addAll(List.of("-keystore", store.toString(), "-storepass", STORE_PASSWORD));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
        KeyManagerFactory identity = KeyManagerFactory.getInstance("PKIX");
        identity.init(keys, STORE_PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(keys);
        context = SSLContext.getInstance("TLS");
        context.init(identity.getKeyManagers(), trust.getTrustManagers(), null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"})
    void passwordOverTls(String mechanism) throws Exception {
        try (MiniBroker broker =
                MiniBroker.builder().tls(context).user("app", "secret").start()) {
            send(broker, overTls(login(mechanism, "secret"), "SASL_SSL"), "x".repeat(900_000));

            assertThat(broker.values("orders").get(0)).hasSize(900_000);
            assertThatThrownBy(() -> send(broker, overTls(login(mechanism, "wrong"), "SASL_SSL"), "b"))
                    .hasCauseInstanceOf(SaslAuthenticationException.class);
        }
    }

    @Test
    void resetOverTlsCostsOnlyItsConnection() throws Exception {
        try (MiniBroker broker = MiniBroker.builder().tls(context).start()) {
            Fault reset = broker.onNext(Api.PRODUCE).reset();

            send(broker, overTls(Map.of(), "SSL"), "a");

            assertThat(reset.hits()).isEqualTo(1);
            assertThat(broker.values("orders")).containsExactly("a");
        }
    }

    @Test
    void mechanismThatIsNotOfferedIsAnsweredWithThoseThatAre() {
        try (MiniBroker broker =
                MiniBroker.builder().sasl("SCRAM-SHA-512").user("app", "secret").start()) {
            assertThatThrownBy(() -> send(broker, login("PLAIN", "secret"), "a"))
                    .hasCauseInstanceOf(UnsupportedSaslMechanismException.class)
                    .hasMessageContaining("[SCRAM-SHA-512]");
        }
    }

    @Test
    void tokenIsGoodFromItsAcceptanceToItsExpiry() throws Exception {
        Map<String, Object> bearer = Map.of(
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "OAUTHBEARER",
                "sasl.jaas.config",
                OAuthBearerLoginModule.class.getName() + " required;",
                "sasl.login.callback.handler.class",
                FixedToken.class);
        try (MiniBroker broker = MiniBroker.builder().sasl("OAUTHBEARER").start()) {
            assertThatThrownBy(() -> send(broker, bearer, "unknown"))
                    .hasCauseInstanceOf(SaslAuthenticationException.class);
            broker.acceptToken(FixedToken.VALUE, "app", Instant.MAX);
            send(broker, bearer, "valid");
            broker.acceptToken(FixedToken.VALUE, "app", Instant.EPOCH);

            assertThatThrownBy(() -> send(broker, bearer, "expired")).hasMessageContaining("invalid_token");
            assertThat(broker.values("orders")).containsExactly("valid");
        }
    }

    @Test
    void clientCertificateIsDemandedAndNamesTheUser() throws Exception {
        Map<String, Object> certified = overTls(
                Map.of("ssl.keystore.location", store.toString(), "ssl.keystore.password", STORE_PASSWORD), "SSL");
        try (MiniBroker broker = MiniBroker.builder().mutualTls(context).start()) {
            broker.denyTopic("CN=app", "orders");
            assertThatThrownBy(() -> send(broker, certified, "denied"))
                    .hasCauseInstanceOf(TopicAuthorizationException.class);

            broker.allowTopic("CN=app", "orders");
            send(broker, certified, "allowed");

            assertThatThrownBy(() -> send(broker, overTls(Map.of("max.block.ms", 500), "SSL"), "anonymous"))
                    .isInstanceOf(ExecutionException.class);
            assertThat(broker.values("orders")).containsExactly("allowed");
        }
    }

    private static void send(MiniBroker broker, Map<String, Object> settings, String value) throws Exception {
        try (var producer = Apache.producer(broker, settings)) {
            producer.send(new ProducerRecord<>("orders", value)).get();
        }
    }

    private static Map<String, Object> login(String mechanism, String password) {
        Class<?> module = mechanism.equals("PLAIN") ? PlainLoginModule.class : ScramLoginModule.class;
        return Map.of(
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                mechanism,
                "sasl.jaas.config",
                module.getName() + " required username=app password=" + password + ";");
    }

    private static Map<String, Object> overTls(Map<String, Object> settings, String protocol) {
        Map<String, Object> all = new HashMap<>(settings);
        all.putAll(Map.of(
                "security.protocol",
                protocol,
                "ssl.truststore.location",
                store.toString(),
                "ssl.truststore.password",
                STORE_PASSWORD));
        return all;
    }
}
