package io.sluice.benchmarks.internal.soak;

import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/** Something that a producer could leak. */
enum Gauge {
    HEAP_KIB(512),
    DIRECT_KIB(512),
    THREADS(0),
    SOCKETS(0);

    private final long allowance;

    Gauge(long allowance) {
        this.allowance = allowance;
    }

    long read() throws IOException {
        return switch (this) {
            case HEAP_KIB -> {
                System.gc();
                yield ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024;
            }
            case DIRECT_KIB ->
                ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                                .sum()
                        / 1024;
            case THREADS -> ManagementFactory.getThreadMXBean().getThreadCount();
            case SOCKETS -> openSockets();
        };
    }

    /** Readings swing with the faults, so growth means that the last quarter never came back down to the first half. */
    boolean grew(List<Long> readings) {
        long earlyHigh = Collections.max(readings.subList(0, readings.size() / 2));
        long lateLow = Collections.min(readings.subList(readings.size() * 3 / 4, readings.size()));
        return lateLow > earlyHigh + allowance;
    }

    private static long openSockets() throws IOException {
        long sockets = 0;
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    sockets += Files.readSymbolicLink(descriptor).toString().startsWith("socket:") ? 1 : 0;
                } catch (NoSuchFileException closedMeanwhile) {
                    // Then it is not open.
                }
            }
        }
        return sockets;
    }
}
