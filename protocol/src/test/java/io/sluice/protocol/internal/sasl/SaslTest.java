package io.sluice.protocol.internal.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import javax.security.sasl.AuthenticationException;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SaslTest {
    // The example of RFC 7677.
    private static final String CLIENT_NONCE = "rOprNGfwEbeRWgbNEkqO";
    private static final String NONCE = CLIENT_NONCE + "%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
    private static final String CHALLENGE = "r=" + NONCE + ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096";

    @Test
    void scramMatchesItsSpecification() throws SaslException {
        SaslClient client = exampleClient();

        assertThat(answer(client, "")).isEqualTo("n,,n=user,r=" + CLIENT_NONCE);
        assertThat(answer(client, CHALLENGE))
                .isEqualTo("c=biws,r=" + NONCE + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
        assertThat(client.evaluateChallenge(bytes("v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=")))
                .isNull();
        assertThat(client.isComplete()).isTrue();
    }

    @Test
    void aBrokerThatDoesNotKnowThePasswordIsFoundOut() throws SaslException {
        SaslClient client = exampleClient();
        answer(client, "");
        answer(client, CHALLENGE);

        assertThatThrownBy(() -> answer(client, "v=AAAA")).hasMessageContaining("signature is wrong");
        assertThat(client.isComplete()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "r=other,s=AAAA,i=4096",
                "r=" + NONCE + ",s=AAAA,i=4095",
                "r=" + NONCE + ",s=AAAA,i=2147483647",
                "r=" + NONCE + ",s=,i=4096",
                "r=" + NONCE,
                ""
            })
    void aWeakOrForeignChallengeGetsNoProof(String challenge) throws SaslException {
        SaslClient client = exampleClient();
        answer(client, "");

        assertThatThrownBy(() -> answer(client, challenge)).isInstanceOf(AuthenticationException.class);
    }

    @Test
    void aTokenCannotSmuggleInAnExtension() {
        assertThatThrownBy(() -> answer(new BearerClient("t\1admin=true", Map.of(), () -> {}), ""))
                .isInstanceOf(AuthenticationException.class)
                .hasMessageNotContaining("admin");
    }

    private static SaslClient exampleClient() {
        return new ScramClient("user", new ScramPassword(Scram.SHA_256, "pencil"), false, CLIENT_NONCE);
    }

    private static String answer(SaslClient client, String challenge) throws SaslException {
        return new String(client.evaluateChallenge(bytes(challenge)), UTF_8);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
