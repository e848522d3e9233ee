package io.sluice.differential;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** Plays many seeds at once, and then again, a few at a time, the suspects: those in which Sluice seemed to do worse. */
public final class DifferentialRunner {
    private static final int DEFAULT_AT_ONCE = 24;
    private static final int MAX_AT_ONCE = 200;
    private static final int MAX_SEEDS = 1_000_000;
    private static final int SUSPECTS_AT_ONCE = 4;

    private final PrintStream out;
    private final Map<Long, PairedRun> suspects = new TreeMap<>();
    private final List<String> failures = new ArrayList<>();
    private Totals totals = Totals.NONE;

    DifferentialRunner(PrintStream out) {
        this.out = out;
    }

    /** Arguments: the first seed, how many seeds, and optionally how many to play at once. */
    public static void main(String[] args) {
        if (args.length < 2 || args.length > 3) exitWithUsage("Give two or three arguments");
        long first = argument("FIRST_SEED", args[0], 0, Integer.MAX_VALUE);
        long count = argument("COUNT", args[1], 1, MAX_SEEDS);
        int atOnce = args.length == 3 ? (int) argument("AT_ONCE", args[2], 1, MAX_AT_ONCE) : DEFAULT_AT_ONCE;
        PairedRun.warmUp();
        boolean passed;
        if (count == 1) {
            PairedRun run = PairedRun.of(StoryGenerator.from(first));
            System.out.println(run);
            passed = run.findings().isEmpty();
        } else {
            List<Long> seeds = LongStream.range(first, first + count).boxed().toList();
            passed =
                    new DifferentialRunner(System.out).failuresOf(seeds, atOnce).isEmpty();
        }
        System.exit(passed ? 0 : 1);
    }

    /** Returns a report for each seed with a confirmed finding. */
    List<String> failuresOf(List<Long> seeds, int atOnce) {
        playAll(seeds, atOnce, seed -> PairedRun.of(StoryGenerator.from(seed)), this::noteFirstRun);
        playAll(
                List.copyOf(suspects.keySet()),
                SUSPECTS_AT_ONCE,
                seed -> suspects.get(seed).confirm(),
                this::noteRerun);
        out.println(totals);
        out.printf(
                "%d failed. %d other suspects passed when played again.%n",
                failures.size(), suspects.size() - failures.size());
        return failures;
    }

    private void noteFirstRun(long seed, PairedRun run) {
        totals = totals.plus(run.totals());
        if (run.findings().isEmpty()) return;
        suspects.put(seed, run);
        out.println("Seed " + seed + " is suspect\n" + run + "\n");
    }

    private void noteRerun(long seed, PairedRun run) {
        if (run.findings().isEmpty()) return;
        String report = "Seed " + seed + " FAILED\n" + run + "\n";
        failures.add(report);
        out.println(report);
    }

    /** Hands each run to {@code note} on the caller's thread, in the order of the seeds. */
    private static void playAll(
            List<Long> seeds, int atOnce, LongFunction<PairedRun> play, BiConsumer<Long, PairedRun> note) {
        ExecutorService threads = Executors.newFixedThreadPool(atOnce);
        Map<Long, CompletableFuture<PairedRun>> runs = new TreeMap<>();
        seeds.forEach(seed -> runs.put(seed, CompletableFuture.supplyAsync(() -> play.apply(seed), threads)));
        threads.shutdown();
        seeds.forEach(seed -> note.accept(seed, runs.remove(seed).join()));
    }

    private static long argument(String name, String text, long least, long most) {
        long value = text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
        if (value < least || value > most) {
            exitWithUsage("%s is \"%s\"; give a whole number from %d to %d".formatted(name, text, least, most));
        }
        return value;
    }

    private static void exitWithUsage(String problem) {
        System.err.println(problem + "\nUsage: verification/differential-tests/run FIRST_SEED COUNT [AT_ONCE]");
        System.exit(2);
    }
}
