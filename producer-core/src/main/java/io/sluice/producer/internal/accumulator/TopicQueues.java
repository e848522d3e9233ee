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
 * no lock. The monitor guards the making of queues, and halting.
 */
public final class TopicQueues implements PartitionLoad {
    private final String name;
    private final TopicSettings settings;
    private final QueueContext context;
    private final BatchSizing sizing;
    private final UnroutedRecords parking;
    private volatile @Nullable Routes routes;
    private volatile @Nullable Routes formerRoutes;
    private volatile AtomicReferenceArray<@Nullable PartitionQueue> queues = new AtomicReferenceArray<>(0);
    /** Whether partitions without a queue are halted, and the ones among them for which the opposite holds. */
    private boolean halted;

    private final Set<Integer> haltedOtherwise = new HashSet<>(0);
    private volatile boolean everHalted;
    private volatile boolean keepsRoutes;
    private volatile boolean getsKeyedRecords;

    TopicQueues(String name, TopicSettings settings, QueueContext context) {
        this.name = name;
        this.settings = settings;
        this.context = context;
        this.sizing = new BatchSizing(
                settings.batchBytes(),
                context.maxRequestBytes(),
                context.budget().capacityBytes());
        this.parking = new UnroutedRecords(this, context);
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

    public UnroutedRecords unrouted() {
        return parking;
    }

    /** Null until the topic's metadata is known, and again once it has been idle for long. */
    public @Nullable Routes routes() {
        return routes;
    }

    /** Makes the next record wait for fresh metadata. */
    public void forgetRoutes() {
        if (keepsRoutes && routes != null) {
            formerRoutes = routes;
        }
        routes = null;
    }

    /** The routes from before the topic went idle, if a custom partitioner used them. They may be out of date. */
    public @Nullable Routes formerRoutes() {
        return formerRoutes;
    }

    public boolean getsKeyedRecords() {
        return getsKeyedRecords;
    }

    /** The queues that exist, by partition number. */
    public List<PartitionQueue> queues() {
        AtomicReferenceArray<@Nullable PartitionQueue> all = queues;
        List<PartitionQueue> existing = new ArrayList<>();
        for (int partition = 0; partition < all.length(); partition++) {
            PartitionQueue queue = all.get(partition);
            if (queue != null) {
                existing.add(queue);
            }
        }
        return existing;
    }

    /** Halts or resumes a partition. A negative number stands for the whole topic. */
    public synchronized void setHalted(int partition, boolean value) {
        if (partition < 0) {
            halted = value;
            haltedOtherwise.clear();
            queues().forEach(queue -> queue.setHalted(value));
            return;
        }
        Routes known = routes;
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

    /** A custom partitioner cannot work without routes, and {@code trySend} cannot wait for them to come back. */
    public void keepRoutes() {
        if (!keepsRoutes) {
            keepsRoutes = true;
        }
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
        Batch oldest = queue == null ? null : queue.peek();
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

    void publish(Routes newRoutes) {
        routes = newRoutes;
    }

    int choose(Routes known, int requestedPartition, byte @Nullable [] key, int payloadBytes) {
        if (key != null && !getsKeyedRecords) {
            getsKeyedRecords = true;
        }
        return known.choose(requestedPartition, key, payloadBytes);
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
