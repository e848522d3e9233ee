package io.sluice.examples;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import java.util.List;
import java.util.concurrent.CompletionException;

/** Waits for each record before sending the next, and shows what a failure says. */
public final class SyncSend {
    private SyncSend() {}

    public static void main(String[] args) {
        try (var destination = Destination.of(args, "payments");
                var producer = KafkaProducer.builder(destination.address())
                        .build(new StringSerializer(), new StringSerializer())) {
            String tooLarge = "x".repeat(2_000_000);
            for (String payment : List.of("authorised", tooLarge, "captured")) {
                try {
                    RecordMetadata written = producer.send(new ProducerRecord<>("payments", "order-1", payment))
                            .join();
                    System.out.println(payment + " is at " + written);
                } catch (CompletionException e) {
                    if (!(e.getCause() instanceof DeliveryException failure)) throw e;
                    // A NOT_WRITTEN record can be sent again without fear of a duplicate; a MAYBE_WRITTEN one cannot.
                    System.out.printf("%s, %s: %s%n", failure.delivery(), failure.reason(), failure.getMessage());
                }
            }
        }
    }
}
