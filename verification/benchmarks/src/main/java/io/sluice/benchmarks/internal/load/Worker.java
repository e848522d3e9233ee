package io.sluice.benchmarks.internal.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;

/** The JVM of one client. For each line of input, a run's length in milliseconds, it runs and prints a {@link Sample}. */
public final class Worker {
    private Worker() {}

    /** Takes a {@link ClientKind} and then a {@link Workload}. */
    public static void main(String[] args) throws Exception {
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            thread.getThreadGroup().uncaughtException(thread, failure);
            System.exit(1);
        });
        Load load = newLoad(
                ClientKind.valueOf(args[0]), Workload.parse(List.of(args).subList(1, args.length)));
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, US_ASCII));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            System.out.println(load.run(Duration.ofMillis(Long.parseLong(line))));
        }
        System.exit(0);
    }

    private static Load newLoad(ClientKind kind, Workload workload) throws IOException, ReflectiveOperationException {
        if (kind == ClientKind.BARE_LOOP) {
            return new BareLoop(workload);
        }
        if (kind == ClientKind.WRITER) {
            return new WriterLoad(workload);
        }
        if (kind == ClientKind.FLOW) {
            return new FlowLoad(workload);
        }
        return switch (workload.pattern()) {
            case FLOOD -> new FloodLoad(Client.open(kind, workload), workload, new Payloads(workload));
            case SYNCHRONOUS -> new SynchronousLoad(Client.open(kind, workload), workload);
            case PACED -> new PacedLoad(Client.open(kind, workload), workload);
            case GROUPS -> new GroupLoad(new TextClient(kind, workload), workload);
            case FROZEN_FOLLOWER -> new FrozenFollowerLoad(Client.open(kind, workload), workload);
            case STREAMS -> new StreamsLoad(workload);
            case CONNECT -> new ConnectLoad(workload);
            case IDLE -> new IdleLoad(Client.open(kind, workload), workload);
            case FROZEN_BROKER -> new FrozenBrokerLoad(kind, workload);
            case SPOOL_FLOOD -> new SpoolLoads(workload).flood();
            case SPOOL_CLUSTER_GONE -> new SpoolLoads(workload).outage(true);
            case SPOOL_NO_CLUSTER -> new SpoolLoads(workload).outage(false);
            case SPOOL_RESTART -> new SpoolLoads(workload).restart();
            case SPOOL_WAITERS -> new SpoolLoads(workload).waiters();
            case CLUSTER_DOWN -> new ClusterDownLoad(kind, workload);
        };
    }
}
