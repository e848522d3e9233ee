package io.sluice.producer.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.security.sasl.AuthenticationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TokenEndpointTest {
    private final AtomicInteger requests = new AtomicInteger();
    private volatile int status = 200;
    private volatile String body = "{}";
    private HttpServer server;
    private TokenEndpoint endpoint;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                requests.incrementAndGet();
                exchange.getResponseHeaders().add("Location", "/elsewhere");
                exchange.sendResponseHeaders(status, 0);
                exchange.getResponseBody().write(body.getBytes(UTF_8));
            }
        });
        server.start();
        endpoint = at("http://127.0.0.1:" + server.getAddress().getPort() + "/token");
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void aSignedJwtIsPassedOnUntouchedAndLastsUntilItsExp() throws Exception {
        String content = encode("{\"alg\":\"RS256\",\"kid\":\"1\"}".getBytes(UTF_8)) + "."
                + encode("{\"sub\":\"äpp???\",\"aud\":[\"kafka\"],\"exp\":1900000000}".getBytes(UTF_8));
        Signature signer = Signature.getInstance("SHA256withRSA");
        signer.initSign(KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate());
        signer.update(content.getBytes(UTF_8));
        String jwt = content + "." + encode(signer.sign());
        body = "{\"access_token\":\"%s\",\"expires_in\":5}".formatted(jwt);

        assertThat(endpoint.fetch(0)).isEqualTo(new Token(jwt, 1_900_000_000_000L));
    }

    @Test
    void anOpaqueTokenLastsAsLongAsTheEndpointSays() throws IOException {
        body = "{\"access_token\":\"opaque\",\"expires_in\":60}";

        assertThat(endpoint.fetch(1_000)).isEqualTo(new Token("opaque", 61_000));
    }

    @Test
    void aRedirectIsNotFollowed() {
        status = 307;

        assertThatThrownBy(() -> endpoint.fetch(0))
                .isInstanceOf(AuthenticationException.class)
                .hasMessageContaining("HTTP 307");
        assertThat(requests).hasValue(1);
    }

    @Test
    void aPageThatHoldsNoTokenIsNamed() {
        body = "<html>Sign in</html>";

        assertThatThrownBy(() -> endpoint.fetch(0)).hasMessageContaining("without an access_token");
    }

    @Test
    void endlessNestingIsNotFollowed() throws IOException {
        body = "{\"a\":" + "[".repeat(150_000);

        assertThatThrownBy(() -> endpoint.fetch(0)).hasMessageContaining("without an access_token");
        assertThat(Token.of("e30." + encode(body.getBytes(UTF_8)) + ".").expiryMillis())
                .isZero();
    }

    @Test
    void itsNameHasTheHostAndNoKey() throws IOException {
        assertThat(at("https://me:hunter2@key_cloak.test:8443/token?key=hunter2"))
                .hasToString("the token endpoint https://key_cloak.test:8443/token");
    }

    private static TokenEndpoint at(String url) throws IOException {
        return new TokenEndpoint(
                URI.create(url).toURL(),
                LoginSettingsTest.settings(),
                Map.of("clientId", "app", "clientSecret", "s3cret"));
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
