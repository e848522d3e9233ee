package io.sluice.it.security;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerConfig;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.Jvm;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;

/** Sends one record to a topic with each settings file, and prints all that a careless program could. */
public final class Talkative {
    static final String DONE = "Finished with ";

    private Talkative() {}

    /** All that it prints in a JVM of its own, logging at TRACE. */
    static String run(String jvmOption, Path folder, List<String> arguments) throws IOException {
        List<String> options = new ArrayList<>(Jvm.QUICK_START);
        options.addAll(List.of("-Dorg.slf4j.simpleLogger.log.io.sluice=trace", jvmOption));
        String classPath = System.getProperty("java.class.path");
        Path log = folder.resolve("everything.log");
        Process child = new ProcessBuilder(
                        Jvm.command(Jvm.currentHome(), options, classPath, Talkative.class.getName(), arguments))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            Await.result(child.onExit());
        } finally {
            child.destroyForcibly();
        }
        return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    }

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
