package io.sluice.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.broker.MiniBroker;
import io.sluice.broker.MiniBrokerBuilder;
import java.io.IOException;
import java.security.Provider;
import java.security.Security;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslClientFactory;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.junit.jupiter.api.Test;

class SaslPluginTest extends BrokerFixture {
    private static final String PLAIN_MODULE = PlainLoginModule.class.getName();

    @Override
    MiniBrokerBuilder plan() {
        return MiniBroker.builder()
                .sasl("PLAIN", "SCRAM-SHA-256", "OAUTHBEARER")
                .user("alice", "from-the-vault");
    }

    @Test
    void aWrongPasswordIsAnAuthenticationExceptionEverywhere() {
        String jaas = PLAIN_MODULE + " required username=alice password=wrong;";
        var producer = producer(login("PLAIN", jaas, "client.id", "plain"));

        assertThat(failureOf(producer.send(order("v")))).isInstanceOf(SaslAuthenticationException.class);
        assertThatThrownBy(() -> producer.partitionsFor("orders")).isInstanceOf(SaslAuthenticationException.class);
        assertThatThrownBy(producer(login("PLAIN", jaas, "transactional.id", "till"))::initTransactions)
                .isInstanceOf(SaslAuthenticationException.class);
    }

    @Test
    void aClientCallbackHandlerSuppliesTheCredentials() throws Exception {
        producer(login(
                        "PLAIN",
                        PLAIN_MODULE + " required role=alice;",
                        "sasl.client.callback.handler.class",
                        Vault.class))
                .send(order("v"))
                .get();

        assertThat(broker.values("orders")).containsExactly("v");
    }

    @Test
    void aHandlersRefusalFailsTheRecords() {
        var producer = producer(
                login("PLAIN", PLAIN_MODULE + " required;", "sasl.client.callback.handler.class", Vault.class));

        assertThat(failureOf(producer.send(order("v")))).isInstanceOf(SaslAuthenticationException.class);
    }

    @Test
    void aLoginModuleOfOnesOwnPutsCredentialsInTheSubject() throws Exception {
        ApacheLogins.assumeTheyRunOnThisJdk();
        String jaas = OwnScramModule.class.getName() + " required username=alice password=\"from-the-vault\";";
        producer(login("SCRAM-SHA-256", jaas, "client.id", "scram"))
                .send(order("v"))
                .get();

        assertThat(broker.values("orders")).containsExactly("v");
    }

    @Test
    void aLoginCallbackHandlerSuppliesTheToken() throws Exception {
        ApacheLogins.assumeTheyRunOnThisJdk();
        broker.acceptToken("minted", "alice", Instant.now().plusSeconds(3600));
        String jaas = OAuthBearerLoginModule.class.getName() + " required;";
        producer(login("OAUTHBEARER", jaas, "sasl.login.callback.handler.class", Vault.class))
                .send(order("v"))
                .get();

        assertThat(broker.values("orders")).containsExactly("v");
    }

    /** MSK IAM has this shape. The mini-broker knows no such mechanism, so the first token is checked directly. */
    @Test
    void aLoginModuleCanBringAMechanismOfItsOwn() throws Exception {
        String jaas = CloudModule.class.getName() + " required role=alice;";
        var settings = new ApacheSettings(
                settings(login("CLOUD_IAM", jaas, "sasl.client.callback.handler.class", Vault.class)), null, null);
        try (var host = new PluginHost(settings)) {
            var plugins = new ApachePlugins<String, String>(settings, host, null, null);
            var mechanism = (ApacheSasl) plugins.coreSettings().get("sasl.mechanism.class");

            assertThat(mechanism.name()).isEqualTo("CLOUD_IAM");
            assertThat(mechanism.newClient("broker-1").evaluateChallenge(new byte[0]))
                    .asString(UTF_8)
                    .isEqualTo("broker-1\0alice\0from-the-vault");
        } finally {
            Security.removeProvider("cloud");
        }
    }

    @Test
    void aJaasMistakeDoesNotShowThePassword() {
        Throwable thrown = catchThrowable(() -> producer(login(
                "PLAIN",
                PLAIN_MODULE + " required password=my hunter2;",
                "sasl.client.callback.handler.class",
                Vault.class)));

        assertThat(thrown)
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("sasl.jaas.config")
                .hasNoCause();
        assertThat(thrown.getMessage()).doesNotContain("hunter2");
    }

    private static Object[] login(String mechanism, String jaas, String setting, Object value) {
        return new Object[] {
            "security.protocol", "SASL_PLAINTEXT", "sasl.mechanism", mechanism, "sasl.jaas.config", jaas, setting, value
        };
    }

    public static final class OwnScramModule extends ScramLoginModule {}

    public static final class CloudModule extends PlainLoginModule {
        static {
            Security.addProvider(new Provider("cloud", "1", "A mechanism for a test") {
                {
                    put("SaslClientFactory.CLOUD_IAM", CloudClients.class.getName());
                }
            });
        }
    }

    /** Makes a client whose token names the host, the user and the secret. */
    public static final class CloudClients implements SaslClientFactory {
        @Override
        public SaslClient createSaslClient(
                String[] mechanisms,
                String user,
                String service,
                String host,
                Map<String, ?> props,
                CallbackHandler handler)
                throws SaslException {
            return Sasl.createSaslClient(new String[] {"PLAIN"}, host, service, host, props, handler);
        }

        @Override
        public String[] getMechanismNames(Map<String, ?> props) {
            return new String[] {"CLOUD_IAM"};
        }
    }

    public static final class Vault implements AuthenticateCallbackHandler {
        private String role;

        @Override
        public void configure(Map<String, ?> configs, String mechanism, List<AppConfigurationEntry> jaas) {
            role = (String) jaas.get(0).getOptions().get("role");
        }

        @Override
        public void handle(Callback[] callbacks) throws IOException {
            for (Callback callback : callbacks) {
                if (callback instanceof OAuthBearerTokenCallback token) {
                    long expiry = System.currentTimeMillis() + 3_600_000;
                    token.token(new BasicOAuthBearerToken("minted", Set.of(), expiry, "alice", null));
                } else if (callback instanceof NameCallback name) {
                    if (role == null) throw new IOException("The vault needs a role");
                    name.setName(role);
                } else if (callback instanceof PasswordCallback password) {
                    password.setPassword("from-the-vault".toCharArray());
                }
            }
        }

        @Override
        public void close() {}
    }
}
