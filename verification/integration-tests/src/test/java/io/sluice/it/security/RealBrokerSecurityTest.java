package io.sluice.it.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.sluice.it.security.Setups.Setup;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerConfig;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.SaslMechanism;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ConnectionListener;
import io.sluice.producer.internal.connection.Connector;
import io.sluice.producer.internal.network.Offload;
import io.sluice.producer.internal.network.Resolver;
import io.sluice.producer.internal.network.SocketNetwork;
import io.sluice.protocol.internal.sasl.Scram;
import io.sluice.protocol.internal.sasl.ScramClient;
import io.sluice.realkafka.internal.Await;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Properties;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.security.sasl.SaslClient;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every protocol, mechanism and common mistake, against one real broker. */
class RealBrokerSecurityTest {
    @TempDir
    static Path folder;

    private static SecureCluster cluster;
    private static Setups setups;
    private static String topic;

    @BeforeAll
    static void start() throws Exception {
        cluster = new SecureCluster(folder);
        setups = new Setups(cluster);
        topic = cluster.kafka.topics().fresh("secure", 1);
    }

    @AfterAll
    static void stop() throws Exception {
        cluster.close();
    }

    static List<Setup> working() throws Exception {
        return setups.working();
    }

    static List<Setup> mistaken() {
        return setups.mistaken();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("working")
    void aRecordArrives(Setup setup) {
        assertArrives(setup.settings());
    }

    /** A record that waited for the mistake to heal would end as {@code TIMED_OUT} instead. */
    @ParameterizedTest(name = "{0}")
    @MethodSource("mistaken")
    void aMistakeFailsTheRecordAtOnceAndIsNamed(Setup setup) {
        DeliveryException failure = failureOf(setup.settings(), topic);

        assertThat(failure)
                .hasMessageContainingAll(setup.cause(), setup.settings().getProperty("bootstrap.servers"));
        assertThat(failure.reason()).isNotEqualTo(Reason.TIMED_OUT);
        assertThat(failure.delivery()).isEqualTo(Delivery.NOT_WRITTEN);
    }

    @Test
    void aDeniedTopicIsNamed() {
        String denied = cluster.deniedTopic();
        DeliveryException failure = failureOf(setups.at("LOGIN", "SASL_PLAINTEXT", setups.login("PLAIN")), denied);

        assertThat(failure).hasMessageContaining(denied);
        assertThat(failure.reason()).isEqualTo(Reason.NOT_AUTHORIZED);
        assertThat(failure.delivery()).isEqualTo(Delivery.NOT_WRITTEN);
    }

    @Test
    void aContextAndATokenSupplierCanBeHandedIn() throws Exception {
        AtomicInteger calls = new AtomicInteger();
        Supplier<String> tokens = () -> {
            if (calls.getAndIncrement() == 0) throw new IllegalStateException("not yet");
            return TokenServer.token(3600);
        };
        Properties settings = setups.at("BOTH", "SASL_SSL");
        settings.put("ssl.context", setups.client().context(cluster.authority));
        settings.put("sasl.oauthbearer.token.supplier", tokens);

        assertArrives(settings);
        assertThat(calls).hasValue(2);
    }

    /** Versions are asked once, before the login, so the answer must already hold the cluster's features. */
    @Test
    void featuresAreKnownOnASaslListener() {
        Settings settings = Settings.parse(Settings.toMap(setups.at("LOGIN", "SASL_PLAINTEXT", setups.login("PLAIN"))));
        Queue<LongConsumer> posted = new ArrayDeque<>();
        Offload inline = new Offload(Runnable::run, posted::add);
        try (SocketNetwork network = new SocketNetwork(settings, inline);
                Connector connector = new Connector(settings, network, Resolver.system(), inline, new Random(1))) {
            InetSocketAddress address = settings.bootstrapAddresses().get(0);
            BrokerConnection connection =
                    connector.newConnection(-1, address.getHostString(), address.getPort(), new ConnectionListener() {
                        @Override
                        public void onFailed(ConnectionFailure failure, long nowNanos) {
                            throw failure;
                        }
                    });
            connection.connect(0);
            Await.until("the connection is ready", () -> {
                while (!posted.isEmpty()) posted.remove().accept(0);
                network.await(0);
                network.deliver(0);
                return connection.canSend(0);
            });

            assertThat(connection.featureLevel("transaction.version")).isEqualTo((short) 2);
        }
    }

    @Test
    void anOutageOfTheTokenEndpointIsWaitedOut() {
        cluster.tokens.outagesLeft.set(2);

        assertArrives(setups.at("LOGIN", "SASL_PLAINTEXT", setups.login("OAUTHBEARER")));
        assertThat(cluster.tokens.outagesLeft).hasValue(0);
    }

    @Test
    void aFileAsWindowsSavesItLogsIn() throws Exception {
        String text =
                """
                \uFEFFbootstrap.servers = SASL_PLAINTEXT://%s,
                security.protocol=SASL_PLAINTEXT
                sasl.mechanism=PLAIN

                sasl.jaas.config=%splain.PlainLoginModule required \\
                    username='app' \\
                    password="%s";
                group.id=readers
                """.formatted(cluster.kafka.bootstrapServers("LOGIN"), SecureCluster.MODULES, SecureCluster.PASSWORD);

        assertArrives(ProducerConfig.load(
                Files.writeString(folder.resolve("windows.properties"), text.replace("\n", "  \r\n"))));
    }

    @Test
    void sessionsAreRenewedUnderLoad() {
        AtomicInteger logins = new AtomicInteger();
        Properties settings = setups.trusting("RENEWING", "SASL_SSL");
        settings.put("sasl.mechanism.class", new SaslMechanism() {
            @Override
            public String name() {
                return Scram.SHA_256.mechanism();
            }

            @Override
            public SaslClient newClient(String host) {
                logins.incrementAndGet();
                return new ScramClient(Scram.SHA_256, "app", SecureCluster.SCRAM_PASSWORD, false);
            }
        });

        assertNothingLostOrReordered(settings, logins::get, 3);
    }

    @Test
    void tokensAreRenewedUnderLoad() {
        Properties settings = setups.trusting("BOTH", "SASL_SSL", setups.oauth(TokenServer.CLIENT_SECRET, 3));
        int before = cluster.tokens.issued.get();

        assertNothingLostOrReordered(settings, () -> cluster.tokens.issued.get() - before, 1);
    }

    @Test
    void noSecretIsLoggedThrownOrPrinted() throws Exception {
        List<Setup> all = new ArrayList<>(working());
        all.addAll(mistaken());
        List<String> arguments = new ArrayList<>(List.of(topic));
        for (Setup setup : all) {
            Path file = folder.resolve(arguments.size() + ".properties");
            try (OutputStream out = Files.newOutputStream(file)) {
                setup.settings().store(out, null);
            }
            arguments.add(file.toString());
        }
        String output = Talkative.run(cluster.kerberosOption(), folder, arguments);

        assertThat(output)
                .contains("DEBUG")
                .contains(mistaken().stream().map(Setup::cause).toList());
        assertThat(output.lines().filter(line -> line.startsWith(Talkative.DONE)))
                .hasSameSizeAs(all);
        assertThat(output)
                .doesNotContain(
                        "s3cret",
                        TokenServer.TOKEN_PREFIX,
                        Base64.getEncoder().encodeToString(("app:" + TokenServer.CLIENT_SECRET).getBytes(UTF_8)),
                        setups.client().keyPem().lines().toList().get(1));
    }

    /** Sends until there have been this many more logins than connections, which only renewals explain. */
    private static void assertNothingLostOrReordered(Properties settings, IntSupplier logins, int renewals) {
        String loaded = cluster.kafka.topics().fresh("renewed", 1);
        settings.put("batch.size", "512");
        List<CompletableFuture<RecordMetadata>> sent = new ArrayList<>();
        try (Producer<String, String> producer = producer(settings)) {
            Await.until("the session has been renewed", () -> {
                for (int i = 0; i < 400; i++) {
                    sent.add(producer.send(new ProducerRecord<>(loaded, Integer.toString(sent.size()))));
                }
                Await.result(sent.get(Math.max(0, sent.size() - 1200)));
                return logins.getAsInt() - connectionsOpened(producer) >= renewals + 1;
            });
        }

        List<Integer> expected = IntStream.range(0, sent.size()).boxed().toList();
        assertThat(sent.stream().map(future -> (int) future.join().offset()).toList())
                .isEqualTo(expected);
        assertThat(cluster.kafka.topics().read(loaded).stream()
                        .map(record -> Integer.valueOf(new String(record.value(), UTF_8)))
                        .toList())
                .isEqualTo(expected);
    }

    private static int connectionsOpened(Producer<?, ?> producer) {
        return producer.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().name().equals("connection-creation-total"))
                .mapToInt(metric -> ((Number) metric.getValue().metricValue()).intValue())
                .max()
                .orElseThrow();
    }

    private static void assertArrives(Properties settings) {
        try (Producer<String, String> producer = producer(settings)) {
            long offset = Await.result(producer.send(new ProducerRecord<>(topic, "hello")))
                    .offset();

            assertThat(cluster.kafka.topics().endOffsets(topic).values()).containsExactly(offset + 1);
        }
    }

    private static DeliveryException failureOf(Properties settings, String destination) {
        Producer<String, String> producer = producer(settings);
        try {
            CompletableFuture<RecordMetadata> sent = producer.send(new ProducerRecord<>(destination, "hello"));
            return (DeliveryException)
                    assertThrows(CompletionException.class, sent::join).getCause();
        } finally {
            producer.close(Duration.ZERO);
        }
    }

    private static Producer<String, String> producer(Properties settings) {
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }
}
