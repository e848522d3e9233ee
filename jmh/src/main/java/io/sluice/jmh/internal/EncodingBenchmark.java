package io.sluice.jmh.internal;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * From records to a finished batch of 16 KiB, with its checksum, under each codec. Times are per record; a codec's own
 * cost is what it adds to {@code none}. Apache's client compresses as it encodes, so the two cannot be timed apart.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(EncodingBenchmark.RECORDS)
@Fork(1)
@Warmup(iterations = 6, time = 1)
@Measurement(iterations = 15, time = 1)
public class EncodingBenchmark {
    static final int RECORDS = 136;

    private static final int BUFFER_BYTES = 64 << 10;
    private static final long TIMESTAMP = 1_700_000_000_000L;

    @Param({"none", "gzip", "snappy", "lz4", "zstd"})
    public String codec = "none";

    private final Orders orders = new Orders();
    private final byte[] plain = new byte[BUFFER_BYTES];
    private final byte[] compressed = new byte[BUFFER_BYTES];
    private Codec sluiceCodec = Codec.NONE;
    private Compressor compressor = Codec.NONE.newCompressor(0);
    private Compression apacheCodec = Compression.NONE;
    private int next;

    @Setup
    public void chooseCodec() {
        sluiceCodec = Objects.requireNonNull(Codec.forName(codec));
        compressor = sluiceCodec.newCompressor(sluiceCodec.defaultLevel());
        apacheCodec = Compression.of(codec).build();
    }

    @TearDown
    public void freeCodec() {
        compressor.close();
    }

    @Benchmark
    public ByteBuffer sluice() {
        int bytes = 0;
        for (int i = 0; i < RECORDS; i++, next++) {
            byte[] key = orders.key(next);
            byte[] value = orders.value(next);
            bytes = RecordEncoder.write(
                    plain, bytes, i, 0, RecordEncoder.payloadSize(key, value, null), key, value, null);
        }
        ByteBuffer body = sluiceCodec == Codec.NONE
                ? ByteBuffer.wrap(plain, 0, bytes)
                : ByteBuffer.wrap(compressed, 0, compressor.compress(plain, 0, bytes, compressed, 0));
        return BatchHeader.forProduce(sluiceCodec, false, RECORDS, TIMESTAMP, TIMESTAMP, 1, (short) 0, 0)
                .encode(List.of(body));
    }

    @Benchmark
    public MemoryRecords apache() {
        MemoryRecordsBuilder batch =
                MemoryRecords.builder(ByteBuffer.wrap(compressed), apacheCodec, TimestampType.CREATE_TIME, 0);
        for (int i = 0; i < RECORDS; i++, next++) {
            batch.append(TIMESTAMP, orders.key(next), orders.value(next));
        }
        batch.setProducerState(1, (short) 0, 0, false);
        return batch.build();
    }
}
