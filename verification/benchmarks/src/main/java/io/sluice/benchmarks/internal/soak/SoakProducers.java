package io.sluice.benchmarks.internal.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import io.sluice.realkafka.internal.Pace;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The soak's producers, alone in a JVM so that its gauges are theirs. Each line of input names the topic to move on to,
 * and is answered with a reading of every {@link Gauge}. When input ends they close, and the {@link Tally} is printed.
 */
public final class SoakProducers {
    private static final int TICKS_PER_SECOND = 20;
    private static final int RECORDS_PER_TICK = 50;
    private static final String FILLER = "x".repeat(200);

    private final AtomicLong acknowledged = new AtomicLong();
    private final AtomicLong notWritten = new AtomicLong();
    private final AtomicLong maybeWritten = new AtomicLong();
    private volatile @Nullable String topic;

    private SoakProducers(String firstTopic) {
        topic = firstTopic;
    }

    /** Takes the bootstrap servers and the first topic. */
    public static void main(String[] args) throws IOException {
        new SoakProducers(args[1]).run(args[0]);
    }

    private void run(String bootstrapServers) throws IOException {
        long sent;
        // One rides out an outage with a full buffer. The other's records expire, which raises epochs.
        try (var patient = producer(bootstrapServers, "none", 120_000);
                var impatient = producer(bootstrapServers, "zstd", 2_000)) {
            CompletableFuture<Long> sending =
                    CompletableFuture.supplyAsync(() -> sendUntilStopped(List.of(patient, impatient)));
            BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String next = in.readLine(); next != null; next = in.readLine()) {
                topic = next;
                StringJoiner readings = new StringJoiner(" ");
                for (Gauge gauge : Gauge.values()) {
                    readings.add(Long.toString(gauge.read()));
                }
                System.out.println(readings);
            }
            topic = null;
            sent = sending.join();
        }
        System.out.println(new Tally(sent, acknowledged.get(), notWritten.get(), maybeWritten.get()).toLine());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback counts each outcome.
    private long sendUntilStopped(List<Producer<String, String>> producers) {
        Pace pace = new Pace(TICKS_PER_SECOND);
        long sent = 0;
        for (String current = topic; current != null; current = topic) {
            pace.awaitTick();
            for (int i = 0; i < RECORDS_PER_TICK; i++) {
                for (Producer<String, String> producer : producers) {
                    String key = i % 2 == 0 ? null : "key-" + sent % 1_000;
                    producer.trySend(new ProducerRecord<>(current, key, sent++ + FILLER), this::count);
                }
            }
        }
        return sent;
    }

    private void count(RecordMetadata unused, @Nullable Exception failure) {
        if (failure == null) {
            acknowledged.incrementAndGet();
        } else if (((DeliveryException) failure).delivery() == Delivery.NOT_WRITTEN) {
            notWritten.incrementAndGet();
        } else {
            maybeWritten.incrementAndGet();
        }
    }

    private static Producer<String, String> producer(String bootstrapServers, String codec, int deliveryTimeoutMillis) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                bootstrapServers,
                "compression.type",
                codec,
                "buffer.memory",
                2 << 20,
                "request.timeout.ms",
                deliveryTimeoutMillis / 2,
                "delivery.timeout.ms",
                deliveryTimeoutMillis,
                "metadata.max.idle.ms",
                60_000);
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }
}
