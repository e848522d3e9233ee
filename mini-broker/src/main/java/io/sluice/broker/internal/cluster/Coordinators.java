package io.sluice.broker.internal.cluster;

import io.sluice.broker.internal.base.Alarm;
import io.sluice.broker.internal.base.Refusal;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which node coordinates a group or a transactional id. Their state belongs to the cluster and is never lost, so a
 * coordinator's move only changes whom a client must ask.
 */
public final class Coordinators {
    private final Cluster cluster;
    private final Alarm loaded;
    private @Nullable Node chosen;
    private boolean loading;

    public Coordinators(Cluster cluster) {
        this.cluster = cluster;
        this.loaded = new Alarm(cluster.scheduler(), () -> loading = false);
    }

    /** Gives every group and transactional id to one node, which answers that it is loading for the given time. */
    public void moveTo(Node node, Duration loadTime) {
        chosen = node;
        loading = !loadTime.isZero();
        loaded.restart(loadTime);
    }

    /** The key's own node or, while that is stopped, the next one that is not. */
    public Node of(String key) {
        List<Node> nodes = cluster.nodes();
        int first = chosen != null ? chosen.id() : Math.floorMod(key.hashCode(), nodes.size());
        for (int step = 0; step < nodes.size(); step++) {
            Node node = nodes.get((first + step) % nodes.size());
            if (!node.isStopped()) return node;
        }
        throw new Refusal(ErrorCode.COORDINATOR_NOT_AVAILABLE, "Every node is stopped");
    }

    /** Refuses unless the node is ready to act as the key's coordinator. */
    public void check(Node node, String key) {
        if (of(key) != node) throw new Refusal(ErrorCode.NOT_COORDINATOR);
        if (loading) throw new Refusal(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
    }

    /** Whether the key's coordinator would answer another node now. */
    public boolean isReady(String key) {
        return !loading && of(key).isRunning();
    }
}
