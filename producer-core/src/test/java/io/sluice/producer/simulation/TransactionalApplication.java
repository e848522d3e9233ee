package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.transaction.ProducerIdentity;
import io.sluice.producer.AbortableTransactionException;
import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.FatalTransactionException;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.TransactionException;
import io.sluice.producer.internal.transaction.TransactionManager;
import io.sluice.producer.simulation.TransactionHistory.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs transactions as docs/transactions.md advises: abort, repeat or close, by the exception's type. A finished
 * instance is replaced, and now and then a rival starts while the old one still runs. It ends with a commit that began
 * after the storm.
 */
final class TransactionalApplication {
    /** Requests from the storm can still arrive and spoil a few. */
    private static final int MAX_TRIES_AFTER_STORM = 15;

    private final World world;
    private final Dice dice;
    private final Scenario scenario;
    private final History history;
    private final TransactionHistory transactionHistory;
    private final Storm storm;
    private final List<Instance> instances = new ArrayList<>();
    private final long maxBlockNanos;
    private int triesAfterStorm;
    private boolean recovered;
    private boolean hasIdled;

    TransactionalApplication(World world, History history, TransactionHistory transactionHistory) {
        this.world = world;
        this.dice = world.dice;
        this.scenario = world.scenario;
        this.history = history;
        this.transactionHistory = transactionHistory;
        this.storm = world.storm;
        this.maxBlockNanos = dice.oneOf(40, 300, 5000) * MILLISECOND;
    }

    void run() {
        world.note("transaction: version " + scenario.transactionVersion);
        if (dice.percent(10)) nearlyExhaustTheEpoch();
        startInstance();
        if (scenario.isStormy() && dice.percent(20)) {
            world.after(dice.nanosUpTo(scenario.busyNanos), () -> {
                world.note("fault: a rival instance started");
                startInstance();
            });
        }
        if (scenario.isStormy() && dice.percent(10)) {
            world.after(
                    dice.nanosUpTo(scenario.busyNanos), () -> newest().producer.closeAtOnce());
        }
        world.runUntil("a transaction committed after the storm", () -> recovered);
        instances.forEach(instance -> instance.producer.close());
        instances.forEach(instance -> instance.producer.awaitClosed());
    }

    /** Stands in for {@code transaction.timeout.ms}, which would end what a late request has opened. */
    void endWhatIsLeftOpen() {
        Refusal.errorOf(() -> world.brokers.transactions().timeOut(Scenario.TRANSACTIONAL_ID));
    }

    private void nearlyExhaustTheEpoch() {
        world.note("transaction: the epoch began near its end");
        world.brokers.transactions().init(Scenario.TRANSACTIONAL_ID, Duration.ofMinutes(1), ProducerIdentity.NONE);
        world.brokers.transactions().setEpoch(Scenario.TRANSACTIONAL_ID, (short) dice.between(32_762, 32_765));
    }

    private void startInstance() {
        Instance instance = new Instance(new SimulatedProducer(world, instances.size()));
        instances.add(instance);
        instance.call("init", instance.transactions::init, instance::rest);
    }

    /** Once after the storm, between transactions or inside one, a pause may be so long that the topics go idle. */
    private long pauseNanos(long usualLimitNanos) {
        boolean idles = scenario.goesIdle && !hasIdled && storm.isOver() && dice.percent(50);
        hasIdled |= idles;
        return idles ? Scenario.RETIRED_AFTER_NANOS : dice.skewedNanosUpTo(usualLimitNanos);
    }

    private Instance newest() {
        return instances.get(instances.size() - 1);
    }

    private final class Instance {
        final SimulatedProducer producer;
        final TransactionManager transactions;
        private TransactionHistory.@Nullable Entry entry;
        private boolean beganAfterStorm;
        private boolean calledCommit;

        Instance(SimulatedProducer producer) {
            this.producer = producer;
            this.transactions = producer.transactions();
        }

        void rest() {
            entry = null;
            calledCommit = false;
            boolean busy = world.nanoTime() < scenario.busyNanos;
            if (recovered || (!busy && this != newest())) return;
            world.after(
                    pauseNanos(scenario.busyNanos / 3),
                    busy || storm.isOver() ? () -> attempt(this::begin) : this::rest);
        }

        private void begin() {
            transactions.begin();
            entry = transactionHistory.begin(producer.wiretap());
            world.trace(() -> "instance " + producer.instance + " began transaction " + entry.number);
            beganAfterStorm = storm.isOver();
            if (beganAfterStorm && ++triesAfterStorm > MAX_TRIES_AFTER_STORM) {
                throw new AssertionError("No transaction commits, though the storm is over");
            }
            work(dice.between(beganAfterStorm ? 1 : 0, 3));
        }

        private void work(int bursts) {
            if (producer.isClosing()) {
                replace();
            } else if (bursts > 0) {
                for (int i = dice.oneOf(1, scenario.bulky ? 18 : 2, 5); i > 0; i--) {
                    SentRecord sent = history.any(producer);
                    sent.transaction = entry;
                    history.send(producer, sent);
                    if (!sent.handedBack) entry.records.add(sent);
                }
                world.after(pauseNanos(30 * MILLISECOND), () -> attempt(() -> work(bursts - 1)));
            } else if (dice.percent(35)) {
                entry.sentOffset = true;
                var offsets = Map.of(
                        new TopicPartition(scenario.topics.get(0).name(), 0), new OffsetAndMetadata(entry.number));
                call(
                        "offsets",
                        () -> transactions.sendOffsets(offsets, new ConsumerGroupMetadata(TransactionHistory.GROUP)),
                        this::end);
            } else {
                end();
            }
        }

        private void end() {
            if (!beganAfterStorm && dice.percent(25)) {
                entry.abortedByChoice = true;
                abort();
                return;
            }
            calledCommit = true;
            call("commit", transactions::commit, () -> {
                entry.outcome = Outcome.COMMITTED;
                if (!beganAfterStorm) world.note("transaction: committed during the storm");
                recovered |= beganAfterStorm;
                rest();
            });
        }

        private void abort() {
            call("abort", transactions::abort, this::rest);
        }

        /** Waits as {@code KafkaProducer} would, and repeats a call that times out. */
        void call(String name, Supplier<CompletableFuture<Void>> call, Runnable then) {
            world.trace(() -> "instance " + producer.instance + " calls " + name);
            if (producer.isClosing() && !name.equals("commit")) { // a commit's outcome is still of interest
                replace();
                return;
            }
            attempt(() -> {
                CompletableFuture<Void> outcome = call.get();
                CompletableFuture<Boolean> inTime = outcome.handle((done, failure) -> true);
                Scheduler.Timer limit = world.after(maxBlockNanos, () -> inTime.complete(false));
                world.when(inTime, never -> {
                    limit.cancel();
                    if (inTime.join()) {
                        world.when(outcome, failure -> conclude(failure, then));
                    } else {
                        world.note("transaction: " + name + " timed out and was repeated");
                        Heap.repeatUntilItFits(() -> transactions.abandonWait(outcome));
                        world.after(dice.skewedNanosUpTo(maxBlockNanos), () -> call(name, call, then));
                    }
                });
            });
        }

        private void conclude(@Nullable Throwable failure, Runnable then) {
            if (failure == null) {
                attempt(then);
            } else {
                react((TransactionException) failure);
            }
        }

        private void attempt(Runnable step) {
            try {
                step.run();
            } catch (TransactionException failure) {
                react(failure);
            } catch (OutOfMemoryError error) {
                world.note("memory: a transaction call threw");
                if (entry != null && calledCommit) entry.outcome = Outcome.UNKNOWN;
                replace();
            }
        }

        private void react(TransactionException failure) {
            world.trace(() -> "instance " + producer.instance + " caught " + failure);
            if (failure.getMessage().contains("may or may not have been committed")) entry.outcome = Outcome.UNKNOWN;
            if (recovered) return;
            if (!scenario.isStormy()) {
                throw new AssertionError("A transaction failed where nothing went wrong", failure);
            }
            world.note("caught: " + failure.getClass().getSimpleName());
            if (failure instanceof AbortableTransactionException) {
                abort();
            } else if (failure instanceof FatalTransactionException) {
                world.events.add("finished by: " + failure.brokerError().orElse("close"));
                replace();
            }
        }

        private void replace() {
            producer.close();
            if (this == newest() && !recovered) startInstance();
        }
    }
}
