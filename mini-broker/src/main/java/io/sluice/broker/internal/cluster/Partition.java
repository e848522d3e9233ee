package io.sluice.broker.internal.cluster;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.ClusterView.PartitionView;
import io.sluice.broker.internal.log.IncomingBatch;
import io.sluice.broker.internal.log.Log;
import io.sluice.broker.internal.log.StoredBatch;
import io.sluice.broker.internal.log.TopicSetting;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A partition's replicas, who leads them, which are in sync, and how far all of those have got. */
public final class Partition {
    final Set<DelayedOperation> delayedOperations = new LinkedHashSet<>();
    final List<Replica> replicas = new ArrayList<>();

    private final Cluster cluster;
    private final Topic topic;
    private final int index;
    private final Cleaner cleaner;
    private Replica leader; // the last one, while nobody leads
    private boolean led;
    private int leaderEpoch;
    private long highWatermark;
    private boolean deleted;

    Partition(Cluster cluster, Topic topic, int index, List<Node> nodes) {
        this.cluster = cluster;
        this.topic = topic;
        this.index = index;
        nodes.forEach(node -> replicas.add(new Replica(this, node, cluster)));
        Replica first = candidate(replica -> true);
        led = first != null;
        leader = first != null ? first : replicas.get(0);
        leader.inSync = true;
        cleaner = new Cleaner(this, cluster.scheduler(), cluster.options().maxStoredBytes / 2);
    }

    public Topic topic() {
        return topic;
    }

    public int index() {
        return index;
    }

    public @Nullable Node leader() {
        return led ? leader.node : null;
    }

    public boolean isLedBy(Node node) {
        return led && leader.node == node;
    }

    public boolean hasRunningLeader() {
        return led && leader.node.isRunning();
    }

    public int leaderEpoch() {
        return leaderEpoch;
    }

    public boolean isDeleted() {
        return deleted;
    }

    /** The leader's log, or the last leader's while there is none. */
    public Log log() {
        return leader.log;
    }

    /** The node's own log, if it is a replica. */
    public @Nullable Log logOn(Node node) {
        Replica replica = replicaOn(node);
        return replica == null ? null : replica.log;
    }

    /** The offset below which every in-sync replica has every record. */
    public long highWatermark() {
        return highWatermark;
    }

    /** The offset below which, in addition, every transaction has ended. */
    public long lastStableOffset() {
        return leader.log.stableOffset(highWatermark);
    }

    public boolean hasEnoughInSync() {
        int inSync = 0;
        for (Replica replica : replicas) {
            if (replica.inSync) inSync++;
        }
        return inSync >= Math.min(replicas.size(), topic.config().get(TopicSetting.MIN_INSYNC_REPLICAS));
    }

    /** Appends at the leader, unless the log has the batch already, and says where it is. */
    public Log.Appended append(IncomingBatch batch) {
        assert hasRunningLeader() : "appended with no leader";
        Log.Appended appended =
                leader.log.append(batch, leaderEpoch, cluster.scheduler().wallClockMillis());
        StoredBatch stored = appended.stored();
        if (stored != null) {
            refresh();
            cluster.onAppend(this, stored);
        }
        return appended;
    }

    /** Hands leadership to an in-sync replica. What that replica has not copied yet is lost. */
    public void moveLeader(Node node) {
        Replica target = replicaOn(node);
        if (target == null || !target.inSync || node.isStopped()) {
            throw new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "Node %d cannot lead %s; choose a started node of the in-sync replicas %s"
                            .formatted(node.id(), this, nodeIds(replica -> replica.inSync)));
        }
        if (isLedBy(node)) return;
        lead(target);
        refresh();
    }

    /** Stops a node from copying this partition, or lets it go on. */
    public void holdReplication(Node node, boolean held) {
        Replica replica = replicaOn(node);
        if (replica == null) {
            throw new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "Node %d has no replica of %s; choose one of %s".formatted(node.id(), this, nodeIds(any -> true)));
        }
        replica.replicationHeld = held;
        refresh();
    }

    /** Drops records from the front of every replica. Their offsets are not used again. */
    public void deleteBefore(long offset) {
        replicas.forEach(replica -> replica.log.deleteBefore(offset));
        delayedOperations.forEach(DelayedOperation::checkSoon);
    }

    /** Compacts now, without waiting for a segment to close. */
    public void compact() {
        cleaner.compact();
    }

    /** Makes every replica forget producers' epochs and sequences, as Kafka does when they expire. */
    public void forgetProducers() {
        replicas.forEach(replica -> replica.log.forgetProducers());
    }

    /** Runs Kafka's periodic check now: producers whose last batch has timestamps over a day old are forgotten. */
    public void expireProducers() {
        long nowMillis = cluster.scheduler().wallClockMillis();
        replicas.forEach(replica -> replica.log.expireProducers(nowMillis));
    }

    public PartitionView view() {
        return new PartitionView(
                index,
                led ? leader.node.id() : -1,
                leaderEpoch,
                nodeIds(replica -> true),
                nodeIds(replica -> replica.inSync),
                nodeIds(replica -> replica.node.isStopped()));
    }

    /** Brings leadership, replication and retention up to date after a change to a node, a log or a setting. */
    void refresh() {
        if (deleted) return;
        if (!led || leader.node.isStopped()) elect();
        for (Replica replica : replicas) {
            if (replica == leader) continue;
            if (replica.node.isStopped()) replica.inSync = false;
            if (hasRunningLeader()) replica.follow(leader.log, leaderEpoch);
        }
        if (hasRunningLeader()) advanceHighWatermark();
        cleaner.refresh();
        delayedOperations.forEach(DelayedOperation::checkSoon);
    }

    void onConfigChange() {
        cleaner.reset();
        refresh();
    }

    void delete() {
        deleted = true;
        led = false;
        cleaner.reset();
        for (Replica replica : replicas) {
            replica.cancelAlarms();
            replica.log.deleteBefore(Long.MAX_VALUE);
        }
        delayedOperations.forEach(DelayedOperation::checkSoon);
    }

    private void elect() {
        Replica elected = candidate(replica -> replica.inSync);
        if (elected == null && topic.config().allowsUncleanElection()) elected = candidate(replica -> true);
        if (elected != null) {
            lead(elected);
        } else if (led) {
            led = false; // the last leader stays in sync: it alone is known to have everything
            leaderEpoch++;
        }
    }

    private void lead(Replica elected) {
        replicas.forEach(Replica::cancelAlarms);
        leader = elected;
        leader.inSync = true;
        led = true;
        leaderEpoch++;
        highWatermark = Math.min(highWatermark, leader.log.endOffset()); // falls only in an unclean election
    }

    private void advanceHighWatermark() {
        long replicated = leader.log.endOffset();
        for (Replica replica : replicas) {
            if (replica.inSync) replicated = Math.min(replicated, replica.log.endOffset());
        }
        if (hasEnoughInSync()) highWatermark = Math.max(highWatermark, replicated);
        highWatermark = Math.max(highWatermark, leader.log.startOffset());
    }

    /** The first eligible replica that runs, or else one that is frozen. */
    private @Nullable Replica candidate(Predicate<Replica> eligible) {
        Replica frozen = null;
        for (Replica replica : replicas) {
            if (replica.node.isStopped() || !eligible.test(replica)) continue;
            if (replica.node.isRunning()) return replica;
            frozen = replica;
        }
        return frozen;
    }

    private @Nullable Replica replicaOn(Node node) {
        for (Replica replica : replicas) {
            if (replica.node == node) return replica;
        }
        return null;
    }

    private List<Integer> nodeIds(Predicate<Replica> filter) {
        List<Integer> ids = new ArrayList<>(replicas.size());
        for (Replica replica : replicas) {
            if (filter.test(replica)) ids.add(replica.node.id());
        }
        return ids;
    }

    @Override
    public String toString() {
        return topic.name() + "-" + index;
    }
}
