package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.MiniBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;

/** A cluster of three nodes with one topic, and the steps that stories about transactions share. */
abstract class TransactionStories {
    static final String TOPIC = "orders";
    static final String ID = "payments";

    final MiniBroker broker;
    private final List<Producer<String, String>> producers = new ArrayList<>();

    TransactionStories(int transactionVersion) {
        broker = MiniBroker.builder()
                .nodes(3)
                .autoCreateTopics(false)
                .transactionVersion(transactionVersion)
                .start();
        broker.createTopic(TOPIC, 3);
    }

    @AfterEach
    final void closeAll() {
        producers.forEach(producer -> producer.close(Duration.ZERO));
        broker.close();
    }

    /** Takes further settings as name, value, name, value. */
    final Producer<String, String> producer(Object... more) {
        Map<String, Object> settings = new HashMap<>(Map.of(
                "bootstrap.servers",
                broker.bootstrapServers(),
                "transactional.id",
                ID,
                "retry.backoff.ms",
                5,
                "retry.backoff.max.ms",
                50));
        for (int i = 0; i < more.length; i += 2) settings.put((String) more[i], more[i + 1]);
        var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        producers.add(producer);
        return producer;
    }

    final Producer<String, String> initialized(Object... more) {
        var producer = producer(more);
        repeatUntilAnswered(producer::initTransactions);
        return producer;
    }

    static ProducerRecord<String, String> record(int partition, String value) {
        return new ProducerRecord<>(TOPIC, partition, null, value);
    }

    /** Begins, sends the first value to partition 0 and so on, and returns a future of all the acknowledgements. */
    static CompletableFuture<Void> begin(Producer<String, String> producer, String... values) {
        producer.beginTransaction();
        var sent = new CompletableFuture<?>[values.length];
        for (int i = 0; i < values.length; i++) sent[i] = producer.send(record(i, values[i]));
        return CompletableFuture.allOf(sent);
    }

    static void commit(Producer<String, String> producer, String... values) {
        begin(producer, values);
        producer.commitTransaction();
    }

    static void repeatUntilAnswered(Runnable call) {
        await(() -> {
            try {
                call.run();
                return true;
            } catch (TransactionTimeoutException notYet) {
                return false;
            }
        });
    }

    static void await(BooleanSupplier condition) {
        long endNanos = System.nanoTime() + Duration.ofMinutes(1).toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - endNanos > 0) throw new AssertionError("Waited a minute in vain");
            LockSupport.parkNanos(200_000);
        }
    }

    static AbstractThrowableAssert<?, ? extends Throwable> assertThrows(
            Class<? extends TransactionException> type, String brokerError, Runnable call) {
        return assertThatThrownBy(call::run)
                .isInstanceOf(type)
                .matches(
                        thrown -> ((TransactionException) thrown).brokerError().equals(Optional.of(brokerError)),
                        "names " + brokerError);
    }
}
