package io.sluice.cli.internal.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineReaderTest {
    private static final int LIMIT = 12;

    @ParameterizedTest
    @ValueSource(strings = {"", "\n", ";;", "a;a"})
    void agreesWithSplittingAStringHoweverTheInputArrives(String delimiter) throws IOException {
        for (int seed = 0; seed < 1000; seed++) {
            Random random = new Random(seed);
            String alphabet = "aab;;\r\n\u008a\u000b".repeat(1 + random.nextInt(2)) + "x".repeat(random.nextInt(30));
            String text = "\n"
                    + random.ints(random.nextInt(120), 0, alphabet.length())
                            .mapToObj(i -> "" + alphabet.charAt(i))
                            .collect(Collectors.joining());
            List<String> expected = new ArrayList<>(List.of(text.split(delimiter.isEmpty() ? "\r?\n" : delimiter, -1)));
            if (expected.get(expected.size() - 1).isEmpty()) expected.remove(expected.size() - 1);

            Framing framing = delimiter.isEmpty() ? Framing.LINES : Framing.at(delimiter.getBytes(UTF_8));
            LineReader reader = new LineReader(Channels.newInputStream(trickle(text, random)), framing, LIMIT);
            for (String line : expected) {
                assertThat(reader.next()).as("seed %d", seed).isTrue();
                assertThat(reader.isTooLong()).as("seed %d", seed).isEqualTo(line.length() > LIMIT);
                if (random.nextInt(4) == 0) continue;
                assertThat(new String(reader.stream().readAllBytes(), ISO_8859_1))
                        .as("seed %d", seed)
                        .isEqualTo(line);
            }
            assertThat(reader.next()).as("seed %d", seed).isFalse();
        }
    }

    @Test
    void aLongLinePassesThroughABufferOfFixedSize() throws IOException {
        byte[] input = ("x".repeat(8 << 20) + "\nnext").getBytes(UTF_8);
        LineReader reader = new LineReader(new ByteArrayInputStream(input), Framing.LINES, 300_000);

        assertThat(reader.next() && reader.isTooLong()).isTrue();
        assertThat(reader.next()).isTrue();
        assertThat(reader.stream()).hasContent("next");
        assertThat(reader.number()).isEqualTo(2);
        assertThat(reader.bytes().length).isLessThan(500_000);
    }

    private static ReadableByteChannel trickle(String text, Random random) {
        ByteBuffer rest = ByteBuffer.wrap(text.getBytes(ISO_8859_1));
        return new ReadableByteChannel() {
            @Override
            public int read(ByteBuffer into) {
                if (!rest.hasRemaining()) return -1;
                int count = Math.min(rest.remaining(), 1 + random.nextInt(25));
                for (int i = 0; i < count; i++) into.put(rest.get());
                return count;
            }

            @Override
            public boolean isOpen() {
                return true;
            }

            @Override
            public void close() {}
        };
    }
}
