package io.sluice.benchmarks.internal.load;

import java.util.List;

/**
 * Floods from a new JVM, with no warm-up but the records that the workload says to send unmeasured. With none of those,
 * the measured part begins before the producer's constructor.
 */
public final class EarlyFlood {
    private EarlyFlood() {}

    /** Takes a {@link ClientKind} and then a {@link Workload}. */
    public static void main(String[] args) throws Exception {
        ClientKind kind = ClientKind.valueOf(args[0]);
        Workload workload = Workload.parse(List.of(args).subList(1, args.length));
        Payloads payloads = new Payloads(workload);
        new Meter().stop(1); // so that loading the meter is not measured

        Meter meter = new Meter();
        Client client = Client.open(kind, workload.settings());
        FloodLoad load = new FloodLoad(client, workload, payloads);
        long unmeasured = load.send(workload.unmeasuredRecords());
        if (workload.usesNewThreads()) {
            load = new FloodLoad(client, workload, payloads);
        }
        if (unmeasured > 0) {
            meter = new Meter();
        }
        long measured = load.send(workload.measuredRecords());
        System.out.println(meter.stop(measured).with(Metric.RECORDS, (double) (unmeasured + measured)));
        System.exit(0);
    }
}
