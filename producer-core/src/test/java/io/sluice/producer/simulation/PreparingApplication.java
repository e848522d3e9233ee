package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.transaction.ProducerIdentity;
import io.sluice.idempotence.internal.transaction.PreparedState;
import io.sluice.producer.AbortableTransactionException;
import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.Delivery;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.TransactionException;
import io.sluice.producer.TransactionLostException;
import io.sluice.producer.internal.transaction.TokenFormat;
import io.sluice.producer.internal.transaction.TransactionManager;
import io.sluice.producer.simulation.TransactionHistory.Entry;
import io.sluice.producer.simulation.TransactionHistory.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a database and to Kafka together, as docs/transactions.md advises, and is killed before and during every
 * step. Each new process first commits the last token in the database. The last one commits every token again, and must
 * be told the same as before.
 */
final class PreparingApplication {
    private record Row(Entry entry, byte[] token) {}

    private final World world;
    private final Dice dice;
    private final History history;
    private final TransactionHistory transactionHistory;
    private final int crashPercent;
    private final List<Row> database = new ArrayList<>();
    private int processes;
    private boolean isFinished;

    PreparingApplication(World world) {
        this.world = world;
        this.dice = world.dice;
        this.history = new History(world);
        this.transactionHistory = new TransactionHistory(world);
        this.crashPercent = dice.oneOf(3, 8, 15);
    }

    void run() {
        world.note("transaction: version " + world.scenario.transactionVersion);
        if (dice.percent(20)) {
            world.note("transaction: the epoch began near its end");
            world.brokers.transactions().init(Scenario.TRANSACTIONAL_ID, Duration.ofMinutes(1), ProducerIdentity.NONE);
            world.brokers.transactions().setEpoch(Scenario.TRANSACTIONAL_ID, (short) dice.between(32_762, 32_765));
        }
        new Process().recover();
        world.runUntil("every token was committed again after the storm", () -> isFinished);

        long settlingNanos = 100 * world.scenario.requestTimeoutNanos();
        world.runFor(settlingNanos);
        Refusal.errorOf(() -> world.brokers.transactions().timeOut(Scenario.TRANSACTIONAL_ID));
        world.runFor(settlingNanos);
        world.checkNoComplaints();
        world.logs.findCopiesOf(history.records);
        transactionHistory.checkAtomicity();
    }

    private boolean isWindingDown() {
        return world.nanoTime() > 2 * world.scenario.busyNanos && world.storm.isOver();
    }

    private void onCommitted(Entry entry) {
        Promises.require(entry.outcome != Outcome.NOT_COMMITTED, "A lost transaction is now called committed", entry);
        entry.outcome = Outcome.COMMITTED;
    }

    private void onLost(Entry entry, TransactionLostException lost) {
        world.note("prepared: lost, " + lost.delivery());
        if (lost.delivery() == Delivery.MAYBE_WRITTEN) {
            boolean hasOffset = entry.records.stream().anyMatch(sent -> sent.metadata.offset() >= 0);
            Promises.require(!hasOffset, "No outcome, though the log has it", lost);
            return;
        }
        Promises.require(entry.outcome != Outcome.COMMITTED, "A committed transaction is now called lost", entry);
        Promises.require(world.scenario.isStormy(), "Lost, though only the process was harmed", entry);
        entry.outcome = Outcome.NOT_COMMITTED;
    }

    private final class Process {
        private final SimulatedProducer producer = new SimulatedProducer(world, processes++);
        private final TransactionManager transactions = producer.transactions();
        private @Nullable Entry entry;

        void recover() {
            Runnable init = () -> call("init", transactions::init, result -> next());
            if (database.isEmpty()) {
                init.run();
            } else {
                commit("recovery", database.get(database.size() - 1), init, init);
            }
        }

        private void next() {
            if (isWindingDown()) {
                commitAgain(0);
            } else {
                after(dice.skewedNanosUpTo(20 * MILLISECOND), "begin", this::begin);
            }
        }

        private void begin() {
            transactions.begin();
            entry = transactionHistory.begin(producer.wiretap());
            for (int i = dice.oneOf(0, 1, 2, 5, 5); i > 0; i--) {
                SentRecord sent = history.any(producer);
                sent.transaction = entry;
                history.send(producer, sent);
                if (!sent.handedBack) entry.records.add(sent);
            }
            after(
                    dice.skewedNanosUpTo(20 * MILLISECOND),
                    "the rest of the work",
                    dice.percent(30) ? this::sendOffset : this::prepare);
        }

        private void sendOffset() {
            entry.sentOffset = true;
            var offsets = Map.of(
                    new TopicPartition(world.scenario.topics.get(0).name(), 0), new OffsetAndMetadata(entry.number));
            var group = new ConsumerGroupMetadata(TransactionHistory.GROUP);
            call("offsets", () -> transactions.sendOffsets(offsets, group), result -> prepare());
        }

        private void prepare() {
            call("prepare", transactions::prepare, token -> {
                if (dice.percent(10)) {
                    call("abortPrepared", () -> transactions.endPrepared(token, false), result -> next());
                } else {
                    after(dice.skewedNanosUpTo(20 * MILLISECOND), "the database's commit", () -> store(token));
                }
            });
        }

        private void store(PreparedState token) {
            Row row = new Row(entry, TokenFormat.encode(token));
            database.add(row);
            entry.outcome = Outcome.UNKNOWN;
            commit("commitPrepared", row, this::next, this::restart);
        }

        private void commitAgain(int index) {
            if (index == database.size()) {
                producer.close();
                isFinished = true;
            } else {
                Runnable goOn = () -> commitAgain(index + 1);
                commit("a repeated commit", database.get(index), goOn, goOn);
            }
        }

        private void commit(String step, Row row, Runnable ifCommitted, Runnable ifLost) {
            call(
                    step,
                    () -> transactions.endPrepared(TokenFormat.decode(row.token()), true),
                    result -> {
                        if (row.entry().outcome == Outcome.UNKNOWN) world.note("prepared: committed by " + step);
                        onCommitted(row.entry());
                        ifCommitted.run();
                    },
                    lost -> {
                        onLost(row.entry(), lost);
                        ifLost.run();
                    });
        }

        private void call(String step, Supplier<CompletableFuture<Void>> call, Consumer<PreparedState> then) {
            call(step, call, then, lost -> {
                throw new AssertionError("Only a commit can find a transaction lost", lost);
            });
        }

        private void call(
                String step,
                Supplier<CompletableFuture<Void>> call,
                Consumer<PreparedState> then,
                Consumer<TransactionLostException> ifLost) {
            after(0, step, () -> {
                CompletableFuture<Void> result = call.get();
                if (crashes()) {
                    world.after(dice.skewedNanosUpTo(20 * MILLISECOND), () -> {
                        if (!result.isDone()) crash("during " + step);
                    });
                }
                world.when(
                        result,
                        failure -> attempt(() -> {
                            if (failure instanceof TransactionLostException lost) {
                                ifLost.accept(lost);
                            } else {
                                then.accept(transactions.await(result, Duration.ZERO));
                            }
                        }));
            });
        }

        private void after(long delayNanos, String step, Runnable work) {
            world.after(delayNanos, () -> {
                if (crashes()) crash("before " + step);
                world.trace(() -> "process " + producer.instance + " goes on to " + step);
                attempt(work);
            });
        }

        private void attempt(Runnable work) {
            if (producer.hasEnded()) return;
            try {
                work.run();
            } catch (TransactionException failure) {
                world.trace(() -> "process " + producer.instance + " caught " + failure);
                Promises.require(world.scenario.isStormy(), "A call failed where nothing went wrong", failure);
                if (failure instanceof AbortableTransactionException) {
                    call("abort", transactions::abort, result -> next());
                } else {
                    restart();
                }
            }
        }

        private boolean crashes() {
            return !isWindingDown() && dice.percent(crashPercent);
        }

        private void crash(String when) {
            if (producer.hasEnded()) return;
            world.note("crash: " + when);
            restart();
        }

        private void restart() {
            producer.kill();
            world.after(dice.skewedNanosUpTo(20 * MILLISECOND), () -> new Process().recover());
        }
    }
}
