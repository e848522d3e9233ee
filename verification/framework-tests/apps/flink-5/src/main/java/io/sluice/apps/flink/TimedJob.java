package io.sluice.apps.flink;

import java.util.Map;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The job that {@code ./compare} times: records of 100 bytes, exactly once, with a checkpoint every second. */
public final class TimedJob {
    private static final String PADDING = "x".repeat(90);
    private static final long FIRST_OF_TEN_DIGITS = 1_000_000_000;

    private TimedJob() {}

    /** Takes the cluster's address, a topic, and the number of records. */
    public static void main(String[] args) throws Exception {
        DataStream<String> values = LocalCluster.with(Map.of("execution.checkpointing.interval", "1 s"))
                .fromSequence(FIRST_OF_TEN_DIGITS, FIRST_OF_TEN_DIGITS + Long.parseLong(args[2]) - 1)
                .map(number -> number + PADDING);
        Map<String, String> settings = Map.of("transaction.timeout.ms", "300000");
        SinkWriter.write(values, new Stories.Target(args[0], args[1], DeliveryGuarantee.EXACTLY_ONCE, false, settings));
    }
}
