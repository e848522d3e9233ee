package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.cluster.ClusterOptions;
import io.sluice.broker.internal.core.ClusterCore;
import io.sluice.broker.internal.core.NodeServer;
import io.sluice.producer.internal.network.Clock;
import io.sluice.protocol.internal.wire.ApiKey;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run's cluster and its time. Everything, in the producer too, happens as a task of the cluster's scheduler. */
final class World implements Clock {
    private static final int MAX_TASKS = 500_000;
    private static final long MAX_NANOS = Duration.ofMinutes(4).toNanos();

    private static final Map<ApiKey, Integer> VERSIONS_OF_2_1 = versions(2, 7, 7, 1, 2, 1, 2);
    private static final Map<ApiKey, Integer> VERSIONS_OF_2_8 = versions(3, 11, 9, 4, 3, 3, 3);

    final Dice dice;
    final Scenario scenario;
    final ClusterCore brokers;
    final Set<String> events = new HashSet<>();

    /** When faults were at work. */
    final Timeline faultTimes = new Timeline();

    final BrokerLogs logs;
    final Storm storm;
    final Heap heap = new Heap(this);
    final Shortages shortages = new Shortages(this);
    final ReusedAddresses reusedAddresses = new ReusedAddresses(this);

    /** What went wrong while the producer was on the stack, where throwing would be taken for its own failure. */
    private final List<String> complaints = new ArrayList<>();

    private final Scheduler scheduler;
    private final @Nullable PrintStream trace;
    private long wallClockErrorMillis;
    private long digest;
    private int tasks;

    World(long seed, boolean transactional, boolean shortOfMemory, @Nullable PrintStream trace) {
        this.dice = new Dice((transactional ? ~seed : seed) ^ (shortOfMemory ? 1L << 62 : 0));
        this.scenario = new Scenario(dice, transactional, shortOfMemory);
        this.trace = trace;
        ClusterOptions options = new ClusterOptions();
        options.seed = seed;
        options.nodes = scenario.nodes;
        options.autoCreateTopics = false;
        options.transactionVersion = scenario.transactionVersion;
        options.replicationDelay = Duration.ofMillis(dice.oneOf(0, 1, 8));
        options.markerDelay = Duration.ofMillis(dice.oneOf(0, 2, 15));
        options.maxReplicaLag = Duration.ofMillis(dice.oneOf(50, 400));
        this.brokers = new ClusterCore(options);
        this.scheduler = brokers.cluster().scheduler();
        brokers.nodes().forEach(this::offerScenarioVersions);
        trace(scenario::toString);
        this.logs = new BrokerLogs(this);
        this.storm = new Storm(this);
    }

    @Override
    public long nanoTime() {
        return scheduler.nowNanos();
    }

    @Override
    public long currentTimeMillis() {
        return scheduler.wallClockMillis() + wallClockErrorMillis;
    }

    /** Memory comes back after so many tries instead: see {@link Heap}. */
    @Override
    public void awaitMemory() {}

    void offerScenarioVersions(NodeServer node) {
        switch (scenario.release) {
            case KAFKA_2_1 -> VERSIONS_OF_2_1.forEach(node.versions()::cap);
            case KAFKA_2_8 -> VERSIONS_OF_2_8.forEach(node.versions()::cap);
            case LATEST -> {}
        }
    }

    void setWallClockError(long millis) {
        wallClockErrorMillis = millis;
    }

    Scheduler.Timer after(long delayNanos, Runnable task) {
        if (++tasks > MAX_TASKS) throw new AssertionError("Something spins: " + MAX_TASKS + " tasks have run");
        return scheduler.after(Duration.ofNanos(delayNanos), task);
    }

    /** Goes on, outside whatever completes the future, with its failure or null. */
    void when(CompletableFuture<?> future, Consumer<@Nullable Throwable> then) {
        future.whenComplete((result, failure) -> after(0, () -> then.accept(failure)));
    }

    void runUntil(String what, BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            long nextNanos = brokers.nextDeadlineNanos();
            if (nextNanos > MAX_NANOS) throw new AssertionError("It never came to pass that " + what);
            brokers.advance(nextNanos);
        }
    }

    void runFor(long nanos) {
        brokers.advance(nanoTime() + nanos);
    }

    void complain(String brokenCheck) {
        complaints.add(brokenCheck);
        trace(() -> "! " + brokenCheck);
    }

    void checkNoComplaints() {
        if (!complaints.isEmpty()) throw new AssertionError(complaints.get(0));
    }

    /** Counts towards coverage. */
    void note(String event) {
        events.add(event);
        trace(() -> "* " + event);
    }

    void trace(Supplier<String> line) {
        if (trace == null) return;
        Heap.suspend(); // or a traced seed would go another way
        trace.printf("%10.3f %s%n", (double) nanoTime() / MILLISECOND, line.get());
        Heap.resume();
    }

    /** Adds something that happened, and when, to the fingerprint of the run. */
    void fingerprint(long value) {
        digest = (digest * 1_000_003 + nanoTime()) * 1_000_003 + value;
    }

    long fingerprint() {
        return digest;
    }

    private static Map<ApiKey, Integer> versions(
            int apiVersions, int metadata, int produce, int init, int find, int addAndEnd, int offsets) {
        Map<ApiKey, Integer> caps = new HashMap<>();
        caps.put(ApiKey.API_VERSIONS, apiVersions);
        caps.put(ApiKey.METADATA, metadata);
        caps.put(ApiKey.PRODUCE, produce);
        caps.put(ApiKey.INIT_PRODUCER_ID, init);
        caps.put(ApiKey.FIND_COORDINATOR, find);
        caps.put(ApiKey.ADD_PARTITIONS_TO_TXN, addAndEnd);
        caps.put(ApiKey.ADD_OFFSETS_TO_TXN, addAndEnd);
        caps.put(ApiKey.END_TXN, addAndEnd);
        caps.put(ApiKey.TXN_OFFSET_COMMIT, offsets);
        return caps;
    }
}
