package io.sluice.producer.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sluice.broker.MiniBroker;
import io.sluice.producer.ConfigException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.internal.config.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.sasl.AuthenticationException;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.security.oauthbearer.JwtRetriever;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Signed assertions, against an endpoint that gives a token only for a good signature. */
class AssertionsTest {
    private static final String OAUTH = "sasl.oauthbearer.";
    private static final String APACHES = "org.apache.kafka.common.security.oauthbearer.";
    private static final String TOKEN = "e30.e30.granted";
    private static final KeyPair RSA = newKey("RSA", 2048);
    private static final KeyPair EC = newKey("EC", 256);

    /** A request that the endpoint accepted. The times are taken out of the claims and given relative to {@code iat}. */
    private record Heard(Map<String, String> form, JsonObject header, JsonObject claims, boolean hasAuthorization) {}

    @TempDir
    Path folder;

    private final List<Heard> heard = new CopyOnWriteArrayList<>();
    private final Map<String, Object> settings = new HashMap<>();
    private volatile PublicKey trusted = RSA.getPublic();
    private HttpServer server;
    private String url;

    @BeforeEach
    void startEndpoint() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/", this::answer);
        server.start();
        url = "http://127.0.0.1:" + server.getAddress().getPort() + "/token";
        settings.put("bootstrap.servers", "broker.test:9092");
        settings.put(OAUTH + "token.endpoint.url", url);
        settings.put(OAUTH + "assertion.claim.iss", "orders");
        writeKey("PRIVATE KEY", RSA.getPrivate().getEncoded());
    }

    @AfterEach
    void stopEndpoint() {
        server.stop(0);
    }

    @ParameterizedTest
    @CsvSource({
        "DefaultJwtRetriever, RS256",
        "ClientCredentialsJwtRetriever, ES256",
        "JwtBearerJwtRetriever, RS256",
        "JwtBearerJwtRetriever, ES256"
    })
    void theEndpointHearsWhatApachesClientWouldSay(String retriever, String algorithm) throws Exception {
        KeyPair key = algorithm.equals("RS256") ? RSA : EC;
        trusted = key.getPublic();
        writeKey("PRIVATE KEY", key.getPrivate().getEncoded());
        write("assertion.template.file", """
                {"header": {"kid": "k1", "typ": "other"}, "payload": {"sub": "from-template", "exp": 1, "roles": ["wrïte"]}}""");
        settings.put(OAUTH + "jwt.retriever.class", APACHES + retriever);
        settings.put(OAUTH + "assertion.algorithm", algorithm);
        settings.put(OAUTH + "assertion.claim.sub", "from-setting");
        settings.put(OAUTH + "assertion.claim.aud", "https://login.test/");
        settings.put(OAUTH + "assertion.claim.exp.seconds", 120);
        settings.put(OAUTH + "assertion.claim.jti.include", true);
        settings.put(OAUTH + "client.credentials.client.id", "app 1");
        settings.put(OAUTH + "scope", "kafka write");

        assertThat(fetch(endpoint())).isEqualTo(TOKEN);
        assertThat(fetchWithApache(retriever)).isEqualTo(TOKEN);

        assertThat(heard.get(0)).isEqualTo(heard.get(1));
        assertThat(heard.get(0).claims()).containsEntry("exp", 120L).containsEntry("nbf", -60L);
    }

    @Test
    void aProducerLogsInWithTheTokenThatItsAssertionEarned() {
        try (MiniBroker broker = MiniBroker.builder().sasl("OAUTHBEARER").start()) {
            broker.acceptToken(TOKEN, "orders", Instant.now().plusSeconds(600));
            settings.putAll(Map.of(
                    "bootstrap.servers",
                    broker.bootstrapServers(),
                    "security.protocol",
                    "SASL_PLAINTEXT",
                    "sasl.mechanism",
                    "OAUTHBEARER"));
            try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                assertThat(producer.send(new ProducerRecord<>("orders", "a"))
                                .join()
                                .offset())
                        .isZero();
            }
        }
    }

    @Test
    void aRotatedAssertionFileIsReadAgainAndAGapInItIsOnlyAPassingFailure() throws IOException {
        Assertions platform = new Assertions(Settings.parse(settings));
        write("assertion.file", "\uFEFF" + platform.next(System.currentTimeMillis()) + "\r\n");
        TokenEndpoint endpoint = endpoint();
        assertThat(fetch(endpoint)).isEqualTo(TOKEN);

        write("assertion.file", "");
        assertThatThrownBy(() -> fetch(endpoint))
                .isExactlyInstanceOf(IOException.class)
                .hasMessageContaining("empty");
        rotateKey();
        write("assertion.file", platform.next(System.currentTimeMillis()));

        assertThat(fetch(endpoint)).isEqualTo(TOKEN);
    }

    @Test
    void aRefusalHidesTheAssertionAndARotatedKeyCuresIt() throws IOException {
        TokenEndpoint endpoint = endpoint();
        trusted = EC.getPublic();
        assertThatThrownBy(() -> fetch(endpoint))
                .isInstanceOf(AuthenticationException.class)
                .hasMessageContaining("invalid_client [hidden]")
                .hasMessageNotContaining("eyJ");

        rotateKey();

        assertThat(fetch(endpoint)).isEqualTo(TOKEN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"RSA", "EC"})
    void aKeyInOpenSslsTraditionalFormSigns(String type) throws Exception {
        KeyPair key = type.equals("RSA") ? RSA : EC;
        trusted = key.getPublic();
        writeKey(
                type + " PRIVATE KEY",
                Der.parse(key.getPrivate().getEncoded()).child(2).bytes());
        settings.put(OAUTH + "assertion.algorithm", type.equals("RSA") ? "rs256" : "es256");

        assertThat(fetch(endpoint())).isEqualTo(TOKEN);
    }

    @Test
    void anEncryptedKeyNeedsItsPassphrase() throws Exception {
        String scheme = "PBEWithSHA1AndDESede";
        Cipher cipher = Cipher.getInstance(scheme);
        cipher.init(
                Cipher.ENCRYPT_MODE,
                SecretKeyFactory.getInstance(scheme).generateSecret(new PBEKeySpec("right".toCharArray())));
        byte[] encrypted = cipher.doFinal(RSA.getPrivate().getEncoded());
        writeKey("ENCRYPTED PRIVATE KEY", new EncryptedPrivateKeyInfo(cipher.getParameters(), encrypted).getEncoded());

        assertRefused("set sasl.oauthbearer.assertion.private.key.passphrase");
        settings.put(OAUTH + "assertion.private.key.passphrase", "wrong");
        assertRefused("passphrase is wrong");
        settings.put(OAUTH + "assertion.private.key.passphrase", "right");
        assertThat(fetch(endpoint())).isEqualTo(TOKEN);
    }

    @Test
    void mistakesAreNamedAsTheProducerIsMade() throws IOException {
        settings.put(OAUTH + "assertion.algorithm", "ES256");
        assertRefused("not the EC key that sasl.oauthbearer.assertion.algorithm=ES256 needs");
        writeKey("PRIVATE KEY", newKey("EC", 384).getPrivate().getEncoded());
        assertRefused("P-256");
        write("assertion.template.file", "{\"payload\": 5}");
        assertRefused("its payload is not a JSON object");
        write("assertion.template.file", "kid=1");
        assertRefused("template.file: it is not a JSON object");
        settings.put(OAUTH + "assertion.file", folder.resolve("absent").toString());
        assertRefused("absent does not exist");
        settings.put(OAUTH + "assertion.file", "eyJhbGciOi.secret");
        assertRefused("it must be a path");
        settings.keySet().removeIf(name -> name.endsWith(".file"));
        settings.put(OAUTH + "jwt.retriever.class", APACHES + "JwtBearerJwtRetriever");
        assertRefused("needs sasl.oauthbearer.assertion.file or");
    }

    private void assertRefused(String why) {
        assertThatThrownBy(this::endpoint).isInstanceOf(ConfigException.class).hasMessageContaining(why);
    }

    private TokenEndpoint endpoint() throws IOException {
        return new TokenEndpoint(URI.create(url).toURL(), Settings.parse(settings), Map.of());
    }

    private static String fetch(TokenEndpoint endpoint) throws IOException {
        return endpoint.fetch(System.currentTimeMillis()).value();
    }

    private String fetchWithApache(String retrieverName) throws Exception {
        Map<String, Object> given = new HashMap<>(settings);
        given.put("key.serializer", Object.class);
        given.put("value.serializer", Object.class);
        String allowed = "org.apache.kafka.sasl.oauthbearer.allowed.";
        System.setProperty(allowed + "urls", url);
        System.setProperty(
                allowed + "files",
                folder.resolve("assertion.private.key.file") + "," + folder.resolve("assertion.template.file"));
        var entry =
                new AppConfigurationEntry("module", AppConfigurationEntry.LoginModuleControlFlag.REQUIRED, Map.of());
        try (var retriever = (JwtRetriever)
                Class.forName(APACHES + retrieverName).getConstructor().newInstance()) {
            retriever.configure(
                    new AbstractConfig(ProducerConfig.configDef(), given, false).values(),
                    "OAUTHBEARER",
                    List.of(entry));
            return retriever.retrieve();
        } finally {
            System.clearProperty(allowed + "urls");
            System.clearProperty(allowed + "files");
        }
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Map<String, String> form = new HashMap<>();
            for (String pair : new String(exchange.getRequestBody().readAllBytes(), UTF_8).split("&", -1)) {
                String[] nameAndValue = pair.split("=", 2);
                form.put(nameAndValue[0], URLDecoder.decode(nameAndValue[1], UTF_8));
            }
            String assertion = form.put(form.containsKey("assertion") ? "assertion" : "client_assertion", "present");
            String[] parts = assertion.split("\\.", -1);
            JsonObject claims = decode(parts[1]);
            boolean isGood =
                    isSigned(parts) && claims.getLong("exp") > Instant.now().getEpochSecond();
            long issued = ((Number) claims.remove("iat")).longValue();
            List.of("exp", "nbf").forEach(time -> claims.put(time, claims.getLong(time) - issued));
            claims.replace("jti", "present");
            if (isGood) {
                heard.add(new Heard(
                        form,
                        decode(parts[0]),
                        claims,
                        exchange.getRequestHeaders().containsKey("Authorization")));
            }
            var body = isGood
                    ? Map.of("access_token", TOKEN)
                    : Map.of("error", "invalid_client", "error_description", assertion);
            exchange.sendResponseHeaders(isGood ? 200 : 401, 0);
            exchange.getResponseBody().write(JsonWriter.string(body).getBytes(UTF_8));
        }
    }

    private boolean isSigned(String[] parts) {
        try {
            boolean isRsa = decode(parts[0]).getString("alg").equals("RS256");
            Signature verifier = Signature.getInstance(isRsa ? "SHA256withRSA" : "SHA256withECDSAinP1363Format");
            verifier.initVerify(trusted);
            verifier.update((parts[0] + "." + parts[1]).getBytes(UTF_8));
            return verifier.verify(Base64.getUrlDecoder().decode(parts[2]));
        } catch (GeneralSecurityException otherKindOfKey) {
            return false;
        }
    }

    private static JsonObject decode(String part) {
        return TokenJson.objectIn(Base64.getUrlDecoder().decode(part)).orElseThrow();
    }

    private void rotateKey() throws IOException {
        KeyPair next = newKey("RSA", 2048);
        trusted = next.getPublic();
        writeKey("PRIVATE KEY", next.getPrivate().getEncoded());
    }

    private void writeKey(String label, byte[] der) throws IOException {
        write(
                "assertion.private.key.file",
                "-----BEGIN %s-----\r\n%s\r\n-----END %1$s-----\r\n"
                        .formatted(label, Base64.getMimeEncoder().encodeToString(der)));
    }

    private void write(String setting, String content) throws IOException {
        settings.put(
                OAUTH + setting,
                Files.writeString(folder.resolve(setting), content).toString());
    }

    private static KeyPair newKey(String type, int bits) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(type);
            generator.initialize(bits);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }
}
