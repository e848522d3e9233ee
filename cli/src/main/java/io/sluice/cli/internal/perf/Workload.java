package io.sluice.cli.internal.perf;

/**
 * What one trial sends.
 *
 * @param warmUpRecords how many of the records come before the steady state
 * @param recordsPerSecond negative for as fast as possible
 * @param transactionNanos how long each transaction lasts; 0 for none
 */
record Workload(
        String topic,
        long records,
        long warmUpRecords,
        double recordsPerSecond,
        Payloads payloads,
        Keys keys,
        int keyRange,
        long seed,
        long transactionNanos) {
    boolean isPaced() {
        return recordsPerSecond > 0;
    }
}
