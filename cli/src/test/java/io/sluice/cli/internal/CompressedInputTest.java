package io.sluice.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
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
        assertThat(failure(join(good, Arrays.copyOf(good, 5)))).contains("followed by something else");
    }

    @ParameterizedTest
    @CsvSource({
        "0, 425a6836314159265359, bzcat",
        "0, fd377a585a00, xzcat",
        "0, 04224d18, lz4cat",
        "0, 504b0304, zip archive",
        "0, 5041523115, Parquet",
        "257, 757374617200, tar -xO"
    })
    void otherBinaryFilesAreRefused(int index, String mark, String advice) {
        byte[] bytes = join(new byte[index], HexFormat.of().parseHex(mark + "0a610a"));

        assertThat(failure(bytes)).contains(advice, "--format whole");
        assertThat(stored()).isEmpty();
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
