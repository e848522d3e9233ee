package io.sluice.broker.internal.cluster;

import io.sluice.broker.internal.base.Alarm;
import io.sluice.broker.internal.base.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Work that waits for something to happen in some partitions: Kafka's delayed operation. */
public final class DelayedOperation {
    private final List<Partition> partitions;
    private final BooleanSupplier condition;
    private final Runnable then;
    private final Alarm check;
    private final Alarm timeout;

    private DelayedOperation(
            Scheduler scheduler, List<Partition> partitions, BooleanSupplier condition, Runnable then) {
        this.partitions = partitions;
        this.condition = condition;
        this.then = then;
        this.check = new Alarm(scheduler, this::check);
        this.timeout = new Alarm(scheduler, this::finish);
    }

    /** Runs {@code then} once: when the condition holds, which may be at once, or when the time is up. */
    public static void until(
            Scheduler scheduler,
            List<Partition> partitions,
            long limitMillis,
            BooleanSupplier condition,
            Runnable then) {
        if (condition.getAsBoolean()) {
            then.run();
            return;
        }
        DelayedOperation operation = new DelayedOperation(scheduler, partitions, condition, then);
        partitions.forEach(partition -> partition.delayedOperations.add(operation));
        operation.timeout.ensure(Duration.ofMillis(limitMillis));
    }

    /** One of the partitions has changed. The check is put off, so that many changes cost one. */
    void checkSoon() {
        check.ensure(Duration.ZERO);
    }

    private void check() {
        if (condition.getAsBoolean()) finish();
    }

    private void finish() {
        check.cancel();
        timeout.cancel();
        partitions.forEach(partition -> partition.delayedOperations.remove(this));
        then.run();
    }
}
