package io.sluice.jmh.internal;

import io.sluice.protocol.internal.tls.TlsTransport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;

/** Makes TLS sessions, under a certificate that is made for the occasion. */
final class TlsSessions {
    private static final String PASSWORD = "benchmark";

    private TlsSessions() {}

    /** A client's engine that has finished its handshake. */
    static SSLEngine establishedClient() throws IOException, GeneralSecurityException, InterruptedException {
        SSLContext context = trustingItself(newKeyStore());
        SSLEngine clientEngine = context.createSSLEngine();
        SSLEngine serverEngine = context.createSSLEngine();
        clientEngine.setUseClientMode(true);
        serverEngine.setUseClientMode(false);
        try (Loopback loopback = new Loopback()) {
            loopback.client().configureBlocking(false);
            loopback.server().configureBlocking(false);
            TlsTransport client = new TlsTransport(loopback.client(), clientEngine);
            TlsTransport server = new TlsTransport(loopback.server(), serverEngine);
            while (!client.handshake()) server.handshake();
        }
        return clientEngine;
    }

    private static KeyStore newKeyStore() throws IOException, GeneralSecurityException, InterruptedException {
        Path folder = Files.createTempDirectory("sluice-jmh");
        Path file = folder.resolve("broker.p12");
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=broker"));
        command.addAll(List.of("-keystore", file.toString(), "-storepass", PASSWORD));
        try {
            if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) throw new IOException("keytool failed");
            return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        } finally {
            Files.deleteIfExists(file);
            Files.delete(folder);
        }
    }

    private static SSLContext trustingItself(KeyStore store) throws GeneralSecurityException {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
