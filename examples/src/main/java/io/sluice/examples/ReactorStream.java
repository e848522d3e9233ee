package io.sluice.examples;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.partitioningBy;
import static reactor.adapter.JdkFlowAdapter.flowPublisherToFlux;
import static reactor.adapter.JdkFlowAdapter.publisherToFlowPublisher;

import io.sluice.producer.IntegerSerializer;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordOutcome;
import io.sluice.producer.SendProcessor;
import io.sluice.producer.StringSerializer;
import java.util.Map;
import reactor.core.publisher.Flux;

/** Pushes a million records from Reactor through a buffer of 1 MiB. The source is slowed, and no thread waits. */
public final class ReactorStream {
    private static final int RECORDS = 1_000_000;

    private ReactorStream() {}

    public static void main(String[] args) {
        try (var destination = Destination.of(args, "clicks");
                var producer = KafkaProducer.builder(destination.address())
                        .bufferMemory(1 << 20)
                        .build(new IntegerSerializer(), new StringSerializer())) {
            Flux<ProducerRecord<Integer, String>> clicks = Flux.range(0, RECORDS)
                    .map(click -> new ProducerRecord<>("clicks", click % 1_000, "/products/" + click));

            Map<Boolean, Long> counts = send(producer, clicks)
                    .collect(partitioningBy(outcome -> outcome.failure() == null, counting()))
                    .blockOptional() // only so that main outlives the stream
                    .orElseThrow();

            System.out.println(counts.get(true) + " acknowledged, " + counts.get(false) + " failed");
            System.out.println("Threads waited " + waitedNanos(producer) + " ns for the buffer");
        }
    }

    /** A processor serves one subscriber, so each subscription gets its own. */
    static <K, V> Flux<RecordOutcome<K, V>> send(Producer<K, V> producer, Flux<ProducerRecord<K, V>> records) {
        return Flux.defer(() -> {
            SendProcessor<K, V> processor = new SendProcessor<>(producer);
            publisherToFlowPublisher(records).subscribe(processor);
            return flowPublisherToFlux(processor);
        });
    }

    private static long waitedNanos(Producer<?, ?> producer) {
        return producer.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().name().equals("bufferpool-wait-time-ns-total"))
                .mapToLong(metric -> ((Number) metric.getValue().metricValue()).longValue())
                .findAny()
                .orElseThrow();
    }
}
