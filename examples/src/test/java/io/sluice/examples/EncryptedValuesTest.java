package io.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import javax.crypto.AEADBadTagException;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class EncryptedValuesTest {
    @Test
    void theBrokerHoldsCiphertextThatReadsBack() {
        String printed = Console.of(
                () -> assertThatCode(() -> EncryptedValues.main(new String[0])).doesNotThrowAnyException());

        assertThat(printed)
                .containsPattern("holds [0-9a-f]{74}\\R")
                .contains("Decrypted: 42.50 EUR")
                .doesNotContain(HexFormat.of().formatHex("42.50 EUR".getBytes(UTF_8)));
    }

    @Test
    void equalValuesLookDifferentAndTamperingIsNoticed() {
        AesGcm cipher = new AesGcm(new SecretKeySpec(new byte[32], "AES"));
        byte[] sealed = cipher.encrypt(new byte[4]);
        assertThat(cipher.encrypt(new byte[4])).isNotEqualTo(sealed);

        sealed[13] ^= 1;
        assertThatThrownBy(() -> cipher.decrypt(sealed)).isInstanceOf(AEADBadTagException.class);
        assertThatThrownBy(() -> cipher.decrypt(new byte[3])).isInstanceOf(AEADBadTagException.class);
    }
}
