package io.sluice.cli.internal.check;

import static io.sluice.cli.internal.check.Checks.check;
import static io.sluice.cli.internal.check.Checks.finding;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.MiniBroker;
import io.sluice.broker.MiniBrokerBuilder;
import io.sluice.cli.internal.Run;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterCheckTest {
    private static final String PASSWORD = "changeit";

    @TempDir
    static Path folder;

    private static Path store;
    private static SSLContext tls;

    private final List<AutoCloseable> opened = new ArrayList<>();

    @BeforeAll
    static void makeCertificate() throws Exception {
        store = folder.resolve("broker.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-J-XX:TieredStopAtLevel=1",
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=broker",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        PASSWORD)
                .redirectErrorStream(true)
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : opened) each.close();
    }

    private MiniBroker start(MiniBrokerBuilder builder) {
        MiniBroker broker = builder.start();
        opened.add(broker);
        return broker;
    }

    /** A port that is ours, and where nothing listens. */
    private String deadAddress() throws IOException {
        Socket socket = new Socket();
        opened.add(socket);
        socket.bind(new InetSocketAddress("127.0.0.1", 0));
        return "127.0.0.1:" + socket.getLocalPort();
    }

    private static String[] trusting(String protocol, String... more) {
        return Stream.concat(
                        Stream.of(
                                "security.protocol=" + protocol,
                                "ssl.truststore.location=" + store,
                                "ssl.truststore.password=" + PASSWORD),
                        Stream.of(more))
                .flatMap(setting -> Stream.of("-X", setting))
                .toArray(String[]::new);
    }

    @Test
    void unknownHost() {
        assertThat(finding(check("broker.invalid:9092"), 1, "FAIL DNS")).contains("broker.invalid", "spelling");
    }

    @Test
    void closedPort() throws IOException {
        Run run = check(deadAddress());

        assertThat(finding(run, 1, "FAIL TCP")).contains("refused", "check the port");
        assertThat(run.out()).startsWith("ok    DNS").doesNotContain("versions");
    }

    @Test
    void oneDeadBootstrapAddressIsOnlyAWarning() throws IOException {
        String dead = deadAddress();
        String both = dead + "," + start(MiniBroker.builder()).bootstrapServers();

        assertThat(finding(check(both), 0, "WARN bootstrap")).contains(dead);
        check(both, "--strict").expect(1);
    }

    @Test
    void tlsFaults() {
        MiniBroker secure = start(MiniBroker.builder().tls(tls));

        assertThat(finding(check(secure.bootstrapServers()), 1, "FAIL TLS")).contains("expects TLS");
        assertThat(finding(check(secure.bootstrapServers(), "-X", "security.protocol=SSL"), 1, "FAIL TLS"))
                .contains("not trusted");
        assertThat(finding(check("localhost:" + secure.node(0).port(), trusting("SSL")), 1, "FAIL TLS"))
                .contains("not for this host name");
        assertThat(finding(check(start(MiniBroker.builder()).bootstrapServers(), trusting("SSL")), 1, "FAIL TLS"))
                .contains("plaintext");
    }

    @Test
    void saslFaultsAndThenSuccess() {
        String address = start(
                        MiniBroker.builder().tls(tls).user("app", "right").sasl("PLAIN"))
                .bootstrapServers();

        assertThat(finding(check(address, trusting("SSL")), 1, "FAIL SASL")).contains("SASL_SSL");
        assertThat(finding(
                        check(
                                address,
                                trusting(
                                        "SASL_SSL",
                                        "sasl.mechanism=SCRAM-SHA-256",
                                        "sasl.username=app",
                                        "sasl.password=right")),
                        1,
                        "FAIL SASL"))
                .contains("PLAIN");
        assertThat(finding(
                        check(
                                address,
                                trusting(
                                        "SASL_SSL",
                                        "sasl.mechanism=PLAIN",
                                        "sasl.username=app",
                                        "sasl.password=hunter2")),
                        1,
                        "FAIL SASL"))
                .contains("Cannot log in")
                .doesNotContain("hunter2");
        assertThat(check(
                                address,
                                trusting(
                                        "SASL_SSL", "sasl.mechanism=PLAIN", "sasl.username=app", "sasl.password=right"))
                        .expect(0)
                        .out())
                .containsSubsequence(
                        "ok    DNS",
                        "ok    TCP",
                        "ok    TLS",
                        "ok    SASL",
                        "ok    versions",
                        "ok    advertised",
                        "No problem found");
    }

    @Test
    void somethingThatDoesNotAnswerAsKafka() {
        MiniBroker broker = start(MiniBroker.builder());
        broker.onEvery(Api.API_VERSIONS).disconnect();

        assertThat(finding(check(broker.bootstrapServers()), 1, "FAIL versions"))
                .contains("No Kafka broker answered");
    }

    @Test
    void aBrokerThatIsTooOld() {
        MiniBroker broker = start(MiniBroker.builder());
        broker.capVersion(Api.METADATA, 3);

        assertThat(finding(check(broker.bootstrapServers(), "-t", "t"), 1, "FAIL versions"))
                .contains("upgrade");
        assertThat(broker.topics()).isEmpty();
    }

    @Test
    void aBrokerThatGreetsButDoesNotServe() {
        MiniBroker broker = start(MiniBroker.builder());
        broker.onEvery(Api.METADATA).disconnect();

        assertThat(finding(check(broker.bootstrapServers()), 1, "FAIL metadata"))
                .contains("Lost the connection");
    }

    @Test
    void anAdvertisedNameThatOnlyTheBrokerKnows() {
        MiniBroker broker = start(MiniBroker.builder().advertisedHost("container.invalid"));

        assertThat(finding(check("127.0.0.1:" + broker.node(0).port()), 1, "FAIL advertised"))
                .contains("broker 0 advertises container.invalid", "advertised.listeners");
    }
}
