package io.sluice.producer.hazards;

import io.sluice.broker.MiniBroker;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Offers records with callbacks to a cluster that is down. Prints by how many bytes the live heap grew, and how many
 * records the producer holds. Arguments: records, bytes per value, partitions (0 if it never saw the cluster).
 */
final class Flood {
    static final int BUFFER_BYTES = 8 << 20;

    private Flood() {}

    public static void main(String[] arguments) {
        int records = Integer.parseInt(arguments[0]);
        byte[] value = new byte[Integer.parseInt(arguments[1])];
        int partitions = Integer.parseInt(arguments[2]);
        MiniBroker broker = MiniBroker.start();
        broker.createTopic("orders", Math.max(1, partitions));
        if (partitions == 0) broker.node(0).stop();
        var producer = KafkaProducer.builder(broker.bootstrapServers())
                .bufferMemory(BUFFER_BYTES)
                .build(new ByteArraySerializer(), new ByteArraySerializer());
        if (partitions > 0) {
            producer.send(new ProducerRecord<>("orders", value)).join();
            broker.node(0).stop();
        }

        long bytesBefore = liveBytes();
        AtomicInteger outcomes = new AtomicInteger();
        for (int i = 0; i < records; i++) {
            producer.trySend(
                    new ProducerRecord<>("orders", i % Math.max(1, partitions), null, value),
                    (metadata, failure) -> outcomes.incrementAndGet());
        }
        producer.partitionStatus(); // the Sender has seen every partition
        System.out.println((liveBytes() - bytesBefore) + " " + (records - outcomes.get()));

        producer.close(Duration.ZERO);
        broker.close();
        if (outcomes.get() != records) throw new AssertionError(outcomes + " outcomes for " + records + " records");
    }

    static long liveBytes() {
        System.gc();
        // As the collection left it: present usage would count the room that threads have claimed since.
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }
}
