package io.sluice.broker.internal.log;

import static io.sluice.broker.internal.log.TopicSetting.DELETE_RETENTION_MS;
import static io.sluice.broker.internal.log.TopicSetting.MIN_COMPACTION_LAG_MS;

import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One pass of compaction, worked out on the leader's log for every replica to apply. Each key keeps its last committed
 * record, at its old offset. Aborted records go, and markers stay. A pass remembers only so many keys, and
 * may leave the rest of the log to the next.
 */
public final class Compaction {
    private static final int BYTES_PER_KEY = 128;

    private final TopicConfig config;
    private final long nowMillis;
    private final Map<ByteBuffer, Long> lastOffsetByKey = new HashMap<>();
    private final IdentityHashMap<StoredBatch, @Nullable StoredBatch> replacements = new IdentityHashMap<>();
    private final long keysEndOffset;
    private long endOffset;
    private long moreToDoInMillis = Long.MAX_VALUE;

    /** The keys from {@code keysFromOffset} on are remembered, until they take {@code maxKeyBytes}. */
    public Compaction(
            Log log, long keysFromOffset, long stableOffset, TopicConfig config, long maxKeyBytes, long nowMillis) {
        this.config = config;
        this.nowMillis = nowMillis;
        endOffset = stableOffset;
        for (StoredBatch batch : log.batches(log.startOffset(), stableOffset)) {
            if (!hasAged(batch, config.get(MIN_COMPACTION_LAG_MS))) {
                endOffset = batch.baseOffset();
                break;
            }
            if (!batch.kind().isMarker()) replacements.put(batch, null);
        }
        List<StoredBatch> committed = log.committedBatches(endOffset);
        keysEndOffset = noteKeys(committed, keysFromOffset, maxKeyBytes);
        for (StoredBatch batch : committed) {
            replacements.put(batch, batch.baseOffset() < keysEndOffset ? survivorsOf(batch) : batch);
        }
    }

    /** What takes a batch's place: itself, a smaller one, or nothing. */
    public @Nullable StoredBatch replacementOf(StoredBatch batch) {
        return replacements.getOrDefault(batch, batch);
    }

    /** How far the pass went. */
    public long reachedOffset() {
        return keysEndOffset;
    }

    /** Whether it ran out of room for keys, so that another pass should go on from where it stopped. */
    public boolean isCutShort() {
        return keysEndOffset < endOffset;
    }

    /** How long until a record that was too recent for this pass can be compacted, or {@code Long.MAX_VALUE}. */
    public long moreToDoInMillis() {
        return moreToDoInMillis;
    }

    /** Returns the first offset whose key is not noted. */
    private long noteKeys(List<StoredBatch> batches, long fromOffset, long maxKeyBytes) {
        long keyBytes = 0;
        for (StoredBatch batch : batches) {
            if (batch.nextOffset() <= fromOffset) continue;
            for (RecordCursor cursor = batch.cursor(); cursor.next(); ) {
                long offset = batch.offsetAt(cursor);
                byte[] key = cursor.key();
                if (key == null || offset < fromOffset) continue;
                if (keyBytes > maxKeyBytes) return offset;
                if (lastOffsetByKey.put(ByteBuffer.wrap(key), offset) == null) keyBytes += BYTES_PER_KEY + key.length;
            }
        }
        return endOffset;
    }

    private @Nullable StoredBatch survivorsOf(StoredBatch batch) {
        ByteArrayOutputStream survivors = new ByteArrayOutputStream();
        int count = 0;
        for (RecordCursor cursor = batch.cursor(); cursor.next(); ) {
            if (survives(batch, cursor)) {
                survivors.writeBytes(encode(cursor));
                count++;
            }
        }
        // The last batch stays even when empty, or a consumer could not reach the end of the log.
        if (count == 0 && batch.nextOffset() < endOffset) return null;
        if (count == batch.content().recordCount()) return batch;
        Codec codec = count == 0 ? Codec.NONE : batch.content().codec();
        return batch.with(
                BatchRewriter.rewrite(batch.content(), ByteBuffer.wrap(survivors.toByteArray()), count, codec, config));
    }

    private boolean survives(StoredBatch batch, RecordCursor cursor) {
        byte[] key = cursor.key();
        long offset = batch.offsetAt(cursor);
        if (offset >= keysEndOffset) return true;
        if (key == null || lastOffsetByKey.getOrDefault(ByteBuffer.wrap(key), offset) > offset) return false;
        return cursor.valueLength() >= 0 || !hasAged(batch, config.get(DELETE_RETENTION_MS));
    }

    private boolean hasAged(StoredBatch batch, long ageMillis) {
        long leftMillis = ageMillis - Math.max(0, nowMillis - batch.appendedAtMillis());
        if (leftMillis > 0) moreToDoInMillis = Math.min(moreToDoInMillis, leftMillis);
        return leftMillis <= 0;
    }

    private static byte[] encode(RecordCursor record) {
        byte[] bytes =
                new byte[RecordEncoder.sizeOf(record.offsetDelta(), record.timestampDelta(), record.payloadLength())];
        RecordEncoder.write(
                bytes,
                0,
                record.offsetDelta(),
                record.timestampDelta(),
                record.array(),
                record.payloadPosition(),
                record.payloadLength());
        return bytes;
    }
}
