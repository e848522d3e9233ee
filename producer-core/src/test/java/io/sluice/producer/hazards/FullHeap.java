package io.sluice.producer.hazards;

import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.Callback;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Sends while the application fills the heap for a moment and lets go. Prints how many records were accepted, and how
 * many outcomes they had. Arguments: the bootstrap servers, the codec.
 */
final class FullHeap {
    private static final AtomicLong ACCEPTED = new AtomicLong();
    private static final AtomicLong OUTCOMES = new AtomicLong();
    private static final Callback COUNT = (metadata, failure) -> OUTCOMES.incrementAndGet();

    private static volatile boolean sending = true;
    private static Object[] hoard;

    private FullHeap() {}

    public static void main(String[] arguments) throws InterruptedException {
        var producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", arguments[0], "compression.type", arguments[1], "buffer.memory", 4 << 20),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        producer.send(new ProducerRecord<>("orders", new byte[1])).join();
        Thread sender = new Thread(() -> sendUntilStopped(producer));
        sender.setDaemon(true);
        sender.start();
        while (ACCEPTED.get() < 10_000) Thread.sleep(1);

        fillHeapForAMoment();

        Thread.sleep(50);
        sending = false;
        sender.join();
        producer.flush();
        producer.close();
        System.out.println(ACCEPTED + " " + OUTCOMES);
    }

    private static void sendUntilStopped(Producer<byte[], byte[]> producer) {
        byte[] value = new byte[100];
        while (sending) {
            try {
                producer.send(new ProducerRecord<>("orders", value), COUNT);
                ACCEPTED.incrementAndGet();
            } catch (OutOfMemoryError notAccepted) {
                Thread.yield();
            }
        }
    }

    private static void fillHeapForAMoment() {

        long endNanos = Long.MAX_VALUE;
        for (int slots = 1 << 16; System.nanoTime() < endNanos; ) {
            try {
                Object[] more = new Object[slots];
                more[0] = hoard;
                hoard = more;
            } catch (OutOfMemoryError full) {
                slots = Math.max(1, slots / 16);
                if (slots == 1) endNanos = Math.min(endNanos, System.nanoTime() + 100_000_000);
            }
        }
        hoard = null;
    }
}
