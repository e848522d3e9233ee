package io.sluice.producer.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.producer.ConfigException;
import io.sluice.producer.SaslMechanism;
import io.sluice.producer.internal.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import javax.security.sasl.SaslClient;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.security.oauthbearer.ClientCredentialsJwtRetriever;
import org.apache.kafka.common.security.oauthbearer.DefaultJwtRetriever;
import org.apache.kafka.common.security.oauthbearer.FileJwtRetriever;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

public class LoginSettingsTest {
    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "required username=\"a\" password=\"b c;d\";",
                "REQUIRED\r\n\tusername = 'a'\r\n\tpassword = 'say \"hi\"' ;  ",
                "optional username=\"a\"password=\"pä€\\\\\\\"\\n\\101\\q\";",
                "required /* the app */ username=a_b-c.d$ password=\"x\" password=\"${y}\"; // the last one wins",
                "required;"
            })
    void anEntryMeansWhatItMeansToApachesClient(String rest) {
        String text = PLAIN + " " + rest;
        Map<String, ?> apaches = JaasContext.loadClientContext(Map.of("sasl.jaas.config", new Password(text)))
                .configurationEntries()
                .get(0)
                .getOptions();

        assertThat(JaasParser.parseEntry("jaas", text).options()).isEqualTo(apaches);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        required username="a" password=hunter two;     | option 3 is not name="value"
        required username="a" password="hunter"two";   | option 3 is not name="value"
        required username="a" password=hunter/two;     | option 3 is not name="value"
        required username="a" password=hunter;two;     | text follows the first ';'
        required username="a" password="hunter two;    | ends without ';'
        required username="a" password=“huntertwo”;    | typographic quotes
        username="a" password="hunter two";            | expected 'required'
        required # the app's username="a";             | starts no comment
        required username="hunter two";                | needs a password
        """)
    void aMistakeIsNamedAndNoPartOfThePasswordIs(String rest, String cause) {
        assertThatThrownBy(() -> mechanism("sasl.mechanism=PLAIN", "sasl.jaas.config=" + PLAIN + " " + rest))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContainingAny("hunter", "two")
                .hasNoCause();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        sasl.username=a & sasl.password=b                                   | GSSAPI by default
        sasl.jaas.config=x.PlainLoginModule required;                       | GSSAPI by default
        sasl.jaas.config="x.PlainLoginModule required;"                     | begins with a quote
        sasl.mechanism=GSSAPI                                               | No login is configured
        sasl.kerberos.principal=a                                           | sasl.kerberos.service.name
        sasl.kerberos.principal=a & sasl.kerberos.service.name=k & sasl.kerberos.keytab=no.keytab | no.keytab does not exist
        sasl.mechanism=AWS_MSK_IAM                                          | kafka-adapter
        sasl.mechanism=PLAIN & sasl.jaas.config=x.PlaneLoginModule required;| PlaneLoginModule
        sasl.mechanism=PLAIN & sasl.password=b & sasl.jaas.config=x.PlainLoginModule required password=c; | differ
        sasl.mechanism=OAUTHBEARER                                          | sasl.oauthbearer.token.endpoint.url
        sasl.mechanism=OAUTHBEARER & sasl.oauthbearer.token.endpoint.url=idp.test/token | whole https
        sasl.mechanism=OAUTHBEARER & sasl.oauthbearer.token.endpoint.url=https://idp.test/token | client.id
        sasl.mechanism=OAUTHBEARER & sasl.oauthbearer.token.endpoint.url=https://idp.test:port/token | whole https
        sasl.mechanism=OAUTHBEARER & sasl.oauthbearer.token.endpoint.url=https://idp.test:84430/token | whole https
        sasl.mechanism=OAUTHBEARER & sasl.oauthbearer.jwt.retriever.class=x.JwtBearerJwtRetriever | token supplier
        sasl.mechanism=OAUTHBEARER & sasl.login.callback.handler.class=x.Handler | token supplier
        """)
    void whatCannotWorkFailsAtConstruction(String pairs, String cause) {
        assertThatThrownBy(() -> mechanism(pairs.split(" & ")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void librdkafkasSpellingsLogIn() throws IOException {
        assertThat(opening(mechanism("sasl.mechanisms=plain", "sasl.username=a", "sasl.password=b")))
                .isEqualTo("\0a\0b");
    }

    @Test
    void aDelegationTokenSaysSo() throws IOException {
        SaslMechanism scram = mechanism(
                "sasl.mechanism=SCRAM-SHA-512",
                "sasl.jaas.config=x.ScramLoginModule required username=id password=mac tokenauth=true;");

        assertThat(opening(scram)).startsWith("n,,n=id,r=").endsWith(",tokenauth=true");
    }

    @Test
    void theJvmsLoginFileServesAsWindowsSavesIt() throws IOException {
        Path file = Files.writeString(
                folder.resolve("jaas.conf"), """
                \uFEFF// for the orders service
                Client { other.Module required; };
                KafkaClient {
                  %s required
                  username="${java.specification.name}"
                  password="pä${ss}";
                };
                """.formatted(PLAIN).replace("\n", " \r\n"));
        System.setProperty(LoginConfig.FILE_PROPERTY, file.toString());
        try {
            assertThat(opening(mechanism("sasl.mechanism=PLAIN")))
                    .isEqualTo("\0" + System.getProperty("java.specification.name") + "\0pä${ss}");
        } finally {
            System.clearProperty(LoginConfig.FILE_PROPERTY);
        }
    }

    @Test
    void aLoginInTheSettingsWinsOverAnotherClientsLoginFile() throws IOException {
        Path file = Files.writeString(
                folder.resolve("jaas.conf"), "KafkaClient { x.Krb5LoginModule required serviceName=other; };");
        Path token = Files.writeString(folder.resolve("token"), "mine");
        System.setProperty(LoginConfig.FILE_PROPERTY, file.toString());
        try {
            assertThat(opening(mechanism("sasl.mechanism=PLAIN", "sasl.username=a", "sasl.password=b")))
                    .isEqualTo("\0a\0b");
            assertThat(opening(mechanism(
                            "sasl.mechanism=OAUTHBEARER", "sasl.oauthbearer.token.endpoint.url=" + token.toUri())))
                    .contains("Bearer mine");
            assertThatThrownBy(() -> mechanism(
                            "sasl.kerberos.principal=a", "sasl.kerberos.service.name=k", "sasl.kerberos.keytab=mine"))
                    .hasMessageContaining("mine does not exist");
        } finally {
            System.clearProperty(LoginConfig.FILE_PROPERTY);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {DefaultJwtRetriever.class, ClientCredentialsJwtRetriever.class, FileJwtRetriever.class})
    void apachesOwnRetrieversMayBeNamed(Class<?> retriever) throws IOException {
        SaslMechanism oauth = mechanism(
                "sasl.mechanism=OAUTHBEARER",
                "sasl.oauthbearer.jwt.retriever.class=" + retriever.getName(),
                "sasl.oauthbearer.token.endpoint.url="
                        + Files.writeString(folder.resolve("token"), "mine").toUri());

        assertThat(opening(oauth)).contains("Bearer mine");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sasl.mechanism",
                "ssl.protocol",
                "ssl.enabled.protocols",
                "ssl.endpoint.identification.algorithm",
                "ssl.truststore.location"
            })
    void aValueCannotForgeALineInAMessage(String key) {
        Settings settings = settings(key + "=1\n2");

        assertThatThrownBy(() -> {
                    new Tls(settings);
                    Mechanisms.of(settings);
                })
                .hasMessageContainingAll(key, "1\\u000a2");
    }

    @Test
    void aWindowsPathThatLostItsBackslashesIsNamed() {
        assertThatThrownBy(() -> new Tls(settings("ssl.truststore.location=C:certs\trust.jks")))
                .hasMessageContaining("write each \\ as \\\\");
    }

    @Test
    void aTokenFileIsReadForEveryLogin() throws IOException {
        Path file = Files.writeString(folder.resolve("token"), "first\r\n");
        SaslMechanism oauth = mechanism(
                "sasl.mechanism=OAUTHBEARER",
                "sasl.oauthbearer.token.endpoint.url=" + file.toUri(),
                "sasl.oauthbearer.extensions=pool=p-1");

        assertThat(opening(oauth)).isEqualTo("n,,\1auth=Bearer first\1pool=p-1\1\1");
        Files.writeString(file, "second");
        assertThat(opening(oauth)).contains("Bearer second");
    }

    @Test
    void aMechanismNamedByClassIsConfigured() {
        assertThat(mechanism("sasl.mechanism.class=" + Named.class.getName(), "own.name=MINE")
                        .name())
                .isEqualTo("MINE");
    }

    /** A user's mechanism. */
    public static final class Named implements SaslMechanism {
        private String name;

        @Override
        public void configure(Map<String, ?> configs) {
            name = (String) configs.get("own.name");
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public SaslClient newClient(String host) throws IOException {
            throw new IOException("not needed");
        }
    }

    static Settings settings(String... pairs) {
        Map<String, Object> given = new HashMap<>(Map.of("bootstrap.servers", "broker.test:9092"));
        for (String pair : pairs) {
            int equals = pair.indexOf('=');
            given.put(pair.substring(0, equals), pair.substring(equals + 1));
        }
        return Settings.parse(given);
    }

    private static SaslMechanism mechanism(String... pairs) {
        return Mechanisms.of(settings(pairs));
    }

    private static String opening(SaslMechanism mechanism) throws IOException {
        return new String(mechanism.newClient("broker.test").evaluateChallenge(new byte[0]), UTF_8);
    }
}
