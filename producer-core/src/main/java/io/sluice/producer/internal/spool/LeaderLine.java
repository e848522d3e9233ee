package io.sluice.producer.internal.spool;

import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.metadata.Broker;
import java.util.LinkedHashSet;
import java.util.Set;

/** The partitions that wait for one broker, each set in the order in which they came. */
final class LeaderLine {
    final Broker leader;

    /** Something has happened to these, which will be looked into once the broker is connected. */
    final Set<SpooledPartition> changed = new LinkedHashSet<>();

    /** These wait for memory to read a batch into. */
    final Set<SpooledPartition> toRead = new LinkedHashSet<>();

    /** These wait for the connection to take a request. */
    final Set<SpooledPartition> toSend = new LinkedHashSet<>();

    /** The memory that batches for this broker hold. Each broker has a share, so a stalled one stops no other. */
    long heldBytes;

    LeaderLine(Broker leader) {
        this.leader = leader;
    }

    boolean isEmpty() {
        return changed.isEmpty() && toRead.isEmpty() && toSend.isEmpty();
    }

    boolean isConnected() {
        return leader.connection().state() == BrokerConnection.State.READY;
    }

    void remove(SpooledPartition partition) {
        changed.remove(partition);
        toRead.remove(partition);
        toSend.remove(partition);
    }
}
