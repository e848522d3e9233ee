package io.sluice.protocol.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeaderEncodingTest {
    @Test
    void namesOfAnyAlphabetAndLengthAreReadBack() {
        List<String> names = List.of("", "trace", "größe", "\u007f", "\u0080", "名前😀", "x".repeat(300));
        byte[] headers = RecordEncoder.encodeHeaders(names, name -> name, name -> name.getBytes(UTF_8));
        int payloadSize = RecordEncoder.payloadSize(null, null, headers);
        byte[] record = new byte[RecordEncoder.sizeOf(0, 0, payloadSize)];
        RecordEncoder.write(record, 0, 0, 0, payloadSize, null, null, headers);

        RecordCursor cursor = new RecordCursor(record, 0, record.length);
        cursor.next();
        List<String> read = new ArrayList<>();
        cursor.forEachHeader((name, value) -> {
            assertThat(value).isEqualTo(name.getBytes(UTF_8));
            read.add(name);
        });
        assertThat(read).isEqualTo(names);
    }
}
