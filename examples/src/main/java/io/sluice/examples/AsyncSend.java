package io.sluice.examples;

import io.sluice.producer.Callback;
import io.sluice.producer.IntegerSerializer;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerBuilder;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import java.util.concurrent.atomic.LongAdder;

/** Sends without waiting, so that records share batches, and learns each outcome from a callback. */
public final class AsyncSend {
    private static final int RECORDS = 100_000;

    private AsyncSend() {}

    @SuppressWarnings("FutureReturnValueIgnored") // the callback gets the same outcome
    public static void main(String[] args) {
        LongAdder acknowledged = new LongAdder();
        LongAdder failed = new LongAdder();
        Callback count = (metadata, exception) -> (exception == null ? acknowledged : failed).increment();

        try (var destination = Destination.of(args, "clicks");
                var producer = KafkaProducer.builder(destination.address())
                        .compression(ProducerBuilder.Compression.LZ4)
                        .build(new IntegerSerializer(), new StringSerializer())) {
            for (int click = 0; click < RECORDS; click++) {
                int user = click % 1_000;
                producer.send(new ProducerRecord<>("clicks", user, "/products/" + click), count);
            }
            producer.flush(); // returns once every callback has run
            System.out.println(acknowledged + " acknowledged, " + failed + " failed");
        }
    }
}
