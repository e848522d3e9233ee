package io.sluice.spool.internal.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EnvelopeTest {
    private final Envelope envelope =
            Envelope.failed("TOO_LARGE", false, "no }").record("t", 1, 2L, null);

    @Test
    void aLineThatIsTornAtAnyByteIsCutAndAWholeOneStays() throws IOException {
        envelope.addHeader("h]", "}".getBytes(UTF_8));
        String line = text(envelope.lineWith("{\"a\":{\"b\":\"\\\"}}".getBytes(UTF_8)));

        for (int kept = 0; kept < line.length() - 1; kept++) {
            assertThat(sizeWithoutTornLine(line + line.substring(0, kept))).isEqualTo(line.length());
        }
        assertThat(sizeWithoutTornLine(line.strip())).isEqualTo(line.length() - 1);
        assertThat(sizeWithoutTornLine(line.strip() + " \r")).isEqualTo(line.length() + 1);
        assertThat(sizeWithoutTornLine(line + "\0\0\0")).isEqualTo(line.length());
    }

    @Test
    void aTornLineMayBeLongerThanABlock() throws IOException {
        String line = text(envelope.lineWith("}".repeat(200_000).getBytes(UTF_8)));

        assertThat(sizeWithoutTornLine(line + line.substring(0, 150_000))).isEqualTo(line.length());
        assertThat(sizeWithoutTornLine(line + line.strip())).isEqualTo(2L * line.length() - 1);
    }

    @Test
    void textStaysReadableAndBinaryDataDoesNotSwell() {
        assertThat(text(envelope.lineWith("\"\",\t\n".repeat(1000).getBytes(UTF_8))))
                .doesNotContain("base64");
        assertThat(text(envelope.lineWith(new byte[3000]))).contains("base64").hasSizeLessThan(4200);
        assertThat(text(envelope.lineWith(new byte[] {(byte) 0xFF}))).endsWith("\"payload\":\"/w==\"}\n");
    }

    @Test
    void streamedContentGivesTheSameLine() throws IOException {
        byte[] content = new byte[100_001];
        new Random(1).nextBytes(content);
        ByteArrayOutputStream streamed = new ByteArrayOutputStream();

        envelope.writeLineWith(new ByteArrayInputStream(content), streamed);

        assertThat(Arrays.mismatch(streamed.toByteArray(), envelope.lineWith(content)))
                .isEqualTo(-1);
    }

    private static long sizeWithoutTornLine(String file) throws IOException {
        byte[] bytes = file.getBytes(UTF_8);
        return LastLine.sizeWithoutTornLine(
                (offset, into) -> into.put(bytes, (int) offset, into.remaining()), bytes.length);
    }

    private static String text(byte[] line) {
        return new String(line, UTF_8);
    }
}
