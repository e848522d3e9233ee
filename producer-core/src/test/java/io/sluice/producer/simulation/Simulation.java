package io.sluice.producer.simulation;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the real producer against the mini-broker's cluster on one thread, in simulated time: see docs/simulation.md. */
public final class Simulation {
    private static final int MAX_FAILURES = 10;
    private static final int PROGRESS_SEEDS = 5000;

    /** Which application runs. */
    enum Kind {
        PLAIN,
        TRANSACTIONAL
    }

    record Report(Coverage coverage, List<String> failures, long seeds) {}

    private Simulation() {}

    /** Arguments: {@code plain} or {@code transactional}, the first seed, and how many. One seed alone is traced. */
    public static void main(String[] args) {
        if (args.length != 3 || !args[0].matches("plain|transactional") || !(args[1] + args[2]).matches("\\d{2,18}")) {
            System.err.println("Usage: simulate plain|transactional FIRST_SEED COUNT");
            System.exit(2);
        }
        Kind kind = args[0].equals("plain") ? Kind.PLAIN : Kind.TRANSACTIONAL;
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
                coverage.addSeed(run(kind, seed, null).events);
            } catch (AssertionError | RuntimeException broken) {
                failures.add("Seed " + seed + ": " + "%.600s".formatted(broken));
                System.err.println(failures.get(failures.size() - 1));
            }
            if ((seed + 1 - first) % PROGRESS_SEEDS == 0) System.err.println("Done up to seed " + seed);
        }
        return new Report(coverage, failures, seed - first);
    }

    /** Throws if a promise is broken. */
    static World run(Kind kind, long seed, @Nullable PrintStream trace) {
        World world = new World(seed, kind == Kind.TRANSACTIONAL, trace);
        Logs logs = new Logs(world);
        History history = new History(world);
        Transcript transcript = new Transcript(world);
        Storm storm = new Storm(world, logs);
        storm.brew();

        // Longer than any request is held up, so that "never will be written" is put to the test.
        long settlingNanos = 100 * world.scenario.requestTimeoutNanos();
        if (kind == Kind.PLAIN) {
            new PlainApplication(world, history).run(storm);
        } else {
            var application = new TransactionalApplication(world, history, transcript, storm);
            application.run();
            world.runFor(settlingNanos);
            application.endWhatIsLeftOpen();
        }
        world.runFor(settlingNanos);

        logs.findCopiesOf(history.records);
        new Promises(world, logs, history).check();
        transcript.checkAtomicity();
        return world;
    }
}
