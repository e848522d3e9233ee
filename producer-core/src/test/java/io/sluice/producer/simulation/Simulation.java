package io.sluice.producer.simulation;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs the real producer against the mini-broker's cluster on one thread, in simulated time: see docs/simulation.md. */
public final class Simulation {
    private static final int MAX_FAILURES = Integer.getInteger("maxFailures", 10);
    private static final int PROGRESS_SEEDS = 5000;

    enum Kind {
        PLAIN,
        TRANSACTIONAL,
        /** Prepared transactions, whose producer is killed at every step. */
        PREPARED,
        /** One of the others, in which the producer also runs out of memory. */
        MEMORY,
        /** A producer with a spool, which is killed and started again. */
        SPOOL
    }

    /** What happened in a seed that passed. Two runs have the same fingerprint only if they went the same way. */
    public record Result(Set<String> events, Set<String> failedAllocations, long fingerprint) {}

    /** Runs one seed, and throws if a check fails. */
    public interface Runner {
        Result run(long seed, @Nullable PrintStream trace);
    }

    /** Of use only when {@link AllocationPoints} has loaded it. */
    public static final class OutOfMemoryRunner implements Runner {
        @Override
        public Result run(long seed, @Nullable PrintStream trace) {
            return Simulation.run(new World(seed, seed % 4 == 3, true, trace));
        }
    }

    record Report(Coverage coverage, List<String> failures, long seeds) {}

    private static @Nullable Runner outOfMemoryRunner;

    private Simulation() {}

    /** Arguments: the kind, the first seed, and how many. One seed alone is traced. */
    public static void main(String[] args) {
        if (!String.join(" ", args).matches("(plain|transactional|prepared|memory|spool) \\d{1,18} \\d{1,18}")) {
            System.err.println("Usage: simulate plain|transactional|prepared|memory|spool FIRST_SEED COUNT");
            System.exit(2);
        }
        Kind kind = Kind.valueOf(args[0].toUpperCase(Locale.ROOT));
        long first = Long.parseLong(args[1]);
        long count = Long.parseLong(args[2]);
        if (count == 1) {
            run(kind, first, System.out);
            return;
        }
        long startNanos = System.nanoTime();
        Report report = runRange(kind, first, count);
        System.out.println(report.coverage());
        System.out.printf(
                "%d %s seeds from %d in %.1f s: %d failed%n",
                report.seeds(),
                args[0],
                first,
                (System.nanoTime() - startNanos) / 1e9,
                report.failures().size());
        System.exit(report.failures().isEmpty() ? 0 : 1);
    }

    /** Stops early once a handful of seeds have failed. */
    static Report runRange(Kind kind, long first, long count) {
        Coverage coverage = new Coverage();
        List<String> failures = new ArrayList<>();
        long seed = first;
        for (; seed < first + count && failures.size() < MAX_FAILURES; seed++) {
            try {
                coverage.add(run(kind, seed, null));
            } catch (AssertionError | RuntimeException | OutOfMemoryError broken) {
                failures.add("Seed " + seed + ": " + "%.900s".formatted(broken));
                System.err.println(failures.get(failures.size() - 1));
            }
            if ((seed + 1 - first) % PROGRESS_SEEDS == 0) System.err.println("Done up to seed " + seed);
        }
        return new Report(coverage, failures, seed - first);
    }

    static Result run(Kind kind, long seed, @Nullable PrintStream trace) {
        if (kind == Kind.PREPARED) return runPrepared(new World(seed, true, false, trace));
        if (kind == Kind.SPOOL) return runWithSpool(new World(seed, false, false, trace));
        return kind == Kind.MEMORY
                ? outOfMemoryRunner().run(seed, trace)
                : run(new World(seed, kind == Kind.TRANSACTIONAL, false, trace));
    }

    private static Runner outOfMemoryRunner() {
        if (outOfMemoryRunner == null) {
            try {
                Class<?> instrumented = new AllocationPoints().loadClass(OutOfMemoryRunner.class.getName());
                outOfMemoryRunner = (Runner) instrumented.getConstructor().newInstance();
            } catch (ReflectiveOperationException impossible) {
                throw new IllegalStateException(impossible);
            }
        }
        return outOfMemoryRunner;
    }

    private static Result run(World world) {
        try {
            play(world);
        } catch (AssertionError | RuntimeException broken) {
            if (!world.heap.hasRunOut()) throw broken;
            throw new AssertionError(broken.getMessage() + "; memory ran out in " + world.heap.struckSites, broken);
        } finally {
            world.heap.refill();
        }
        return new Result(world.events, world.heap.struckSites, world.fingerprint());
    }

    private static Result runWithSpool(World world) {
        world.storm.schedule();
        new SpoolApplication(world, new History(world)).run();
        return new Result(world.events, Set.of(), world.fingerprint());
    }

    private static Result runPrepared(World world) {
        world.storm.schedule();
        new PreparingApplication(world).run();
        return new Result(world.events, Set.of(), world.fingerprint());
    }

    private static void play(World world) {
        History history = new History(world);
        TransactionHistory transactionHistory = new TransactionHistory(world);
        world.storm.schedule();

        // Longer than any request is held up, so that "never will be written" is put to the test.
        long settlingNanos = 100 * world.scenario.requestTimeoutNanos();
        if (world.scenario.transactional) {
            var application = new TransactionalApplication(world, history, transactionHistory);
            application.run();
            world.runFor(settlingNanos);
            application.endWhatIsLeftOpen();
        } else {
            new PlainApplication(world, history).run();
        }
        world.runFor(settlingNanos);

        world.checkNoComplaints();
        world.logs.findCopiesOf(history.records);
        new Promises(world, history).check();
        transactionHistory.checkAtomicity();
        new Causes(world, history).check();
        SplitCoverage.count(world, history);
    }
}
