package io.sluice.benchmarks.internal.load;

import io.sluice.broker.MiniBroker;
import io.sluice.realkafka.internal.RealKafka;
import java.lang.management.ManagementFactory;
import java.util.Map;

/** Times a new JVM from its own start, through starting a cluster, to Sluice's first acknowledgement from it. */
public final class ColdBroker {
    public static final String REAL_KAFKA = "kafka";

    private ColdBroker() {}

    /** Takes {@link #REAL_KAFKA} or a number of mini-broker nodes. */
    public static void main(String[] args) throws Exception {
        if (args[0].equals(REAL_KAFKA)) {
            try (RealKafka kafka = RealKafka.builder().fullSpeed().startListening()) {
                sendOne(kafka.bootstrapServers());
            }
        } else {
            try (MiniBroker broker =
                    MiniBroker.builder().nodes(Integer.parseInt(args[0])).start()) {
                sendOne(broker.bootstrapServers());
            }
        }
    }

    private static void sendOne(String bootstrapServers) throws Exception {
        // Short back-offs, so that the time is the broker's and not that of the producer's sleep.
        Map<String, Object> settings =
                Map.of("bootstrap.servers", bootstrapServers, "retry.backoff.ms", 10, "retry.backoff.max.ms", 20);
        try (Client client = Client.open(ClientKind.SLUICE, settings)) {
            client.outlet(new Acknowledgements())
                    .send("first", null, null, new byte[100])
                    .get();
            long nowMillis = System.currentTimeMillis();
            long millis = nowMillis - ManagementFactory.getRuntimeMXBean().getStartTime();
            System.out.println(new Sample().with(Metric.START_UP, (double) millis));
        }
    }
}
