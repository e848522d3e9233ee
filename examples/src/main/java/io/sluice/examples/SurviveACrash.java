package io.sluice.examples;

import io.sluice.broker.BrokerNode;
import io.sluice.broker.MiniBroker;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Records that outlive an outage and a crash. A first process sends while the cluster is down, and dies without closing
 * anything. A second one finds its records in the spool, and sends them before its own.
 */
public final class SurviveACrash {
    private static final String TOPIC = "readings";

    private SurviveACrash() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path spool = Files.createTempDirectory("sluice-spool");
        try (MiniBroker broker = MiniBroker.start()) {
            broker.createTopic(TOPIC, 3);
            String address = args.length > 0 ? args[0] : broker.bootstrapServers();

            broker.nodes().forEach(BrokerNode::stop);
            ChildProcess.runToItsDeath(Doomed.class, broker.bootstrapServers(), spool.toString());
            System.out.println("The cluster was down, 1000 records were accepted, and the process died.");

            broker.nodes().forEach(BrokerNode::start);
            try (Producer<String, String> producer = open(address, spool)) {
                producer.send(new ProducerRecord<>(TOPIC, "meter-7", "reading 1000"))
                        .join();
                boolean arrived = producer.awaitBacklog(Duration.ofSeconds(30));
                System.out.println(arrived ? "The next process sent them." : "They still wait in " + spool);
                if (!arrived) return;
            }
            if (args.length == 0) {
                List<String> expected = IntStream.rangeClosed(0, 1000)
                        .mapToObj(i -> "reading " + i)
                        .toList();
                System.out.println("Each is in the log once, in order: "
                        + broker.values(TOPIC).equals(expected));
            }
        }
        Files.delete(spool.resolve("lock")); // all that an empty spool leaves
        Files.delete(spool);
    }

    private static Producer<String, String> open(String address, Path spool) {
        return KafkaProducer.builder(address).spool(spool).build(new StringSerializer(), new StringSerializer());
    }

    /** The first process. */
    public static final class Doomed {
        private Doomed() {}

        public static void main(String[] args) {
            Producer<String, String> producer = open(args[0], Path.of(args[1]));
            List<CompletableFuture<RecordMetadata>> sent = IntStream.range(0, 1000)
                    .mapToObj(i -> producer.send(new ProducerRecord<>(TOPIC, "meter-7", "reading " + i)))
                    .toList();
            sent.forEach(CompletableFuture::join); // each succeeds once its record is on disk
            ChildProcess.die();
        }
    }
}
