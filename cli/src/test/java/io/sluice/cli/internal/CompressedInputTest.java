package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompressedInputTest extends WithBroker {
    @ParameterizedTest
    @ValueSource(strings = {"gz", "zst"})
    void theLinesOfAFileOrAPipeAreSent(String kind) throws IOException {
        String file = save("any name", join(compress(kind, "\uFEFFa\r\n"), compress(kind, "b")));
        // The pipe is empty for a moment between its two parts.
        var pipe = new SequenceInputStream(
                new ByteArrayInputStream(compress(kind, "[{\"c\": 1},")),
                new ByteArrayInputStream(compress(kind, "{\"d\": 2}]")));

        produce("", file).expect(0);
        Run.start(Channels.newChannel(pipe), line("produce", "--format", "json"))
                .expect(0);
        produce("", "-D", ";", save("f." + kind, compress(kind, "e;f"))).expect(0);

        assertThat(broker.values("t")).containsExactly("a", "b", "{\"c\":1}", "{\"d\":2}", "e", "f");
    }

    @Test
    void aWholeFileAndADelimitedRecordKeepTheirBytes() throws IOException {
        byte[] bytes = compress("gz", "a\n");

        produce("", "--format", "whole", save("f.gz", bytes)).expect(0);
        Run.of(bytes, line("produce", "-D", ";;;")).expect(0);

        assertThat(broker.records("t"))
                .hasSize(2)
                .allSatisfy(record -> assertThat(record.value()).isEqualTo(bytes));
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "zst"})
    void aFileThatIsCutShortGivesWholeLinesAndFails(String kind) throws IOException {
        List<String> lines =
                IntStream.range(0, 4000).mapToObj(i -> i + "x".repeat(100)).toList();
        byte[] bytes = compress(kind, String.join("\n", lines));

        Run run = Run.of(Arrays.copyOf(bytes, bytes.length * 3 / 4), line("produce"))
                .expect(1);

        int sent = broker.values("t").size();
        assertThat(broker.values("t")).isNotEmpty().isEqualTo(lines.subList(0, sent));
        assertThat(run.out()).contains("nothing from <stdin>:" + (sent + 1) + " on");
    }

    @Test
    void noDamageToGzipPassesInSilence() throws IOException {
        byte[] good = compress("gz", "a\n");
        byte[] wrongChecksum = good.clone();
        wrongChecksum[good.length - 8] ^= 1;

        assertThat(failure(wrongChecksum)).contains("damaged");
        assertThat(failure(Arrays.copyOf(good, 5))).contains("cut short");
        assertThat(failure(Arrays.copyOf(good, good.length - 1))).contains("cut short");
        assertThat(failure(join(good, "b\n".getBytes(UTF_8)))).contains("followed by something else");
        assertThat(failure(join(good, Arrays.copyOf(good, 5)))).contains("cut short");
    }

    @ParameterizedTest
    @CsvSource({
        "0, 425a68363141592653598b02, bzcat",
        "0, 5d00008000, xzcat",
        "0, 785e4be40200, pigz -d",
        "0, 1f9d90, zcat",
        "0, 377abcaf271c, 7z",
        "0, fd377a585a00, xzcat",
        "0, 04224d18, lz4cat",
        "0, 504b0304, zip archive",
        "0, 5041523115, Parquet",
        "257, 7573746172003030, tar -xO"
    })
    void otherBinaryFilesAreRefused(int index, String mark, String advice) {
        byte[] bytes = join(new byte[index], HexFormat.of().parseHex(mark + "0a610a"));

        assertThat(failure(bytes)).contains(advice, "--format whole");
        assertThat(stored()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"x^2 + y^2", "BZh is a prefix", "PAR1 is not Parquet"})
    void textThatStartsLikeASignatureIsSent(String line) {
        produce(line + "\n").expect(0);

        assertThat(broker.values("t")).containsExactly(line);
    }

    @Test
    void skippableFramesAsPzstdWritesThemAreSkipped() {
        byte[] skippable = HexFormat.of().parseHex("502a4d18" + "04000000" + "0b000000");
        byte[] frame = join(skippable, Zstd.compress("a\n".getBytes(UTF_8)));

        Run.of(join(frame, frame), line("produce")).expect(0);
        Run.of(skippable, line("produce")).expect(0);

        assertThat(broker.values("t")).containsExactly("a", "a");
    }

    @Test
    void theLongestWindowOfZstdIsRead() {
        // A frame that asks for a window of 2 GiB, as zstd --long=31 writes from a pipe, with one raw block.
        Run.of(HexFormat.of().parseHex("28b52ffd" + "00a8" + "110000" + "610a"), line("produce"))
                .expect(0);

        assertThat(broker.values("t")).containsExactly("a");
    }

    @Test
    void whatIsWrongWithZstdIsNamed() throws IOException {
        byte[] good = compress("zst", "a\n");

        assertThat(failure(Arrays.copyOf(good, good.length - 1))).contains("cut short");
        assertThat(failure(join(good, "plain text\n".getBytes(UTF_8)))).contains("followed by something else");
        assertThat(failure(HexFormat.of().parseHex("28b52ffd" + "010007" + "110000" + "610a")))
                .contains("needs a dictionary");
    }

    @Test
    void everyWholeLineBeforeABreakInGzipIsSent() throws IOException {
        byte[] whole = compress("gz", "a\nb\nc");

        assertThat(failure(Arrays.copyOf(whole, whole.length - 8))).contains("cut short");
        assertThat(broker.values("t")).containsExactly("a", "b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "gzip flushed", "gzip members", "zstd flushed", "zstd frames"})
    void eachLineOfAQuietPipeIsSentAtOnce(String kind) throws IOException {
        Pipe pipe = Pipe.open();
        Run run = Run.start(pipe.source(), line("produce", "--format", "json"));
        OutputStream raw = Channels.newOutputStream(pipe.sink());
        try (OutputStream out = switch (kind) {
            case "gzip flushed" -> new GZIPOutputStream(raw, true);
            case "zstd flushed" -> new ZstdOutputStream(raw);
            default -> raw;
        }) {
            for (int i = 1; i <= 3; i++) {
                int sent = i;
                out.write(
                        switch (kind) {
                            case "gzip members" -> compress("gz", i + "\n");
                            case "zstd frames" -> compress("zst", i + "\n");
                            default -> (i + "\n").getBytes(UTF_8);
                        });
                out.flush();
                Run.await(() -> broker.values("t").size() == sent);
            }
        }

        run.expect(0);
        assertThat(broker.values("t")).containsExactly("1", "2", "3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "zst"})
    void itDoesNotMatterInWhatPiecesTheBytesArrive(String kind) throws IOException {
        Random random = new Random(1);
        List<String> lines = IntStream.range(0, 3000)
                .mapToObj(i -> Long.toString(random.nextLong()).repeat(1 + i % 9))
                .toList();
        byte[] bytes = compress(kind, "\uFEFF");
        for (int from = 0; from < lines.size(); from += 1000) {
            bytes = join(bytes, compress(kind, String.join("\n", lines.subList(from, from + 1000)) + "\n"));
        }
        InputStream trickle = new ByteArrayInputStream(bytes) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, 1 + random.nextInt(5)));
            }

            @Override
            public synchronized int available() {
                return 0;
            }
        };

        Run.start(Channels.newChannel(trickle), line("produce")).expect(0);

        assertThat(broker.values("t").equals(lines)).isTrue();
    }

    private String failure(byte[] input) {
        return Run.of(input, line("produce")).expect(1).err();
    }

    private String save(String name, byte[] bytes) throws IOException {
        return Files.write(folder.resolve(name), bytes).toString();
    }

    private static byte[] compress(String kind, String text) throws IOException {
        if (kind.equals("zst")) return Zstd.compress(text.getBytes(UTF_8));
        var bytes = new ByteArrayOutputStream();
        try (var gzip = new GZIPOutputStream(bytes)) {
            gzip.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    private static byte[] join(byte[] first, byte[] second) {
        byte[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }
}
