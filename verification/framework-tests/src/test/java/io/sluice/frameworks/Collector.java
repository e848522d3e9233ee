package io.sluice.frameworks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.sluice.realkafka.internal.Jvm;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.msgpack.jackson.dataformat.MessagePackFactory;

/** Stands in for a tracing vendor's server, on loopback. It keeps what it is sent. */
final class Collector implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final ObjectMapper MESSAGE_PACK = new ObjectMapper(new MessagePackFactory());
    private static final String PASSWORD = "stand-in";

    private final HttpServer server;
    private final Map<String, String> answers;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Map.Entry<String, byte[]>> received = new CopyOnWriteArrayList<>();

    /** @param answers JSON by a part of the request's address; any other request gets an empty object */
    private Collector(HttpServer server, Map<String, String> answers) throws IOException {
        this.server = server;
        this.answers = answers;
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    static Collector plain(Map<String, String> answers) throws IOException {
        return new Collector(HttpServer.create(), answers);
    }

    /** Makes a certificate for localhost, and writes it to the file for the tracer to trust. */
    static Collector overTls(Path certificate, Map<String, String> answers) throws Exception {
        Path keys = certificate.resolveSibling("collector.p12");
        List<String> keytool =
                new ArrayList<>(List.of(Jvm.currentHome().resolve("bin/keytool").toString()));
        keytool.addAll(List.of(
                "-genkeypair -keyalg EC -alias collector -dname CN=localhost -ext san=dns:localhost".split(" ")));
        keytool.addAll(List.of("-storepass", PASSWORD, "-keystore", keys.toString()));
        new Program("keytool", new ProcessBuilder(keytool)).finish();

        KeyStore store = KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray());
        String encoded = Base64.getMimeEncoder()
                .encodeToString(store.getCertificate("collector").getEncoded());
        Files.writeString(certificate, "-----BEGIN CERTIFICATE-----\n" + encoded + "\n-----END CERTIFICATE-----\n");
        KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(store, PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(managers.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create();
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        return new Collector(server, answers);
    }

    int port() {
        return server.getAddress().getPort();
    }

    /** Each line of JSON in the requests whose address has this part. */
    List<JsonNode> json(String addressPart) throws IOException {
        List<JsonNode> documents = new ArrayList<>();
        for (byte[] body : bodies(addressPart)) {
            for (String line : new String(body, UTF_8).lines().toList()) documents.add(JSON.readTree(line));
        }
        return documents;
    }

    List<JsonNode> messagePack(String addressPart) throws IOException {
        List<JsonNode> documents = new ArrayList<>();
        for (byte[] body : bodies(addressPart)) documents.add(MESSAGE_PACK.readTree(body));
        return documents;
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private List<byte[]> bodies(String addressPart) {
        return received.stream()
                .filter(request -> request.getKey().contains(addressPart) && request.getValue().length > 0)
                .map(Map.Entry::getValue)
                .toList();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String address = exchange.getRequestURI().toString();
            InputStream body = exchange.getRequestBody();
            String encoding = exchange.getRequestHeaders().getFirst("Content-Encoding");
            if ("gzip".equals(encoding)) body = new GZIPInputStream(body);
            if ("deflate".equals(encoding)) body = new InflaterInputStream(body);
            received.add(Map.entry(address, body.readAllBytes()));

            byte[] answer = answers.keySet().stream()
                    .filter(address::contains)
                    .map(answers::get)
                    .findAny()
                    .orElse("{}")
                    .getBytes(UTF_8);
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
        }
    }
}
