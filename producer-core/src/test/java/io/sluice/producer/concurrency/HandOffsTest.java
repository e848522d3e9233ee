package io.sluice.producer.concurrency;

import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.memory.Account;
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
    private static final Settings LINGERING = AccumulatorRig.settings("linger.ms", "5");
    private static final Settings FOUR_RECORDS_PER_BATCH = AccumulatorRig.settings("batch.size", "94");

    /** The topic grows. The first append can be parked or take the fast path, and the second finds a full batch. */
    @Test
    void appendAgainstDrainSealAndTake() {
        Race.explore(FEW, () -> {
            AccumulatorRig rig = new AccumulatorRig(FOUR_RECORDS_PER_BATCH);
            rig.learn(1);
            for (int i = 0; i < 3; i++) rig.append(1);
            RecordFuture[] records = new RecordFuture[2];

            Race.together(
                    () -> {
                        rig.learn(2);
                        rig.sendOnce();
                    },
                    () -> {
                        records[0] = rig.append(1);
                        records[1] = rig.append(1);
                    });

            Race.check(rig.sendTheRest() == 5, "a record was left parked, or joined a batch that had left");
            Race.check(
                    AccumulatorRig.offsetOf(records[0]) == 3 && AccumulatorRig.offsetOf(records[1]) == 4,
                    "a record overtook another");
        });
    }

    @Test
    void flushAndCloseAgainstAppendAndCompletion() {
        Race.explore(FEW, () -> {
            AccumulatorRig rig = new AccumulatorRig(FOUR_RECORDS_PER_BATCH);
            rig.learn(1);
            RecordFuture earlier = rig.append(0);
            RecordFuture[] later = new RecordFuture[1];
            List<CompletableFuture<Boolean>> doneByThen = new ArrayList<>();

            Race.together(
                    () -> {
                        rig.sendOnce();
                        later[0] = rig.append(0);
                    },
                    () -> {
                        doneByThen.add(rig.incomplete.flush().thenApply(flushed -> earlier.isDone()));
                        doneByThen.add(rig.incomplete.close().thenApply(closed -> earlier.isDone()));
                    });

            Race.check(doneByThen.get(1).isDone() == (later[0] == null), "a record is either refused or waited for");
            rig.sendTheRest();
            Race.check(doneByThen.get(0).getNow(false), "flush ended too early, or never");
            Race.check(doneByThen.get(1).getNow(false), "close ended too early, or never");
        });
    }

    @Test
    void aWaitForMemoryAgainstReleaseAndInterrupt() {
        Race.explore(MANY, () -> {
            MemoryBudget budget = new MemoryBudget(100, () -> {});
            Account account = new Account(budget.ledBy(0));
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
            Account account = new Account(budget.ledBy(0));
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

            Race.together(() -> asleep.set(mailbox.prepareToSleep(Long.MAX_VALUE)), () -> mailbox.post(nowNanos -> {}));

            Race.check(woken.get() || !asleep.get(), "the Sender sleeps on unread mail");
        });
    }

    /** The Sender plans to sleep long. A batch appears meanwhile, whose linger ends sooner. */
    @Test
    void aLingerAgainstFallingAsleep() {
        Race.explore(MANY, () -> {
            AccumulatorRig rig = new AccumulatorRig(LINGERING);
            rig.learn(1);
            long[] wakesAtNanos = new long[1];

            Race.together(
                    () -> {
                        long deadlineNanos = rig.readSignals();
                        wakesAtNanos[0] = rig.mailbox.prepareToSleep(deadlineNanos) ? deadlineNanos : 0;
                    },
                    () -> rig.append(0));

            long lingerEndNanos = rig.topic.queues().get(0).peek().lingerEndNanos();
            Race.check(
                    rig.senderWoken.get() || wakesAtNanos[0] <= lingerEndNanos, "the Sender sleeps through a linger");
        });
    }

    /** The record is either seen in time to keep its topic, or waits for the metadata of a new one. */
    @Test
    void appendAgainstRetiringItsTopic() {
        Race.explore(FEW, () -> {
            AccumulatorRig rig = new AccumulatorRig(LINGERING);
            rig.learn(1);

            Race.together(() -> rig.accumulator.tryRetire(rig.topic), () -> rig.append(0));

            TopicQueues current = rig.accumulator.existingTopic(rig.topic.name());
            long queued = current.queues().stream()
                    .mapToLong(PartitionQueue::queuedRecords)
                    .sum();
            Race.check(queued + current.unassigned().size() == 1, "a record went to a topic that had been dropped");
        });
    }

    /** Waits for most of the budget, and gives it back. */
    private static boolean borrow(MemoryBudget budget, Account account) {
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
