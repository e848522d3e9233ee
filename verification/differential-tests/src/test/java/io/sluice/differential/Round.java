package io.sluice.differential;

import java.util.ArrayList;
import java.util.List;

/**
 * Changes to the cluster while the producer is quiet, then a burst of records that meets some faults. A round is over
 * when every record has its outcome and every fault has ended. With a transactional id, it is one transaction.
 */
final class Round {
    /** What the application does after its last {@code send}. */
    enum Ending {
        WAIT,
        FLUSH,
        CLOSE,
        COMMIT,
        COMMIT_WITH_OFFSETS,
        ABORT
    }

    final List<ClusterChange> changes = new ArrayList<>();
    final List<ScheduledFault> faults = new ArrayList<>();
    final Burst burst;
    Ending ending = Ending.WAIT;

    /** False while a producer may rightly still be using a topic's old number of partitions. */
    boolean partitionCountsKnown = true;

    Round(Burst burst) {
        this.burst = burst;
    }

    Round after(ClusterChange change) {
        changes.add(change);
        return this;
    }

    Round with(ScheduledFault fault) {
        faults.add(fault);
        return this;
    }

    Round ending(Ending how) {
        ending = how;
        return this;
    }

    List<String> describe() {
        List<String> lines = new ArrayList<>();
        changes.forEach(change -> lines.add("first, " + change));
        lines.add(burst + ", then " + Burst.inWords(ending));
        faults.forEach(fault -> lines.add("fault: " + fault));
        return lines;
    }
}
