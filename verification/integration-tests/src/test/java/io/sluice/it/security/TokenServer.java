package io.sluice.it.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;

/** An OAuth token endpoint on loopback. Its JWTs are unsigned, which a broker's default validator accepts. */
final class TokenServer implements AutoCloseable {
    static final String CLIENT_SECRET = "oauth-s3cret";

    /** Every token begins so. */
    static final String TOKEN_PREFIX = base64("{\"alg\":\"none\"}");

    final AtomicInteger issued = new AtomicInteger();
    final AtomicInteger outagesLeft = new AtomicInteger();

    private final HttpsServer server;

    TokenServer(SSLContext tls) throws IOException {
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.createContext("/token", this::grant);
        server.start();
    }

    /** Of an endpoint whose tokens last this long. */
    String url(int lifeSeconds) {
        return "https://localhost:" + server.getAddress().getPort() + "/token?" + lifeSeconds;
    }

    static String token(int lifeSeconds) {
        long nowSeconds = System.currentTimeMillis() / 1000;
        String claims = "{\"sub\":\"app\",\"iat\":%d,\"exp\":%d}".formatted(nowSeconds - 600, nowSeconds + lifeSeconds);
        return TOKEN_PREFIX + "." + base64(claims) + ".";
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void grant(HttpExchange exchange) throws IOException {
        String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        String basic = exchange.getRequestHeaders().getFirst("Authorization").substring("Basic ".length());
        String client = new String(Base64.getDecoder().decode(basic), UTF_8);
        if (outagesLeft.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
            reply(exchange, 503, "<html>Back soon</html>");
        } else if (client.equals("app:" + CLIENT_SECRET)
                && form.equals("grant_type=client_credentials&scope=kafka+write")) {
            issued.incrementAndGet();
            reply(
                    exchange,
                    200,
                    "{\"access_token\":\"%s\"}"
                            .formatted(token(
                                    Integer.parseInt(exchange.getRequestURI().getQuery()))));
        } else {
            // As careless servers do, it repeats the secret.
            reply(
                    exchange,
                    401,
                    "{\"error\":\"invalid_client\",\"error_description\":\"Unknown: %s\"}".formatted(client));
        }
    }

    private static void reply(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }

    private static String base64(String text) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
    }
}
