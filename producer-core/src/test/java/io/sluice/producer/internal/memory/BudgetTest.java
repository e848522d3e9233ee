package io.sluice.producer.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The line of threads that wait for memory. Holding the budget's monitor stands for woken threads that get no CPU. */
@Timeout(60)
class BudgetTest {
    private final MemoryBudget budget = new MemoryBudget(1_000, () -> {});
    private final Account account = new Account(budget.ledBy(0));

    @Test
    void aRunningThreadIsNotHeldUpByWaitersThatHaveYetToWake() throws Exception {
        budget.overdraw(account, 750);
        List<FutureTask<Boolean>> line = new ArrayList<>();
        for (int i = 0; i < 6; i++) line.add(waitFor(100));

        synchronized (budget) {
            budget.release(account, 750);

            assertThat(budget.freeBytes()).as("only the first is served").isEqualTo(900);
            assertThat(budget.tryReserve(account, 551, 0))
                    .as("the next one's share")
                    .isFalse();
            assertThat(budget.tryReserve(account, 550, 0)).isTrue();
            budget.release(account, 550);
        }

        for (FutureTask<Boolean> waiter : line) assertThat(waiter.get()).isTrue();
        assertThat(budget.heldBytes(account)).isEqualTo(600);
    }

    @Test
    void smallRecordsDoNotStarveALargeOne() throws Exception {
        budget.overdraw(account, 400);
        FutureTask<Boolean> large = waitFor(600);

        assertThat(budget.tryReserve(account, 10, 0)).isFalse();
        assertThat(budget.reserve(account, 10, 1)).isFalse();

        budget.release(account, 400);
        assertThat(large.get()).isTrue();
    }

    @Test
    void aWaitThatEndsBehindASlowThreadStillGetsFreeMemory() throws Exception {
        budget.overdraw(account, 750);
        FutureTask<Boolean> slow = waitFor(100);

        synchronized (budget) {
            budget.release(account, 750);

            assertThat(budget.reserve(account, 100, 1)).isTrue();
        }

        assertThat(slow.get()).isTrue();
        assertThat(budget.waitingThreads()).isZero();
    }

    private FutureTask<Boolean> waitFor(long bytes) {
        int before = budget.waitingThreads();
        var waiter = new FutureTask<>(() -> budget.reserve(account, bytes, Long.MAX_VALUE));
        new Thread(waiter).start();
        while (budget.waitingThreads() == before) Thread.yield();
        return waiter;
    }
}
