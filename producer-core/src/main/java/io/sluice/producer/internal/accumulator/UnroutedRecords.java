package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.completion.Callbacks;
import io.sluice.producer.internal.completion.Holder;
import io.sluice.producer.internal.completion.IncompleteBatches.FlushGroup;
import io.sluice.producer.internal.memory.MemoryBudget.Account;
import io.sluice.producer.internal.routing.Routes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A topic's records that wait for metadata, in the order in which they came. This is why {@code send} need not wait.
 *
 * <p>The monitor guards them. New routes are published under it, after the records have moved into batches, so no
 * record can overtake a parked one.
 */
public final class UnroutedRecords implements Holder {
    /** What came of trying to park. */
    enum Result {
        PARKED,
        NO_MEMORY,
        /** The routes changed meanwhile, so there may be no need. */
        REROUTE
    }

    private final TopicQueues topic;
    private final Account account;
    private ArrayDeque<UnroutedRecord> records = new ArrayDeque<>(0);
    private long lookupsStarted;
    private volatile boolean awaited;

    UnroutedRecords(TopicQueues topic, QueueContext context) {
        this.topic = topic;
        this.account = new Account(context.budget().unrouted());
    }

    public Account account() {
        return account;
    }

    public synchronized int size() {
        return records.size();
    }

    /** When the oldest record was accepted, or {@code Long.MAX_VALUE} if there is none. */
    public synchronized long oldestNanos() {
        return records.isEmpty() ? Long.MAX_VALUE : records.element().acceptedNanos();
    }

    public synchronized void onLookupStarted() {
        lookupsStarted++;
    }

    /** Removes the records accepted by then. */
    public synchronized List<UnroutedRecord> takeToFail(long acceptedByNanos) {
        List<UnroutedRecord> taken = new ArrayList<>();
        while (!records.isEmpty() && records.element().acceptedNanos() <= acceptedByNanos) {
            taken.add(records.remove());
        }
        return taken;
    }

    /**
     * Moves the records into batches, then publishes the routes.
     *
     * @param toCompress gets the batches that this filled, if they have a codec
     * @return the records whose partition does not exist
     */
    public synchronized List<UnroutedRecord> drain(Routes routes, List<Batch> toCompress) {
        List<UnroutedRecord> homeless = new ArrayList<>();
        for (int left = records.size(); left > 0; left--) {
            UnroutedRecord parked = records.element(); // it stays here until it is safe elsewhere
            SerializedRecord record = parked.record();
            int partition = topic.choose(routes, record.requestedPartition, record.key, record.payloadBytes);
            if (partition < routes.partitionCount()) {
                move(parked, topic.queue(routes, partition), toCompress);
            } else if (parked.isCoveredBy(lookupsStarted)) {
                homeless.add(parked);
            } else {
                records.add(parked);
            }
            records.remove();
        }
        if (records.isEmpty()) {
            records = new ArrayDeque<>(0); // a deque never shrinks
        }
        topic.publish(routes);
        awaited = false;
        return homeless;
    }

    @Override
    public void beforeWaiting() {
        callbacks().beforeWaiting();
        awaited = true;
    }

    @Override
    public Callbacks callbacks() {
        return topic.context().callbacks();
    }

    /** Parks a copy of a record for which the routes, as the caller saw them, had no place. */
    Result park(SerializedRecord record, @Nullable Routes seen, Reservation purse) throws Refusal {
        QueueContext context = topic.context();
        boolean first;
        synchronized (this) {
            if (!Objects.equals(topic.routes(), seen)) {
                return Result.REROUTE;
            }
            if (topic.isHalted(record.requestedPartition)) {
                throw Refusal.halted();
            }
            FlushGroup cohort = context.joinCohort();
            if (!purse.tryPay(account, UnroutedRecord.costOf(record, context))) {
                context.outstanding().leave(cohort);
                return Result.NO_MEMORY;
            }
            context.chunks().trim();
            first = records.isEmpty();
            record.future.heldBy(this);
            records.add(new UnroutedRecord(
                    topic, record.copy(), cohort, context.clock().nanoTime(), lookupsStarted));
        }
        if (first) {
            context.signals().onMetadataWanted(topic);
        }
        return Result.PARKED;
    }

    private void move(UnroutedRecord parked, PartitionQueue queue, List<Batch> toCompress) {
        try {
            queue.append(
                    parked.record(),
                    parked,
                    Reservation.bottomless(topic.context().budget()),
                    toCompress);
        } catch (Refusal impossible) {
            throw new AssertionError("a parked record was accepted already", impossible);
        }
        parked.release();
        Batch oldest = awaited ? queue.peek() : null;
        if (oldest != null) {
            oldest.markAwaited();
        }
    }
}
