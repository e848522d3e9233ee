package io.sluice.broker.internal.log;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordBatch;
import java.nio.ByteBuffer;

/** Makes a batch that has another's header, but other records or another codec. */
final class BatchRewriter {
    private BatchRewriter() {}

    static RecordBatch rewrite(RecordBatch original, ByteBuffer records, int count, Codec codec, TopicConfig config) {
        BatchHeader header = new BatchHeader(
                original.baseOffset(),
                original.leaderEpoch(),
                (short) ((original.attributes() & ~BatchHeader.CODEC_MASK) | codec.id()),
                original.lastOffsetDelta(),
                original.baseTimestamp(),
                original.maxTimestamp(),
                original.producerId(),
                original.producerEpoch(),
                original.baseSequence(),
                count);
        try (Compressor compressor = codec.newCompressor(levelOf(codec, config))) {
            byte[] packed = new byte[compressor.maxCompressedBytes(records.remaining())];
            int from = records.arrayOffset() + records.position();
            int length = compressor.compress(records.array(), from, records.remaining(), packed, 0);
            return RecordBatch.of(header, ByteBuffer.wrap(packed, 0, length));
        }
    }

    private static int levelOf(Codec codec, TopicConfig config) {
        return switch (codec) {
            case NONE, SNAPPY -> codec.defaultLevel();
            case GZIP -> (int) config.get(TopicSetting.COMPRESSION_GZIP_LEVEL);
            case LZ4 -> (int) config.get(TopicSetting.COMPRESSION_LZ4_LEVEL);
            case ZSTD -> (int) config.get(TopicSetting.COMPRESSION_ZSTD_LEVEL);
        };
    }
}
