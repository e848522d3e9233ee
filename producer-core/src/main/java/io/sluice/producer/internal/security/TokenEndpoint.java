package io.sluice.producer.internal.security;

import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_CONNECT_TIMEOUT_MS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_READ_TIMEOUT_MS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.config.Setting;
import io.sluice.producer.internal.config.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.security.cert.CertificateException;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.HttpsURLConnection;
import javax.security.sasl.AuthenticationException;
import org.jspecify.annotations.Nullable;

/** Fetches tokens from an OAuth server (RFC 6749, section 3.2). */
final class TokenEndpoint implements Token.Issuer {
    private record HttpResponse(int status, JsonObject body) {}

    private static final int DEFAULT_TIMEOUT_MILLIS = 10_000;

    private final URL url;
    private final Settings settings;
    private final TokenGrant grant;
    private final @Nullable Tls tls;

    TokenEndpoint(URL url, Settings settings, Map<String, String> jaasOptions) {
        this.url = url;
        this.settings = settings;
        grant = TokenGrant.of(settings, jaasOptions);
        tls = tlsFrom(jaasOptions, settings);
    }

    /** The endpoint is seldom signed by the brokers' CA, so its {@code ssl.*} settings are the JAAS entry's own. */
    private static @Nullable Tls tlsFrom(Map<String, String> jaasOptions, Settings settings) {
        Map<String, Object> own = new HashMap<>(jaasOptions);
        own.keySet().removeIf(name -> !name.startsWith("ssl."));
        if (own.isEmpty()) return null;
        String bootstrap = ConnectionSettings.BOOTSTRAP_SERVERS.name();
        own.put(bootstrap, settings.originals().get(bootstrap)); // Settings.parse requires it.
        own.put(ConnectionSettings.CLIENT_ID.name(), settings.clientId());
        return new Tls(Settings.parse(own));
    }

    @Override
    public Token fetch(long nowMillis) throws IOException {
        TokenGrant.Request request = grant.next(nowMillis);
        HttpResponse reply;
        try {
            reply = post(request);
        } catch (IOException e) {
            if (e.getCause() instanceof CertificateException) {
                throw new AuthenticationException(
                        "the certificate of " + this + " is not accepted (" + e.getMessage()
                                + "). Its CA goes in the JVM's trust store, or in ssl.truststore.location inside the JAAS entry");
            }
            throw new IOException(this + " cannot be reached: " + redact(e.toString(), request));
        }
        if (reply.status() != HttpURLConnection.HTTP_OK) throw refusal(reply, request);
        String value = reply.body().getString("access_token", reply.body().getString("id_token"));
        if (value == null) throw new AuthenticationException(this + " answered without an access_token. Check the URL");
        Token token = Token.of(value);
        long lifeMillis = (long) (reply.body().getDouble("expires_in") * 1000);
        return token.expiryMillis() > 0 || lifeMillis <= 0 ? token : new Token(token.value(), nowMillis + lifeMillis);
    }

    private HttpResponse post(TokenGrant.Request request) throws IOException {
        HttpURLConnection http = (HttpURLConnection) url.openConnection();
        try {
            if (tls != null && http instanceof HttpsURLConnection https) {
                https.setSSLSocketFactory(tls.currentContext().getSocketFactory());
            }
            http.setInstanceFollowRedirects(false); // the secret goes to the configured address and nowhere else
            http.setConnectTimeout(timeoutMillis(SASL_LOGIN_CONNECT_TIMEOUT_MS));
            http.setReadTimeout(timeoutMillis(SASL_LOGIN_READ_TIMEOUT_MS));
            if (request.authorization() != null) http.setRequestProperty("Authorization", request.authorization());
            http.setRequestProperty("Accept", "application/json");
            http.setRequestProperty("Content-Type", "application/x-www-form-urlencoded");
            http.setDoOutput(true);
            try (OutputStream out = http.getOutputStream()) {
                out.write(request.form().getBytes(UTF_8));
            }
            int status = http.getResponseCode();
            try (InputStream in = status < 400 ? http.getInputStream() : http.getErrorStream()) {
                return new HttpResponse(
                        status,
                        TokenJson.objectIn(in == null ? new byte[0] : in.readNBytes(4 * Token.MAX_CHARACTERS))
                                .orElseGet(JsonObject::new));
            }
        } finally {
            http.disconnect();
        }
    }

    private int timeoutMillis(Setting<Long> setting) {
        return settings.isSet(setting)
                ? (int) Math.min(settings.get(setting), Integer.MAX_VALUE)
                : DEFAULT_TIMEOUT_MILLIS;
    }

    private IOException refusal(HttpResponse reply, TokenGrant.Request request) {
        int status = reply.status();
        String why =
                (reply.body().getString("error", "") + " " + reply.body().getString("error_description", "")).strip();
        String message = this + " answered HTTP " + status + (why.isEmpty() ? "" : " (" + redact(why, request) + ")");
        boolean passing = status >= 500 || status == 408 || status == 429;
        return passing
                ? new IOException(message)
                : new AuthenticationException(message + ". Check the client id, secret or assertion, scope and URL");
    }

    /** Some servers repeat in their errors what they were sent. */
    private static String redact(String text, TokenGrant.Request request) {
        String redacted = text;
        for (String secret : request.secrets()) redacted = redacted.replace(secret, "[hidden]");
        return Printable.of(redacted);
    }

    /** Without the user and query parts, where keys are sometimes put. */
    @Override
    public String toString() {
        return "the token endpoint " + url.getProtocol() + "://" + url.getHost()
                + (url.getPort() < 0 ? "" : ":" + url.getPort()) + url.getPath();
    }
}
