package io.sluice.kafka;

import java.security.SecureRandom;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.jspecify.annotations.Nullable;

/**
 * Presents one of Apache's engine factories, which is how Spring Boot supplies its SSL bundles, as the {@link
 * SSLContext} that the core accepts. It makes engines for a given peer, which is all that the core asks of a context.
 */
final class EngineFactoryContext extends SSLContext {
    EngineFactoryContext(SslEngineFactory factory, @Nullable String hostCheck) {
        super(new Engines(factory, hostCheck), null, "TLS");
    }

    private static final class Engines extends SSLContextSpi {
        private final SslEngineFactory factory;
        private final @Nullable String hostCheck;

        Engines(SslEngineFactory factory, @Nullable String hostCheck) {
            this.factory = factory;
            this.hostCheck = hostCheck;
        }

        @Override
        protected SSLEngine engineCreateSSLEngine(String host, int port) {
            return factory.createClientSslEngine(host, port, hostCheck);
        }

        /** Protocols and cipher suites are the factory's business. */
        @Override
        protected SSLParameters engineGetSupportedSSLParameters() {
            return new SSLParameters(new String[0], new String[0]);
        }

        @Override
        protected SSLEngine engineCreateSSLEngine() {
            throw enginesOnly();
        }

        @Override
        protected void engineInit(KeyManager[] keys, TrustManager[] trust, SecureRandom random) {
            throw enginesOnly();
        }

        @Override
        protected SSLSocketFactory engineGetSocketFactory() {
            throw enginesOnly();
        }

        @Override
        protected SSLServerSocketFactory engineGetServerSocketFactory() {
            throw enginesOnly();
        }

        @Override
        protected SSLSessionContext engineGetServerSessionContext() {
            throw enginesOnly();
        }

        @Override
        protected SSLSessionContext engineGetClientSessionContext() {
            throw enginesOnly();
        }

        private static UnsupportedOperationException enginesOnly() {
            return new UnsupportedOperationException(
                    "ssl.engine.factory.class offers only engines for a host and port");
        }
    }
}
