package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import java.lang.StackWalker.StackFrame;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the producer's allocations fail: one, several in a row, or all for a while. It is public for the code that
 * {@link AllocationPoints} writes.
 */
public final class Heap {
    /** Simulated time stands still while code tries again in a loop, so memory also comes back after this many tries. */
    private static final int MAX_FAILURES = 2000;

    /** One place among hundreds, but the one where a full heap could make a commit look like a failure. */
    private static final String TELLING_A_COMMIT = "TransactionManager.publish";

    private static final StackWalker STACK = StackWalker.getInstance();

    private static @Nullable Heap current;
    private static int suspensions;

    /** The places where an allocation has failed. */
    final Set<String> struckSites = new LinkedHashSet<>();

    private final World world;
    private final Set<String> seenSites = new HashSet<>();

    /** The shortage begins at a place whose name starts with this. */
    private String aim = "";

    private boolean countsSites;
    private int countdown;
    private int failuresLeft;
    private long lastingNanos;
    private long fullUntilNanos;
    private long lastFailureNanos;

    Heap(World world) {
        this.world = world;
        current = this;
    }

    public static void allocate(String site) {
        if (current != null && current.failuresLeft > 0 && suspensions == 0) current.onAllocation(site);
    }

    /** Until {@link #resume}, allocations neither fail nor count. */
    public static void suspend() {
        suspensions++;
    }

    public static void resume() {
        suspensions--;
    }

    /** Counting places rather than allocations makes a rare one as likely to fail as one in a loop. */
    void runOutSoon() {
        Dice dice = world.dice;
        countsSites = dice.percent(70);
        countdown = dice.between(1, dice.oneOf(30, 150, 400));
        failuresLeft = dice.oneOf(1, 1, dice.between(2, 12), dice.between(2, 200), MAX_FAILURES);
        lastingNanos = dice.between(1, 100) * MILLISECOND;
        seenSites.clear();
        aim = world.scenario.transactional && dice.percent(30) ? TELLING_A_COMMIT : "";
        if (!aim.isEmpty()) {
            countsSites = false;
            countdown = dice.between(1, 4);
        }
    }

    void refill() {
        failuresLeft = 0;
    }

    boolean hasRunOut() {
        return !struckSites.isEmpty();
    }

    long lastFailureNanos() {
        return lastFailureNanos;
    }

    /** What an application does about a call that ran out of memory. */
    static <T> T repeatUntilItFits(Supplier<T> call) {
        while (true) {
            try {
                return call.get();
            } catch (OutOfMemoryError injected) {
                if (current == null || !current.hasRunOut()) throw injected;
            }
        }
    }

    static void repeatUntilItFits(Runnable call) {
        repeatUntilItFits(() -> {
            call.run();
            return true;
        });
    }

    private void onAllocation(String site) {
        if (countdown == 0 && world.nanoTime() > fullUntilNanos) {
            refill();
            return;
        }
        if (countdown > 0 && !site.startsWith(aim)) return;
        if (countdown > 1) {
            if (!countsSites || seenSites.add(site)) countdown--;
            return;
        }
        if ((countdown == 1 && countsSites && seenSites.contains(site)) || !STACK.walk(Heap::isInTheProducer)) return;
        if (countdown == 1) {
            countdown = 0;
            fullUntilNanos = world.nanoTime() + lastingNanos;
            world.note(failuresLeft == 1 ? "memory: one allocation failed" : "memory: allocations failed for a while");
        }
        failuresLeft--;
        if (lastFailureNanos != world.nanoTime()) world.faultTimes.add(world.nanoTime(), world.nanoTime());
        lastFailureNanos = world.nanoTime();
        if (struckSites.add(site)) world.trace(() -> "out of memory in " + site);
        throw new OutOfMemoryError("injected in " + site);
    }

    /** Not when the mini-broker uses the protocol, nor when a check looks at a result, nor while a producer is built. */
    private static boolean isInTheProducer(Stream<StackFrame> stack) {
        boolean inEngine = false;
        for (Iterator<StackFrame> frames = stack.skip(2).iterator(); frames.hasNext(); ) {
            StackFrame frame = frames.next();
            String name = frame.getClassName();
            if (name.startsWith("io.sluice.") && !AllocationPoints.isProducerCode(name)) {
                return inEngine && !frame.getMethodName().equals("<init>");
            }
            inEngine |= name.startsWith("io.sluice.producer.internal.");
        }
        return false;
    }
}
