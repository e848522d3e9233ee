package io.sluice.producer.internal.routing;

import java.util.Arrays;
import java.util.random.RandomGenerator;

/**
 * Spreads keyless records as KIP-794 does: a stint of so many bytes on one partition, then a random other one, with
 * short queues preferred. Counting bytes rather than batches keeps a slow broker from getting more than its share.
 *
 * <p>The monitor guards the choice of the next partition. Bytes are counted without it: a lost update only makes one
 * stint a little longer.
 */
final class StickyPartitioner {
    /** Our default batch is large. Stints stay as short as Apache's, so that small volumes spread just as evenly. */
    private static final int DEFAULT_STINT_BYTES = 16 * 1024;

    /** Roughly what a record takes in a batch beside its key, value and headers, and what the batch's header takes. */
    private static final int RECORD_OVERHEAD_BYTES = 5;

    private static final int BATCH_HEADER_BYTES = 61;

    /** Weighing takes a look at every candidate, so a wide topic makes several choices from one weighing. */
    private static final int CANDIDATES_PER_CHOICE = 32;

    private static final int NONE = -1;

    private final int[] candidates;
    private final RoutingRules rules;
    private final PartitionLoad load;
    private final RandomGenerator random;
    private long[] cumulativeWeights = {};
    private int choicesUntilWeighing;
    private volatile int current = NONE;
    private int stintBytes;

    StickyPartitioner(int[] candidates, RoutingRules rules, PartitionLoad load, RandomGenerator random) {
        this.candidates = candidates;
        this.rules = rules;
        this.load = load;
        this.random = random;
    }

    int partitionFor(int payloadBytes) {
        int recordBytes = payloadBytes + RECORD_OVERHEAD_BYTES;
        int partition = current;
        if (partition == NONE || isStintOver(partition, recordBytes)) {
            partition = leave(partition);
        }
        stintBytes += recordBytes;
        return partition;
    }

    /** Ends the stint on that partition, unless another thread just has. */
    synchronized int leave(int partition) {
        if (current == partition || current == NONE) {
            stintBytes = 0;
            current = candidates[rules.adaptive() ? drawByWeight() : random.nextInt(candidates.length)];
        }
        return current;
    }

    private boolean isStintOver(int partition, int recordBytes) {
        if (!rules.batchSizeIsSet()) {
            return stintBytes >= DEFAULT_STINT_BYTES;
        }
        long quotaBytes = load.batchCapacityBytes();
        return stintBytes >= 2 * quotaBytes
                || ((long) stintBytes + recordBytes + BATCH_HEADER_BYTES >= quotaBytes
                        && !load.openBatchHasRoom(partition, recordBytes));
    }

    private int drawByWeight() {
        if (choicesUntilWeighing-- == 0) {
            choicesUntilWeighing = candidates.length / CANDIDATES_PER_CHOICE;
            weigh();
        }
        long total = cumulativeWeights[candidates.length - 1];
        if (total == 0) {
            return random.nextInt(candidates.length);
        }
        long ticket = 1 + random.nextLong(total);
        int found = Arrays.binarySearch(cumulativeWeights, ticket);
        int index = found < 0 ? -found - 1 : found;
        while (index > 0 && cumulativeWeights[index - 1] == ticket) {
            index--; // the search may land on a candidate of no weight
        }
        return index;
    }

    private void weigh() {
        long[] weights = new long[candidates.length];
        long longestQueue = 0;
        for (int i = 0; i < candidates.length; i++) {
            weights[i] = load.queuedBatches(candidates[i]);
            longestQueue = Math.max(longestQueue, weights[i]);
        }
        long total = 0;
        for (int i = 0; i < candidates.length; i++) {
            total += load.isUnavailable(candidates[i]) ? 0 : longestQueue + 1 - weights[i];
            weights[i] = total;
        }
        cumulativeWeights = weights;
    }
}
