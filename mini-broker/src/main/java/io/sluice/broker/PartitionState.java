package io.sluice.broker;

import java.util.List;

/**
 * A partition at one moment.
 *
 * @param leader a node's id, or -1 while none leads
 * @param leaderEpoch rises with each change of leader
 * @param replicas the ids of the nodes that hold a copy
 * @param inSync those of them that are keeping up
 * @param startOffset the first offset that has not been deleted
 * @param lastStableOffset where a {@code read_committed} consumer has to stop
 * @param highWatermark where any consumer has to stop: the end of what all in-sync replicas have
 * @param endOffset the offset that the next record will get
 */
public record PartitionState(
        int leader,
        int leaderEpoch,
        List<Integer> replicas,
        List<Integer> inSync,
        long startOffset,
        long lastStableOffset,
        long highWatermark,
        long endOffset) {}
