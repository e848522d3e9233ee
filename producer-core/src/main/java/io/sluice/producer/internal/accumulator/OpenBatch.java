package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.completion.BatchRecipients;
import io.sluice.producer.internal.memory.Chunk;
import io.sluice.producer.internal.memory.ChunkPool;
import org.jspecify.annotations.Nullable;

/**
 * The batch that a partition is filling, with those who wait for it, and what each further record costs. Its queue's
 * lock guards it.
 */
final class OpenBatch {
    private static final int OVERHEAD_BYTES = BatchBody.OVERHEAD_BYTES + BatchRecipients.OVERHEAD_BYTES;

    /** What a batch with the smallest chunk takes of the budget. */
    static final long MIN_COST_BYTES = OVERHEAD_BYTES + Chunk.costOf(ChunkPool.MIN_CHUNK_BYTES);

    /** Bookkeeping is paid for ahead, so that most records find it paid: at most so much at a time. */
    private static final int MAX_BYTES_PAID_AHEAD = 64 * 1024;

    /** Of a small buffer, one payment ahead takes no more than this part. */
    private static final int PAYMENTS_PER_BUFFER = 64;

    /** A batch that cannot leave goes on gathering for this part of {@code delivery.timeout.ms}, or up to this size. */
    private static final int GATHERINGS_PER_TIMEOUT = 32;

    private static final int MIN_OVERDUE_BYTES = BatchSizing.SAFE_BYTES / 2;

    final ProducerBatch batch;
    final BatchBody body;
    final BatchRecipients records;

    /** Makes an empty batch, which is paid for and listed with its first record. */
    OpenBatch(PartitionQueue queue, long createdNanos, long firstTimestampMillis) {
        TopicQueues topic = queue.topic();
        body = new BatchBody(topic.context(), queue.account(), topic.sizing().capacityBytes());
        body.startAt(firstTimestampMillis);
        records = new BatchRecipients(queue);
        long lingerEndNanos = topic.context().linger().endNanos(topic.settings(), createdNanos);
        batch = new ProducerBatch(queue, body, records, createdNanos, lingerEndNanos);
    }

    boolean hasRoomFor(SerializedRecord record) {
        return body.sizeOfNext(record.timestampMillis, record.payloadBytes) <= body.roomBytes();
    }

    /**
     * Whether a record should start a new batch, because this one has long been held up. A batch's records time out
     * together, so one that gathered all through an outage would fail the newest with the oldest.
     */
    boolean isOverdueFor(SerializedRecord record, @Nullable UnassignedRun unassigned) {
        if (body.sizeOfNext(record.timestampMillis, record.payloadBytes) <= MIN_OVERDUE_BYTES - body.rawBytes()) {
            return false;
        }
        TopicQueues topic = batch.queue.topic();
        long acceptedNanos = unassigned == null ? topic.context().clock().nanoTime() : unassigned.offeredNanos();
        long heldUpNanos =
                acceptedNanos - batch.createdNanos() - topic.settings().lingerNanos();
        return heldUpNanos > topic.settings().deliveryTimeoutNanos() / GATHERINGS_PER_TIMEOUT;
    }

    /**
     * Appends a record, or returns false if there is no memory for it. It is accepted only after all that can fail.
     *
     * @param unassigned where the record waited for metadata; null if it is being accepted now
     */
    boolean append(SerializedRecord record, @Nullable UnassignedRun unassigned, Reservation reservation)
            throws Refusal {
        PartitionQueue queue = batch.queue;
        boolean isFirst = body.recordCount() == 0;
        int recordBytes = body.sizeOfNext(record.timestampMillis, record.payloadBytes);
        int bookkeepingBytes = record.recipient.bookkeepingBytes();
        // A busy partition pays ahead for what it will likely need, unless that would mean waiting.
        int chunkBytes = body.chunkBytesFor(recordBytes, unassigned == null ? queue.lastBatchBytes() / 2 : 0);
        int paidRecords = record.recipient.hasRoomIn(records)
                ? 0
                : record.recipient.roundRoom(recordsToPayFor(bookkeepingBytes, unassigned == null));
        long overheadBytes = isFirst ? OVERHEAD_BYTES : 0;
        while (!reservation.tryCover(
                queue.account(), overheadBytes + Chunk.costOf(chunkBytes) + (long) paidRecords * bookkeepingBytes)) {
            int leastChunkBytes = body.chunkBytesFor(recordBytes, 0);
            if (chunkBytes == leastChunkBytes && paidRecords <= 1) {
                return false;
            }
            chunkBytes = leastChunkBytes;
            paidRecords = Math.min(1, paidRecords);
        }
        if (paidRecords > 0) {
            record.recipient.makeRoomIn(records, paidRecords);
        }
        if (chunkBytes > 0) {
            body.addChunk(chunkBytes);
        }
        if (isFirst) {
            queue.topic().context().accept(records, unassigned);
        }
        reservation.spend();
        records.charge((long) paidRecords * bookkeepingBytes);
        body.append(record);
        record.recipient.join(records);
        return true;
    }

    private int recordsToPayFor(int bookkeepingBytes, boolean expectsAsManyAsLastTime) {
        long capacityBytes = batch.queue.topic().context().budget().capacityBytes();
        long affordable = Math.min(MAX_BYTES_PAID_AHEAD, capacityBytes / PAYMENTS_PER_BUFFER) / bookkeepingBytes;
        int likely = Math.max(body.recordCount() + 1, expectsAsManyAsLastTime ? batch.queue.lastBatchRecords() : 0);
        return (int) Math.max(1, Math.min(affordable, likely));
    }
}
