package io.sluice.benchmarks.internal.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.FaultyProxy;
import io.sluice.realkafka.internal.FaultyProxy.Fault;
import io.sluice.realkafka.internal.Jvm;
import io.sluice.realkafka.internal.RealKafka;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code verification/benchmarks/soak} command. */
@Command(
        name = "soak",
        description = "Sends 2,000 records a second to real Kafka, to a new topic each round, while a proxy cuts and"
                + " delays requests and the broker is killed every third round. Fails if heap, direct memory, threads or"
                + " sockets grow, or if the outcomes disagree with the log. Needs Linux.")
public final class Soak implements Callable<Integer> {
    private static final int FEWEST_ROUNDS = 4;
    private static final int ROUNDS_PER_KILL = 3;
    private static final int REQUESTS_PER_FAULT = 50;

    @Option(names = "--rounds", paramLabel = "N", description = "How many readings to take (${DEFAULT-VALUE}).")
    int rounds = 20;

    @Option(names = "--round-seconds", paramLabel = "N", description = "The time between them (${DEFAULT-VALUE}).")
    int roundSeconds = 60;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final Map<Gauge, List<Long>> readings = new EnumMap<>(Gauge.class);

    private Soak() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Soak()).execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (rounds < FEWEST_ROUNDS) {
            throw new CommandLine.ParameterException(
                    new CommandLine(new Soak()), "It takes at least " + FEWEST_ROUNDS + " rounds to see growth");
        }
        List<String> topics = IntStream.rangeClosed(0, rounds)
                .mapToObj(round -> "soak-" + round)
                .toList();
        try (RealKafka kafka = RealKafka.builder().start();
                FaultyProxy proxy = kafka.openProxy()) {
            kafka.topics().create(topics, 6, Map.of("retention.ms", "600000"));
            proxy.injectAtRandom(REQUESTS_PER_FAULT, 1);
            Tally tally = soak(kafka, proxy.bootstrapServers(), topics);
            long inLog = topics.stream()
                    .flatMap(topic -> kafka.topics().endOffsets(topic).values().stream())
                    .mapToLong(Long::longValue)
                    .sum();
            for (Fault fault : Fault.values()) {
                System.out.printf("Requests with fault %s: %d%n", fault, proxy.timesCaused(fault));
            }
            return judge(tally, inLog) ? 0 : 1;
        }
    }

    private Tally soak(RealKafka kafka, String bootstrapServers, List<String> topics) throws IOException {
        List<String> command = Jvm.command(
                Jvm.currentHome(),
                // Compacting fully makes the heap's use after a collection exact.
                List.of(
                        "-Xmx128m",
                        "-XX:+UseSerialGC",
                        "-XX:MarkSweepAlwaysCompactCount=1",
                        "-ea",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"),
                System.getProperty("java.class.path"),
                SoakProducers.class.getName(),
                List.of(bootstrapServers, topics.get(0)));
        Process producers =
                new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        BufferedReader out = producers.inputReader(UTF_8);
        Instant start = Instant.now();
        try (Writer in = producers.outputWriter(UTF_8)) {
            for (int round = 1; round <= rounds; round++) {
                if (round % ROUNDS_PER_KILL == 2) {
                    kafka.kill(0);
                    kafka.restart(0);
                }
                Await.pause(Duration.between(Instant.now(), start.plusSeconds((long) round * roundSeconds)));
                in.write(topics.get(round) + "\n");
                in.flush();
                note(round, nextLine(out));
            }
        }
        return Tally.parse(nextLine(out));
    }

    private void note(int round, String line) {
        List<String> values = List.of(line.split(" ", -1));
        System.out.printf("round %3d", round);
        int column = 0;
        for (Gauge gauge : Gauge.values()) {
            long reading = Long.parseLong(values.get(column++));
            readings.computeIfAbsent(gauge, unused -> new ArrayList<>()).add(reading);
            System.out.printf("  %s %6d", gauge, reading);
        }
        System.out.println();
    }

    private boolean judge(Tally tally, long inLog) {
        List<Gauge> grown = readings.entrySet().stream()
                .filter(series -> series.getKey().grew(series.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        System.out.printf(
                "%s, and the broker took %d records: %s%n",
                tally, inLog, tally.accountsFor(inLog) ? "they agree" : "THEY DISAGREE");
        System.out.println(grown.isEmpty() ? "Nothing grew." : "GREW: " + grown);
        return grown.isEmpty() && tally.accountsFor(inLog);
    }

    private static String nextLine(BufferedReader out) throws IOException {
        String line = out.readLine();
        if (line == null) {
            throw new IOException("The producers' JVM has ended; its output is above");
        }
        return line;
    }
}
