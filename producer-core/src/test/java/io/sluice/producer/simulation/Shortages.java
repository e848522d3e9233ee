package io.sluice.producer.simulation;

import io.sluice.producer.internal.network.ThreadShortage.NoThreadError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the operating system refuses for a while. None of it may cost a record, unless it outlasts the record's time. The heap
 * and the codecs' memory are {@link Heap}'s, and the spool's files are {@link SimulatedDisk}'s.
 */
final class Shortages {
    /** The longest that the producer waits before it tries again to start a thread. */
    private static final long THREAD_RETRY_NANOS = 250 * Dice.MILLISECOND;

    private enum Resource {
        THREADS(null),
        DESCRIPTORS("Too many open files"),
        PORTS("Cannot assign requested address"),
        SOCKET_MEMORY("No buffer space available"),
        DIRECT_MEMORY("this JVM has no direct memory left for its sockets");

        /** How a new link fails. */
        final @Nullable String error;

        Resource(@Nullable String error) {
            this.error = error;
        }
    }

    private final World world;
    private final long[] shortUntilNanos = new long[Resource.values().length];

    Shortages(World world) {
        this.world = world;
    }

    /** Connections are dropped too, since a producer needs little from the system until it has to connect again. */
    void begin(long lastingNanos) {
        Resource resource = world.dice.percent(50) ? Resource.THREADS : world.dice.oneOf(List.of(Resource.values()));
        long endNanos = world.nanoTime() + lastingNanos;
        shortUntilNanos[resource.ordinal()] = Math.max(shortUntilNanos[resource.ordinal()], endNanos);
        world.faultTimes.add(world.nanoTime(), endNanos + (resource == Resource.THREADS ? THREAD_RETRY_NANOS : 0));
        world.storm.later(lastingNanos + THREAD_RETRY_NANOS, () -> {});
        world.dice.oneOf(world.brokers.nodes()).dropConnections();
    }

    /** Throws what a thread's start would. */
    void startThread(String role) {
        if (world.nanoTime() >= shortUntilNanos[Resource.THREADS.ordinal()]) return;
        world.note("shortage: no thread for " + role);
        throw new NoThreadError("unable to create native thread");
    }

    /** Why a link cannot be made now, or null if it can. */
    @Nullable
    String refusalOfLink() {
        for (Resource resource : Resource.values()) {
            if (resource.error != null && world.nanoTime() < shortUntilNanos[resource.ordinal()]) {
                world.note("shortage: " + resource);
                return resource.error;
            }
        }
        return null;
    }
}
