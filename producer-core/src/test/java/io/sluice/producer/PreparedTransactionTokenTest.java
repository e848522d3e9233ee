package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.transaction.LogPosition;
import io.sluice.idempotence.internal.transaction.PreparedState;
import io.sluice.idempotence.internal.transaction.TransactionProtocol;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PreparedTransactionTokenTest {
    // Tokens in format 1, as release 0.3.0 stores them. Every later release must read them: never change them.
    private static final String WITH_RECORDS = "AQIAAAABKgXyAX_-AAx6YWhsdW5nZW4tw6kABm9yZGVycwAAAAcAAAACGHEaAmb9TAE";
    private static final String OFFSETS_ALONE = "AQEAAAAAAAAADAADAAhwYXltZW50cwAA________________1uUE1A";
    private static final String EMPTY = "AQAAAAAAAAAADAAEAAhwYXltZW50cwAA________________Pa3gJA";

    @Test
    void format1IsReadAndWrittenBackUnchanged() {
        assertStored(
                WITH_RECORDS,
                new PreparedState(
                        "zahlungen-é",
                        new ProducerId(5_000_000_001L, (short) 32_766),
                        TransactionProtocol.V2,
                        false,
                        new LogPosition("orders", 7, 9_000_000_002L)));
        assertStored(
                OFFSETS_ALONE,
                new PreparedState("payments", new ProducerId(12, (short) 3), TransactionProtocol.V1, false, null));
        assertStored(EMPTY, new PreparedState("payments", new ProducerId(12, (short) 4), null, true, null));
    }

    @Test
    void paddingFromAColumnOrAFileIsIgnored() {
        assertThat(PreparedTransaction.parse(" " + WITH_RECORDS + "   \r\n")).hasToString(WITH_RECORDS);
    }

    @Test
    void everyTruncationAndFlippedBitIsRefused() {
        byte[] token = PreparedTransaction.parse(WITH_RECORDS).toBytes();
        for (int i = 0; i < token.length; i++) {
            byte[] cut = Arrays.copyOf(token, i);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> PreparedTransaction.fromBytes(cut))
                    .withMessageContaining("long enough");
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                byte[] flipped = token.clone();
                flipped[i] ^= (byte) (1 << bit);
                assertThatIllegalArgumentException().isThrownBy(() -> PreparedTransaction.fromBytes(flipped));
            }
        }
    }

    @Test
    void aLaterFormatIsNamed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PreparedTransaction.fromBytes(new byte[] {2, 0, 0, 0, 0, 0}))
                .withMessageContaining("in format 2, and this release reads format 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "12:3", "not a token"})
    void otherTextIsRefused(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PreparedTransaction.parse(text))
                .withMessageContaining("token is damaged");
    }

    private static void assertStored(String text, PreparedState expected) {
        PreparedTransaction read = PreparedTransaction.parse(text);
        assertThat(read.state()).isEqualTo(expected);
        assertThat(read).hasToString(text);
    }
}
