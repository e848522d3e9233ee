package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.routing.Routes;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * Has a topic's {@link UnassignedRecords} moved into batches when its routes come. That copies every record and may run
 * a custom partitioner, so the Sender only starts it, and the helper thread does it.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // each counter has one writer
final class Assigner {
    private interface Move {
        void run() throws Refusal;
    }

    private final TopicQueues topic;
    private final UnassignedRecords records;

    // Written by the Sender.
    private volatile long lookupsStarted;
    private volatile long routesOffered;
    private boolean hasStoppedWaiting;

    // Written by the helper thread.
    private volatile long routesApplied;
    private volatile long lookupsAnswered;

    Assigner(TopicQueues topic, UnassignedRecords records) {
        this.topic = topic;
        this.records = records;
    }

    boolean isBusy() {
        return routesApplied < routesOffered;
    }

    /** Lookups are counted, since only one that began after a record came can show that its partition is missing. */
    void onLookupStarted() {
        lookupsStarted++;
    }

    long lookupsStarted() {
        return lookupsStarted;
    }

    long lookupsAnswered() {
        return lookupsAnswered;
    }

    /** Puts routes into use: at once if no record waits, and else once the helper thread has moved them all. */
    void apply(Routes routes, Executor helperThread, BatchPreparer preparer) {
        if (!isBusy() && records.useIfEmpty(routes)) {
            return;
        }
        long lookups = lookupsStarted;
        long serial = ++routesOffered;
        Move move = () -> {
            while (!records.moveIntoBatches(routes)) {
                records.callbacks().runAsCallback(() -> askLatePartitioners(routes));
            }
            lookupsAnswered = lookups;
            routesApplied = serial;
        };
        moveLater(move, helperThread, preparer);
    }

    /** For a spool: has the records that wait, and later ones that find no routes, batched without a partition. */
    void stopWaiting(Executor helperThread, BatchPreparer preparer) {
        if (!hasStoppedWaiting) {
            hasStoppedWaiting = true;
            moveLater(records::moveIntoQueueForSpool, helperThread, preparer);
        }
    }

    private void moveLater(Move move, Executor helperThread, BatchPreparer preparer) {
        helperThread.execute(() -> {
            QueueContext context = topic.context();
            while (true) {
                try {
                    move.run();
                    context.signals().onUnassignedChanged(topic);
                    topic.queues().forEach(preparer::compressHere);
                    return;
                } catch (OutOfMemoryError heapIsFull) {
                    context.clock().awaitMemory();
                } catch (Throwable broken) {
                    context.signals().onBroken(broken);
                    return;
                }
            }
        });
    }

    /** If a partitioner's failure halts the topic under the gapless guarantee, the records behind that one fail too. */
    private void askLatePartitioners(Routes routes) {
        Set<UnassignedRun> answered = new HashSet<>();
        for (UnassignedRun run : records.snapshot()) {
            try {
                run.askLatePartitioner(routes);
                answered.add(run);
            } catch (Refusal refusal) {
                LatePartitioner late = Objects.requireNonNull(run.latePartitioner);
                refuse(run, late, refusal);
                if (topic.isHalted(Routes.ANY_PARTITION)) {
                    records.snapshot().stream()
                            .filter(behind -> !answered.contains(behind))
                            .forEach(behind -> refuse(behind, late, Refusal.halted()));
                    return;
                }
            }
        }
    }

    private void refuse(UnassignedRun run, LatePartitioner late, Refusal refusal) {
        if (records.withdraw(run)) {
            run.takeAll(record -> late.refuse(
                    record.recipient,
                    new Refusal(refusal.failure()).withPartitionIfUnknown(record.requestedPartition)));
        }
    }
}
