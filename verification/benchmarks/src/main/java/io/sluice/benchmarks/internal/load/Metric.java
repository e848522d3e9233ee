package io.sluice.benchmarks.internal.load;

/** What a run can report. */
public enum Metric {
    CPU("CPU per record", "µs"),
    THROUGHPUT("throughput", "records/s"),
    ALLOCATED("allocated per record", "B"),
    WIRE("written to sockets per record", "B"),
    P50("p50 latency", "ms"),
    P99("p99 latency", "ms"),
    LONGEST_WAIT("longest wait", "ms"),
    START_UP("time to first acknowledgement", "ms"),
    DURATION("time from start to exit", "s"),
    IDLE_CPU("CPU of the producer's threads", "µs/s"),
    RATE_KEPT("share of the paced rate kept", "%"),
    RETAINED("retained heap and direct memory", "MiB"),
    /** Shows whether the warm-up was long enough. */
    COMPILING("share of the run in which the JIT was busy", "%"),
    /** For checking against the broker's log. */
    RECORDS("records acknowledged", "");

    private final String title;
    private final String unit;

    Metric(String title, String unit) {
        this.title = title;
        this.unit = unit;
    }

    public String title() {
        return title;
    }

    public String unit() {
        return unit;
    }

    public boolean isReported() {
        return this != RECORDS;
    }
}
