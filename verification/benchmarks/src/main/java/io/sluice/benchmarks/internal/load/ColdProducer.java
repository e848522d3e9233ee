package io.sluice.benchmarks.internal.load;

import java.util.HashMap;
import java.util.Map;

/**
 * Times a new JVM's first producer from its constructor to its first acknowledgement. Nothing before the clock starts
 * uses a lambda or joins strings, which would warm up parts of the JDK for the client.
 */
public final class ColdProducer {
    private ColdProducer() {}

    /** Takes a {@link ClientKind}, the bootstrap servers and a topic. */
    public static void main(String[] args) throws Exception {
        ClientKind kind = ClientKind.valueOf(args[0]);
        Map<String, Object> settings = new HashMap<>();
        settings.put("bootstrap.servers", args[1]);
        long startNanos = System.nanoTime();
        try (Client client = Client.open(kind, settings)) {
            client.outlet(new Acknowledgements())
                    .send(args[2], null, new byte[10], new byte[100])
                    .get();
            double millis = (System.nanoTime() - startNanos) / 1e6;
            System.out.println(new Sample().with(Metric.RECORDS, 1).with(Metric.START_UP, millis));
        }
    }
}
