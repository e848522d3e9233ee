package io.sluice.benchmarks.internal.load;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Arrays;

/** Sends a record, then nothing. Counts Java threads' CPU, as the process's own clock is too coarse to show it. */
final class IdleLoad implements Load {
    private static final Duration SETTLING = Duration.ofMillis(50);

    private final Client.Outlet outlet;
    private final String topic;

    IdleLoad(Client client, Workload workload) {
        outlet = client.outlet(new Acknowledgements());
        topic = workload.topicNames().get(0);
    }

    @Override
    public Sample run(Duration length) throws Exception {
        outlet.send(topic, null, null, new byte[1]).get();
        Thread.sleep(SETTLING.toMillis());
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long self = Thread.currentThread().getId();
        long[] others = Arrays.stream(threads.getAllThreadIds())
                .filter(id -> id != self)
                .toArray();
        long[] startNanos = Arrays.stream(others).map(threads::getThreadCpuTime).toArray();
        Thread.sleep(length.toMillis());
        double cpuNanos = 0;
        for (int i = 0; i < others.length; i++) {
            cpuNanos += (double) Math.max(0, threads.getThreadCpuTime(others[i]) - startNanos[i]); // -1 once ended
        }
        return new Sample().with(Metric.RECORDS, 1).with(Metric.IDLE_CPU, cpuNanos / length.toMillis());
    }
}
