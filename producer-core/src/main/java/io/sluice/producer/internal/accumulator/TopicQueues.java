package io.sluice.producer.internal.accumulator;

import io.sluice.producer.Node;
import io.sluice.producer.internal.config.TopicSettings;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.routing.PartitionLoad;
import io.sluice.producer.internal.routing.Routes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * One topic's share of the accumulator: its routes, and a queue for each partition that has been sent to. Reading takes
 * no lock. The monitor guards the making of queues, halting and retiring.
 */
public final class TopicQueues implements PartitionLoad {
    /** What a request spends on a topic and a partition, beside the topic's name and the batch. */
    public static final int REQUEST_FIELD_BYTES = 16;

    private final String name;
    private final TopicSettings settings;
    private final QueueContext context;
    private final BatchSizing sizing;
    private final UnassignedRecords unassigned;
    private volatile @Nullable Routes routes;

    /** How many partitions the latest metadata showed. After an error for the topic it is 0, though the routes stay. */
    private volatile int existingPartitions;

    /** The routes by which records are placed. They lag behind while unassigned records move into batches. */
    private volatile @Nullable Routes routesInUse;

    private volatile AtomicReferenceArray<@Nullable PartitionQueue> queues = new AtomicReferenceArray<>(0);
    /** Whether partitions without a queue are halted, and the ones among them for which the opposite holds. */
    private boolean halted;

    private final Set<Integer> haltedOtherwise = new HashSet<>(0);
    private volatile @Nullable PartitionQueue unassignedQueue;
    private volatile boolean everHalted;
    private volatile boolean retired;
    private volatile boolean getsKeyedRecords;

    TopicQueues(String name, TopicSettings settings, boolean batchSizeIsSet, QueueContext context) {
        this.name = name;
        this.settings = settings;
        this.context = context;
        int requestBytes = Math.max(0, context.requestFillBytes() - name.length() - REQUEST_FIELD_BYTES);
        this.sizing = new BatchSizing(
                settings.batchBytes(),
                // A batch that compresses worse than expected, or that the broker inflates, could be lost unheard.
                context.hearsRefusals() ? requestBytes : Math.min(requestBytes, settings.batchBytes()),
                context.budget().capacityBytes(),
                batchSizeIsSet);
        this.unassigned = new UnassignedRecords(this, context);
    }

    public String name() {
        return name;
    }

    public TopicSettings settings() {
        return settings;
    }

    public BatchSizing sizing() {
        return sizing;
    }

    public UnassignedRecords unassigned() {
        return unassigned;
    }

    /** Null until the topic's metadata is known. */
    public @Nullable Routes routes() {
        return routes;
    }

    /** Whether the latest metadata showed this partition or, for {@link Routes#ANY_PARTITION}, the topic at all. */
    public boolean hasPartition(int partition) {
        return Math.max(0, partition) < existingPartitions;
    }

    /** The latest metadata had an error in place of the topic's partitions, as it does once a topic is deleted. */
    public void onMissing() {
        existingPartitions = 0;
    }

    /** Whether the topic went idle and was dropped. It then takes nothing, and its next record makes a new one. */
    public boolean isRetired() {
        return retired;
    }

    public boolean getsKeyedRecords() {
        return getsKeyedRecords;
    }

    /** With a spool, the batches of records that were accepted without routes, once there have been any. */
    public @Nullable PartitionQueue unassignedQueue() {
        return unassignedQueue;
    }

    /** The queues that exist, by partition number. */
    public List<PartitionQueue> queues() {
        AtomicReferenceArray<@Nullable PartitionQueue> all = queues;
        List<PartitionQueue> existing = new ArrayList<>();
        if (unassignedQueue != null) {
            existing.add(unassignedQueue);
        }
        for (int partition = 0; partition < all.length(); partition++) {
            PartitionQueue queue = all.get(partition);
            if (queue != null) {
                existing.add(queue);
            }
        }
        return existing;
    }

    /** Halts or resumes a partition, or with a negative number the whole topic. Returns false if it is retired. */
    public synchronized boolean setHalted(int partition, boolean value) {
        if (partition < 0) {
            halted = value;
            haltedOtherwise.clear();
            queues().forEach(queue -> queue.setHalted(value));
            return !retired;
        }
        Routes known = routesInUse;
        PartitionQueue queue = known != null && partition < known.partitionCount()
                ? queue(known, partition)
                : existingQueue(partition);
        if (queue != null) {
            queue.setHalted(value);
        }
        if (value == halted || queue != null) {
            haltedOtherwise.remove(partition);
        } else {
            haltedOtherwise.add(partition);
        }
        return !retired;
    }

    /** Whether a partition is halted. With a negative number, whether any is. */
    public synchronized boolean isHalted(int partition) {
        if (partition < 0) {
            return hasHaltedWithoutQueue() || (everHalted && queues().stream().anyMatch(PartitionQueue::isHalted));
        }
        PartitionQueue queue = existingQueue(partition);
        return queue != null ? queue.isHalted() : halted != haltedOtherwise.contains(partition);
    }

    /** Whether the topic is halted as a whole, or a partition of it that nothing has been sent to. */
    public synchronized boolean hasHaltedWithoutQueue() {
        return halted || !haltedOtherwise.isEmpty();
    }

    @Override
    public int queuedBatches(int partition) {
        PartitionQueue queue = existingQueue(partition);
        return queue == null ? 0 : queue.queuedBatches();
    }

    @Override
    public boolean openBatchHasRoom(int partition, int recordBytes) {
        PartitionQueue queue = existingQueue(partition);
        return queue != null && queue.openBatchHasRoom(recordBytes);
    }

    @Override
    public boolean isUnavailable(int partition) {
        PartitionQueue queue = context.availabilityTimeoutNanos() == 0 ? null : existingQueue(partition);
        ProducerBatch oldest = queue == null ? null : queue.peek();
        return oldest != null
                && context.clock().nanoTime() - oldest.createdNanos() - (oldest.isOpen() ? settings.lingerNanos() : 0)
                        > context.availabilityTimeoutNanos();
    }

    @Override
    public int batchCapacityBytes() {
        return sizing.capacityBytes();
    }

    QueueContext context() {
        return context;
    }

    void onQueueHalted() {
        everHalted = true;
    }

    synchronized PartitionQueue makeUnassignedQueue() {
        PartitionQueue queue = unassignedQueue;
        if (queue == null) {
            queue = new PartitionQueue(
                    this, Routes.ANY_PARTITION, context.budget().unassigned(), false);
            unassignedQueue = queue;
        }
        return queue;
    }

    void learn(Routes newRoutes) {
        routes = newRoutes;
        existingPartitions = newRoutes.partitionCount();
    }

    void use(Routes newRoutes) {
        routesInUse = newRoutes;
    }

    @Nullable
    Routes routesInUse() {
        return routesInUse;
    }

    /** Sets the flag before it reads the queues, so a thread that appends meanwhile either sees the flag or has its batch found. */
    synchronized boolean retireIfQueuesAreEmpty() {
        List<PartitionQueue> all = queues();
        if (isHalted(Routes.ANY_PARTITION)) {
            return false;
        }
        retired = true;
        for (int i = 0; i < all.size() && retired; i++) {
            retired = all.get(i).peek() == null;
        }
        return retired;
    }

    void onKeyedRecord() {
        if (!getsKeyedRecords) {
            getsKeyedRecords = true;
        }
    }

    /** A queue that these routes do not know may still be filling with unassigned records, which come first. */
    @Nullable
    PartitionQueue existingQueue(Routes known, int partition) {
        return partition < known.partitionCount() ? existingQueue(partition) : null;
    }

    @Nullable
    PartitionQueue existingQueue(int partition) {
        AtomicReferenceArray<@Nullable PartitionQueue> all = queues;
        return partition < all.length() ? all.get(partition) : null;
    }

    /** Returns the queue of a partition that these routes know, making it if need be. */
    PartitionQueue queue(Routes known, int partition) {
        PartitionQueue queue = existingQueue(partition);
        return queue != null ? queue : makeQueue(known, partition);
    }

    private synchronized PartitionQueue makeQueue(Routes known, int partition) {
        if (partition >= queues.length()) {
            AtomicReferenceArray<@Nullable PartitionQueue> grown = new AtomicReferenceArray<>(known.partitionCount());
            for (int i = 0; i < queues.length(); i++) {
                grown.set(i, queues.get(i));
            }
            queues = grown;
        }
        PartitionQueue queue = queues.get(partition);
        if (queue == null) {
            Node leader = known.partitions().get(partition).leader();
            MemoryBudget budget = context.budget();
            queue = new PartitionQueue(
                    this,
                    partition,
                    leader == null ? budget.stalled() : budget.ledBy(leader.id()),
                    isHalted(partition));
            haltedOtherwise.remove(partition);
            queues.set(partition, queue);
        }
        return queue;
    }
}
