package io.sluice.realkafka.internal;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Apache Kafka in child JVMs on loopback ports. The nodes end, and their data is removed, with this JVM at the latest. */
public final class RealKafka implements AutoCloseable {
    private static @Nullable RealKafka shared;

    private final List<Listener> listeners;
    private final List<ServerProcess> nodes = new ArrayList<>();
    private final List<ServerProcess> allServers = new CopyOnWriteArrayList<>();
    private @Nullable Admin admin;

    private RealKafka(List<Listener> listeners) {
        this.listeners = listeners;
        Runtime.getRuntime().addShutdownHook(new Thread(() -> allServers.forEach(ServerProcess::close)));
    }

    public static ClusterPlan builder() {
        return new ClusterPlan();
    }

    /** One node of the latest release for all tests in this JVM. Never close or kill it; use topics of your own. */
    public static synchronized RealKafka shared() {
        if (shared == null) {
            shared = builder().start();
        }
        return shared;
    }

    static RealKafka start(ClusterPlan plan, boolean awaitJoined) throws IOException {
        RealKafka kafka = new RealKafka(plan.allocateListeners());
        try {
            kafka.launch(plan);
            IntStream.range(0, plan.nodeCount()).forEach(kafka::awaitListening);
            if (awaitJoined) {
                IntStream.range(0, plan.nodeCount()).forEach(kafka::awaitJoined);
            }
            return kafka;
        } catch (IOException | RuntimeException e) {
            kafka.close();
            throw e;
        }
    }

    public String bootstrapServers() {
        return bootstrapServers(Listener.PLAIN);
    }

    public String bootstrapServers(String listenerName) {
        return listener(listenerName).bootstrapServers();
    }

    /** Apache's admin client for this cluster. It is closed with the cluster. */
    public synchronized Admin admin() {
        if (admin == null) {
            admin = Admin.create(Map.of(
                    "bootstrap.servers",
                    bootstrapServers(),
                    "reconnect.backoff.max.ms",
                    200,
                    "retry.backoff.max.ms",
                    200,
                    "enable.metrics.push",
                    false));
        }
        return admin;
    }

    public Topics topics() {
        return new Topics(admin(), bootstrapServers(), nodes.size());
    }

    /** Opens a proxy in front of every node, which the nodes advertise to its clients. One can be open at a time. */
    public FaultyProxy openProxy() {
        return new FaultyProxy(listener(Listener.PROXIED));
    }

    /** As {@link #openProxy}, for a proxy that only delays. */
    public DelayingProxy openDelayingProxy() {
        return new DelayingProxy(listener(Listener.PROXIED));
    }

    /** The id of the node's process. */
    public long pid(int node) {
        return nodes.get(node).pid();
    }

    /** SIGKILL. Returns when the process is gone. */
    public void kill(int node) {
        nodes.get(node).kill();
    }

    /** Starts a killed node on its old ports and data, and returns when it serves clients. */
    public void restart(int node) {
        nodes.get(node).start(List.of());
        awaitListening(node);
        awaitJoined(node);
    }

    /** Shuts each node down in good order and starts it again, one after another, as in an upgrade. */
    public void restartGracefully(Runnable afterEachNode) {
        for (int node = 0; node < nodes.size(); node++) {
            nodes.get(node).stop().join();
            restart(node);
            afterEachNode.run();
        }
    }

    /** What the node has logged, at level WARN and above. */
    public String output(int node) {
        return nodes.get(node).output();
    }

    @Override
    public synchronized void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
        allServers.forEach(ServerProcess::close);
    }

    private void launch(ClusterPlan plan) throws IOException {
        Listener quorum = Listener.onFreePorts(Listener.CONTROLLER, "PLAINTEXT", Ports.HOST, plan.nodeCount());
        if (plan.chosenRelease().needsZooKeeper()) {
            launchZooKeeper(plan, quorum.ports().get(0));
        }
        Uuid clusterId = Uuid.randomUuid();
        for (int id = 0; id < plan.nodeCount(); id++) {
            ServerProcess node = newServer(plan, "kafka.Kafka");
            nodes.add(node);
            node.configure(plan.settings(id, node.dataFolder(), listeners, quorum));
            node.start(plan.formatArguments(clusterId, node.settingsFile()));
        }
    }

    private void launchZooKeeper(ClusterPlan plan, int port) throws IOException {
        ServerProcess zooKeeper = newServer(plan, "org.apache.zookeeper.server.ZooKeeperServerMain");
        zooKeeper.configure(Map.of(
                "dataDir",
                zooKeeper.dataFolder(),
                "clientPortAddress",
                Ports.HOST,
                "clientPort",
                "" + port,
                "forceSync",
                "no",
                "admin.enableServer",
                "false"));
        zooKeeper.start(List.of());
        zooKeeper.awaitListening(port);
    }

    private ServerProcess newServer(ClusterPlan plan, String mainClass) throws IOException {
        ServerProcess server = new ServerProcess(plan.chosenRelease(), mainClass, plan.jvmOptions());
        allServers.add(server);
        return server;
    }

    private void awaitListening(int id) {
        listeners.forEach(
                listener -> nodes.get(id).awaitListening(listener.ports().get(id)));
    }

    private void awaitJoined(int id) {
        Await.until("node " + id + " has joined the cluster", () -> {
            nodes.get(id).checkAlive();
            return admin().describeCluster().nodes().get().stream().anyMatch(member -> member.id() == id);
        });
    }

    private Listener listener(String name) {
        return listeners.stream()
                .filter(listener -> listener.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("The cluster has no listener " + name));
    }
}
