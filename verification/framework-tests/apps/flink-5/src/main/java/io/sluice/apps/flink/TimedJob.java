package io.sluice.apps.flink;

import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The job that {@code ./compare} times: values of 100 bytes, at least once, with a checkpoint every second. */
public final class TimedJob {
    private static final String PADDING = "x".repeat(90);
    private static final long FIRST_OF_TEN_DIGITS = 1_000_000_000;

    private TimedJob() {}

    /** Takes the cluster's address, a topic, and the number of records. Prints what the whole JVM has spent. */
    public static void main(String[] args) throws Exception {
        long records = Long.parseLong(args[2]);
        DataStream<String> values = LocalCluster.with(Map.of("execution.checkpointing.interval", "1 s"))
                .fromSequence(FIRST_OF_TEN_DIGITS, FIRST_OF_TEN_DIGITS + records - 1)
                .map(number -> number + PADDING);
        SinkWriter.write(
                values, new Stories.Target(args[0], args[1], DeliveryGuarantee.AT_LEAST_ONCE, false, Map.of()));

        double cpuMicros =
                ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos() / 1e3;
        double seconds = ManagementFactory.getRuntimeMXBean().getUptime() / 1e3;
        System.out.printf(Locale.ROOT, "sample RECORDS=%d CPU=%f DURATION=%f%n", records, cpuMicros / records, seconds);
    }
}
