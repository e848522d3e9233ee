package io.sluice.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.broker.Api;
import io.sluice.broker.MiniBroker;
import io.sluice.producer.Delivery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** When {@code send} waits, and what it has done by the time it returns. Apache's producer runs the same stories. */
class SendWaitsTest extends BrokerFixture {
    enum Client {
        APACHE,
        SLUICE
    }

    /** A label of over 63 characters cannot be put into a DNS query, so none is sent. */
    private static final String UNRESOLVABLE = "x".repeat(64) + ".invalid:9092";

    private static final long FOR_EVER = Long.MAX_VALUE;

    private final List<Producer<?, ?>> opened = new ArrayList<>();

    @AfterEach
    void closeProducers() {
        opened.forEach(producer -> producer.close(Duration.ZERO));
    }

    /** Connect acknowledges to its source in order, so no later record may overtake one for a missing topic. */
    @ParameterizedTest
    @EnumSource
    void aThreadStopsAtAMissingTopicUntilItIsMade(Client client) throws Exception {
        var producer = open(client, "max.block.ms", FOR_EVER);
        var task = inBackground(() -> {
            producer.send(new ProducerRecord<>("late", "first"));
            return producer.send(order("second"));
        });
        awaitMoreLookups();
        assertThat(task).isNotDone();
        assertThat(broker.values("orders")).isEmpty();

        broker.createTopic("late", 1);

        task.get().get();
        producer.flush();
        assertThat(broker.values("late")).containsExactly("first");
    }

    @ParameterizedTest
    @EnumSource
    void aThreadStopsAtAMissingPartitionUntilItIsAdded(Client client) throws Exception {
        var producer = open(client, "max.block.ms", FOR_EVER);
        producer.send(order("known")).get();
        var task = inBackground(() -> producer.send(new ProducerRecord<>("orders", 2, null, "mirrored")));
        awaitMoreLookups();
        assertThat(task).isNotDone();

        broker.growTopic("orders", 3);

        assertThat(task.get().get().partition()).isEqualTo(2);
    }

    /** {@code KafkaTemplate.send} throws only for a future that has failed by then. */
    @ParameterizedTest
    @EnumSource
    void theFutureHasFailedAndTheCallbackHasRunWhenSendReturns(Client client) {
        var producer = open(client, "max.block.ms", 200);
        for (var record : List.of(
                new ProducerRecord<String, String>("missing", "v"),
                new ProducerRecord<String, String>("orders", 7, null, "v"))) {
            List<Thread> calledBackOn = new ArrayList<>();

            Future<?> future = producer.send(record, (metadata, failure) -> calledBackOn.add(Thread.currentThread()));

            assertThat(future).isDone();
            assertThat(failureOf(future)).isExactlyInstanceOf(TimeoutException.class);
            assertThat(calledBackOn).containsExactly(Thread.currentThread());
            record.headers().add("still", null); // Spring's retries add headers to a record that failed so
        }
    }

    /** A logging appender writes such lines to its fallback, and must not hold up the JVM's exit. */
    @ParameterizedTest
    @EnumSource
    void withNoTimeToWaitRecordsFailUntilMetadataHasCome(Client client) throws Exception {
        var producer = open(client, "max.block.ms", 0);
        var held = broker.onEvery(Api.METADATA).hold();

        Future<?> first = producer.send(order("early"));
        assertThat(first).isDone();
        assertThat(failureOf(first)).isExactlyInstanceOf(TimeoutException.class);
        producer.flush();

        held.clear();
        await(() -> !producer.send(order("later")).isDone());
        producer.flush();
        assertThat(broker.values("orders")).isNotEmpty().containsOnly("later");
    }

    @ParameterizedTest
    @EnumSource
    void sendWaitsAgainOnceItsTopicIsKnownToBeDeleted(Client client) throws Exception {
        var producer = open(client, "max.block.ms", 0);
        await(() -> !producer.send(order("before")).isDone());
        producer.flush();

        broker.deleteTopic("orders");

        await(() -> producer.send(order("after")).isDone());
        assertThat(failureOf(producer.send(order("after")))).isExactlyInstanceOf(TimeoutException.class);
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedLoginEndsTheWait(Client client) {
        if (client == Client.APACHE) ApacheLogins.assumeTheyRunOnThisJdk();
        broker.close();
        broker = MiniBroker.builder().sasl("PLAIN").user("ann", "secret").start();
        var producer = open(
                client,
                "max.block.ms",
                FOR_EVER,
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"ann\" password=\"wrong\";");

        Future<?> future = producer.send(order("v"));

        assertThat(future).isDone();
        assertThat(failureOf(future)).isExactlyInstanceOf(SaslAuthenticationException.class);
    }

    @ParameterizedTest
    @EnumSource
    void askingAgainForARefusedTopicShowsThatAnotherIsForbiddenNow(Client client) throws Exception {
        broker.createTopic("audit", 1);
        broker.denyTopic("ANONYMOUS", "audit");
        var producer = open(client);
        producer.send(order("allowed")).get();
        assertThat(producer.send(new ProducerRecord<>("audit", "refused"))).isDone();

        broker.denyTopic("ANONYMOUS", "orders");
        broker.allowTopic("ANONYMOUS", "audit");
        await(() -> !producer.send(new ProducerRecord<>("audit", "allowed")).isDone());
        producer.flush();
        long requests = broker.requestCount(Api.PRODUCE);
        Future<?> refused = producer.send(order("refused"));

        assertThat(refused).isDone();
        assertThat(failureOf(refused)).isExactlyInstanceOf(TopicAuthorizationException.class);
        assertThat(broker.requestCount(Api.PRODUCE)).isEqualTo(requests);
    }

    /** The records of the id's former owner arrive meanwhile, and Apache's fencing tests depend on that. */
    @ParameterizedTest
    @EnumSource
    void theFirstInitTransactionsTakesOneBackoff(Client client) {
        try (var first = open(client, "transactional.id", "warm-up")) {
            first.initTransactions(); // so that loading classes cannot pass for the pause
        }
        var producer = open(client, "transactional.id", "till");
        long startNanos = System.nanoTime();

        producer.initTransactions();

        assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThanOrEqualTo(Duration.ofMillis(100));
    }

    @ParameterizedTest
    @EnumSource
    void closingOrAnInterruptEndsTheWaitWithAnExceptionAndNoCallback(Client client) {
        var producer = open(client, "max.block.ms", FOR_EVER);
        List<Exception> calledBack = new ArrayList<>();
        Supplier<Future<?>> send =
                () -> producer.send(new ProducerRecord<>("missing", "v"), (metadata, e) -> calledBack.add(e));

        Thread.currentThread().interrupt();
        assertThatThrownBy(send::get).isInstanceOf(InterruptException.class);
        assertThat(Thread.interrupted()).isTrue();

        var task = inBackground(send);
        awaitMoreLookups();
        producer.close();
        assertThat(failureOf(task)).isExactlyInstanceOf(KafkaException.class);
        assertThat(calledBack).isEmpty();
    }

    /** Streams sends a record that was refused to its dead-letter topic from the callback. */
    @ParameterizedTest
    @EnumSource
    void theCallbackOfARefusedRecordMayWait(Client client) {
        broker.createTopic("dead-letters", 1);
        var producer = open(client, "max.request.size", 1000);

        var refused = producer.send(order("x".repeat(2000)), (metadata, failure) -> {
            producer.send(new ProducerRecord<>("dead-letters", "too large"));
            producer.flush();
        });

        assertThat(failureOf(refused)).isInstanceOf(RecordTooLargeException.class);
        assertThat(broker.values("dead-letters")).containsExactly("too large");
    }

    @ParameterizedTest
    @EnumSource
    void sendThrowsWhatTheCallbackOfARefusedRecordThrows(Client client) throws Exception {
        var producer = open(client, "max.request.size", 1000);
        Callback throwing = (metadata, failure) -> {
            throw new UnsupportedOperationException("from the callback");
        };

        assertThatThrownBy(() -> producer.send(order("x".repeat(2000)), throwing))
                .hasMessage("from the callback");
        assertThat(producer.send(order("small"), throwing).get().offset()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void theConstructorThrowsIfNoBootstrapNameResolves(Client client) throws Exception {
        assertThatThrownBy(() -> open(client, "bootstrap.servers", UNRESOLVABLE))
                .satisfies(thrown -> assertThat(ApacheErrors.find(ConfigException.class, thrown))
                        .isPresent());

        var producer = open(client, "bootstrap.servers", UNRESOLVABLE + "," + broker.bootstrapServers());
        assertThat(producer.send(order("one is enough")).get().offset()).isZero();
    }

    @Test
    void namesCanBeLeftToResolveLater() {
        var producer =
                producer("bootstrap.servers", UNRESOLVABLE, "bootstrap.resolve.timeout.ms", 1, "max.block.ms", 50);

        assertThat(SluiceProducer.deliveryOf(failureOf(producer.send(order("v")))))
                .contains(Delivery.NOT_WRITTEN);
    }

    @Test
    void trySendAndSendPacedAndACallbackDoNotWaitForATopic() throws Exception {
        var producer = producer("max.block.ms", FOR_EVER);
        var fromCallback = new CompletableFuture<Future<RecordMetadata>>();

        var tried = producer.trySend(new ProducerRecord<>("late", "tried"));
        producer.sendPaced(new ProducerRecord<>("late", "paced"), (metadata, failure) -> {})
                .get();
        producer.send(
                order("v"),
                (metadata, failure) ->
                        fromCallback.complete(producer.send(new ProducerRecord<>("late", "called back"))));
        assertThat(fromCallback.get()).isNotDone();
        assertThat(tried).isNotDone();

        broker.createTopic("late", 1);
        producer.flush();
        assertThat(broker.values("late")).containsExactly("tried", "paced", "called back");
    }

    /** Spring commits the offset of a record that a listener forwards unless the future has failed by then. */
    @ParameterizedTest
    @EnumSource
    void aKnownTopicFailsInSendOnceEveryBrokerIsLost(Client client) throws Exception {
        assumeTrue(ProducerConfig.configNames().contains("metadata.recovery.strategy"));
        var producer = open(client, "max.block.ms", 1_000, "metadata.recovery.strategy", "rebootstrap");
        producer.send(order("before")).get();

        broker.node(0).stop();

        // A record that comes before the client has noticed is buffered.
        Future<?> sent = producer.send(order("during"));
        for (; !sent.isDone(); sent = producer.send(order("during"))) Thread.sleep(10);
        assertThat(failureOf(sent)).isInstanceOf(TimeoutException.class);
        assertThat(producer.send(order("refused"))).isDone();
        broker.node(0).start();
        do {
            sent = producer.send(order("after"));
        } while (catchThrowable(sent::get) != null);
        assertThat(broker.values("orders")).endsWith("after").doesNotContain("refused");
    }

    @Test
    void withoutRebootstrapAKnownTopicIsBufferedThroughAnOutage() throws Exception {
        var producer = open(Client.SLUICE, "max.block.ms", 1_000, "metadata.recovery.strategy", "none");
        producer.send(order("before")).get();
        broker.node(0).stop();
        var first = producer.send(order("first"));
        await(() -> ((SluiceProducer<?, ?>) producer)
                .partitionStatus().stream()
                        .anyMatch(status -> status.lastError().isPresent()));

        var second = producer.send(order("second"));
        broker.node(0).start();

        assertThat(List.of(first.get().offset(), second.get().offset())).containsExactly(1L, 2L);
    }

    private Producer<String, String> open(Client client, Object... pairs) {
        Producer<String, String> producer =
                client == Client.APACHE ? new KafkaProducer<>(settings(pairs)) : new SluiceProducer<>(settings(pairs));
        opened.add(producer);
        return producer;
    }

    private void awaitMoreLookups() {
        long before = broker.requestCount(Api.METADATA);
        await(() -> broker.requestCount(Api.METADATA) >= before + 3);
    }

    private static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }

    private static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.interrupted()).as("the test's time is up").isFalse();
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }
}
