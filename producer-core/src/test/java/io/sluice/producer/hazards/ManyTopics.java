package io.sluice.producer.hazards;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerProbe;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.internal.network.Resolver;
import java.time.Duration;
import java.util.Map;

/** Sends a record to each of many topics, and lets them go idle. Prints the bytes kept for each. Takes the servers. */
final class ManyTopics {
    static final int TOPICS = 2_000;

    private ManyTopics() {}

    public static void main(String[] arguments) {
        StoryClock clock = new StoryClock();
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                arguments[0],
                "metadata.max.age.ms",
                Integer.MAX_VALUE,
                "connections.max.idle.ms",
                -1);
        try (var producer = ProducerProbe.producer(settings, clock, Resolver.system())) {
            useThenIdle(producer, clock, 0, TOPICS / 2);
            long bytesBefore = Flood.liveBytes();
            useThenIdle(producer, clock, TOPICS / 2, TOPICS);
            System.out.println((Flood.liveBytes() - bytesBefore) / (TOPICS / 2));
        }
    }

    private static void useThenIdle(KafkaProducer<String, String> producer, StoryClock clock, int first, int end) {
        for (int topic = first; topic < end; topic++) producer.send(new ProducerRecord<>("topic-" + topic, "a"));
        producer.flush();
        for (int i = 0; i < 3; i++) {
            clock.skip(Duration.ofMinutes(6));
            long skippedToNanos = clock.nanoTime();
            Story.await("the Sender has seen the time", () -> ProducerProbe.turnStartNanos(producer) >= skippedToNanos);
            producer.checkHealth().join(); // so that the turn which sweeps idle topics has ended
        }
    }
}
