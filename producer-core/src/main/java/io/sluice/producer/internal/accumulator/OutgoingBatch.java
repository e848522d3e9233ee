package io.sluice.producer.internal.accumulator;

import io.sluice.compression.internal.Codec;
import io.sluice.idempotence.internal.sequence.BatchDescriptor;
import io.sluice.protocol.internal.record.BatchHeader;
import java.nio.ByteBuffer;
import java.util.List;

/** What the Sender needs of a batch to put it in a request, whether it comes from a queue in memory or from the spool. */
public abstract class OutgoingBatch extends BatchDescriptor {
    public abstract Codec codec();

    /** Its size in a request, the header included. */
    public abstract int wireBytes();

    public abstract int uncompressedBytes();

    public abstract int largestRecordBytes();

    /** How full it is, from 0 to 1. */
    public abstract double fill();

    public abstract long createdNanos();

    public abstract long baseTimestampMillis();

    public abstract long maxTimestampMillis();

    /** Returns the encoded records, without a header, in a new list. They stay valid until {@link #unpin}. */
    public abstract List<ByteBuffer> pinBody();

    public abstract void unpin();

    /** Returns the bytes for one attempt, under the batch's present numbers. They stay valid until {@link #unpin}. */
    public final List<ByteBuffer> encodeAndPin(boolean transactional) {
        List<ByteBuffer> parts = pinBody();
        BatchHeader header = BatchHeader.forProduce(
                codec(),
                transactional,
                recordCount(),
                baseTimestampMillis(),
                maxTimestampMillis(),
                producerId().id(),
                producerId().epoch(),
                baseSequence());
        parts.add(0, header.encode(parts));
        return parts;
    }
}
