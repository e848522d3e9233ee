package io.sluice.it.security;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerConfig;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletionException;

/** Sends one record to a topic with each settings file, and prints all that a careless program could. */
public final class Talkative {
    static final String DONE = "Finished with ";

    private Talkative() {}

    public static void main(String[] arguments) {
        for (String file : List.of(arguments).subList(1, arguments.length)) {
            var settings = ProducerConfig.load(Path.of(file));
            var builder = KafkaProducer.builder(settings.getProperty("bootstrap.servers"))
                    .setAll(settings);
            try (var producer = builder.build(new StringSerializer(), new StringSerializer())) {
                System.out.println(builder + " " + producer + " " + producer.metrics());
                System.out.println(producer.send(new ProducerRecord<>(arguments[0], "hello"))
                        .join());
            } catch (CompletionException e) {
                e.printStackTrace(System.out);
            }
            System.out.println(DONE + file);
        }
    }
}
