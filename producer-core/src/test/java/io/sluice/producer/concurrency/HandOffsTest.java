package io.sluice.producer.concurrency;

import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.sender.Mailbox;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** The places where one thread hands records, memory or news to another. */
class HandOffsTest {
    /** Interleavings to try in an ordinary build. One that runs the whole accumulator takes the checker far longer. */
    private static final int FEW = 20;

    private static final int MANY = 100;
    private static final Settings FOUR_RECORDS_PER_BATCH = Bench.settings("batch.size", "94");

    /** The topic grows. The first append can be parked or take the fast path, and the second finds a full batch. */
    @Test
    void appendAgainstDrainSealAndTake() {
        Race.explore(FEW, () -> {
            Bench bench = new Bench(FOUR_RECORDS_PER_BATCH);
            bench.learn(1);
            for (int i = 0; i < 3; i++) bench.append(1);
            RecordFuture[] records = new RecordFuture[2];

            Race.together(
                    () -> {
                        bench.learn(2);
                        bench.sendOnce();
                    },
                    () -> {
                        records[0] = bench.append(1);
                        records[1] = bench.append(1);
                    });

            Race.check(bench.sendTheRest() == 5, "a record was left parked, or joined a batch that had left");
            Race.check(Bench.offsetOf(records[0]) == 3 && Bench.offsetOf(records[1]) == 4, "a record overtook another");
        });
    }

    @Test
    void flushAndCloseAgainstAppendAndCompletion() {
        Race.explore(FEW, () -> {
            Bench bench = new Bench(FOUR_RECORDS_PER_BATCH);
            bench.learn(1);
            RecordFuture earlier = bench.append(0);
            RecordFuture[] later = new RecordFuture[1];
            List<CompletableFuture<Boolean>> doneByThen = new ArrayList<>();

            Race.together(
                    () -> {
                        bench.sendOnce();
                        later[0] = bench.append(0);
                    },
                    () -> {
                        doneByThen.add(bench.outstanding.flush().thenApply(flushed -> earlier.isDone()));
                        doneByThen.add(bench.outstanding.close().thenApply(closed -> earlier.isDone()));
                    });

            Race.check(doneByThen.get(1).isDone() == (later[0] == null), "a record is either refused or waited for");
            bench.sendTheRest();
            Race.check(doneByThen.get(0).getNow(false), "flush ended too early, or never");
            Race.check(doneByThen.get(1).getNow(false), "close ended too early, or never");
        });
    }

    @Test
    void aWaitForMemoryAgainstReleaseAndInterrupt() {
        Race.explore(MANY, () -> {
            MemoryBudget budget = new MemoryBudget(100, () -> {});
            MemoryBudget.Account account = new MemoryBudget.Account(budget.ledBy(0));
            budget.overdraw(account, 100);
            Runnable patient = () -> Race.check(borrow(budget, account), "the next waiter was refused");

            Race.together(
                    () -> {
                        Thread.currentThread().interrupt();
                        borrow(budget, account);
                        Race.check(Thread.interrupted(), "the interrupt was swallowed");
                    },
                    patient,
                    () -> budget.release(account, 100));

            Race.check(budget.freeBytes() == 100 && budget.waitingThreads() == 0, "memory or a waiter was lost");
        });
    }

    @Test
    void aWaitForMemoryAgainstClose() {
        Race.explore(MANY, () -> {
            MemoryBudget budget = new MemoryBudget(100, () -> {});
            MemoryBudget.Account account = new MemoryBudget.Account(budget.ledBy(0));
            budget.overdraw(account, 100);

            Race.together(() -> Race.check(!borrow(budget, account), "memory came from nowhere"), budget::close);

            Race.check(budget.waitingThreads() == 0, "a waiter was left");
        });
    }

    @Test
    void mailAgainstFallingAsleep() {
        Race.explore(MANY, () -> {
            AtomicBoolean woken = new AtomicBoolean();
            AtomicBoolean asleep = new AtomicBoolean();
            Mailbox mailbox = new Mailbox(() -> woken.set(true));

            Race.together(() -> asleep.set(mailbox.maySleepUntil(Long.MAX_VALUE)), () -> mailbox.post(nowNanos -> {}));

            Race.check(woken.get() || !asleep.get(), "the Sender sleeps on unread mail");
        });
    }

    /** Waits for most of the budget, and gives it back. */
    private static boolean borrow(MemoryBudget budget, MemoryBudget.Account account) {
        try {
            boolean granted = budget.reserve(account, 70, Long.MAX_VALUE);
            if (granted) budget.release(account, 70);
            return granted;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
