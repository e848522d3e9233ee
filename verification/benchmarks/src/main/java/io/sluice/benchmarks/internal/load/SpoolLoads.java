package io.sluice.benchmarks.internal.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sluice.broker.MiniBroker;
import io.sluice.realkafka.internal.Jvm;
import io.sluice.realkafka.internal.Ports;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.log.Spool;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The loads that put a spool to work. */
final class SpoolLoads {
    private static final int RECORDS_PER_CALL = 500;

    static {
        // Each outage here is on purpose, and its warnings would bury the figures.
        System.setProperty("org.slf4j.simpleLogger.log.io.sluice", "error");
    }

    private final Workload workload;
    private final Path directory = SpoolClient.newDirectory();
    private final Payloads payloads;
    private final String topic;

    /** Holds a port without listening on it, so that connections are refused and can reach nobody else. */
    private final Socket closedPort = new Socket();

    SpoolLoads(Workload workload) throws IOException {
        this.workload = workload;
        this.payloads = new Payloads(workload);
        this.topic = workload.topicNames().get(0);
        closedPort.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    /** The new JVM of {@link #restart}. It prints how long after its start a first record was on disk. */
    public static void main(String[] args) throws Exception {
        Workload workload = Workload.parse(List.of(args).subList(1, args.length));
        new SpoolClient(workload, Path.of(args[0]))
                .outlet(failure -> {})
                .send(workload.topicNames().get(0), null, null, new byte[1])
                .get();
        long nowMillis = System.currentTimeMillis();
        System.out.println(nowMillis - ManagementFactory.getRuntimeMXBean().getStartTime());
        Runtime.getRuntime().halt(0);
    }

    Load flood() throws ReflectiveOperationException {
        Load flood = new FloodLoad(new SpoolClient(workload, directory), workload, payloads);
        return length -> withoutWire(flood.run(length));
    }

    /** Fills a spool with {@code lines} records, and weighs the producer that holds them. */
    Load outage(boolean wasEverUp) {
        return unused -> {
            SpoolClient.empty(directory);
            long emptyBytes = ClusterDownLoad.liveBytes();
            try (SpoolClient client = withoutCluster(wasEverUp)) {
                Sample sample = withoutWire(fill(client));
                return sample.with(Metric.RETAINED, (ClusterDownLoad.liveBytes() - emptyBytes) / (double) (1 << 20));
            }
        };
    }

    /** Leaves a backlog of {@code lines} records, opens it in a new JVM, and then drains it in this one. */
    Load restart() {
        return unused -> {
            SpoolClient.empty(directory);
            try (SpoolClient client = withoutCluster(true)) {
                fill(client);
            }
            // The cluster that was taken away was a mini-broker, and the records are to go to Kafka.
            Spool spool =
                    new Spool(FileDisk.open(directory), new Spool.Options(Long.MAX_VALUE, 0, false), damage -> {});
            spool.setClusterId("");
            spool.close();
            double firstSendMillis = firstSendInNewJvm();
            Meter meter = new Meter();
            try (SpoolClient client = new SpoolClient(workload, directory)) {
                client.flush();
                return withoutWire(meter.stop(workload.lines() + 1L)).with(Metric.START_UP, firstSendMillis);
            }
        };
    }

    /** Each thread waits for its record before it sends the next. */
    Load waiters() {
        Load waiters = new SynchronousLoad(new SpoolClient(workload, directory), workload);
        return length -> withoutWire(waiters.run(length));
    }

    private Workload withoutBroker() {
        return workload.setting("bootstrap.servers", Ports.HOST + ":" + closedPort.getLocalPort());
    }

    private SpoolClient withoutCluster(boolean wasEverUp) {
        if (!wasEverUp) {
            return new SpoolClient(withoutBroker(), directory);
        }
        try (MiniBroker broker = MiniBroker.start()) {
            broker.createTopic(topic, workload.partitions());
            SpoolClient client =
                    new SpoolClient(workload.setting("bootstrap.servers", broker.bootstrapServers()), directory);
            client.producer.partitionsFor(topic);
            return client;
        }
    }

    private Sample fill(SpoolClient client) throws IOException {
        Acknowledgements acknowledgements = new Acknowledgements();
        Client.Outlet outlet = client.outlet(acknowledgements);
        int records = workload.lines();
        Meter meter = new Meter();
        for (int from = 0; from < records; from += RECORDS_PER_CALL) {
            sendSome(outlet, from, Math.min(records, from + RECORDS_PER_CALL));
        }
        client.producer.flush();
        Sample sample = meter.stop(records);
        acknowledgements.check(records);
        return sample;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback checks each outcome.
    private void sendSome(Client.Outlet outlet, int first, int end) {
        for (int record = first; record < end; record++) {
            outlet.send(topic, null, payloads.key(record), payloads.value(record));
        }
    }

    /** That JVM finds no cluster, so that all of the backlog is left to drain. */
    private double firstSendInNewJvm() throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Jvm.currentHome().resolve("bin/java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                SpoolLoads.class.getName(),
                directory.toString()));
        command.addAll(withoutBroker().toArguments());
        Process jvm = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String printed = new String(jvm.getInputStream().readAllBytes(), US_ASCII);
        jvm.waitFor();
        return Double.parseDouble(printed);
    }

    /** The kernel's count of written bytes cannot tell the spool from the sockets. */
    private static Sample withoutWire(Sample sample) {
        sample.figures().remove(Metric.WIRE);
        return sample;
    }
}
