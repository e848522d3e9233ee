package io.sluice.protocol.internal.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MutableRecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RecordBatchTest {
    private static final int MAX_BYTES = 10_000_000;
    private static final long PRODUCER_ID = 0x0102030405060708L;
    private static final short EPOCH = 9;
    private static final int SEQUENCE = Integer.MAX_VALUE - 3;

    /** Lengths on both sides of where a varint grows. */
    private static final int[] LENGTHS = {-1, 0, 1, 10, 57, 63, 64, 100, 8191, 8192};

    @Test
    void anUncompressedBatchIsByteForByteApaches() {
        for (int seed = 0; seed < 100; seed++) {
            List<SimpleRecord> records = randomRecords(seed);
            assertThat(ours(Codec.NONE, records).buffer())
                    .as("seed %d", seed)
                    .isEqualTo(theirs(Codec.NONE, records).buffer());
        }
    }

    @ParameterizedTest
    @EnumSource
    void apacheReadsOurBatches(Codec codec) {
        for (int seed = 0; seed < 15; seed++) {
            List<SimpleRecord> records = randomRecords(seed);
            MutableRecordBatch batch = viewedByApache(ours(codec, records));

            List<SimpleRecord> read = new ArrayList<>();
            batch.forEach(record -> read.add(new SimpleRecord(record)));

            assertThat(batch.compressionType().name).isEqualTo(codec.configName());
            assertThat(read).as("seed %d", seed).isEqualTo(records);
        }
    }

    @ParameterizedTest
    @EnumSource
    void weReadApachesBatches(Codec codec) {
        for (int seed = 0; seed < 15; seed++) {
            List<SimpleRecord> records = randomRecords(seed);
            MemoryRecords encoded = theirs(codec, records);
            MutableRecordBatch expected = encoded.batches().iterator().next();

            RecordBatch batch = RecordBatch.readFrom(encoded.buffer());

            assertThat(batch.hasValidChecksum()).isTrue();
            assertThat(List.<Object>of(
                            batch.codec(),
                            batch.producerId(),
                            batch.producerEpoch(),
                            batch.baseSequence(),
                            batch.isTransactional()))
                    .containsExactly(codec, PRODUCER_ID, EPOCH, SEQUENCE, true);
            assertThat(List.<Object>of(
                            batch.lastOffset(), batch.lastSequence(), batch.maxTimestamp(), batch.recordCount()))
                    .containsExactly(
                            expected.lastOffset(), expected.lastSequence(), expected.maxTimestamp(), records.size());
            assertThat(decode(batch)).as("seed %d", seed).isEqualTo(records);
        }
    }

    @Test
    void payloadsMoveToAnotherBatchIntact() {
        List<SimpleRecord> records = randomRecords(7);
        RecordBatch whole = ours(Codec.NONE, records);
        List<SimpleRecord> tail = records.subList(records.size() / 2, records.size());
        byte[] out = new byte[2 * whole.sizeInBytes()];
        int position = 0;

        for (RecordCursor cursor = whole.records(MAX_BYTES); cursor.next(); ) {
            int offsetDelta = cursor.offsetDelta() - records.size() / 2;
            long timestampDelta = whole.baseTimestamp()
                    + cursor.timestampDelta()
                    - tail.get(0).timestamp();
            if (offsetDelta < 0) continue;
            position = RecordEncoder.write(
                    out,
                    position,
                    offsetDelta,
                    timestampDelta,
                    cursor.array(),
                    cursor.payloadPosition(),
                    cursor.payloadLength());
        }

        assertThat(ByteBuffer.wrap(out, 0, position))
                .isEqualTo(theirs(Codec.NONE, tail).buffer().position(BatchHeader.BYTES));
    }

    @Test
    void aBrokersChangesKeepTheChecksumValid() {
        RecordBatch original = ours(Codec.GZIP, randomRecords(1));
        RecordBatch stored = original.copy();

        stored.assignOffset(500, 6);
        stored.setMaxTimestamp(1234, true);

        MutableRecordBatch seen = viewedByApache(stored);
        assertThat(seen.baseOffset()).isEqualTo(500);
        assertThat(seen.partitionLeaderEpoch()).isEqualTo(stored.leaderEpoch()).isEqualTo(6);
        assertThat(seen).allMatch(record -> record.timestamp() == 1234);
        assertThat(stored.hasLogAppendTime()).isTrue();
        assertThat(original.hasLogAppendTime()).isFalse();
    }

    @Test
    void damageIsNoticed() {
        RecordBatch batch = ours(Codec.ZSTD, randomRecords(1));
        ByteBuffer bytes = batch.buffer();
        assertThat(RecordBatch.readAll(List.of(bytes, bytes))).hasSize(2);

        assertThatThrownBy(() -> batch.records(10))
                .isInstanceOf(MalformedMessageException.class)
                .hasMessageContaining("limit of 10 bytes");
        assertThatThrownBy(() -> RecordBatch.readFrom(bytes.slice(0, 30))).hasMessageContaining("cut short");
        assertThatThrownBy(() -> RecordBatch.readFrom(bytes.slice(0, 70))).hasMessageContaining("where 70 remain");
        bytes.put(BatchHeader.BYTES, (byte) 0);
        assertThat(batch.hasValidChecksum()).isFalse();
        assertThatThrownBy(() -> batch.records(MAX_BYTES)).isExactlyInstanceOf(MalformedMessageException.class);
        bytes.put(BatchHeader.MAGIC_AT, (byte) 1);
        assertThatThrownBy(() -> RecordBatch.readFrom(bytes)).hasMessageContaining("format 1");
    }

    @ParameterizedTest
    @CsvSource({
        "12000000026b027600, count of 9 where 8",
        "12000000026b02760000, 1 bytes after its last field",
        "0e000000026b027600, cut short",
        "0c000000030100, count of -2",
        "0c000000010101, count of -1",
        "100000000101020101, count of -1",
        "feffffff0f, count of 2147483647",
        "feffffff1f, does not fit in 32 bits"
    })
    void aRecordWhoseFieldsDoNotFillItsLengthIsMalformed(String hex, String reason) {
        RecordCursor cursor = new RecordCursor(ByteBuffer.wrap(HexFormat.of().parseHex(hex)));
        assertThatThrownBy(cursor::next)
                .isInstanceOf(MalformedMessageException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void varintsTakeTheRoomThatIsMeasuredForThem() {
        for (int shift = 0; shift < Long.SIZE; shift++) {
            for (long value : new long[] {1L << shift, (1L << shift) - 1, -(1L << shift), -(1L << shift) - 1}) {
                byte[] record = new byte[RecordEncoder.sizeOf(0, value, 3)];
                assertThat(RecordEncoder.write(record, 0, 0, value, 3, null, null, null))
                        .isEqualTo(record.length);
                RecordCursor cursor = new RecordCursor(record, 0, record.length);
                assertThat(cursor.next()).isTrue();
                assertThat(cursor.timestampDelta()).isEqualTo(value);
            }
        }
    }

    private static RecordBatch ours(Codec codec, List<SimpleRecord> records) {
        long baseTimestamp = records.get(0).timestamp();
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        for (int i = 0; i < records.size(); i++) {
            SimpleRecord record = records.get(i);
            byte[] key = Utils.toNullableArray(record.key());
            byte[] value = Utils.toNullableArray(record.value());
            byte[] headers = RecordEncoder.encodeHeaders(List.of(record.headers()), Header::key, Header::value);
            int payloadSize = RecordEncoder.payloadSize(key, value, headers);
            long timestampDelta = record.timestamp() - baseTimestamp;
            byte[] out = new byte[RecordEncoder.sizeOf(i, timestampDelta, payloadSize)];
            assertThat(RecordEncoder.write(out, 0, i, timestampDelta, payloadSize, key, value, headers))
                    .isEqualTo(out.length);
            body.writeBytes(out);
        }
        long maxTimestamp =
                records.stream().mapToLong(SimpleRecord::timestamp).max().orElseThrow();
        BatchHeader header = BatchHeader.forProduce(
                codec, true, records.size(), baseTimestamp, maxTimestamp, PRODUCER_ID, EPOCH, SEQUENCE);
        try (Compressor compressor = codec.newCompressor(codec.defaultLevel())) {
            byte[] compressed = new byte[compressor.maxCompressedBytes(body.size())];
            int size = compressor.compress(body.toByteArray(), 0, body.size(), compressed, 0);
            ByteBuffer front = ByteBuffer.wrap(compressed, 0, size / 2);
            ByteBuffer back = ByteBuffer.wrap(compressed, size / 2, size - size / 2);
            return RecordBatch.readAll(List.of(header.encode(List.of(front, back)), front, back))
                    .get(0);
        }
    }

    private static MemoryRecords theirs(Codec codec, List<SimpleRecord> records) {
        Compression compression = Compression.of(codec.configName()).build();
        return MemoryRecords.withRecords(
                (byte) 2,
                0,
                compression,
                TimestampType.CREATE_TIME,
                PRODUCER_ID,
                EPOCH,
                SEQUENCE,
                -1,
                true,
                records.toArray(SimpleRecord[]::new));
    }

    private static MutableRecordBatch viewedByApache(RecordBatch batch) {
        MutableRecordBatch view = MemoryRecords.readableRecords(batch.buffer())
                .batches()
                .iterator()
                .next();
        view.ensureValid();
        return view;
    }

    private static List<SimpleRecord> decode(RecordBatch batch) {
        List<SimpleRecord> records = new ArrayList<>();
        for (RecordCursor cursor = batch.records(MAX_BYTES); cursor.next(); ) {
            assertThat(cursor.offsetDelta()).isEqualTo(records.size());
            List<Header> headers = new ArrayList<>();
            cursor.forEachHeader((key, value) -> headers.add(new RecordHeader(key, value)));
            long timestamp = batch.baseTimestamp() + cursor.timestampDelta();
            records.add(new SimpleRecord(timestamp, cursor.key(), cursor.value(), headers.toArray(Header[]::new)));
        }
        return records;
    }

    private static List<SimpleRecord> randomRecords(int seed) {
        Random random = new Random(seed);
        List<SimpleRecord> records = new ArrayList<>();
        for (int left = 1 + random.nextInt(90); left > 0; left--) {
            Header[] headers = new Header[random.nextInt(3)];
            Arrays.setAll(headers, i -> new RecordHeader("☃".repeat(random.nextInt(30)), field(random)));
            long timestamp = random.nextLong() >>> (1 + random.nextInt(63));
            records.add(new SimpleRecord(timestamp, field(random), field(random), headers));
        }
        return records;
    }

    private static byte[] field(Random random) {
        int length = LENGTHS[random.nextInt(LENGTHS.length)];
        if (length < 0) return null;
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
