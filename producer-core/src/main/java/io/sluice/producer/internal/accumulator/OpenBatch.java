package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.completion.PendingRecords;
import io.sluice.protocol.internal.record.RecordEncoder;
import org.jspecify.annotations.Nullable;

/**
 * The batch that a partition is filling, with those who wait for it, and what each further record costs. Its queue's
 * lock guards it. A record is accepted only after all that can run out of memory, so a failure leaves no trace of it.
 */
final class OpenBatch {
    private static final int OVERHEAD_BYTES = BatchBody.OVERHEAD_BYTES + PendingRecords.OVERHEAD_BYTES;

    /** Bookkeeping is paid for ahead, so that most records find it paid: for at most so many, and so many bytes. */
    private static final int MAX_RECORDS_PAID_AHEAD = 256;

    private static final int MAX_BYTES_PAID_AHEAD = 32 * 1024;

    /** Of a small buffer, one payment ahead takes no more than this part. */
    private static final int PAYMENTS_PER_BUFFER = 64;

    final ProducerBatch batch;
    final BatchBody body;
    final PendingRecords records;

    private OpenBatch(PartitionQueue queue, long createdNanos) {
        TopicQueues topic = queue.topic();
        body = new BatchBody(topic.context(), queue.account(), topic.sizing().capacityBytes());
        records = new PendingRecords(queue);
        long lingerEndNanos = topic.context().linger().endNanos(topic.settings(), createdNanos);
        batch = new ProducerBatch(queue, body, records, createdNanos, lingerEndNanos);
    }

    /** What a record takes of the budget as the only one in its batch. */
    static long costOfLoneRecord(SerializedRecord record, QueueContext context) {
        int chunkBytes = context.chunks().chunkBytesFor(RecordEncoder.sizeOf(0, 0, record.payloadBytes()), 0);
        return OVERHEAD_BYTES + BatchBody.costOfChunk(chunkBytes) + record.recipient.bookkeepingBytes();
    }

    /**
     * Starts a batch with its first record, or returns null if there is no memory for one.
     *
     * @param unrouted where the record waited for metadata; null if it is being accepted now
     */
    static @Nullable OpenBatch start(
            PartitionQueue queue, SerializedRecord record, @Nullable UnroutedRecord unrouted, Reservation reservation)
            throws Refusal {
        QueueContext context = queue.topic().context();
        int recordBytes = RecordEncoder.sizeOf(0, 0, record.payloadBytes());
        // A busy partition skips the smallest chunks, if it can pay for a larger one without waiting.
        int chunkBytes = context.chunks().chunkBytesFor(recordBytes, unrouted == null ? queue.lastBatchBytes() / 2 : 0);
        int paidRecords = unrouted == null ? recordsToPayFor(record, queue.lastBatchRecords(), context) : 1;
        if (!reservation.tryCover(queue.account(), OVERHEAD_BYTES + costOf(chunkBytes, paidRecords, record))) {
            chunkBytes = context.chunks().chunkBytesFor(recordBytes, 0);
            paidRecords = 1;
            if (!reservation.tryCover(queue.account(), costOfLoneRecord(record, context))) {
                return null;
            }
        }
        OpenBatch open = new OpenBatch(queue, unrouted == null ? context.clock().nanoTime() : unrouted.acceptedNanos());
        open.body.startAt(record.timestampMillis);
        open.body.addChunk(chunkBytes);
        open.makeRoom(record, paidRecords);
        if (unrouted == null) {
            context.accept(open.records);
        } else {
            context.incomplete().addAfter(open.records, unrouted);
        }
        reservation.spend(OVERHEAD_BYTES + costOf(chunkBytes, paidRecords, record));
        open.add(record);
        return open;
    }

    boolean hasRoomFor(SerializedRecord record) {
        return body.sizeOfNext(record.timestampMillis, record.payloadBytes()) <= body.roomBytes();
    }

    /** Appends a record for which {@link #hasRoomFor} holds, or returns false if there is no memory for it. */
    boolean tryAppend(SerializedRecord record, Reservation reservation) {
        PartitionQueue queue = batch.queue;
        int chunkBytes = body.chunkBytesFor(body.sizeOfNext(record.timestampMillis, record.payloadBytes()));
        boolean isPaidFor = record.recipient.hasRoomIn(records);
        int likelyRecords = Math.max(body.recordCount(), queue.lastBatchRecords());
        int paidRecords = isPaidFor
                ? 0
                : recordsToPayFor(record, likelyRecords + 1, queue.topic().context());
        if (!reservation.tryCover(queue.account(), costOf(chunkBytes, paidRecords, record))) {
            paidRecords = Math.min(1, paidRecords);
            if (!reservation.tryCover(queue.account(), costOf(chunkBytes, paidRecords, record))) {
                return false;
            }
        }
        if (chunkBytes > 0) {
            body.addChunk(chunkBytes);
            reservation.spend(costOf(chunkBytes, 0, record));
        }
        if (paidRecords > 0) {
            makeRoom(record, paidRecords);
            reservation.spend(costOf(0, paidRecords, record));
        }
        add(record);
        return true;
    }

    private void makeRoom(SerializedRecord record, int paidRecords) {
        record.recipient.makeRoomIn(records, paidRecords);
        records.charge(costOf(0, paidRecords, record));
    }

    private void add(SerializedRecord record) {
        body.append(record, record.payloadBytes());
        record.recipient.join(records);
    }

    private static int recordsToPayFor(SerializedRecord record, int likelyRecords, QueueContext context) {
        long affordableBytes = Math.min(MAX_BYTES_PAID_AHEAD, context.budget().capacityBytes() / PAYMENTS_PER_BUFFER);
        long affordable = affordableBytes / record.recipient.bookkeepingBytes();
        return (int) Math.max(1, Math.min(affordable, Math.min(likelyRecords, MAX_RECORDS_PAID_AHEAD)));
    }

    private static long costOf(int chunkBytes, int paidRecords, SerializedRecord record) {
        return BatchBody.costOfChunk(chunkBytes) + (long) paidRecords * record.recipient.bookkeepingBytes();
    }
}
