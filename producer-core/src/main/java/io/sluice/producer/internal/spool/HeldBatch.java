package io.sluice.producer.internal.spool;

import io.sluice.idempotence.internal.sequence.NumberedRange;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.spool.internal.format.BatchShape;
import io.sluice.spool.internal.log.EncodedBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Spooled records that are in memory too, on their way to a broker. The memory goes back with its last user. */
final class HeldBatch {
    final long first;
    final EncodedBatch batch;
    final long storedMillis;
    private final Runnable free;
    private int users = 1;

    HeldBatch(long first, EncodedBatch batch, long storedMillis, Runnable free) {
        this.first = first;
        this.batch = batch;
        this.storedMillis = storedMillis;
        this.free = free;
    }

    int records() {
        return batch.shape().records();
    }

    long end() {
        return first + records();
    }

    int wireBytes() {
        return BatchHeader.BYTES + batch.bodyBytes();
    }

    /** The bytes of one attempt. They stay valid until one more {@link #release}. */
    List<ByteBuffer> encodeAndRetain(NumberedRange numbers) {
        users++;
        BatchShape shape = batch.shape();
        BatchHeader header = BatchHeader.forProduce(
                shape.codec(),
                false,
                shape.records(),
                shape.baseTimestampMillis(),
                shape.maxTimestampMillis(),
                numbers.producerId().id(),
                numbers.producerId().epoch(),
                numbers.sequence());
        List<ByteBuffer> parts = new ArrayList<>(batch.body().size() + 1);
        parts.add(header.encode(batch.body()));
        for (ByteBuffer part : batch.body()) parts.add(part.duplicate());
        return parts;
    }

    void release() {
        if (--users == 0) free.run();
    }
}
