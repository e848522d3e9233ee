package io.sluice.benchmarks.internal.load;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** What this whole process spends from the meter's creation on: its garbage collector and compiler are included. */
final class Meter {
    private static final ThreadMXBean THREADS = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private static final Path LINUX_IO_COUNTERS = Path.of("/proc/self/io");

    private final Map<Long, Long> startAllocatedBytes = allocatedBytesByThread();
    private final long startWrittenBytes;
    private final long startCompilingMillis = compilingMillis();
    private final long startCpuNanos;
    private final long startNanos;

    Meter() throws IOException {
        startWrittenBytes = writtenBytes();
        startCpuNanos = SYSTEM.getProcessCpuTime();
        startNanos = System.nanoTime();
    }

    Sample stop(long records) throws IOException {
        double elapsedNanos = (double) (System.nanoTime() - startNanos);
        double cpuNanos = (double) (SYSTEM.getProcessCpuTime() - startCpuNanos);
        double allocatedBytes = allocatedBytesByThread().entrySet().stream()
                .mapToDouble(
                        thread -> (double) (thread.getValue() - startAllocatedBytes.getOrDefault(thread.getKey(), 0L)))
                .sum();
        Sample sample = new Sample()
                .with(Metric.RECORDS, (double) records)
                .with(Metric.CPU, cpuNanos / 1e3 / records)
                .with(Metric.THROUGHPUT, records * 1e9 / elapsedNanos)
                .with(Metric.ALLOCATED, allocatedBytes / records)
                .with(Metric.COMPILING, 100 * (compilingMillis() - startCompilingMillis) * 1e6 / elapsedNanos);
        double written = (double) (writtenBytes() - startWrittenBytes);
        return written > 0 ? sample.with(Metric.WIRE, written / records) : sample;
    }

    Sample stop(long records, Histogram latencyNanos) throws IOException {
        return stop(records)
                .with(Metric.P50, latencyNanos.getValueAtPercentile(50) / 1e6)
                .with(Metric.P99, latencyNanos.getValueAtPercentile(99) / 1e6);
    }

    private static long compilingMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }

    private static Map<Long, Long> allocatedBytesByThread() {
        Map<Long, Long> bytes = new HashMap<>();
        for (long id : THREADS.getAllThreadIds()) {
            bytes.put(id, THREADS.getThreadAllocatedBytes(id));
        }
        bytes.values().removeIf(ended -> ended < 0);
        return bytes;
    }

    /** As the kernel counts them, so that no client is taken at its word. A worker writes to nothing but sockets. */
    private static long writtenBytes() throws IOException {
        if (!Files.exists(LINUX_IO_COUNTERS)) {
            return 0;
        }
        return Files.readAllLines(LINUX_IO_COUNTERS).stream()
                .filter(line -> line.startsWith("wchar: "))
                .mapToLong(line -> Long.parseLong(line.substring("wchar: ".length())))
                .sum();
    }
}
