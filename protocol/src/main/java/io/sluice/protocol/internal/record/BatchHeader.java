package io.sluice.protocol.internal.record;

import io.sluice.compression.internal.Codec;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/** The 61 bytes that precede a batch's records (format 2), but for the length and checksum, which follow from them. */
public record BatchHeader(
        long baseOffset,
        int leaderEpoch,
        short attributes,
        int lastOffsetDelta,
        long baseTimestamp,
        long maxTimestamp,
        long producerId,
        short producerEpoch,
        int baseSequence,
        int recordCount) {
    public static final int BYTES = 61;

    public static final long NO_PRODUCER_ID = -1;
    public static final short NO_PRODUCER_EPOCH = -1;
    public static final int NO_SEQUENCE = -1;
    public static final int NO_LEADER_EPOCH = -1;

    // The bits of the attributes.
    public static final int CODEC_MASK = 0x07;
    public static final int LOG_APPEND_TIME = 0x08;
    public static final int TRANSACTIONAL = 0x10;
    public static final int CONTROL = 0x20;

    static final byte MAGIC = 2;

    // Where the fields are.
    static final int LENGTH_AT = 8;
    static final int LEADER_EPOCH_AT = 12;
    static final int MAGIC_AT = 16;
    static final int CHECKSUM_AT = 17;
    static final int ATTRIBUTES_AT = 21;
    static final int LAST_OFFSET_DELTA_AT = 23;
    static final int BASE_TIMESTAMP_AT = 27;
    static final int MAX_TIMESTAMP_AT = 35;
    static final int PRODUCER_ID_AT = 43;
    static final int PRODUCER_EPOCH_AT = 51;
    static final int BASE_SEQUENCE_AT = 53;
    static final int RECORD_COUNT_AT = 57;

    /** The length counts the bytes after its own field. */
    static final int UNCOUNTED_BYTES = LENGTH_AT + Integer.BYTES;

    /** A header as a producer sends it: the offset and the leader's epoch are for the broker to fill in. */
    public static BatchHeader forProduce(
            Codec codec,
            boolean transactional,
            int recordCount,
            long baseTimestamp,
            long maxTimestamp,
            long producerId,
            short producerEpoch,
            int baseSequence) {
        short attributes = (short) (codec.id() | (transactional ? TRANSACTIONAL : 0));
        return new BatchHeader(
                0,
                NO_LEADER_EPOCH,
                attributes,
                recordCount - 1,
                baseTimestamp,
                maxTimestamp,
                producerId,
                producerEpoch,
                baseSequence,
                recordCount);
    }

    /** The header for these records, which are already compressed if they are to be. Their positions do not move. */
    public ByteBuffer encode(List<ByteBuffer> body) {
        ByteBuffer header = ByteBuffer.allocate(BYTES)
                .putLong(0, baseOffset)
                .putInt(LEADER_EPOCH_AT, leaderEpoch)
                .put(MAGIC_AT, MAGIC)
                .putShort(ATTRIBUTES_AT, attributes)
                .putInt(LAST_OFFSET_DELTA_AT, lastOffsetDelta)
                .putLong(BASE_TIMESTAMP_AT, baseTimestamp)
                .putLong(MAX_TIMESTAMP_AT, maxTimestamp)
                .putLong(PRODUCER_ID_AT, producerId)
                .putShort(PRODUCER_EPOCH_AT, producerEpoch)
                .putInt(BASE_SEQUENCE_AT, baseSequence)
                .putInt(RECORD_COUNT_AT, recordCount);
        CRC32C checksum = new CRC32C();
        checksum.update(header.array(), ATTRIBUTES_AT, BYTES - ATTRIBUTES_AT);
        int length = BYTES - UNCOUNTED_BYTES;
        for (ByteBuffer part : body) {
            length = Math.addExact(length, part.remaining());
            checksum.update(part.duplicate());
        }
        return header.putInt(LENGTH_AT, length).putInt(CHECKSUM_AT, (int) checksum.getValue());
    }
}
