package io.sluice.producer.internal.accumulator;

import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.IncompleteEntry;
import io.sluice.producer.internal.completion.Recipient;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.completion.RecordNumber;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Unassigned records that came one after another, packed into one array so that each costs little more than it would in
 * a batch. They are in Kafka's record format, with the requested partition in the place of the offset delta.
 *
 * <p>The monitor of {@link UnassignedRecords} guards a run until it is taken to be failed.
 */
public final class UnassignedRun extends IncompleteEntry {
    /** Each run is made twice as large as the one before it turned out, up to this size or this part of the buffer. */
    private static final int MAX_BYTES = 16 * 1024;

    private static final int RUNS_PER_BUFFER = 256;

    /** Records whose partition is missing fail run by run, so a run gathers only for this long. */
    private static final long MAX_GATHERING_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** A recipient's reference, and a record's time of arrival. */
    private static final int SLOT_BYTES = 8;

    /** Takes a record out of its run, or returns false to leave it there. */
    interface Taker<E extends Exception> {
        boolean take(SerializedRecord record) throws E;
    }

    /** Set until the custom partitioner has been asked. A run that has one holds a single record. */
    @Nullable
    LatePartitioner latePartitioner;

    private final TopicQueues topic;
    private final long createdNanos;
    private final long baseTimestampMillis;
    private final boolean takesMore;
    private final byte[] bytes;

    /** Null in the place of a record that has left. */
    private final @Nullable Recipient[] recipients;

    /** How long after {@link #createdNanos} each record was accepted. */
    private final int[] delayNanos;

    /** The numbers of writers' records. A writer has one recipient for them all. */
    private long @Nullable [] numbers;

    private int latePartition = Routes.ANY_PARTITION;
    private int length;
    private int added;
    private int size;
    private long paidBytes;
    private long offeredNanos;
    private long lookupsBeforeNewest;

    /** Makes an empty run of the size that {@link #bytesFor} gave. */
    UnassignedRun(TopicQueues topic, SerializedRecord first, int capacityBytes, long nowNanos) {
        this.topic = topic;
        this.createdNanos = nowNanos;
        this.baseTimestampMillis = first.timestampMillis;
        this.latePartitioner = first.latePartitioner;
        this.takesMore = first.latePartitioner == null;
        this.bytes = new byte[capacityBytes];
        this.recipients = new Recipient[capacityBytes / sizeAsFirst(first)];
        this.delayNanos = new int[recipients.length];
    }

    /** Makes a run that shares another's bytes, has none of its records yet, and pays for nothing. */
    private UnassignedRun(UnassignedRun whole) {
        this.topic = whole.topic;
        this.createdNanos = whole.createdNanos;
        this.baseTimestampMillis = whole.baseTimestampMillis;
        this.takesMore = false;
        this.bytes = whole.bytes;
        this.length = whole.length;
        this.recipients = new Recipient[whole.added];
        this.delayNanos = whole.delayNanos;
        this.numbers = whole.numbers;
    }

    /** The size of the run to start with this record. */
    static int bytesFor(SerializedRecord first, @Nullable UnassignedRun previous, long bufferBytes) {
        int recordBytes = sizeAsFirst(first);
        if (previous == null || first.latePartitioner != null) {
            return recordBytes;
        }
        long wished = Math.min(2L * previous.length, Math.min(MAX_BYTES, bufferBytes / RUNS_PER_BUFFER));
        return (int) Math.max(recordBytes, wished);
    }

    /**
     * What a new run takes of the budget, with its first record. That includes the price of one batch, so that a topic
     * with a few records needs nothing more when they are assigned.
     */
    static long costOfNew(SerializedRecord first, int capacityBytes) {
        long arrays = capacityBytes + (long) SLOT_BYTES * (capacityBytes / sizeAsFirst(first));
        // The partitioner will be shown the record's objects, which are guessed to be as large as its bytes.
        long objects = first.latePartitioner == null ? 0 : first.payloadBytes;
        return OpenBatch.MIN_COST_BYTES + withSlack(arrays) + objects + costOfAdding(first);
    }

    static long costOfAdding(SerializedRecord record) {
        return withSlack(record.recipient.bookkeepingBytes());
    }

    public static int recordsIn(List<UnassignedRun> runs) {
        return runs.stream().mapToInt(run -> run.size).sum();
    }

    /** The first record that is still here, as a failure names it. */
    public RecordMetadata describe() {
        RecordCursor cursor = new RecordCursor(bytes, 0, length);
        for (int index = 0; cursor.next(); index++) {
            Recipient recipient = recipients[index];
            if (recipient != null) {
                return recipient.describe(new TopicPartition(topic.name(), partitionAt(cursor)));
            }
        }
        throw new IllegalStateException("The run is empty");
    }

    @Override
    public void failRemaining(RecordFailure failure) {
        takeAll(record -> record.recipient.fail(new TopicPartition(topic.name(), record.requestedPartition), failure));
    }

    int size() {
        return size;
    }

    /** When the oldest record that is still here was accepted. */
    long oldestNanos() {
        int index = 0;
        while (index < added - 1 && recipients[index] == null) {
            index++;
        }
        return createdNanos + delayNanos[index];
    }

    /** When the record that {@link #takeEach} is offering was accepted. */
    long offeredNanos() {
        return offeredNanos;
    }

    /** Moves the records accepted by then into a run of their own, so that they can time out before the rest. */
    UnassignedRun splitOff(long acceptedByNanos) {
        UnassignedRun older = new UnassignedRun(this);
        for (int index = 0; index < added && createdNanos + delayNanos[index] <= acceptedByNanos; index++) {
            older.recipients[index] = recipients[index];
            older.size += recipients[index] == null ? 0 : 1;
            recipients[index] = null;
        }
        size -= older.size;
        topic.context().incomplete().addBefore(older, this);
        return older;
    }

    /** Whether any record that is still here was accepted after then. */
    boolean hasAnyAfter(long nanos) {
        int index = added - 1;
        while (index > 0 && recipients[index] == null) {
            index--;
        }
        return createdNanos + delayNanos[index] > nanos;
    }

    boolean hasRoomFor(SerializedRecord record, long nowNanos) {
        return takesMore
                && record.latePartitioner == null
                && added < recipients.length
                && sizeOf(record, baseTimestampMillis) <= bytes.length - length
                && nowNanos - createdNanos <= MAX_GATHERING_NANOS
                && !topic.context().incomplete().isAwaitedByFlush(this);
    }

    /** Copies a record in, and takes over what was paid for it. If that runs out of memory, nothing has changed. */
    void add(SerializedRecord record, long cost, long nowNanos, long lookupsStarted) {
        if (record.recipient instanceof RecordNumber number) {
            if (numbers == null) {
                numbers = new long[recipients.length];
            }
            numbers[added] = number.value();
            recipients[added] = number;
        } else {
            recipients[added] = record.recipient.keepFor(topic.unassigned());
        }
        long timestampDelta = record.timestampMillis - baseTimestampMillis;
        int payloadPosition = RecordEncoder.writePrefix(
                bytes, length, record.requestedPartition, timestampDelta, record.payloadBytes);
        length = record.writePayload(bytes, payloadPosition);
        delayNanos[added++] = (int) (nowNanos - createdNanos);
        size++;
        paidBytes += cost;
        lookupsBeforeNewest = lookupsStarted;
    }

    /**
     * Offers each record in order, and gives the run's memory back once none is left. After a failure it can be called
     * again, as a record leaves only when it has been taken.
     */
    <E extends Exception> void takeEach(Taker<E> taker) throws E {
        RecordCursor cursor = new RecordCursor(bytes, 0, length);
        for (int index = 0; cursor.next(); index++) {
            Recipient recipient = recipientAt(index);
            offeredNanos = createdNanos + delayNanos[index];
            if (recipient != null && taker.take(recordAt(cursor, recipient))) {
                recipients[index] = null;
                size--;
            }
        }
        if (size == 0) {
            QueueContext context = topic.context();
            context.budget().release(topic.unassigned().account(), paidBytes);
            paidBytes = 0;
            context.incomplete().remove(this);
        }
    }

    void takeAll(Consumer<SerializedRecord> taker) {
        takeEach(record -> {
            taker.accept(record);
            return true;
        });
    }

    /** Asks the custom partitioner, if that is still to be done. It is users' code, so no lock may be held. */
    void askLatePartitioner(Routes routes) throws Refusal {
        if (latePartitioner != null) {
            RecordCursor only = new RecordCursor(bytes, 0, length);
            only.next();
            latePartition = latePartitioner.partition(routes, only.key(), only.value());
            latePartitioner = null;
        }
    }

    /** A younger batch would keep the record on offer past its deadline, or past its flush. */
    boolean isOlderThan(OpenBatch open) {
        return open.batch.createdNanos() > offeredNanos || open.records.isAfterFlushOf(this);
    }

    /** Whether all of its records came by then, and before the last of so many lookups began. */
    boolean cameBefore(long nanos, long lookups) {
        return !hasAnyAfter(nanos) && lookupsBeforeNewest < lookups;
    }

    private @Nullable Recipient recipientAt(int index) {
        if (numbers != null && recipients[index] instanceof RecordNumber writers) {
            recipients[index] = writers.keptAs(numbers[index]);
        }
        return recipients[index];
    }

    private SerializedRecord recordAt(RecordCursor cursor, Recipient recipient) {
        SerializedRecord record = new SerializedRecord(recipient);
        record.setPartition(partitionAt(cursor));
        record.setTimestamp(baseTimestampMillis + cursor.timestampDelta());
        record.setPayload(cursor);
        return record;
    }

    private int partitionAt(RecordCursor cursor) {
        return latePartition != Routes.ANY_PARTITION ? latePartition : cursor.offsetDelta();
    }

    private static int sizeAsFirst(SerializedRecord record) {
        return sizeOf(record, record.timestampMillis);
    }

    private static int sizeOf(SerializedRecord record, long baseTimestampMillis) {
        long timestampDelta = record.timestampMillis - baseTimestampMillis;
        return RecordEncoder.sizeOf(record.requestedPartition, timestampDelta, record.payloadBytes);
    }

    /** Batches take memory ahead of their records, so a quarter more is set aside for when these move into them. */
    private static long withSlack(long bytes) {
        return bytes + bytes / 4;
    }
}
