package io.sluice.producer.hazards;

import static io.sluice.broker.Api.PRODUCE;

import io.sluice.broker.Fault;
import io.sluice.broker.MiniBroker;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Has 10,000 virtual threads wait in the producer at once, for memory or for their futures, and prints how many records
 * then arrive. On one carrier, a single pinned thread would keep the rest from starting.
 */
final class VirtualSenders {
    static final int THREADS = 10_000;

    private VirtualSenders() {}

    public static void main(String[] arguments) throws Exception {
        var threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        try (MiniBroker broker = MiniBroker.start();
                var producer = KafkaProducer.builder(broker.bootstrapServers())
                        .bufferMemory(200_000)
                        .build(new StringSerializer(), new StringSerializer())) {
            Fault held = broker.onEvery(PRODUCE).hold();
            CountDownLatch started = new CountDownLatch(THREADS);
            List<Future<RecordMetadata>> results = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                results.add(threads.submit(() -> {
                    started.countDown();
                    return producer.send(new ProducerRecord<>("orders", "x".repeat(100)))
                            .join();
                }));
            }
            started.await();
            Story.await("most wait for memory", () -> Story.metric(producer, "waiting-threads") > THREADS / 2.0);
            held.clear();
            for (Future<RecordMetadata> result : results) result.get();
            System.out.println(broker.values("orders").size());
        }
    }
}
