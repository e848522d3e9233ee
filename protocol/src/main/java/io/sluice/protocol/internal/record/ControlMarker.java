package io.sluice.protocol.internal.record;

import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The one-record batch with which a coordinator ends a transaction in each of its partitions. */
public enum ControlMarker {
    ABORT(0),
    COMMIT(1);

    private static final short VERSION = 0;
    private static final int KEY_BYTES = 2 * Short.BYTES;
    private static final int VALUE_BYTES = Short.BYTES + Integer.BYTES;
    private static final int MAX_RECORDS_BYTES = 1024;

    private final short type;

    ControlMarker(int type) {
        this.type = (short) type;
    }

    /** The marker that a batch holds, or null if it holds data or another kind of control record. */
    public static @Nullable ControlMarker of(RecordBatch batch) {
        if (!batch.isControl()) return null;
        RecordCursor records = batch.records(MAX_RECORDS_BYTES);
        byte[] key = records.next() ? records.key() : null;
        if (key == null || key.length < KEY_BYTES) throw new MalformedMessageException("A control batch has no type");
        short type = ByteBuffer.wrap(key).getShort(Short.BYTES);
        for (ControlMarker marker : values()) {
            if (marker.type == type) return marker;
        }
        return null;
    }

    /** A batch that has yet to be given its offset. */
    public RecordBatch toBatch(long producerId, short producerEpoch, int coordinatorEpoch, long timestampMillis) {
        byte[] key =
                ByteBuffer.allocate(KEY_BYTES).putShort(VERSION).putShort(type).array();
        byte[] value = ByteBuffer.allocate(VALUE_BYTES)
                .putShort(VERSION)
                .putInt(coordinatorEpoch)
                .array();
        int payloadSize = RecordEncoder.payloadSize(key, value, null);
        byte[] record = new byte[RecordEncoder.sizeOf(0, 0, payloadSize)];
        RecordEncoder.write(record, 0, 0, 0, payloadSize, key, value, null);
        short attributes = BatchHeader.TRANSACTIONAL | BatchHeader.CONTROL;
        BatchHeader header = new BatchHeader(
                0,
                BatchHeader.NO_LEADER_EPOCH,
                attributes,
                0,
                timestampMillis,
                timestampMillis,
                producerId,
                producerEpoch,
                BatchHeader.NO_SEQUENCE,
                1);
        return RecordBatch.of(header, ByteBuffer.wrap(record));
    }
}
