package io.sluice.broker.internal.log;

import static io.sluice.broker.internal.log.TopicSetting.MAX_DECOMPRESSED_MESSAGE_BYTES;
import static io.sluice.broker.internal.log.TopicSetting.MAX_MESSAGE_BYTES;
import static io.sluice.broker.internal.log.TopicSetting.MESSAGE_TIMESTAMP_AFTER_MAX_MS;
import static io.sluice.broker.internal.log.TopicSetting.MESSAGE_TIMESTAMP_BEFORE_MAX_MS;
import static io.sluice.broker.internal.log.TopicSetting.SEGMENT_BYTES;
import static io.sluice.protocol.internal.wire.ErrorCode.CORRUPT_MESSAGE;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_RECORD;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_TIMESTAMP;
import static io.sluice.protocol.internal.wire.ErrorCode.MESSAGE_TOO_LARGE;
import static io.sluice.protocol.internal.wire.ErrorCode.RECORD_LIST_TOO_LARGE;
import static io.sluice.protocol.internal.wire.ErrorCode.UNSUPPORTED_COMPRESSION_TYPE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.base.Refusal.BadRecord;
import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.CodecUnavailableException;
import io.sluice.compression.internal.DecompressionException;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Kafka's checks on a batch from a client, in Kafka's order. Checking a record allocates nothing. */
public record BatchValidator(TopicConfig config, ProduceBudget budget, long nowMillis) {
    private static final int MAX_RECORDS_BLAMED = 10_000;
    private static final long NO_TIMESTAMP = -1;

    /** Returns the batch as the topic stores it, in memory of its own. */
    public RecordBatch accept(RecordBatch batch) {
        if (batch.baseOffset() != 0) throw new Refusal(INVALID_RECORD, "A batch's base offset must be 0");
        checkSize(batch);
        if (!batch.hasValidChecksum()) throw new Refusal(CORRUPT_MESSAGE, "The batch does not match its CRC");
        checkHeader(batch);
        try {
            return checkAndCopy(batch);
        } catch (DecompressionException e) {
            throw new Refusal(e.isOverLimit() ? MESSAGE_TOO_LARGE : INVALID_RECORD, String.valueOf(e.getMessage()));
        } catch (MalformedMessageException e) {
            throw new Refusal(INVALID_RECORD, String.valueOf(e.getMessage()));
        } catch (CodecUnavailableException e) {
            throw new Refusal(UNSUPPORTED_COMPRESSION_TYPE, String.valueOf(e.getMessage()));
        }
    }

    private RecordBatch checkAndCopy(RecordBatch batch) {
        ByteBuffer records = budget.recordsOf(batch);
        long maxTimestamp = checkRecords(batch, new RecordCursor(records));

        Codec codec = Objects.requireNonNullElse(config.codec(), batch.codec());
        RecordBatch own = codec == batch.codec()
                ? batch.copy()
                : BatchRewriter.rewrite(batch, records, batch.recordCount(), codec, config);
        checkSize(own);
        if (own.sizeInBytes() > config.get(SEGMENT_BYTES)) {
            throw new Refusal(RECORD_LIST_TOO_LARGE, "The batch is larger than the topic's segment.bytes");
        }
        if (config.usesLogAppendTime()) {
            own.setMaxTimestamp(nowMillis, true);
        } else if (own.maxTimestamp() != maxTimestamp || own.hasLogAppendTime()) {
            own.setMaxTimestamp(maxTimestamp, false);
        }
        return own;
    }

    private void checkSize(RecordBatch batch) {
        if (batch.sizeInBytes() > config.get(MAX_MESSAGE_BYTES)) {
            throw new Refusal(
                    MESSAGE_TOO_LARGE,
                    "The batch has %d bytes; the topic's max.message.bytes is %d"
                            .formatted(batch.sizeInBytes(), config.get(MAX_MESSAGE_BYTES)));
        }
    }

    private static void checkHeader(RecordBatch batch) {
        if (batch.recordCount() <= 0 || batch.recordCount() - 1 != batch.lastOffsetDelta()) {
            throw new Refusal(INVALID_RECORD, "A batch's count must be positive, and one more than its last offset");
        }
        if (batch.producerId() >= 0 && batch.baseSequence() < 0) {
            throw new Refusal(INVALID_RECORD, "A batch with a producer id needs a sequence number");
        }
        if (batch.isControl()) throw new Refusal(INVALID_RECORD, "Clients may not write control batches");
    }

    /** Returns the largest timestamp. */
    private long checkRecords(RecordBatch batch, RecordCursor cursor) {
        boolean needsKey = config.compacts();
        boolean keepsTimestamp = !config.usesLogAppendTime();
        long earliest = nowMillis - config.get(MESSAGE_TIMESTAMP_BEFORE_MAX_MS);
        long latest = nowMillis + Math.min(config.get(MESSAGE_TIMESTAMP_AFTER_MAX_MS), Long.MAX_VALUE - nowMillis);
        long maxRecordBytes = batch.codec() == Codec.NONE ? Long.MAX_VALUE : config.get(MAX_DECOMPRESSED_MESSAGE_BYTES);
        long baseTimestamp = batch.baseTimestamp();
        long maxTimestamp = NO_TIMESTAMP;
        List<BadRecord> bad = new ArrayList<>();
        boolean badTimestamp = false;
        int index = 0;
        for (; cursor.next() && bad.size() < MAX_RECORDS_BLAMED; index++) {
            if (cursor.offsetDelta() != index) throw new Refusal(INVALID_RECORD, "Offsets must count up from 0");
            if (cursor.length() > maxRecordBytes) {
                throw new Refusal(
                        INVALID_RECORD,
                        "A record has %d bytes; the topic's max.decompressed.message.bytes is %d"
                                .formatted(cursor.length(), maxRecordBytes));
            }
            long timestamp = baseTimestamp + cursor.timestampDelta();
            maxTimestamp = Math.max(maxTimestamp, timestamp);
            if (needsKey && cursor.keyLength() < 0) {
                bad.add(new BadRecord(index, "A compacted topic cannot accept a record without a key"));
            } else if (keepsTimestamp && timestamp != NO_TIMESTAMP && (timestamp < earliest || timestamp > latest)) {
                bad.add(new BadRecord(index, "Timestamp " + timestamp + " is out of range: the time is " + nowMillis));
                badTimestamp = true;
            }
        }
        if (!bad.isEmpty()) {
            throw new Refusal(
                    badTimestamp ? INVALID_TIMESTAMP : INVALID_RECORD,
                    bad.get(0).reason(),
                    bad);
        }
        if (index != batch.recordCount()) {
            throw new Refusal(INVALID_RECORD, "The batch claims " + batch.recordCount() + " records and has " + index);
        }
        return maxTimestamp;
    }
}
