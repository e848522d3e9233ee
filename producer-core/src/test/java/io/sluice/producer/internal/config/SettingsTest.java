package io.sluice.producer.internal.config;

import static io.sluice.producer.internal.config.Given.log;
import static io.sluice.producer.internal.config.Given.refusal;
import static io.sluice.producer.internal.config.Given.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.internal.config.TopicSettings.Spooling;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    @Test
    void valuesMeanWhatTheySay() {
        Settings settings = settings(
                "acks=ALL",
                " Compression.Type =Zstd",
                "partitioner.ignore.keys=true ",
                "retries= 7",
                "partitioner.class=");

        assertThat(settings.acks()).isEqualTo((short) -1);
        assertThat(settings.forTopic("t").codec()).isEqualTo(Codec.ZSTD);
        assertThat(settings.get(RoutingSettings.PARTITIONER_IGNORE_KEYS)).isTrue();
        assertThat(settings.get(DeliverySettings.RETRIES)).isEqualTo(7);
        assertThat(settings.isSet(RoutingSettings.PARTITIONER_CLASS)).isFalse();
    }

    @Test
    void propertiesMayHoldObjectsAndDefaults() {
        Properties defaults = new Properties();
        defaults.setProperty("retries", "3");
        Properties properties = new Properties(defaults);
        properties.putAll(Map.of(
                "bootstrap.servers", List.of("a:1", "b:2"), "acks", 1, "linger.ms", 20.0, "enable.idempotence", false));

        Settings settings = Settings.parse(Settings.toMap(properties));

        assertThat(settings.bootstrapAddresses()).hasSize(2);
        assertThat(settings.acks()).isEqualTo((short) 1);
        assertThat(settings.get(DeliverySettings.RETRIES)).isEqualTo(3);
        assertThat(settings.forTopic("t").lingerNanos()).isEqualTo(20_000_000);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a:1,[::1]:2",
                "SASL_SSL://a:1 , SASL_SSL://[::1]:2,",
                " a:1 [::1]:2",
                "SSL://a:1/\n\t[::1]:2",
                "a:1,,[::1]:2,a:1"
            })
    void addressesAreReadAsPeopleWriteThem(String written) {
        assertThat(settings("bootstrap.servers=" + written).bootstrapAddresses())
                .containsExactly(
                        InetSocketAddress.createUnresolved("a", 1), InetSocketAddress.createUnresolved("::1", 2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bootstrap.servers      | localhost       | host:port
            bootstrap.servers      | localhost:70000 | host:port
            bootstrap.servers      | ::1:9092        | [::1]:9092
            bootstrap.servers      | SSL://localhost | host:port
            bootstrap.servers      | SSL://:9092     | host:port
            bootstrap.servers      | []:9092         | host:port
            bootstrap.servers      | [::1]           | host:port
            bootstrap.servers      | a:/             | host:port
            bootstrap.servers      | a:0             | host:port
            bootstrap.servers      | a:1;b:2         | host:port
            bootstrap.servers      | a:1/b           | host:port
            bootstrap.servers      | ,               | host:port
            acks                   | 2               | all, -1, 1 or 0
            linger.ms              | -1              | from 0 up
            linger.ms              | 5ms             | whole number
            batch.size             | 2147483648      | to 2147483647
            enable.idempotence     | yes             | true or false
            compression.type       | brotli          | lz4 or zstd
            compression.gzip.level | 0               | 1 to 9, or -1
            topic.a.batch.size     | big             | whole number
            delivery.timeout.ms    | 0               | above 0
            transactional.id       | ''              | 1 to 32000 bytes
            """)
    void aWrongSettingIsNamedWithItsValueAndWhatIsAllowed(String key, String value, String allowed) {
        assertThat(refusal(key + "=" + value)).contains(key, '"' + value + '"', allowed);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            enable.idempotence=true,       acks=1
            enable.idempotence=true,       retries=0
            transactional.id=t,            acks=0
            transactional.id=t,            enable.idempotence=false
            enable.gapless.guarantee=true, acks=1
            key.partitions=4,              partitioner.ignore.keys=true
            partitioner.rack.aware=true,   client.rack=
            compression.type=lz4,          compression.codec=gzip
            topic.a.linger.ms=60000,       delivery.timeout.ms=60000
            request.timeout.ms=5001,       message.timeout.ms=5000
            enable.idempotence=true,       max.in.flight=6
            transactional.id=t,            max.in.flight=6
            """)
    void aConflictNamesBothSettings(String one, String other) {
        assertThat(refusal(one, other)).contains(one.split("=")[0], other.split("=")[0]);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            message.timeout.ms=5000                           | 5      | 4995   | 5000
            delivery.timeout.ms=30000                         | 5      | 29995  | 30000
            delivery.timeout.ms=4                             | 2      | 1000   | 4
            delivery.timeout.ms=9000 request.timeout.ms=9000  | 0      | 9000   | 9000
            delivery.timeout.ms=9000 linger.ms=2000           | 2000   | 7000   | 9000
            topic.t.delivery.timeout.ms=2000                  | 5      | 30000  | 2000
            request.timeout.ms=200000                         | 5      | 200000 | 200005
            """)
    void anUnsetTimeGivesWayToASetOne(String given, long linger, int request, long delivery) {
        Settings settings = settings(given.split(" "));

        assertThat(settings.forTopic("t").lingerNanos()).isEqualTo(linger * 1_000_000);
        assertThat(settings.get(DeliverySettings.REQUEST_TIMEOUT_MS)).isEqualTo(request);
        assertThat(settings.forTopic("t").deliveryTimeoutNanos()).isEqualTo(delivery * 1_000_000);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            retry.backoff.max.ms=20,                    retry.backoff.ms,                       20
            retry.backoff.ms=5000,                      retry.backoff.ms,                       1000
            reconnect.backoff.ms=10,                    reconnect.backoff.max.ms,               10
            reconnect.backoff.ms=5000,                  reconnect.backoff.max.ms,               5000
            reconnect.backoff.max.ms=20,                reconnect.backoff.ms,                   20
            socket.connection.setup.timeout.max.ms=900, socket.connection.setup.timeout.ms,     900
            socket.connection.setup.timeout.ms=45000,   socket.connection.setup.timeout.max.ms, 45000
            sasl.login.retry.backoff.ms=20000,          sasl.login.retry.backoff.max.ms,        20000
            metrics.num.samples=1000,                   metrics.sample.window.ms,               300000
            """)
    void settingsThatBoundOneAnotherAreFitted(String given, String name, long inForce) {
        assertThat(settings(given).get(SettingTable.find(name))).isEqualTo(inForce);
    }

    @Test
    void aRetryPauseThatIsCutShortIsLogged() {
        assertThat(log("retry.backoff.ms=5000")).singleElement().asString().contains("WARN", "retry.backoff.max.ms");
        assertThat(log("retry.backoff.max.ms=20")).isEmpty();
    }

    @Test
    void anAddressIsRequired() {
        assertThatThrownBy(() -> Settings.parse(Map.of())).hasMessageContaining("bootstrap.servers is not set");
    }

    @ParameterizedTest
    @ValueSource(strings = {"acks=1", "acks=0", "retries=0", "enable.idempotence=false", "max.in.flight=9"})
    void turningIdempotenceOffIsLoggedOnce(String cause) {
        assertThat(settings(cause, "max.in.flight.requests.per.connection=9").idempotent())
                .isFalse();
        assertThat(log(cause)).singleElement().asString().contains("WARN", "Idempotence is off", cause);
    }

    @ParameterizedTest
    @CsvSource({
        "linger.sm,linger.ms",
        "ack,acks",
        "COMPRESSION_TYPE,compression.type",
        "enable.idempotency,enable.idempotence",
        "sasl.pasword,sasl.password",
        "topic.a.b.linger.m,topic.a.b.linger.ms"
    })
    void aMisspeltKeyGetsTheNearestRealOne(String typed, String meant) {
        assertThat(log(typed + "=hunter2"))
                .singleElement()
                .asString()
                .contains("WARN", typed, "Did you mean " + meant + "?")
                .doesNotContain("hunter2");
    }

    @Test
    void keysOfConsumersAndRegistriesPassQuietly() {
        Set<String> keys = new HashSet<>(org.apache.kafka.clients.consumer.ConsumerConfig.configNames());
        keys.removeAll(org.apache.kafka.clients.producer.ProducerConfig.configNames());
        keys.remove("allow.auto.create.topics");
        keys.addAll(List.of(
                "schema.registry.url",
                "basic.auth.user.info",
                "value.subject.name.strategy",
                "sluice.interceptor.header"));

        assertThat(log(keys.stream().map(key -> key + "=x").toArray(String[]::new)))
                .isEmpty();
    }

    @Test
    void theKeysOfAConnectWorkerShareOneLine() {
        assertThat(log("plugin.path=x", "listeners=x", "offset.storage.topic=x"))
                .singleElement()
                .asString()
                .contains("INFO", "[offset.storage.topic, plugin.path]");
    }

    @Test
    void secretsAreNeverShown() {
        Map<String, Object> wrongType = Given.map();
        wrongType.put("ssl.key.password", List.of("hunter2"));

        assertThatThrownBy(() -> Settings.parse(wrongType))
                .hasMessageContaining("ssl.key.password")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
        assertThat(refusal("bootstrap.servers=me:hunter2@kafka:9092")).doesNotContain("hunter2");
        assertThat(settings("ssl.key.password=hunter2").toString()).doesNotContain("hunter2");
        assertThat(log("MIIEvQIBADANhunter2=")).singleElement().asString().doesNotContain("hunter2");
    }

    @Test
    void aValueCannotForgeALineInAMessage() {
        assertThat(refusal("acks=a\nb\u00a0")).contains("a\\u000ab\\u00a0");
    }

    @Test
    void librdkafkasSpellingsAreUnderstood() {
        Settings settings = Settings.parse(Map.of(
                "metadata.broker.list",
                "a:1",
                "queue.buffering.max.ms",
                "9",
                "compression.codec",
                "gzip",
                "request.required.acks",
                "-1",
                "acks",
                "all"));

        assertThat(settings.originals()).containsEntry("bootstrap.servers", "a:1");
        assertThat(settings.forTopic("t"))
                .isEqualTo(new TopicSettings(
                        262_144, 9_000_000, false, Codec.GZIP, -1, 120_000_000_000L, 0, Spooling.BY_DEFAULT));
    }

    @Test
    void aTopicOverridesSomeSettingsAndInheritsTheRest() {
        Settings settings = settings(
                "compression.zstd.level=7",
                "batch.size=100",
                "topic.eu.batch.size.compression.type=zstd",
                "topic.eu.batch.size.linger.ms=200000",
                "topic.eu.batch.size.key.partitions=3");

        assertThat(settings.forTopic("eu.batch.size"))
                .isEqualTo(new TopicSettings(
                        100, 200_000_000_000L, false, Codec.ZSTD, 7, 230_000_000_000L, 3, Spooling.BY_DEFAULT));
        assertThat(settings.forTopic("eu"))
                .isEqualTo(new TopicSettings(
                        100, 5_000_000, true, Codec.NONE, 0, 120_000_000_000L, 0, Spooling.BY_DEFAULT))
                .isSameAs(settings.forTopic("us"));
    }

    @Test
    void impossibleOverridesAreRefused() {
        assertThat(refusal("topic.orders.acks=1")).contains("acks cannot be set for one topic", "linger.ms");
        assertThat(refusal("topic.orders*.linger.ms=1")).contains("topic.orders*.linger.ms", "letters");
    }

    @Test
    void endlessDurationsCanBeAddedWithoutOverflow() {
        Settings settings =
                settings("linger.ms=" + Long.MAX_VALUE, "max.block.ms=" + Long.MAX_VALUE, "connections.max.idle.ms=-1");

        assertThat(List.of(
                        settings.forTopic("t").lingerNanos(),
                        settings.forTopic("t").deliveryTimeoutNanos(),
                        settings.nanos(BatchSettings.MAX_BLOCK_MS),
                        settings.nanos(ConnectionSettings.CONNECTIONS_MAX_IDLE_MS)))
                .allSatisfy(nanos -> assertThat(nanos).isBetween(TimeUnit.DAYS.toNanos(3_650), Long.MAX_VALUE / 8));
        assertThat(settings("delivery.timeout.ms=2147483647", "request.timeout.ms=2147483647")
                        .forTopic("t")
                        .deliveryTimeoutNanos())
                .isEqualTo(2_147_483_647_000_000L);
    }

    @Test
    void requestsAreFilledToWhatEventHubsTakesUnlessTheirSizeIsSet() {
        Settings longIds = settings("transactional.id=" + "t".repeat(5_000));

        assertThat(BatchSettings.requestFillBytes(settings())).isBetween(1_046_000, 1_046_528 - 40);
        assertThat(BatchSettings.requestFillBytes(longIds)).isLessThan(1_046_528 - 10_000);
        assertThat(longIds.get(BatchSettings.MAX_REQUEST_SIZE)).isEqualTo(1_048_576);
        assertThat(BatchSettings.requestFillBytes(settings("max.request.size=1048576")))
                .isEqualTo(1_048_576);
    }

    @Test
    void eachProducerGetsAClientId() {
        assertThat(settings().clientId())
                .matches("producer-\\d+")
                .isNotEqualTo(settings().clientId());
        assertThat(settings("transactional.id=pay").clientId()).isEqualTo("producer-pay");
        assertThat(settings("client.id=mine").clientId()).isEqualTo("mine");
    }
}
