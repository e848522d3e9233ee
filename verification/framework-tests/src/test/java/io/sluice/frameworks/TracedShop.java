package io.sluice.frameworks;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.StringSerializer;

/** The application under a tracing agent. It does the same on Apache's client and on Sluice, each with its own topic. */
public final class TracedShop {
    private static final int MAX_REQUEST_BYTES = 2000;

    private TracedShop() {}

    /** Takes the cluster's address, the topic for Apache's client, and the topic for Sluice. Ends when its input does. */
    public static void main(String[] args) throws Exception {
        try (var apache = open(args[0], false);
                var sluice = open(args[0], true)) {
            sell(apache, args[1]);
            sell(sluice, args[2]);
            System.out.println("sold");
            System.in.readAllBytes();
        }
        System.exit(0);
    }

    private static KafkaProducer<String, String> open(String address, boolean onSluice) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", address,
                "sluice.enabled", onSluice,
                "max.request.size", MAX_REQUEST_BYTES,
                "interceptor.classes", HeaderCounter.class.getName());
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    private static void sell(KafkaProducer<String, String> producer, String topic) {
        producer.partitionsFor(topic);
        for (String value : List.of("one", "two", "three")) {
            if (order(producer, topic, value) != null) throw new AssertionError(value + " failed");
        }
        if (!(order(producer, topic, "x".repeat(MAX_REQUEST_BYTES)) instanceof RecordTooLargeException)) {
            throw new AssertionError("The large record was to fail");
        }
    }

    /** The tracers are told to start a trace here. Returns what the callback was told went wrong. */
    public static Exception order(KafkaProducer<String, String> producer, String topic, String value) {
        CompletableFuture<Exception> outcome = new CompletableFuture<>();
        producer.send(new ProducerRecord<>(topic, 0, "key", value), (metadata, failure) -> outcome.complete(failure));
        return outcome.join();
    }

    /** Replaces each record, and notes in a header's name how many it had. That shows on which side the tracer ran. */
    public static final class HeaderCounter implements ProducerInterceptor<String, String> {
        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            var headers = new ArrayList<>(List.of(record.headers().toArray()));
            var copy = new ProducerRecord<>(record.topic(), record.partition(), record.key(), record.value(), headers);
            copy.headers().add("intercepted-with-" + headers.size(), new byte[0]);
            return copy;
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception failure) {}

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }
}
