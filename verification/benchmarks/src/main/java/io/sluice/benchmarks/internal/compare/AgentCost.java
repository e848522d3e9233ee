package io.sluice.benchmarks.internal.compare;

import static io.sluice.benchmarks.internal.compare.Commands.AGENT;

import io.sluice.benchmarks.internal.compare.Entrant.Destination;
import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.ColdProducer;
import io.sluice.benchmarks.internal.load.Metric;
import io.sluice.benchmarks.internal.load.Sample;
import io.sluice.benchmarks.internal.load.Worker;
import io.sluice.benchmarks.internal.load.Workload;
import io.sluice.realkafka.internal.Jvm;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the Java agent costs. The sides take turns, so that the machine's drift falls on all alike. */
public final class AgentCost {
    private static final int LAUNCHES = 21;
    private static final int JVMS = 5;
    private static final int WARM_UP_RUNS = 4;
    private static final int RUNS = 5;
    private static final Duration RUN = Duration.ofSeconds(1);

    private AgentCost() {}

    public static void main(String[] args) throws IOException {
        try (Brokers brokers = new Brokers()) {
            Workload workload = brokers.address(Workload.BASE.topicPrefix("agent"), Destination.KAFKA);
            brokers.topics(Destination.KAFKA)
                    .create(workload.topicNames(), workload.partitions(), Brokers.SHORT_RETENTION);
            checkThatItSwitches(workload);
            measureStartUp(workload);
            measureCpu(workload);
        }
    }

    private static void checkThatItSwitches(Workload workload) throws IOException {
        String logAll = "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients.producer.sluice=info";
        String output = Commands.outputOf(firstRecord(List.of(AGENT, logAll), ClientKind.APACHE, workload));
        if (!output.contains("Switched ")) throw new IOException("The agent did not switch the producer: " + output);
    }

    private static void measureStartUp(Workload workload) throws IOException {
        Map<String, List<String>> sides = new LinkedHashMap<>();
        sides.put("to main", java(List.of(), NoProducer.class, List.of()));
        sides.put("to main, with the agent", java(List.of(AGENT), NoProducer.class, List.of()));
        sides.put("to the first acknowledgement, kafka-clients", firstRecord(List.of(), ClientKind.APACHE, workload));
        sides.put("to the first acknowledgement, adapter", firstRecord(List.of(), ClientKind.ADAPTER, workload));
        sides.put("to the first acknowledgement, agent", firstRecord(List.of(AGENT), ClientKind.APACHE, workload));
        Map<String, List<Double>> millis = new LinkedHashMap<>();
        for (int launch = 0; launch < LAUNCHES; launch++) {
            for (var side : sides.entrySet()) {
                long startNanos = System.nanoTime();
                try (WorkerProcess process = new WorkerProcess(side.getValue())) {
                    process.nextSample();
                    add(millis, side.getKey(), (System.nanoTime() - startNanos) / 1e6);
                }
            }
        }
        print("Milliseconds from a JVM's launch", "%.0f", millis);
    }

    private static void measureCpu(Workload workload) throws IOException {
        Map<String, List<Double>> micros = new LinkedHashMap<>();
        for (int jvm = 0; jvm < JVMS; jvm++) {
            try (WorkerProcess adapter = flood(List.of(), ClientKind.ADAPTER, workload);
                    WorkerProcess agent = flood(List.of(AGENT), ClientKind.APACHE, workload)) {
                for (int run = -WARM_UP_RUNS; run < RUNS; run++) {
                    double adapters = adapter.run(RUN).orZero(Metric.CPU);
                    double agents = agent.run(RUN).orZero(Metric.CPU);
                    if (run < 0) continue;
                    add(micros, "adapter", adapters);
                    add(micros, "agent", agents);
                    add(micros, "agent / adapter", agents / adapters);
                }
            }
        }
        print("Microseconds of CPU per record", "%.3f", micros);
    }

    private static List<String> firstRecord(List<String> options, ClientKind client, Workload workload) {
        String topic = workload.topicNames().get(0);
        return java(options, ColdProducer.class, List.of(client.name(), workload.bootstrapServers(), topic));
    }

    private static WorkerProcess flood(List<String> agent, ClientKind client, Workload workload) throws IOException {
        List<String> options = new ArrayList<>(Commands.WORKER_OPTIONS);
        options.addAll(agent);
        List<String> arguments = new ArrayList<>(List.of(client.name()));
        arguments.addAll(workload.toArguments());
        return new WorkerProcess(java(options, Worker.class, arguments));
    }

    private static List<String> java(List<String> options, Class<?> main, List<String> arguments) {
        return Jvm.command(
                Jvm.currentHome(), options, System.getProperty("java.class.path"), main.getName(), arguments);
    }

    private static void add(Map<String, List<Double>> figures, String side, double figure) {
        figures.computeIfAbsent(side, unused -> new ArrayList<>()).add(figure);
    }

    private static void print(String title, String number, Map<String, List<Double>> figures) {
        System.out.println(title + ": median (lower to upper quartile)");
        String line = "  %-46s" + number + " (" + number + " to " + number + ")%n";
        figures.forEach((side, values) -> {
            List<Double> sorted = values.stream().sorted().toList();
            int count = sorted.size();
            System.out.printf(line, side, sorted.get(count / 2), sorted.get(count / 4), sorted.get(count * 3 / 4));
        });
    }

    /** A program that pays only for the agent's being there. */
    public static final class NoProducer {
        private NoProducer() {}

        public static void main(String[] args) {
            System.out.println(Sample.PREFIX + "RECORDS=0");
        }
    }
}
