package io.sluice.realkafka.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;

/** What a {@link RealKafka} cluster shall be, and the settings and arguments that follow from it. */
public final class ClusterPlan {
    private final Map<String, String> properties = new LinkedHashMap<>();
    private final List<IntFunction<Listener>> listeners = new ArrayList<>();
    private final List<String> extraJvmOptions = new ArrayList<>();
    private final List<String> extraFormatArguments = new ArrayList<>();
    private Release release = Release.V4_4;
    private int nodes = 1;
    private boolean fullSpeed;

    ClusterPlan() {
        listener(Listener.PLAIN, "PLAINTEXT");
        listener(Listener.PROXIED, "PLAINTEXT");
    }

    public ClusterPlan release(Release release) {
        this.release = release;
        return this;
    }

    /** Nodes are numbered from 0. Each is a controller too, so three survive the loss of one. */
    public ClusterPlan nodes(int nodes) {
        this.nodes = nodes;
        return this;
    }

    /** A server property for every node. It replaces the launcher's own. */
    public ClusterPlan property(String name, String value) {
        properties.put(name, value);
        return this;
    }

    /** A further listener. The PLAINTEXT one stays, for traffic between nodes and for this launcher. */
    public ClusterPlan listener(String name, String securityProtocol) {
        return listener(name, securityProtocol, Ports.HOST);
    }

    public ClusterPlan listener(String name, String securityProtocol, String advertisedHost) {
        listeners.add(count -> Listener.onFreePorts(name, securityProtocol, advertisedHost, count));
        return this;
    }

    /** The nodes reach each other through a proxy, which must be opened before any topic is made. */
    public ClusterPlan replicatingThroughProxy() {
        return property("inter.broker.listener.name", Listener.PROXIED);
    }

    public ClusterPlan jvmOption(String... options) {
        extraJvmOptions.addAll(List.of(options));
        return this;
    }

    /** A user known from the first start, for {@code SCRAM-SHA-256} or {@code SCRAM-SHA-512}. */
    public ClusterPlan scramUser(String mechanism, String name, String password) {
        extraFormatArguments.addAll(
                List.of("--add-scram", "%s=[name=%s,password=%s]".formatted(mechanism, name, password)));
        return this;
    }

    public ClusterPlan transactionVersion(int level) {
        extraFormatArguments.addAll(List.of("--feature", "transaction.version=" + level));
        return this;
    }

    /** Runs the nodes as production does, for measurements, in place of starting them cheaply. */
    public ClusterPlan fullSpeed() {
        fullSpeed = true;
        return this;
    }

    /** Returns once every node serves clients. */
    public RealKafka start() {
        return start(true);
    }

    /** Returns once the ports are open, without loading an admin client to ask further: for timing start-up. */
    public RealKafka startListening() {
        return start(false);
    }

    private RealKafka start(boolean awaitJoined) {
        try {
            return RealKafka.start(this, awaitJoined);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Release chosenRelease() {
        return release;
    }

    int nodeCount() {
        return nodes;
    }

    List<Listener> allocateListeners() {
        return listeners.stream().map(listener -> listener.apply(nodes)).toList();
    }

    List<String> jvmOptions() {
        List<String> options = new ArrayList<>(fullSpeed ? Jvm.FULL_SPEED : Jvm.QUICK_START);
        options.addAll(List.of(
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-Dorg.slf4j.simpleLogger.log.org.apache.kafka=warn",
                "-Dzookeeper.jmx.log4j.disable=true"));
        options.addAll(extraJvmOptions);
        return options;
    }

    List<String> formatArguments(Uuid clusterId, String settingsFile) {
        if (release.needsZooKeeper()) {
            return List.of();
        }
        List<String> arguments =
                new ArrayList<>(List.of("format", "--cluster-id=" + clusterId, "--config", settingsFile));
        arguments.addAll(extraFormatArguments);
        return arguments;
    }

    /** @param quorum where ZooKeeper listens, or else the controllers */
    Map<String, String> settings(int node, String dataFolder, List<Listener> clients, Listener quorum) {
        Map<String, String> settings = smallCluster();
        List<Listener> bound = new ArrayList<>(clients);
        if (release.needsZooKeeper()) {
            settings.put("broker.id", "" + node);
            settings.put("zookeeper.connect", quorum.address(0));
            settings.put("zookeeper.session.timeout.ms", "60000");
            settings.put("zookeeper.connection.timeout.ms", "120000");
        } else {
            bound.add(quorum);
            settings.put("node.id", "" + node);
            settings.put("process.roles", "broker,controller");
            settings.put("controller.listener.names", quorum.name());
            settings.put(
                    "controller.quorum.voters",
                    join(IntStream.range(0, nodes).boxed().toList(), id -> id + "@" + quorum.address(id)));
            // A killed node keeps its partitions, and cannot register again, until its session ends.
            settings.put("broker.session.timeout.ms", "5000");
            settings.put("broker.heartbeat.interval.ms", "500");
            settings.put("initial.broker.registration.timeout.ms", "180000");
        }
        settings.put("log.dirs", dataFolder);
        settings.put("listeners", join(bound, listener -> listener.bound(node)));
        settings.put(
                "advertised.listeners", join(clients, listener -> listener.name() + "://" + listener.address(node)));
        settings.put(
                "listener.security.protocol.map", join(bound, listener -> listener.name() + ":" + listener.protocol()));
        settings.put("inter.broker.listener.name", Listener.PLAIN);
        settings.putAll(properties);
        return settings;
    }

    private Map<String, String> smallCluster() {
        Map<String, String> settings = new LinkedHashMap<>();
        for (String topic : List.of("offsets.topic", "transaction.state.log")) {
            settings.put(topic + ".replication.factor", "" + Math.min(nodes, 3));
            settings.put(topic + ".num.partitions", "1");
        }
        settings.put("transaction.state.log.min.isr", "" + Math.min(nodes, 2));
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("log.cleaner.dedupe.buffer.size", "2097152");
        if (!fullSpeed) {
            settings.put("num.network.threads", "1");
            settings.put("num.io.threads", "2");
            settings.put("background.threads", "2");
        }
        return settings;
    }

    private static <T> String join(List<T> items, Function<T, String> text) {
        return items.stream().map(text).collect(Collectors.joining(","));
    }
}
