package io.sluice.broker.internal.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.protocol.internal.sasl.BearerClient;
import io.sluice.protocol.internal.sasl.PlainClient;
import io.sluice.protocol.internal.sasl.Scram;
import io.sluice.protocol.internal.sasl.ScramClient;
import io.sluice.protocol.internal.sasl.ScramPassword;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The producer's side of each mechanism against the broker's. */
class ServerLoginTest {
    private static final String USER = "a=b,c";
    private static final String PASSWORD = "pässword 密";
    private static final Map<String, String> USERS = Map.of(USER, PASSWORD);

    @ParameterizedTest
    @EnumSource
    void scramAdmitsOnlyTheRightPassword(Scram scram) throws SaslException {
        assertThat(logIn(new ScramClient(scram, USER, PASSWORD, false), new ScramServer(scram, USERS::get)))
                .isEqualTo(USER);
        assertThatThrownBy(
                        () -> logIn(new ScramClient(scram, USER, "guess", false), new ScramServer(scram, USERS::get)))
                .hasMessageContaining("wrong password");
    }

    @Test
    void theServerToleratesTheNonceThatOldLibrdkafkaRepeats() throws SaslException {
        ServerLogin server = new ScramServer(Scram.SHA_256, user -> "pencil");
        String challenge = new String(server.respond(bytes("n,,n=user,r=abc")), UTF_8);
        String[] fields = challenge.split(",");
        String answer = "c=biws,r=abc" + fields[0].substring(2);
        byte[] salt = Base64.getDecoder().decode(fields[1].substring(2));
        Scram.Proofs proofs = new ScramPassword(Scram.SHA_256, "pencil")
                .prove(salt, 4096, "n=user,r=abc," + challenge + "," + answer);

        assertThat(server.respond(bytes(answer + ",p=" + proofs.client()))).isEqualTo(bytes("v=" + proofs.server()));
    }

    @Test
    void plainAdmitsOnlyTheRightPasswordAndNoImpersonation() throws SaslException {
        assertThat(logIn(new PlainClient(USER, PASSWORD), new PlainServer(USERS::get)))
                .isEqualTo(USER);
        assertThatThrownBy(() -> logIn(new PlainClient(USER, "guess"), new PlainServer(USERS::get)))
                .hasMessageContaining("wrong password");
        assertThatThrownBy(() -> new PlainServer(USERS::get).respond(bytes("root\0" + USER + "\0" + PASSWORD)))
                .hasMessageContaining("authorization id");
    }

    @Test
    void aBearerTokenTravelsWithItsExtensions() throws SaslException {
        ServerLogin server = new BearerServer(Map.of("t0k", new BearerServer.Grant("app", 42))::get);

        assertThat(answer(new BearerClient("t0k", Map.of("pool", "p-1"), () -> {}), ""))
                .isEqualTo("n,,\1auth=Bearer t0k\1pool=p-1\1\1");
        assertThat(logIn(new BearerClient("t0k", Map.of("pool", "p-1"), () -> {}), server))
                .isEqualTo("app");
        assertThat(server.credentialExpiryMillis()).isEqualTo(42);
    }

    @Test
    void aRefusedTokenIsReported() {
        AtomicBoolean refused = new AtomicBoolean();

        assertThatThrownBy(() -> logIn(
                        new BearerClient("old", Map.of(), () -> refused.set(true)), new BearerServer(token -> null)))
                .hasMessageContaining("invalid_token");
        assertThat(refused).isTrue();
    }

    private static String logIn(SaslClient client, ServerLogin server) throws SaslException {
        byte[] challenge = {};
        while (!client.isComplete()) {
            byte[] message = client.evaluateChallenge(challenge);
            if (message != null) challenge = server.respond(message);
        }
        assertThat(server.isComplete()).isTrue();
        return server.principal();
    }

    private static String answer(SaslClient client, String challenge) throws SaslException {
        return new String(client.evaluateChallenge(bytes(challenge)), UTF_8);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
