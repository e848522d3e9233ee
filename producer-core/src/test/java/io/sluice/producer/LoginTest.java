package io.sluice.producer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.sluice.broker.Api;
import io.sluice.broker.MiniBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Logging in to the mini-broker, and meeting things that are no broker at all. */
class LoginTest {
    private static final String PASSWORD = "pässword";

    @ParameterizedTest
    @ValueSource(strings = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"})
    void aRefusedPasswordFailsRecordsUntilTheBrokerKnowsIt(String mechanism) {
        try (MiniBroker broker = MiniBroker.builder().user("app", "older").start();
                Producer<String, String> producer = build(loggingIn(broker, mechanism))) {
            broker.createTopic("orders", 1);
            DeliveryException failure = failureOf(producer);
            assertThat(failure.reason()).isEqualTo(Reason.AUTHENTICATION_FAILED);
            assertThat(failure.delivery()).isEqualTo(Delivery.NOT_WRITTEN);

            broker.setPassword("app", PASSWORD);
            boolean acknowledged = false;
            while (!acknowledged) { // a login that began before the change may still fail
                acknowledged = send(producer, "later")
                        .handle((metadata, refusal) -> refusal == null)
                        .join();
            }
            assertThat(broker.values("orders")).containsExactly("later");
        }
    }

    @Test
    void sessionsWithThreeBrokersAreRenewedWhileRecordsFlow() {
        try (MiniBroker broker = MiniBroker.builder()
                .nodes(3)
                .user("app", PASSWORD)
                .sessionLifetime(Duration.ofMillis(1200))
                .start()) {
            broker.createTopic("orders", 3);
            List<String> sent = new ArrayList<>();
            try (Producer<String, String> producer = build(loggingIn(broker, "PLAIN"))) {
                while (broker.requestCount(Api.SASL_HANDSHAKE) - broker.requestCount(Api.API_VERSIONS) < 6) {
                    String value = Integer.toString(sent.size());
                    sent.add(value);
                    for (int partition = 0; partition < 3; partition++) {
                        producer.send(new ProducerRecord<>("orders", partition, "key", value));
                    }
                    if (sent.size() % 20 == 0) producer.flush();
                }
            }

            for (int partition = 0; partition < 3; partition++) {
                assertThat(broker.values("orders", partition)).isEqualTo(sent);
            }
        }
    }

    @Test
    void aRevokedTokenIsReplacedWithoutFailingARecord() {
        Instant expiry = Instant.now().plus(Duration.ofHours(1));
        AtomicInteger issued = new AtomicInteger();
        try (MiniBroker broker = MiniBroker.builder().sasl("OAUTHBEARER").start();
                Producer<String, String> producer =
                        build(withTokens(broker, () -> jwt(issued.incrementAndGet(), expiry)))) {
            broker.createTopic("orders", 1);
            broker.acceptToken(jwt(1, expiry), "app", expiry);
            broker.acceptToken(jwt(2, expiry), "app", expiry);
            send(producer, "first").join();

            broker.acceptToken(jwt(1, expiry), "app", Instant.EPOCH);
            broker.onNext(Api.PRODUCE).disconnect();
            send(producer, "second").join();

            assertThat(issued).hasValue(2);
            assertThat(broker.values("orders")).containsExactly("first", "second");
        }
    }

    @Test
    void aStuckTokenSupplierHoldsUpNeitherDeadlinesNorClose() {
        CompletableFuture<String> never = new CompletableFuture<>();
        try (MiniBroker broker = MiniBroker.builder().sasl("OAUTHBEARER").start();
                Producer<String, String> producer = build(impatient(withTokens(broker, never::join)))) {
            assertThat(failureOf(producer).reason()).isEqualTo(Reason.TIMED_OUT);
        } finally {
            never.complete("late");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "HTTP/1.1 400 Bad Request, speaks HTTP",
        "SSH-2.0-server, probably not a Kafka broker",
        "ÿÿÿÿ, probably not a Kafka broker"
    })
    void anAbsurdLengthIsBlamedOnItsLikelyCause(String greeting, String cause) throws IOException {
        try (ServerSocket stranger = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                Producer<String, String> producer =
                        build(impatient(KafkaProducer.builder("127.0.0.1:" + stranger.getLocalPort())))) {
            new Thread(() -> greetEveryone(stranger, greeting)).start();

            String message = "";
            while (!message.contains(cause)) { // on a busy machine a record may expire before the first answer
                message = failureOf(producer).getMessage();
            }
            assertThat(message).contains("127.0.0.1:" + stranger.getLocalPort());
        }
    }

    private static void greetEveryone(ServerSocket server, String greeting) {
        while (!server.isClosed()) {
            try (Socket client = server.accept()) {
                client.getOutputStream().write(greeting.getBytes(ISO_8859_1));
                client.getInputStream().readAllBytes();
            } catch (IOException ignored) {
                // The producer hung up, or the test is over.
            }
        }
    }

    private static String jwt(int serial, Instant expiry) {
        String claims = "{\"jti\":%d,\"exp\":%d}".formatted(serial, expiry.getEpochSecond());
        return "e30." + Base64.getUrlEncoder().withoutPadding().encodeToString(claims.getBytes(UTF_8)) + ".";
    }

    private static ProducerBuilder loggingIn(MiniBroker broker, String mechanism) {
        return KafkaProducer.builder(broker.bootstrapServers())
                .set("security.protocol", "SASL_PLAINTEXT")
                .set("sasl.mechanism", mechanism)
                .set("sasl.username", "app")
                .set("sasl.password", PASSWORD);
    }

    private static ProducerBuilder withTokens(MiniBroker broker, Supplier<String> tokens) {
        return KafkaProducer.builder(broker.bootstrapServers())
                .set("security.protocol", "SASL_PLAINTEXT")
                .oauthTokenSupplier(tokens);
    }

    private static ProducerBuilder impatient(ProducerBuilder builder) {
        return builder.set("request.timeout.ms", 400).deliveryTimeout(Duration.ofMillis(500));
    }

    private static Producer<String, String> build(ProducerBuilder builder) {
        return builder.build(new StringSerializer(), new StringSerializer());
    }

    private static CompletableFuture<RecordMetadata> send(Producer<String, String> producer, String value) {
        return producer.send(new ProducerRecord<>("orders", value));
    }

    private static DeliveryException failureOf(Producer<String, String> producer) {
        return (DeliveryException) assertThrows(CompletionException.class, send(producer, "lost")::join)
                .getCause();
    }
}
