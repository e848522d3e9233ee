package io.sluice.differential;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.sluice.kafka.SluiceProducer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.errors.InterruptException;

/**
 * A story, played once by both producers. They play at the same time, so that they meet the same load.
 *
 * @param rounds what each producer made of each round, in words
 */
record PairedRun(Story story, List<Finding> findings, List<String> rounds, Totals totals) {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(45);
    private static final Duration TIME_TO_STOP = Duration.ofSeconds(10);
    private static final int RERUNS = 2;

    static PairedRun of(Story story) {
        return of(story, SluiceProducer::new);
    }

    static PairedRun of(Story story, StoryPlayer.ProducerFactory candidate) {
        List<Finding> crashes = new CopyOnWriteArrayList<>();
        StoryPlayer apache = new StoryPlayer(story, KafkaProducer::new);
        StoryPlayer sluice = new StoryPlayer(story, candidate);
        long deadlineNanos = System.nanoTime() + TIME_LIMIT.toNanos();
        Thread apacheThread = start(apache, "Apache's run", crashes);
        Thread sluiceThread = start(sluice, "Sluice's run", crashes);
        finish(apacheThread, apache.result, deadlineNanos);
        finish(sluiceThread, sluice.result, deadlineNanos);
        return new PairedRun(
                story,
                crashes.isEmpty() ? Comparison.of(story, apache.result, sluice.result) : crashes,
                describeRounds(story, apache.result, sluice.result),
                Totals.of(story, apache.result, sluice.result));
    }

    /** Loads both producers' classes and the codecs' libraries, which would otherwise count against the first story. */
    static void warmUp() {
        for (String codec : List.of("snappy", "lz4", "zstd")) {
            of(new Story(1).set("compression.type", codec).then(new Round(new Burst(10, 10, "warm"))));
        }
    }

    /** Plays the story again where a finding may be luck. Returns the last run, with the kinds of finding that all had. */
    PairedRun confirm() {
        PairedRun last = this;
        for (int rerun = 0; rerun < RERUNS && last.isInDoubt(); rerun++) last = last.rerun();
        return last;
    }

    private boolean isInDoubt() {
        return !findings.isEmpty() && findings.stream().map(Finding::kind).allMatch(Finding.Kind::mayBeLuck);
    }

    private PairedRun rerun() {
        Set<Finding.Kind> earlier = findings.stream().map(Finding::kind).collect(Collectors.toSet());
        PairedRun next = of(story);
        List<Finding> kept = next.findings.stream()
                .filter(finding ->
                        earlier.contains(finding.kind()) || !finding.kind().mayBeLuck())
                .toList();
        return new PairedRun(story, kept, next.rounds, next.totals);
    }

    private static Thread start(StoryPlayer player, String name, List<Finding> crashes) {
        Thread thread = new Thread(player::play, name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((dead, thrown) -> crashes.add(
                new Finding(Finding.Kind.CRASHED, name + " threw " + thrown + " at " + top(thrown.getStackTrace()))));
        thread.start();
        return thread;
    }

    private static void finish(Thread thread, StoryResult result, long deadlineNanos) {
        try {
            NANOSECONDS.timedJoin(thread, deadlineNanos - System.nanoTime());
            if (!thread.isAlive()) return;
            result.stuckAt = "still running after " + TIME_LIMIT.toSeconds() + " s, at " + top(thread.getStackTrace());
            thread.interrupt();
            thread.join(TIME_TO_STOP.toMillis());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    private static List<StackTraceElement> top(StackTraceElement[] stack) {
        return Arrays.stream(stack).limit(12).toList();
    }

    private static List<String> describeRounds(Story story, StoryResult apache, StoryResult sluice) {
        List<String> lines = new ArrayList<>();
        for (int index = 0; index < story.rounds.size(); index++) {
            lines.add("Round " + (index + 1) + " with Apache: " + apache.describeRound(index));
            lines.add("Round " + (index + 1) + " with Sluice: " + sluice.describeRound(index));
        }
        return lines;
    }

    @Override
    public String toString() {
        List<String> lines = new ArrayList<>();
        findings.forEach(finding -> lines.add(finding.toString()));
        lines.add(story.toString());
        lines.addAll(rounds);
        return String.join("\n", lines);
    }
}
