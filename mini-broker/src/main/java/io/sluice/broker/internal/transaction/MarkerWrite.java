package io.sluice.broker.internal.transaction;

import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.log.IncomingBatch;

/** Gets one marker into one partition and onto its replicas, writing it again to each new leader until then. */
final class MarkerWrite {
    private final Partition partition;
    private final ProducerIdentity producer;
    private final boolean commit;
    private int leaderEpoch = -1;
    private long nextOffset;
    private boolean done;

    MarkerWrite(Partition partition, ProducerIdentity producer, boolean commit) {
        this.partition = partition;
        this.producer = producer;
        this.commit = commit;
    }

    /** Advances the write, and returns whether the marker is replicated. */
    boolean proceed(long nowMillis) {
        if (done || partition.isDeleted()) return true;
        if (leaderEpoch != partition.leaderEpoch()) {
            if (!partition.hasRunningLeader() || !partition.hasEnoughInSync()) return false;
            leaderEpoch = partition.leaderEpoch();
            nextOffset = partition
                    .append(IncomingBatch.marker(producer.id(), producer.epoch(), commit, nowMillis))
                    .nextOffset();
        }
        done = partition.highWatermark() >= nextOffset;
        return done;
    }
}
