package io.sluice.producer.hazards;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerProbe;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.internal.network.Resolver;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Sends a record to each of many topics, asks for them to be deleted, and lets them go idle. Prints the bytes kept for
 * each. Takes the servers and, optionally, a partitioner's class.
 */
final class ManyTopics {
    /** The first round loads the classes and grows the tables that any number of topics needs. */
    static final int FIRST_ROUND = 200;

    static final int TOPICS = FIRST_ROUND + 5_000;

    /** A record here asks for the topics below its number to be deleted. The answer is a topic, {@code deleted-NUMBER}. */
    static final String REQUESTS = "requests";

    private ManyTopics() {}

    public static void main(String[] arguments) {
        StoryClock clock = new StoryClock();
        Map<String, Object> settings = new HashMap<>(Map.of("bootstrap.servers", arguments[0]));
        settings.put("connections.max.idle.ms", -1);
        settings.put("metadata.max.age.ms", Duration.ofMinutes(1).toMillis());
        settings.put("retry.backoff.max.ms", 100);
        if (arguments.length > 1) settings.put("partitioner.class", arguments[1]);
        try (var producer = ProducerProbe.producer(settings, clock, Resolver.system())) {
            useThenIdle(producer, clock, 0, FIRST_ROUND);
            long bytesBefore = Flood.liveBytes();
            useThenIdle(producer, clock, FIRST_ROUND, TOPICS);
            System.out.println((Flood.liveBytes() - bytesBefore) / (TOPICS - FIRST_ROUND));
        }
    }

    private static void useThenIdle(KafkaProducer<String, String> producer, StoryClock clock, int first, int end) {
        for (int topic = first; topic < end; topic++) {
            producer.send(new ProducerRecord<>("topic-" + topic, 0, null, "a"));
        }
        producer.flush();
        producer.send(new ProducerRecord<>(REQUESTS, Integer.toString(end)));
        producer.partitionsFor("deleted-" + end);
        for (int minutes : new int[] {2, 6, 6, 6}) { // after the first, the producer hears that the topics are gone
            clock.skip(Duration.ofMinutes(minutes));
            long skippedToNanos = clock.nanoTime();
            Story.await("the Sender has seen the time", () -> ProducerProbe.turnStartNanos(producer) >= skippedToNanos);
            producer.checkHealth().join(); // so that the turn which sweeps idle topics has ended
        }
        // MBeans come and go a moment later, on a thread that holds the topics' metrics until it has caught up.
        Story.await(
                "the metrics' thread has ended",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("sluice-metrics")));
    }
}
