package io.sluice.producer.internal.connection;

import io.sluice.producer.SaslMechanism;
import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.SecuritySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.network.Network;
import io.sluice.producer.internal.network.Offload;
import io.sluice.producer.internal.network.Resolver;
import io.sluice.producer.internal.security.Mechanisms;
import io.sluice.producer.internal.security.Tls;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes a producer's {@link BrokerConnection}s, and holds what they share. */
public final class Connector implements AutoCloseable {
    static final String SETUP_TIMEOUT_SETTING = ConnectionSettings.SOCKET_CONNECTION_SETUP_TIMEOUT_MS.name();

    private final Network network;
    private final Resolver resolver;
    private final Offload offload;
    private final RandomGenerator random;
    private final String clientId;
    private final int maxInFlight;
    private final long requestTimeoutNanos;
    private final long maxIdleNanos;
    private final GrowingDelay setupTimeout;
    private final GrowingDelay reconnectBackoff;
    private final boolean canonicalBootstrap;
    private final @Nullable Tls tls;
    private final @Nullable SaslMechanism sasl;
    private final String mechanismName;

    /**
     * Reads stores and login settings, so it belongs on the thread that constructs the producer.
     *
     * @param random used on the Sender thread only
     * @throws io.sluice.producer.ConfigException if a security setting is wrong
     */
    public Connector(Settings settings, Network network, Resolver resolver, Offload offload, RandomGenerator random) {
        this.network = network;
        this.resolver = resolver;
        this.offload = offload;
        this.random = random;
        clientId = settings.clientId();
        maxInFlight = settings.get(DeliverySettings.MAX_IN_FLIGHT);
        requestTimeoutNanos = settings.nanos(DeliverySettings.REQUEST_TIMEOUT_MS);
        maxIdleNanos = settings.nanos(ConnectionSettings.CONNECTIONS_MAX_IDLE_MS);
        setupTimeout = new GrowingDelay(
                settings.nanos(ConnectionSettings.SOCKET_CONNECTION_SETUP_TIMEOUT_MS),
                settings.nanos(ConnectionSettings.SOCKET_CONNECTION_SETUP_TIMEOUT_MAX_MS));
        reconnectBackoff = new GrowingDelay(
                settings.nanos(ConnectionSettings.RECONNECT_BACKOFF_MS),
                settings.nanos(ConnectionSettings.RECONNECT_BACKOFF_MAX_MS));
        canonicalBootstrap = !settings.get(ConnectionSettings.CLIENT_DNS_LOOKUP).equals("use_all_dns_ips");
        String protocol = settings.get(SecuritySettings.SECURITY_PROTOCOL);
        tls = protocol.endsWith("SSL") ? new Tls(settings) : null;
        sasl = protocol.startsWith("SASL") ? Mechanisms.of(settings) : null;
        mechanismName = sasl == null ? "" : sasl.name();
        if (tls == null) warnIfGiven(settings, "ssl.", protocol, "traffic is not encrypted");
        if (sasl == null) warnIfGiven(settings, "sasl.", protocol, "there is no login");
    }

    private static void warnIfGiven(Settings settings, String prefix, String protocol, String consequence) {
        String ignored = SecuritySettings.firstGiven(settings, prefix);
        if (ignored != null) {
            LoggerFactory.getLogger(Connector.class)
                    .warn("{} is set, but security.protocol is {}: {}", ignored, protocol, consequence);
        }
    }

    /** A connection that has yet to connect. An address from the bootstrap list has a negative node id. */
    public BrokerConnection newConnection(int nodeId, String host, int port, ConnectionListener listener) {
        return new BrokerConnection(this, nodeId, host, port, listener);
    }

    /** Closes the SASL mechanism, which may be a user's. The connections are closed by whoever holds them. */
    @Override
    public void close() {
        if (sasl != null) sasl.close();
    }

    void lookUp(String host, int port, boolean bootstrap, Offload.Callback<List<Endpoint>> callback) {
        offload.run(() -> endpointsOf(host, port, bootstrap && canonicalBootstrap), callback);
    }

    private List<Endpoint> endpointsOf(String host, int port, boolean canonical) throws UnknownHostException {
        List<Endpoint> endpoints = new ArrayList<>();
        for (InetAddress address : resolver.resolve(host)) {
            endpoints.add(new Endpoint(
                    canonical ? resolver.canonicalName(address) : host, new InetSocketAddress(address, port)));
        }
        if (endpoints.isEmpty()) throw new UnknownHostException(host);
        return endpoints;
    }

    boolean usesTls() {
        return tls != null;
    }

    SSLEngine newTlsEngine(Endpoint endpoint) {
        return Objects.requireNonNull(tls)
                .newEngine(endpoint.host(), endpoint.address().getPort());
    }

    boolean usesSasl() {
        return sasl != null;
    }

    SaslLogin newLogin(Dialogue dialogue, Endpoint endpoint, BrokerVersions versions, SaslLogin.Outcome outcome) {
        return new SaslLogin(dialogue, Objects.requireNonNull(sasl), mechanismName, endpoint.host(), versions, outcome);
    }

    /** 85 to 95 percent of a SASL session's life; the rest is the margin for requests still on their way. */
    long usablePartNanos(long lifetimeMillis) {
        return (long) (TimeUnit.MILLISECONDS.toNanos(lifetimeMillis) * (0.85 + 0.1 * random.nextDouble()));
    }

    long setupTimeoutNanos(int earlierFailures) {
        return setupTimeout.nanosAfter(earlierFailures, random);
    }

    long reconnectBackoffNanos(int earlierFailures) {
        return reconnectBackoff.nanosAfter(earlierFailures, random);
    }

    Network network() {
        return network;
    }

    Offload offload() {
        return offload;
    }

    String clientId() {
        return clientId;
    }

    int maxInFlight() {
        return maxInFlight;
    }

    long requestTimeoutNanos() {
        return requestTimeoutNanos;
    }

    long maxIdleNanos() {
        return maxIdleNanos;
    }
}
