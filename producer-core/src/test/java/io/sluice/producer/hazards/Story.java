package io.sluice.producer.hazards;

import static io.sluice.producer.Delivery.NOT_WRITTEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.sluice.broker.BrokerNode;
import io.sluice.broker.MiniBroker;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.PartitionStatus;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerProbe;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.internal.network.Resolver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** A mini-broker with the one-partition topic "orders", a producer on a clock that can skip, and words for both. */
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class Story {
    static final String ORDERS = "orders";
    static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(10);
    static final Duration DELIVERY_TIMEOUT = Duration.ofHours(1);
    static final Duration A_DAY = Duration.ofDays(1);
    static final String ONE_RECORD_PER_BATCH = "batch.size=0";

    /** Records share a batch until it is flushed. */
    static final String LONG_LINGER = "linger.ms=600000";

    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final List<String> USUAL_SETTINGS = List.of(
            "request.timeout.ms=" + REQUEST_TIMEOUT.toMillis(),
            "delivery.timeout.ms=" + DELIVERY_TIMEOUT.toMillis(),
            "metadata.max.age.ms=" + A_DAY.toMillis(),
            "metadata.max.idle.ms=" + A_DAY.multipliedBy(365).toMillis(),
            "connections.max.idle.ms=-1",
            "retry.backoff.ms=2",
            "retry.backoff.max.ms=10",
            "reconnect.backoff.ms=2",
            "reconnect.backoff.max.ms=10",
            "client.id=story",
            "metric.reporters=");

    final StoryClock clock = new StoryClock();

    /** Settings that are objects, or that must be replaced, for the producers started from now on. */
    final Map<String, Object> extraSettings = new HashMap<>();

    Resolver resolver = Resolver.system();
    MiniBroker broker = cluster(1);
    KafkaProducer<String, String> producer;

    @AfterEach
    void closeAll() {
        try {
            if (producer != null) producer.close(Duration.ZERO);
        } finally {
            broker.close();
        }
    }

    void useNodes(int count) {
        broker.close();
        broker = cluster(count);
    }

    /** Starts the producer, with settings written as {@code key=value}. */
    void start(String... settings) {
        Map<String, Object> all = new HashMap<>(Map.of("bootstrap.servers", broker.bootstrapServers()));
        Stream.concat(USUAL_SETTINGS.stream(), Stream.of(settings))
                .map(pair -> pair.split("=", 2))
                .forEach(pair -> all.put(pair[0], pair[1]));
        all.putAll(extraSettings);
        producer = ProducerProbe.producer(all, clock, resolver);
    }

    /** Starts the producer and has it write "first", after which it has an id, a connection and leave to pipeline. */
    void startAndWriteFirst(String... settings) {
        start(settings);
        var first = send("first");
        producer.flush();
        assertThat(first.join().offset()).isZero();
    }

    CompletableFuture<RecordMetadata> send(String value) {
        return send(ORDERS, 0, value);
    }

    CompletableFuture<RecordMetadata> send(String topic, int partition, String value) {
        return producer.send(record(topic, partition, value));
    }

    List<CompletableFuture<RecordMetadata>> sendAll(String... values) {
        return Stream.of(values).map(this::send).toList();
    }

    /** Has the leader read nothing until this many batches are in flight, so that all leave before any is answered. */
    List<CompletableFuture<RecordMetadata>> pipeline(int batchesInFlight, String... values) {
        BrokerNode leader = broker.leader(ORDERS, 0);
        leader.freeze();
        var futures = sendAll(values);
        await(batchesInFlight + " batches are in flight", () -> inFlight() >= batchesInFlight);
        leader.thaw();
        return futures;
    }

    /** Sends records until the buffer refuses one, and returns those that it took. */
    List<CompletableFuture<RecordMetadata>> fillBuffer(String topic, int partitions) {
        List<CompletableFuture<RecordMetadata>> accepted = new ArrayList<>();
        while (true) {
            var future = producer.trySend(record(topic, accepted.size() % partitions, "x".repeat(200)));
            if (future.isCompletedExceptionally()) {
                assertFailed(future, Reason.BUFFER_FULL, NOT_WRITTEN);
                return accepted;
            }
            accepted.add(future);
        }
    }

    List<String> log() {
        return broker.values(ORDERS, 0);
    }

    int inFlight() {
        return producer.partitionStatus().stream()
                .mapToInt(PartitionStatus::batchesInFlight)
                .sum();
    }

    boolean anyHasAnError() {
        return producer.partitionStatus().stream()
                .anyMatch(status -> status.lastError().isPresent());
    }

    /** Skips time, and returns once the Sender has done all that fell due. */
    void skip(Duration time) {
        clock.skip(time);
        long skippedToNanos = clock.nanoTime();
        await("the Sender has begun a turn since", () -> ProducerProbe.turnStartNanos(producer) >= skippedToNanos);
        long turnNanos = ProducerProbe.turnStartNanos(producer);
        await("the Sender has ended that turn", () -> ProducerProbe.turnStartNanos(producer) > turnNanos);
    }

    double metric(String name) {
        return metric(producer, name);
    }

    static double metric(Producer<?, ?> producer, String name) {
        return producer.metrics().entrySet().stream()
                .filter(entry -> entry.getKey().name().equals(name)
                        && entry.getKey().group().equals("producer-metrics"))
                .mapToDouble(entry -> ((Number) entry.getValue().metricValue()).doubleValue())
                .findAny()
                .orElseThrow();
    }

    static ProducerRecord<String, String> record(String topic, int partition, String value) {
        return new ProducerRecord<>(topic, partition, null, value);
    }

    static List<Long> offsets(List<CompletableFuture<RecordMetadata>> futures) {
        return futures.stream().map(future -> future.join().offset()).toList();
    }

    static DeliveryException assertFailed(CompletableFuture<RecordMetadata> future, Reason reason, Delivery delivery) {
        DeliveryException failure = assertInstanceOf(
                DeliveryException.class,
                assertThrows(CompletionException.class, future::join).getCause());
        assertThat(List.<Object>of(failure.reason(), failure.delivery()))
                .as(failure::getMessage)
                .containsExactly(reason, delivery);
        return failure;
    }

    static void await(String what, BooleanSupplier condition) {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - startNanos > PATIENCE.toNanos()) {
                throw new AssertionError("Waited in vain until " + what);
            }
            LockSupport.parkNanos(1_000_000);
        }
    }

    /** Runs work on a thread of its own. */
    static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }

    private static MiniBroker cluster(int nodes) {
        MiniBroker started =
                MiniBroker.builder().nodes(nodes).autoCreateTopics(false).start();
        started.createTopic(ORDERS, 1);
        return started;
    }
}
