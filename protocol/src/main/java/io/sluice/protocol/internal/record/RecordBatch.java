package io.sluice.protocol.internal.record;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.DecompressionException;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/** A view of one encoded batch. Its length and format are checked on sight; its checksum and records on request. */
public final class RecordBatch {
    private final ByteBuffer bytes;

    private RecordBatch(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /**
     * Views the batch at the buffer's position, and moves the position past it.
     *
     * @throws MalformedMessageException if it is cut short or not in format 2
     */
    public static RecordBatch readFrom(ByteBuffer batches) {
        ByteBuffer rest = batches.slice();
        if (rest.remaining() > BatchHeader.MAGIC_AT && rest.get(BatchHeader.MAGIC_AT) != BatchHeader.MAGIC) {
            throw new MalformedMessageException(
                    "A batch is in format " + rest.get(BatchHeader.MAGIC_AT) + "; only format 2 is supported");
        }
        if (rest.remaining() < BatchHeader.BYTES) {
            throw new MalformedMessageException("A batch's header is cut short at " + rest.remaining() + " bytes");
        }
        long size = (long) BatchHeader.UNCOUNTED_BYTES + rest.getInt(BatchHeader.LENGTH_AT);
        if (size < BatchHeader.BYTES || size > rest.remaining()) {
            throw new MalformedMessageException(
                    "A batch claims " + size + " bytes where " + rest.remaining() + " remain");
        }
        batches.position(batches.position() + (int) size);
        return new RecordBatch(rest.slice(0, (int) size));
    }

    /** Views every batch of a message's records field, whose positions do not move. Several parts are first joined. */
    public static List<RecordBatch> readAll(List<ByteBuffer> parts) {
        ByteBuffer rest = parts.size() == 1 ? parts.get(0).duplicate() : join(parts);
        List<RecordBatch> batches = new ArrayList<>(1);
        while (rest.hasRemaining()) {
            batches.add(readFrom(rest));
        }
        return batches;
    }

    /** Like {@link #readAll}, for a Fetch response, which may end inside a batch. That batch is left out. */
    public static List<RecordBatch> readWhole(List<ByteBuffer> parts) {
        ByteBuffer rest = parts.size() == 1 ? parts.get(0).duplicate() : join(parts);
        List<RecordBatch> batches = new ArrayList<>();
        while (rest.remaining() >= BatchHeader.BYTES
                && rest.getInt(rest.position() + BatchHeader.LENGTH_AT)
                        <= rest.remaining() - BatchHeader.UNCOUNTED_BYTES) {
            batches.add(readFrom(rest));
        }
        return batches;
    }

    /** A new batch of this header and a copy of the body, which is already compressed if it is to be. */
    public static RecordBatch of(BatchHeader header, ByteBuffer body) {
        return new RecordBatch(join(List.of(header.encode(List.of(body)), body)));
    }

    /** The same batch in memory of its own, so that keeping it does not keep the frame that it came in. */
    public RecordBatch copy() {
        return new RecordBatch(join(List.of(bytes)));
    }

    /** The whole batch, sharing its bytes. */
    public ByteBuffer buffer() {
        return bytes.duplicate();
    }

    public int sizeInBytes() {
        return bytes.limit();
    }

    public long baseOffset() {
        return bytes.getLong(0);
    }

    public long lastOffset() {
        return baseOffset() + lastOffsetDelta();
    }

    public int leaderEpoch() {
        return bytes.getInt(BatchHeader.LEADER_EPOCH_AT);
    }

    public short attributes() {
        return bytes.getShort(BatchHeader.ATTRIBUTES_AT);
    }

    /** The codec; a {@link MalformedMessageException} if the attributes name none. */
    public Codec codec() {
        int id = attributes() & BatchHeader.CODEC_MASK;
        Codec codec = Codec.forId(id);
        if (codec == null) throw new MalformedMessageException("A batch names the unknown codec " + id);
        return codec;
    }

    /** Whether {@link #maxTimestamp} stands for every record's timestamp. */
    public boolean hasLogAppendTime() {
        return (attributes() & BatchHeader.LOG_APPEND_TIME) != 0;
    }

    public boolean isTransactional() {
        return (attributes() & BatchHeader.TRANSACTIONAL) != 0;
    }

    public boolean isControl() {
        return (attributes() & BatchHeader.CONTROL) != 0;
    }

    public int lastOffsetDelta() {
        return bytes.getInt(BatchHeader.LAST_OFFSET_DELTA_AT);
    }

    public long baseTimestamp() {
        return bytes.getLong(BatchHeader.BASE_TIMESTAMP_AT);
    }

    public long maxTimestamp() {
        return bytes.getLong(BatchHeader.MAX_TIMESTAMP_AT);
    }

    public long producerId() {
        return bytes.getLong(BatchHeader.PRODUCER_ID_AT);
    }

    public short producerEpoch() {
        return bytes.getShort(BatchHeader.PRODUCER_EPOCH_AT);
    }

    public int baseSequence() {
        return bytes.getInt(BatchHeader.BASE_SEQUENCE_AT);
    }

    /** The last record's sequence number. Sequences wrap to zero, even inside a batch. */
    public int lastSequence() {
        int first = baseSequence();
        return first == BatchHeader.NO_SEQUENCE ? first : (first + lastOffsetDelta()) & Integer.MAX_VALUE;
    }

    /** The count that the header claims. Only walking the records confirms it. */
    public int recordCount() {
        return bytes.getInt(BatchHeader.RECORD_COUNT_AT);
    }

    public boolean hasValidChecksum() {
        return bytes.getInt(BatchHeader.CHECKSUM_AT) == computeChecksum();
    }

    /**
     * Decompresses the records, and returns a cursor before the first.
     *
     * @throws MalformedMessageException if they do not decompress, or take more than {@code maxBytes}
     */
    public RecordCursor records(int maxBytes) {
        try {
            return new RecordCursor(codec().decompress(buffer().position(BatchHeader.BYTES), maxBytes));
        } catch (DecompressionException e) {
            throw new MalformedMessageException(String.valueOf(e.getMessage()), e);
        }
    }

    /** Gives the batch its place in a log. The checksum does not cover these fields. */
    public void assignOffset(long baseOffset, int leaderEpoch) {
        bytes.putLong(0, baseOffset).putInt(BatchHeader.LEADER_EPOCH_AT, leaderEpoch);
    }

    /** Sets the largest timestamp and says whose clock it is from, then renews the checksum. */
    public void setMaxTimestamp(long timestampMillis, boolean logAppendTime) {
        int others = attributes() & ~BatchHeader.LOG_APPEND_TIME;
        bytes.putShort(BatchHeader.ATTRIBUTES_AT, (short) (others | (logAppendTime ? BatchHeader.LOG_APPEND_TIME : 0)));
        bytes.putLong(BatchHeader.MAX_TIMESTAMP_AT, timestampMillis);
        bytes.putInt(BatchHeader.CHECKSUM_AT, computeChecksum());
    }

    private int computeChecksum() {
        CRC32C checksum = new CRC32C();
        checksum.update(buffer().position(BatchHeader.ATTRIBUTES_AT));
        return (int) checksum.getValue();
    }

    private static ByteBuffer join(List<ByteBuffer> parts) {
        int size = 0;
        for (ByteBuffer part : parts) {
            size = Math.addExact(size, part.remaining());
        }
        ByteBuffer whole = ByteBuffer.allocate(size);
        for (ByteBuffer part : parts) {
            whole.put(part.duplicate());
        }
        return whole.flip();
    }
}
