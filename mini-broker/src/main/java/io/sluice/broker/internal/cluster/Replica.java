package io.sluice.broker.internal.cluster;

import io.sluice.broker.internal.base.Alarm;
import io.sluice.broker.internal.log.Log;

/** One node's copy of a partition, and how it keeps up with the leader. */
final class Replica {
    final Node node;
    final Log log;
    boolean inSync;
    boolean replicationHeld;

    private final Partition partition;
    private final ClusterOptions options;
    private final Alarm copyDue;
    private final Alarm lagTooLong;
    private int followedEpoch;

    Replica(Partition partition, Node node, Cluster cluster) {
        this.partition = partition;
        this.node = node;
        this.log = new Log(cluster.memory());
        this.inSync = !node.isStopped();
        this.options = cluster.options();
        this.copyDue = new Alarm(cluster.scheduler(), this::copyLate);
        this.lagTooLong = new Alarm(cluster.scheduler(), this::fallOutOfSync);
    }

    /** Does what a follower of a running leader would do now. */
    void follow(Log leaderLog, int leaderEpoch) {
        if (node.isStopped()) return;
        if (followedEpoch != leaderEpoch) {
            log.truncateToAgreeWith(leaderLog);
            followedEpoch = leaderEpoch;
        }
        boolean behind = log.endOffset() < leaderLog.endOffset();
        if (!replicates()) {
            if (behind && inSync) lagTooLong.ensure(options.maxReplicaLag);
        } else if (behind && !options.replicationDelay.isZero()) {
            copyDue.ensure(options.replicationDelay);
        } else {
            catchUp(leaderLog);
        }
    }

    void cancelAlarms() {
        copyDue.cancel();
        lagTooLong.cancel();
    }

    private boolean replicates() {
        return node.replicates() && !replicationHeld;
    }

    private void catchUp(Log leaderLog) {
        log.copyFrom(leaderLog);
        inSync = true;
        cancelAlarms();
    }

    private void copyLate() {
        if (partition.hasRunningLeader() && replicates()) catchUp(partition.log());
        partition.refresh();
    }

    private void fallOutOfSync() {
        if (partition.hasRunningLeader()) inSync = false;
        partition.refresh();
    }
}
