package io.sluice.producer.internal.connection;

import io.sluice.producer.SaslMechanism;
import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.SecuritySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.network.Backoff;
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
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes a producer's {@link BrokerConnection}s, and holds what they share. */
public final class Connector implements AutoCloseable {
    /** An address to dial, and the name by which TLS and Kerberos know the broker there. */
    record Endpoint(String host, InetSocketAddress address) {}

    private static final long MIN_KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(1);

    final Network network;
    final Offload offload;
    final String clientId;
    final int maxInFlight;
    final long requestTimeoutNanos;
    final long maxIdleNanos;
    final long keepAliveNanos;
    final boolean allowsAutoCreation;
    final @Nullable Tls tls;
    final @Nullable SaslMechanism sasl;
    final String mechanismName;

    /** Whether some broker has accepted these settings and credentials. From then on a refusal is expected to pass. */
    boolean hasWorked;

    /** Whether the broker that answered last offers ApiVersions 5. Asking an older one for it costs a round trip. */
    boolean offersNodeCheck;

    private final boolean checksCluster;
    private @Nullable String expectedClusterId;
    private final Settings settings;
    private final Resolver resolver;
    private final RandomGenerator random;
    private final boolean canonicalBootstrap;

    /**
     * Reads stores and login settings, so it belongs on the thread that constructs the producer.
     *
     * @param random used on the Sender thread only
     * @throws io.sluice.producer.ConfigException if a security setting is wrong
     */
    public Connector(Settings settings, Network network, Resolver resolver, Offload offload, RandomGenerator random) {
        this.settings = settings;
        this.network = network;
        this.resolver = resolver;
        this.offload = offload;
        this.random = random;
        clientId = settings.clientId();
        maxInFlight = settings.get(DeliverySettings.MAX_IN_FLIGHT);
        requestTimeoutNanos = settings.nanos(DeliverySettings.REQUEST_TIMEOUT_MS);
        maxIdleNanos = settings.nanos(ConnectionSettings.CONNECTIONS_MAX_IDLE_MS);
        keepAliveNanos = Math.max(settings.nanos(ConnectionSettings.METADATA_MAX_AGE_MS), MIN_KEEP_ALIVE_NANOS);
        allowsAutoCreation = settings.get(ConnectionSettings.ALLOW_AUTO_CREATE_TOPICS);
        checksCluster = settings.get(ConnectionSettings.METADATA_CLUSTER_CHECK_ENABLE);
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
        return new BrokerConnection(this, nodeId < 0, host, port, listener);
    }

    /** The cluster that every connection must lead to. Null until a broker has named one, or if the check is turned off. */
    public @Nullable String expectedClusterId() {
        return expectedClusterId;
    }

    /** From now on no connection takes a request until it has shown that it leads to this cluster. */
    public void expectCluster(@Nullable String clusterId) {
        if (checksCluster && clusterId != null && !clusterId.isEmpty()) expectedClusterId = clusterId;
    }

    /** Closes the SASL mechanism, which may be a user's. The connections are closed by whoever holds them. */
    @Override
    public void close() {
        if (sasl != null) sasl.close();
    }

    /** Blocks, so it runs on a helper thread. */
    List<Endpoint> resolve(String host, int port, boolean bootstrap) throws UnknownHostException {
        boolean canonical = bootstrap && canonicalBootstrap;
        List<Endpoint> endpoints = new ArrayList<>();
        for (InetAddress address : resolver.resolve(host)) {
            endpoints.add(new Endpoint(
                    canonical ? resolver.canonicalName(address) : host, new InetSocketAddress(address, port)));
        }
        if (endpoints.isEmpty()) throw new UnknownHostException(host);
        return endpoints;
    }

    /** 85 to 95 percent of a SASL session's life; the rest is the margin for requests still on their way. */
    long usablePartNanos(long lifetimeMillis) {
        long lifetimeNanos = Math.min(TimeUnit.MILLISECONDS.toNanos(lifetimeMillis), Long.MAX_VALUE / 2);
        return (long) (lifetimeNanos * (0.85 + 0.1 * random.nextDouble()));
    }

    Backoff newSetupTimeLimit() {
        return new Backoff(
                settings.nanos(ConnectionSettings.SOCKET_CONNECTION_SETUP_TIMEOUT_MS),
                settings.nanos(ConnectionSettings.SOCKET_CONNECTION_SETUP_TIMEOUT_MAX_MS),
                random);
    }

    Backoff newReconnectBackoff() {
        return new Backoff(
                settings.nanos(ConnectionSettings.RECONNECT_BACKOFF_MS),
                settings.nanos(ConnectionSettings.RECONNECT_BACKOFF_MAX_MS),
                random);
    }
}
