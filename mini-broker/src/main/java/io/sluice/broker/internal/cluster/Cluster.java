package io.sluice.broker.internal.cluster;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.cluster.ClusterView.NodeView;
import io.sluice.broker.internal.log.LogMemory;
import io.sluice.broker.internal.log.StoredBatch;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.BiConsumer;

/** The nodes and the topics on them. It plays the controller, which never fails and needs no time to act. */
public final class Cluster {
    private final ClusterOptions options;
    private final Scheduler scheduler;
    private final SplittableRandom random;
    private final String id;
    private final List<Node> nodes = new ArrayList<>();
    private final Topics topics = new Topics(this);
    private final LogMemory memory = new LogMemory();
    private final MemoryCap memoryCap;
    private final CoordinatorMemory coordinatorMemory = new CoordinatorMemory();
    private final List<BiConsumer<Partition, StoredBatch>> appendListeners = new ArrayList<>();
    private Duration produceDelay;
    private long nextProducerId;
    private int finalizedTransactionVersion; // 0 until it is finalized by hand
    private long featuresEpoch = 1;

    public Cluster(ClusterOptions options) {
        this.options = options;
        this.produceDelay = options.produceDelay;
        this.scheduler = new Scheduler(options.wallClock);
        this.random = new SplittableRandom(options.seed);
        // A client that outlives a cluster must not share a producer id with a client of its replacement.
        this.nextProducerId = random.nextLong(1L << 48);
        this.id = textOf(newId());
        this.memoryCap = new MemoryCap(memory, options.maxStoredBytes, topics);
        for (int id = 0; id < options.nodes; id++) {
            nodes.add(new Node(id, options.racks.isEmpty() ? null : options.racks.get(id)));
        }
    }

    /** The cluster id that metadata reports. */
    public String id() {
        return id;
    }

    /** How long the answer to a Produce request is held back. */
    public Duration produceDelay() {
        return produceDelay;
    }

    public void setProduceDelay(Duration delay) {
        produceDelay = delay;
    }

    public long newProducerId() {
        return nextProducerId++;
    }

    /** Sets the feature {@code transaction.version}, which every node then reports whatever versions it offers. */
    public void finalizeTransactionVersion(int level) {
        finalizedTransactionVersion = level;
        featuresEpoch++;
    }

    /** The level of {@code transaction.version} on a node that does, or does not, offer the requests of level 2. */
    public int transactionVersion(boolean offersLevelTwo) {
        if (finalizedTransactionVersion > 0) return finalizedTransactionVersion;
        return offersLevelTwo ? options.transactionVersion : 1;
    }

    public long featuresEpoch() {
        return featuresEpoch;
    }

    public ClusterOptions options() {
        return options;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public Topics topics() {
        return topics;
    }

    public LogMemory memory() {
        return memory;
    }

    public CoordinatorMemory coordinatorMemory() {
        return coordinatorMemory;
    }

    public Partition partition(String topic, int index) {
        return topics.get(topic).partition(index);
    }

    public List<Node> nodes() {
        return Collections.unmodifiableList(nodes);
    }

    public Node node(int id) {
        if (id < 0 || id >= nodes.size()) {
            throw new Refusal(
                    ErrorCode.BROKER_NOT_AVAILABLE,
                    "There is no node " + id + "; the nodes are numbered 0 to " + (nodes.size() - 1));
        }
        return nodes.get(id);
    }

    /** Changes a node's state, and lets elections and replication follow. */
    public void setState(Node node, Node.State state) {
        node.state = state;
        refreshPartitions();
    }

    /** Stops a node from copying its leaders, or lets it go on. */
    public void holdReplication(Node node, boolean held) {
        node.replicationHeld = held;
        refreshPartitions();
    }

    /** The listener is told of each batch that a leader appends, markers included. */
    public void addAppendListener(BiConsumer<Partition, StoredBatch> listener) {
        appendListeners.add(listener);
    }

    public UUID newId() {
        return new UUID(random.nextLong() >>> 1, random.nextLong()); // Kafka's text form must not begin with a dash
    }

    public List<NodeView> liveNodes() {
        List<NodeView> live = new ArrayList<>();
        for (Node node : nodes) {
            if (!node.isStopped()) live.add(new NodeView(node.id(), node.host(), node.port(), node.rack()));
        }
        return live;
    }

    public ClusterView view() {
        return new ClusterView(
                liveNodes(), topics.all().stream().map(Topic::view).toList());
    }

    void onAppend(Partition partition, StoredBatch batch) {
        appendListeners.forEach(listener -> listener.accept(partition, batch));
        memoryCap.enforce();
    }

    private static String textOf(UUID id) {
        ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits());
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    }

    private void refreshPartitions() {
        topics.all().forEach(topic -> topic.partitions.forEach(Partition::refresh));
    }
}
