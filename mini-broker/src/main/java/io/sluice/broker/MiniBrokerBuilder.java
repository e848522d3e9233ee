package io.sluice.broker;

import static java.util.Objects.requireNonNull;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.ClusterOptions;
import io.sluice.broker.internal.cluster.Topics;
import io.sluice.broker.internal.core.ClusterCore;
import io.sluice.broker.internal.net.NetworkLoop;
import io.sluice.broker.internal.net.NetworkOptions;
import io.sluice.broker.internal.security.Access;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Sets up a {@link MiniBroker}. Each {@link #start} gives a new cluster, which later changes here do not affect. */
public final class MiniBrokerBuilder {
    private static final int MAX_NODES = 100;
    private static final int MAX_PORT = 65_535;
    private static final int MAX_PIPELINED_REQUESTS = 1024;
    private static final Duration MAX_PRODUCE_DELAY = Duration.ofDays(1);

    private final ClusterOptions cluster = new ClusterOptions();
    private final Map<String, String> passwords = new HashMap<>();
    private String bindHost = "127.0.0.1";
    private @Nullable String advertisedHost;
    private int firstPort;
    private int maxRequestBytes = 32 << 20;
    private @Nullable SSLContext tls;
    private boolean needsClientCertificate;
    private List<String> mechanisms = List.of();
    private Duration sessionLifetime = Duration.ZERO;

    MiniBrokerBuilder() {
        cluster.maxStoredBytes =
                Math.min(cluster.maxStoredBytes, Runtime.getRuntime().maxMemory() / 4);
        cluster.wallClock = nanos -> System.currentTimeMillis();
    }

    /** The number of nodes, 1 unless set. */
    public MiniBrokerBuilder nodes(int count) {
        cluster.nodes = Checks.within("The number of nodes", count, 1, MAX_NODES);
        return this;
    }

    /** Each node's rack. A consumer with a {@code client.rack} is sent to an in-sync replica there. */
    public MiniBrokerBuilder racks(String... racks) {
        cluster.racks = List.of(racks);
        return this;
    }

    /** The port of node 0; the others take the ports after it. Unless set, or if 0, any free ports are used. */
    public MiniBrokerBuilder port(int first) {
        firstPort = Checks.within("The port", first, 0, MAX_PORT);
        return this;
    }

    /** The address to listen on, 127.0.0.1 unless set. Whoever can reach it can read and write every topic. */
    public MiniBrokerBuilder host(String host) {
        bindHost = Checks.host("The host", host);
        return this;
    }

    /** The host that clients are told to connect to, where that is not the {@linkplain #host one listened on}. */
    public MiniBrokerBuilder advertisedHost(String host) {
        advertisedHost = Checks.host("The advertised host", host);
        return this;
    }

    /** Whether asking about a topic creates it. True unless set. */
    public MiniBrokerBuilder autoCreateTopics(boolean enabled) {
        cluster.autoCreateTopics = enabled;
        return this;
    }

    /** The partitions of a topic that is created on demand, 1 unless set. */
    public MiniBrokerBuilder defaultPartitions(int count) {
        cluster.defaultPartitions = Checks.within("The number of partitions", count, 1, Topics.MAX_PARTITIONS);
        return this;
    }

    /** The replicas of a topic that names no number: 3 unless set, and never more than there are nodes. */
    public MiniBrokerBuilder defaultReplicationFactor(int replicas) {
        cluster.defaultReplicationFactor = Checks.within("The replication factor", replicas, 1, MAX_NODES);
        return this;
    }

    /** The value of a topic setting, such as {@code min.insync.replicas}, for every topic that does not set it. */
    public MiniBrokerBuilder topicDefault(String key, String value) {
        Checks.setting(key, value);
        try {
            cluster.topicDefaults = cluster.topicDefaults.overriddenBy(Map.of(key, value));
        } catch (Refusal refusal) {
            throw new IllegalArgumentException(refusal.reason());
        }
        return this;
    }

    /** How long followers take to copy a write, during which the leader's death loses it. None unless set. */
    public MiniBrokerBuilder replicationDelay(Duration delay) {
        cluster.replicationDelay = Checks.notNegative("The replication delay", delay);
        return this;
    }

    /**
     * How long each Produce request takes, as on a cluster that writes to an object store. The records are appended first,
     * and the answer is then held back. None unless set.
     */
    public MiniBrokerBuilder produceDelay(Duration delay) {
        cluster.produceDelay = checkProduceDelay(delay);
        return this;
    }

    static Duration checkProduceDelay(Duration delay) {
        if (Checks.notNegative("The produce delay", delay).compareTo(MAX_PRODUCE_DELAY) > 0) {
            throw new IllegalArgumentException("The produce delay is " + delay + ", but must be at most a day");
        }
        return delay;
    }

    /**
     * How many requests of one connection can wait out the {@linkplain #produceDelay produce delay} side by side. Answers
     * keep their order. Unless set it is 1, because Kafka reads no request of a connection until it has answered the last.
     */
    public MiniBrokerBuilder pipelinedRequests(int count) {
        cluster.pipelinedRequests = Checks.within("The number of pipelined requests", count, 1, MAX_PIPELINED_REQUESTS);
        return this;
    }

    /** How long a follower that is held back or frozen stays in the in-sync set. 30 seconds unless set. */
    public MiniBrokerBuilder maxReplicaLag(Duration lag) {
        cluster.maxReplicaLag = Checks.notNegative("The replica lag", lag);
        return this;
    }

    /** The transaction protocol that clients are told to use: 1, or unless set 2 (KIP-890). */
    public MiniBrokerBuilder transactionVersion(int version) {
        cluster.transactionVersion = Checks.within("The transaction version", version, 1, 2);
        return this;
    }

    /** How long after a commit or abort is answered its markers are written. None unless set. */
    public MiniBrokerBuilder markerDelay(Duration delay) {
        cluster.markerDelay = Checks.notNegative("The marker delay", delay);
        return this;
    }

    /** Whether Produce requests with {@code acks=0} are answered, as Azure Event Hubs can do. False unless set. */
    public MiniBrokerBuilder answerAcksZero(boolean enabled) {
        cluster.answerAcksZero = enabled;
        return this;
    }

    /**
     * Drops connections that have been idle this long without telling the client, as some load balancers do: they stay
     * open, and are never answered again. Unless set, or if zero, none are dropped.
     */
    public MiniBrokerBuilder silenceIdleConnections(Duration idleTime) {
        cluster.silenceAfterIdle = Checks.notNegative("The idle time", idleTime);
        return this;
    }

    /**
     * The heap that all topics' records may take. Beyond it the oldest are dropped, with a warning. Unless set it is 256
     * MiB, or a quarter of the JVM's heap if that is less.
     */
    public MiniBrokerBuilder maxStoredBytes(long bytes) {
        if (bytes < 1) throw new IllegalArgumentException("maxStoredBytes is " + bytes + ", but must be positive");
        cluster.maxStoredBytes = bytes;
        return this;
    }

    /** The limit on one request, and on one batch once it is decompressed. 32 MiB unless set. */
    public MiniBrokerBuilder maxRequestBytes(int bytes) {
        maxRequestBytes = Checks.within("maxRequestBytes", bytes, 1024, 1 << 30);
        cluster.maxDecompressedBytes = bytes;
        return this;
    }

    /** Serves TLS with the context's key and certificate, which has to name the advertised host. */
    public MiniBrokerBuilder tls(SSLContext context) {
        requireNonNull(context, "context");
        tls = context;
        needsClientCertificate = false;
        return this;
    }

    /** Serves TLS, and demands of each client a certificate that the context trusts. */
    public MiniBrokerBuilder mutualTls(SSLContext context) {
        requireNonNull(context, "context");
        tls = context;
        needsClientCertificate = true;
        return this;
    }

    /** Demands a login by one of these mechanisms: PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER. */
    public MiniBrokerBuilder sasl(String... offered) {
        mechanisms = Arrays.stream(offered)
                .map(name -> name.strip().toUpperCase(Locale.ROOT))
                .toList();
        if (mechanisms.isEmpty() || !Access.MECHANISMS.containsAll(mechanisms)) {
            throw new IllegalArgumentException(
                    "The SASL mechanisms are " + mechanisms + ", but must be some of " + Access.MECHANISMS);
        }
        return this;
    }

    /** Adds a user for PLAIN and SCRAM. Unless {@link #sasl} says otherwise, every mechanism is then offered. */
    public MiniBrokerBuilder user(String name, String password) {
        requireNonNull(name, "name");
        requireNonNull(password, "password");
        passwords.put(name, password);
        return this;
    }

    /** How long a SASL login lasts, after which the client must have repeated it (KIP-368). For ever unless set. */
    public MiniBrokerBuilder sessionLifetime(Duration lifetime) {
        if (!Checks.notNegative("The session lifetime", lifetime).isZero()
                && lifetime.compareTo(Duration.ofMillis(1)) < 0) {
            throw new IllegalArgumentException(
                    "The session lifetime is " + lifetime + ", but must be 0 or at least 1 ms");
        }
        sessionLifetime = lifetime;
        return this;
    }

    /**
     * Starts the cluster. It accepts connections when this returns.
     *
     * @throws IllegalArgumentException if settings conflict, or the host cannot be resolved
     * @throws UncheckedIOException if it cannot listen, as when a chosen port is taken
     */
    public MiniBroker start() {
        List<String> offered = mechanisms.isEmpty() && !passwords.isEmpty() ? Access.MECHANISMS : mechanisms;
        checkConflicts(offered);
        ClusterOptions options = cluster.copy();
        options.seed = ThreadLocalRandom.current().nextLong();
        ClusterCore core = new ClusterCore(options);
        core.access().requireLogin(offered, sessionLifetime);
        passwords.forEach(core.access()::setPassword);
        NetworkOptions network = new NetworkOptions(
                bindHost,
                Objects.requireNonNullElse(advertisedHost, bindHost),
                firstPort,
                tls,
                needsClientCertificate,
                maxRequestBytes);
        try {
            return new MiniBroker(NetworkLoop.start(core, network), options.nodes);
        } catch (IOException e) {
            String ports = options.nodes == 1 ? "port " + firstPort : options.nodes + " ports from " + firstPort;
            throw new UncheckedIOException(
                    "The mini-broker cannot listen on %s, %s (%s). Choose another host or port; port 0 takes any free one"
                            .formatted(bindHost, ports, e.getMessage()),
                    e);
        }
    }

    private void checkConflicts(List<String> offered) {
        if (!cluster.racks.isEmpty() && cluster.racks.size() != cluster.nodes) {
            throw new IllegalArgumentException("There are " + cluster.nodes + " nodes and " + cluster.racks.size()
                    + " racks; give one rack per node");
        }
        InetAddress address = new InetSocketAddress(bindHost, 0).getAddress();
        if (address == null) {
            throw new IllegalArgumentException(
                    "The host " + bindHost + " cannot be resolved; give a name or address of this machine");
        }
        if (address.isAnyLocalAddress() && advertisedHost == null) {
            throw new IllegalArgumentException(
                    "Clients cannot be told to connect to " + bindHost + "; set advertisedHost as well");
        }
        if (offered.isEmpty() && !sessionLifetime.isZero()) {
            throw new IllegalArgumentException("A session lifetime needs a login: call sasl or user as well");
        }
        Checks.within("The last node's port", firstPort + cluster.nodes - 1, 0, MAX_PORT);
    }
}
