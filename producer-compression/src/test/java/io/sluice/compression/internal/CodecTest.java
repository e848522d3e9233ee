package io.sluice.compression.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.xerial.snappy.Snappy;

class CodecTest {
    private static final byte MAGIC = 2;
    private static final int[] SIZES = {1, 100, 1000, 16_384, 32_768, 32_769, 65_535, 65_536, 65_537, 200_000, 1_000_000
    };

    @ParameterizedTest
    @EnumSource
    void apacheAndWeReadEachOthersOutput(Codec codec) throws IOException {
        Random random = new Random(codec.id());
        try (Compressor compressor = codec.newCompressor(codec.defaultLevel())) {
            for (int size : SIZES) {
                for (byte[] input : List.of(events(random, size), noise(random, size), new byte[size])) {
                    ByteBuffer ours = compress(compressor, input);
                    assertThat(apacheDecompress(codec, ours)).isEqualTo(input);
                    assertThat(codec.decompress(ours, size)).isEqualTo(ByteBuffer.wrap(input));
                    ByteBuffer theirs = apacheCompress(codec, codec.defaultLevel(), input);
                    assertThat(codec.decompress(theirs.asReadOnlyBuffer(), size))
                            .isEqualTo(ByteBuffer.wrap(input));
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"LZ4,9", "LZ4,1", "LZ4,12", "ZSTD,3", "ZSTD,1", "ZSTD,-5", "ZSTD,9", "GZIP,-1", "SNAPPY,0"})
    void outputIsNoLargerThanApaches(Codec codec, int level) throws IOException {
        Random random = new Random(level);
        List<String> larger = new ArrayList<>();
        try (Compressor compressor = codec.newCompressor(level)) {
            for (int size : SIZES) {
                byte[] input = events(random, size);
                int ours = compress(compressor, input).remaining();
                int theirs = apacheCompress(codec, level, input).remaining();
                if (ours > theirs) larger.add(size + " bytes: " + ours + " > " + theirs);
            }
        }
        assertThat(larger).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"GZIP", "LZ4", "ZSTD"})
    void theHighestLevelCompressesMoreThanTheLowest(Codec codec) throws IOException {
        byte[] input = events(new Random(1), 50_000);
        try (Compressor lowest = codec.newCompressor(codec.minLevel());
                Compressor highest = codec.newCompressor(codec.maxLevel())) {
            ByteBuffer large = compress(lowest, input);
            ByteBuffer small = compress(highest, input);
            assertThat(small.remaining()).isLessThan(large.remaining());
            assertThat(apacheDecompress(codec, small))
                    .isEqualTo(apacheDecompress(codec, large))
                    .isEqualTo(input);
        }
        assertThatThrownBy(() -> codec.newCompressor(codec.maxLevel() + 1))
                .hasMessageContaining("levels " + codec.minLevel() + " to " + codec.maxLevel());
    }

    @ParameterizedTest
    @EnumSource
    void compressingLeavesNoGarbage(Codec codec) {
        assumeFalse(
                codec == Codec.ZSTD && Runtime.version().feature() >= 22,
                "From JDK 22, zstd-jni itself allocates memory segments for each call");
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        byte[] input = events(new Random(1), 2000);
        int calls = 1000;
        try (Compressor compressor = codec.newCompressor(codec.defaultLevel())) {
            byte[] target = new byte[compressor.maxCompressedBytes(input.length)];
            compressor.compress(input, 0, input.length, target, 0);
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < calls; i++) {
                compressor.compress(input, 0, input.length, target, 0);
            }
            // The smallest object takes 16 bytes.
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(16L * calls);
        }
    }

    @ParameterizedTest
    @EnumSource
    void oneByteOverTheLimitIsRefused(Codec codec) throws IOException {
        ByteBuffer zeros = apacheCompress(codec, codec.defaultLevel(), new byte[300_001]);
        assertRefused(codec, zeros, 300_000, true);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void aStreamThatIsCutShortOrForeignIsCorrupt(Codec codec) throws IOException {
        ByteBuffer whole = apacheCompress(codec, codec.defaultLevel(), events(new Random(1), 5000));
        assertRefused(codec, whole.slice(0, whole.remaining() / 2), 10_000, false);
        assertRefused(codec, whole.slice(0, whole.remaining() - 1), 10_000, false);
        assertRefused(codec, ByteBuffer.wrap(events(new Random(1), 500)), 10_000, false);
    }

    @Test
    void aLongRunOfEmptyGzipMembersDoesNotOverflowTheStack() throws IOException {
        ByteBuffer empty = apacheCompress(Codec.GZIP, Codec.GZIP.defaultLevel(), new byte[0]);
        ByteBuffer run = ByteBuffer.allocate(50_000 * empty.remaining());
        while (run.hasRemaining()) {
            run.put(empty.duplicate());
        }
        assertThat(Codec.GZIP
                        .decompress(run.slice(0, 10 * empty.remaining()), 1000)
                        .remaining())
                .isZero();
        assertRefused(Codec.GZIP, run.flip(), 1000, false);
    }

    @Test
    void aBareSnappyBlockIsReadWithinTheLimit() throws IOException {
        byte[] input = new byte[100_000];
        ByteBuffer block = ByteBuffer.wrap(Snappy.compress(input));
        assertThat(Codec.SNAPPY.decompress(block, input.length)).isEqualTo(ByteBuffer.wrap(input));
        assertRefused(Codec.SNAPPY, block, input.length - 1, true);
    }

    @ParameterizedTest
    @CsvSource({
        "SNAPPY, ffffffff0700, a block that claims 2 GiB",
        "SNAPPY, ffffffff0f00, a block that claims 4 GiB",
        "SNAPPY, 82534e415050590000000001000000017fffffff00, a chunk that claims 2 GiB",
        "ZSTD, 28b52ffde0ffffffffff000000010000, a frame that claims 1 TiB",
        "LZ4, 04224d184040c000000000, linked blocks",
        "LZ4, 04224d1860408300000000, a wrong header checksum",
        "LZ4, 04224d18604082ffffff7f00, a block that claims 2 GiB"
    })
    void whatAStreamClaimsIsNotTrusted(Codec codec, String hex, String what) {
        assertRefused(codec, ByteBuffer.wrap(HexFormat.of().parseHex(hex)), Integer.MAX_VALUE, false);
    }

    @ParameterizedTest
    @EnumSource
    void namesAndIdsAreApaches(Codec codec) {
        assertThat(Codec.forId(Compression.of(codec.configName()).build().type().id))
                .isSameAs(codec);
        assertThat(Codec.forName(codec.name())).isSameAs(codec);
    }

    private static void assertRefused(Codec codec, ByteBuffer compressed, int maxBytes, boolean overLimit) {
        assertThatThrownBy(() -> codec.decompress(compressed, maxBytes))
                .isInstanceOfSatisfying(
                        DecompressionException.class,
                        e -> assertThat(e.isOverLimit()).isEqualTo(overLimit));
    }

    /** Compresses between offsets, with no more room than the compressor asks for. */
    private static ByteBuffer compress(Compressor compressor, byte[] input) {
        byte[] source = ByteBuffer.allocate(input.length + 8).put(3, input).array();
        byte[] target = new byte[5 + compressor.maxCompressedBytes(input.length)];
        return ByteBuffer.wrap(target).slice(5, compressor.compress(source, 3, input.length, target, 5));
    }

    private static ByteBuffer apacheCompress(Codec codec, int level, byte[] input) throws IOException {
        Compression.Builder<?> compression = switch (codec) {
            case NONE, SNAPPY -> Compression.of(codec.configName());
            case GZIP -> Compression.gzip().level(level);
            case LZ4 -> Compression.lz4().level(level);
            case ZSTD -> Compression.zstd().level(level);
        };
        ByteBufferOutputStream output = new ByteBufferOutputStream(input.length);
        try (OutputStream stream = compression.build().wrapForOutput(output, MAGIC)) {
            stream.write(input);
        }
        return output.buffer().flip();
    }

    private static byte[] apacheDecompress(Codec codec, ByteBuffer compressed) throws IOException {
        Compression compression = Compression.of(codec.configName()).build();
        try (InputStream stream = compression.wrapForInput(compressed.slice(), MAGIC, BufferSupplier.NO_CACHING)) {
            return stream.readAllBytes();
        }
    }

    private static byte[] events(Random random, int size) {
        String[] actions = {"view", "click", "purchase", "search"};
        StringBuilder text = new StringBuilder();
        while (text.length() < size) {
            text.append("{\"user\":\"user-").append(random.nextInt(8192));
            text.append("\",\"action\":\"").append(actions[random.nextInt(actions.length)]);
            text.append("\",\"cents\":").append(random.nextInt(100_000));
            text.append(",\"at\":").append(1_700_000_000_000L + text.length()).append('}');
        }
        return text.substring(0, size).getBytes(StandardCharsets.UTF_8);
    }

    private static byte[] noise(Random random, int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }
}
