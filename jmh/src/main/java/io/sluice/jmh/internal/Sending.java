package io.sluice.jmh.internal;

import io.sluice.broker.MiniBroker;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.BiFunction;

/** Either client's producer, connected to a mini-broker in this JVM that has a topic of 12 partitions. */
final class Sending implements Closeable {
    private static final String TOPIC = "orders";

    private final Orders orders = new Orders();
    private final MiniBroker broker = MiniBroker.start();
    private final BiFunction<byte[], byte[], Future<?>> send;
    private final Runnable flush;
    private final Closeable producer;

    Sending(String client, int bufferBytes) {
        broker.createTopic(TOPIC, 12, Map.of("retention.bytes", "1048576"));
        Map<String, Object> settings =
                Map.of("bootstrap.servers", broker.bootstrapServers(), "buffer.memory", bufferBytes);
        switch (client) {
            case "sluice" -> {
                var sluice = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
                send = (key, value) -> sluice.send(new ProducerRecord<>(TOPIC, key, value));
                flush = sluice::flush;
                producer = sluice;
            }
            case "apache" -> {
                var bytes = new org.apache.kafka.common.serialization.ByteArraySerializer();
                var apache = new org.apache.kafka.clients.producer.KafkaProducer<>(settings, bytes, bytes);
                send = (key, value) ->
                        apache.send(new org.apache.kafka.clients.producer.ProducerRecord<>(TOPIC, key, value));
                flush = apache::flush;
                producer = apache;
            }
            default -> throw new IllegalArgumentException("The client is sluice or apache, not " + client);
        }
    }

    /** Sends at least one record, and returns the last one's future. */
    Future<?> send(int records) {
        Future<?> last;
        int index = 0;
        do {
            last = send.apply(orders.key(index), orders.value(index));
        } while (++index < records);
        return last;
    }

    void flush() {
        flush.run();
    }

    MiniBroker broker() {
        return broker;
    }

    @Override
    public void close() throws IOException {
        try (broker) {
            producer.close();
        }
    }
}
