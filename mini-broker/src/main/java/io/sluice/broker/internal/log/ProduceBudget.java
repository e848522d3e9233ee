package io.sluice.broker.internal.log;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.nio.ByteBuffer;

/** What one Produce request may cost, over all its batches: decompressed records and error messages can far exceed its size. */
public final class ProduceBudget {
    private static final int FULL_BATCHES = 8;
    private static final int MAX_EXPLANATION_CHARS = 2_000_000;

    private final int maxBatchBytes;
    private long decompressedBytes;
    private long explanationChars;

    public ProduceBudget(int maxDecompressedBatchBytes) {
        this.maxBatchBytes = maxDecompressedBatchBytes;
    }

    /** The refusal, or just its error code once the response has reached its limit on messages. */
    public Refusal limitMessages(Refusal refusal) {
        explanationChars += refusal.reason().length();
        refusal.badRecords().forEach(bad -> explanationChars += bad.reason().length());
        return explanationChars <= MAX_EXPLANATION_CHARS ? refusal : new Refusal(refusal.error());
    }

    ByteBuffer recordsOf(RecordBatch batch) {
        ByteBuffer body = batch.buffer().position(BatchHeader.BYTES);
        if (batch.codec() == Codec.NONE) return Codec.NONE.decompress(body, body.remaining());
        long maxBytes = (long) FULL_BATCHES * maxBatchBytes;
        if (decompressedBytes >= maxBytes) {
            throw new Refusal(
                    ErrorCode.MESSAGE_TOO_LARGE,
                    "The request's earlier batches hold " + maxBytes + " bytes uncompressed; send fewer at once");
        }
        int cost = maxBatchBytes; // of an attempt that fails, perhaps only at the limit
        try {
            ByteBuffer records = batch.codec().decompress(body, Math.max(maxBatchBytes, body.remaining()));
            cost = records.remaining();
            return records;
        } finally {
            decompressedBytes += cost;
        }
    }
}
