package io.sluice.producer.internal.metadata;

import io.sluice.producer.Node;
import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.SecuritySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.BrokerConnection.State;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.Connector;
import io.sluice.producer.internal.connection.WrongBrokerException;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Clock;
import io.sluice.protocol.internal.wire.ApiKey;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The cluster's brokers and the bootstrap addresses, each address once. Sender thread only. */
public final class Brokers {
    /** Hears of connections that break or cannot be made. */
    public interface Listener {
        void onFailed(Broker broker, ConnectionFailure failure, long nowNanos);
    }

    /** A broker that has been silent this long, connecting or with requests to answer, is not asked for more. */
    private static final long SLOW_AFTER_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** Kubernetes' DNS and the JVM each keep an address for 30 seconds, so a reused one can mislead us that long. */
    private static final long STALE_ADDRESS_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Connector connector;
    private final ProducerMetrics metrics;
    private final Clock clock;
    private final boolean mayRebootstrap;
    private final boolean authenticates;
    private final ClusterReplacement replacement;
    private final List<Broker> all = new ArrayList<>();
    private final List<Broker> bootstrap = new ArrayList<>();
    private final Map<Integer, Broker> byNodeId = new LinkedHashMap<>();
    private final Map<Integer, Node> nodes = new LinkedHashMap<>();
    private @Nullable ConnectionFailure lastFailure;
    private Listener listener = (broker, failure, nowNanos) -> {};
    private boolean metWrongBroker;
    private long connectionsMade;
    private int turn;
    private long nextDialNanos;
    private boolean wakesToDial;
    private volatile int requestsInFlight;
    private final Set<Broker> dialledInVain = new HashSet<>();
    private volatile Reachability reachability = Reachability.FINE;

    public Brokers(
            Settings settings, Connector connector, ProducerMetrics metrics, Clock clock, RandomGenerator random) {
        this.connector = connector;
        this.metrics = metrics;
        this.clock = clock;
        this.mayRebootstrap =
                settings.get(ConnectionSettings.METADATA_RECOVERY_STRATEGY).equals("rebootstrap");
        this.authenticates = !settings.get(SecuritySettings.SECURITY_PROTOCOL).equals("PLAINTEXT");
        this.replacement = new ClusterReplacement(
                Math.min(STALE_ADDRESS_NANOS, settings.nanos(DeliverySettings.DELIVERY_TIMEOUT_MS) / 2));
        this.turn = random.nextInt(1 << 16); // so that a fleet of producers does not start on the same broker
        for (InetSocketAddress address : settings.bootstrapAddresses()) {
            bootstrap.add(at(-1 - bootstrap.size(), address.getHostString(), address.getPort()));
        }
    }

    /** Called once, before anything connects. The listener needs this object, so it cannot come in the constructor. */
    public void listen(Listener newListener) {
        listener = newListener;
    }

    /** Names the cluster before anything connects. If the id is empty, the first cluster that answers is ours. */
    public void expectCluster(String clusterId) {
        connector.expectCluster(clusterId);
    }

    public @Nullable Broker broker(int nodeId) {
        return byNodeId.get(nodeId);
    }

    public @Nullable Node node(int nodeId) {
        return nodes.get(nodeId);
    }

    public List<Node> nodes() {
        return List.copyOf(nodes.values());
    }

    /** A long throttle; else the latest connection failure, or null if a connection has become ready since. */
    public @Nullable ConnectionFailure lastFailure() {
        ConnectionFailure throttle = throttle();
        return throttle != null ? throttle : lastFailure;
    }

    /** Any thread may ask. */
    public int requestsInFlight() {
        return requestsInFlight;
    }

    public boolean anyIsConnected() {
        return all.stream().anyMatch(broker -> broker.connection().isConnected());
    }

    /** How many connections have become ready so far, which tells cheaply when to ask {@link #connectedOffering} again. */
    public long connectionsMade() {
        return connectionsMade;
    }

    /** A connected broker that lists this request, if there is one. It dials nobody. */
    public @Nullable Broker connectedOffering(ApiKey api) {
        for (Broker broker : all) {
            if (broker.connection().offers(api)) {
                return broker;
            }
        }
        return null;
    }

    public boolean anyMustDrainBeforeClose() {
        return all.stream().anyMatch(broker -> broker.connection().mustDrainBeforeClose());
    }

    /** Returns the broker at an address, known or not. */
    public Broker at(int nodeId, String host, int port) {
        for (Broker broker : all) {
            if (broker.connection().port() == port && broker.connection().host().equals(host)) {
                return broker;
            }
        }
        Broker added = new Broker(this, connector, metrics, nodeId, host, port);
        all.add(added);
        return added;
    }

    /** Notes where a broker is, and returns whether that has changed. */
    public boolean learn(Node node) {
        if (node.equals(nodes.put(node.id(), node))) {
            return false;
        }
        Broker broker = at(node.id(), node.host(), node.port());
        Broker former = byNodeId.put(node.id(), broker);
        if (former != null && !former.equals(broker)) {
            former.identify(Integer.MIN_VALUE); // the id's metrics go with the id
        }
        broker.identify(node.id());
        return true;
    }

    /**
     * Returns a broker that can take a request for which any will do. Successive calls take turns, so one broker's stale
     * answers do not last. If there is none, starts connecting and returns null.
     */
    public @Nullable Broker anyReady(long nowNanos) {
        // Until the first metadata has come, two bootstrap addresses might lead to two clusters. A producer id from the
        // wrong one could be another producer's in ours, so such requests queue behind the Metadata request.
        return anyReady(!nodes.isEmpty() || connector.expectedClusterId() != null, nowNanos);
    }

    private @Nullable Broker anyReady(boolean anyLinkWillDo, long nowNanos) {
        List<Broker> candidates = candidates();
        Broker best = null;
        int bestTurn = turn;
        for (int i = 1; i <= candidates.size(); i++) {
            Broker broker = candidates.get(Math.floorMod(turn + i, candidates.size()));
            if (isResponsive(broker, nowNanos)
                    && (anyLinkWillDo || broker.connection().hasAskedForMetadata())
                    && (best == null
                            || broker.connection().inFlight()
                                    < best.connection().inFlight())) {
                best = broker;
                bestTurn = turn + i;
            }
        }
        turn = bestTurn;
        if (best == null) {
            dialAnother(nowNanos);
        }
        return best;
    }

    public void advance(long nowNanos) {
        wakesToDial = false;
        for (int i = 0; i < all.size(); i++) {
            all.get(i).advance(nowNanos);
        }
    }

    public long nextDeadlineNanos() {
        long deadlineNanos = wakesToDial ? nextDialNanos : Long.MAX_VALUE;
        int inFlight = 0;
        for (Broker broker : all) {
            deadlineNanos = Math.min(deadlineNanos, broker.nextDeadlineNanos());
            inFlight += broker.inFlight();
        }
        requestsInFlight = inFlight;
        return deadlineNanos;
    }

    public void closeAll(String reason, long nowNanos) {
        List.copyOf(all).forEach(broker -> broker.close(reason, nowNanos));
    }

    /** As {@link #anyReady}, for the request that tells which cluster a link leads to. */
    @Nullable
    Broker anyReadyForMetadata(long nowNanos) {
        return anyReady(true, nowNanos);
    }

    /** Whether an address has led to the wrong broker since this was last asked, so that the metadata may be out of date. */
    boolean takeWrongBrokerSignal() {
        boolean met = metWrongBroker;
        metWrongBroker = false;
        return met;
    }

    /** Takes the cluster's own list of brokers, and returns whether it has changed. */
    boolean replaceNodes(List<Node> current) {
        boolean changed = nodes.values().removeIf(node -> current.stream().noneMatch(n -> n.id() == node.id()));
        byNodeId.keySet().retainAll(nodes.keySet());
        for (Node node : current) {
            changed |= learn(node);
        }
        // Two ids can share an address for a moment while a broker is replaced, and the one that stays must have it.
        byNodeId.forEach((id, broker) -> {
            if (!broker.equals(byNodeId.get(broker.nodeId()))) broker.identify(id);
        });
        return changed;
    }

    /** Closes idle connections to bootstrap addresses and former brokers, once a current broker is connected. */
    void closeUnusedAddresses(long nowNanos) {
        boolean hasCurrent =
                byNodeId.values().stream().anyMatch(known -> known.connection().state() == State.READY);
        for (Broker broker : List.copyOf(all)) {
            if (hasCurrent && !byNodeId.containsValue(broker) && broker.inFlight() == 0) {
                broker.close("it leads to no current broker", nowNanos);
                broker.dropMetrics();
                if (!bootstrap.contains(broker)) {
                    all.remove(broker);
                }
            }
        }
    }

    /** Forgets every broker and starts again from the bootstrap list (KIP-899), if the settings allow. */
    boolean rebootstrap(String reason, long nowNanos) {
        if (mayRebootstrap) {
            forgetNodes(reason, nowNanos);
        }
        return mayRebootstrap;
    }

    /** The long throttle that some broker is imposing now, if any. */
    @Nullable
    ConnectionFailure throttle() {
        for (Broker broker : all) {
            if (broker.connection().isThrottled(nowNanos())
                    && broker.connection().lastFailure() != null) {
                return broker.connection().lastFailure();
            }
        }
        return null;
    }

    /** Starts connecting to a broker that we are not connected to, unless the last such attempt began only just now. */
    void dialAnother(long nowNanos) {
        // That attempt is nothing to wait for if its connection has been closed since, as idle.
        if (nowNanos < nextDialNanos
                && all.stream().anyMatch(broker -> broker.connection().state() != State.DISCONNECTED)) {
            wakesToDial = true;
            return;
        }
        List<Broker> candidates = candidates();
        for (int i = 1; i <= candidates.size(); i++) {
            BrokerConnection connection =
                    candidates.get(Math.floorMod(turn + i, candidates.size())).connection();
            if (connection.state() == State.DISCONNECTED) {
                connection.connect(nowNanos); // one that is backing off wakes us when it may try again
                if (connection.state() != State.DISCONNECTED) {
                    turn += i;
                    nextDialNanos = nowNanos + SLOW_AFTER_NANOS;
                    wakesToDial = true;
                    return;
                }
            }
        }
    }

    Reachability reachability() {
        return reachability;
    }

    long nowNanos() {
        return clock.nanoTime();
    }

    boolean contains(Broker broker) {
        return all.contains(broker);
    }

    boolean authenticates() {
        return authenticates;
    }

    void onReady() {
        connectionsMade++;
        dialledInVain.clear();
        reachability = Reachability.FINE;
        replacement.reset();
        lastFailure = null;
    }

    void onFailed(Broker broker, ConnectionFailure failure, long nowNanos) {
        lastFailure = failure;
        nextDialNanos = 0;
        if (failure.step() != ConnectionFailure.Step.REQUESTS) {
            replacement.onDialFailed(broker);
            dialledInVain.add(broker);
        }
        if (failure.getCause() instanceof WrongBrokerException wrong) {
            onWrongBroker(broker, wrong.clusterId(), nowNanos);
        }
        if (anyIsConnected()) {
            replacement.reset();
            dialledInVain.clear();
        } else if (!byNodeId.isEmpty()) {
            reachability = dialledInVain.containsAll(byNodeId.values()) ? Reachability.LOST : Reachability.IN_DOUBT;
        }
        listener.onFailed(broker, failure, nowNanos);
    }

    private void onWrongBroker(Broker broker, @Nullable String otherCluster, long nowNanos) {
        metWrongBroker = true;
        int place = bootstrap.indexOf(broker);
        if (place < 0) {
            return;
        }
        if (otherCluster == null) {
            // The address was dialled as one node's, and a refusal does not say who is there. As a bootstrap address it
            // may lead to any node, so from now on that role has a connection of its own.
            BrokerConnection refused = broker.connection();
            Broker anyNode = new Broker(this, connector, metrics, -1 - place, refused.host(), refused.port());
            bootstrap.set(place, anyNode);
            all.add(anyNode);
        } else if (replacement.isReplaced(broker, otherCluster, bootstrap, byNodeId.values(), nowNanos)) {
            replacement.reset();
            connector.expectCluster(otherCluster);
            forgetNodes("its cluster has been replaced", nowNanos);
        }
    }

    private void forgetNodes(String reason, long nowNanos) {
        nodes.clear();
        byNodeId.clear();
        closeAll(reason, nowNanos);
    }

    /** The known brokers, and the bootstrap addresses for as long as they are connected or nothing else can be. */
    private List<Broker> candidates() {
        List<Broker> candidates = new ArrayList<>(byNodeId.values());
        boolean needsBootstrap = candidates.isEmpty()
                || (candidates.stream().allMatch(Broker::isUnreachable)
                        && (mayRebootstrap || candidates.stream().anyMatch(Broker::leadsElsewhere)));
        for (Broker address : bootstrap) {
            if ((needsBootstrap || address.connection().state() == State.READY) && !candidates.contains(address)) {
                candidates.add(address);
            }
        }
        return candidates;
    }

    private static boolean isResponsive(Broker broker, long nowNanos) {
        BrokerConnection connection = broker.connection();
        return connection.canSend(nowNanos)
                && (connection.inFlight() == 0 || nowNanos - broker.lastHeardNanos() < SLOW_AFTER_NANOS);
    }
}
