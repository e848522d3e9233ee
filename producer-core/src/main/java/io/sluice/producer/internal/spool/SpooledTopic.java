package io.sluice.producer.internal.spool;

import io.sluice.producer.PartitionStatus;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.RecordEncoder;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.log.QueueSize;
import io.sluice.spool.internal.log.Spool;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One topic's backlog: its partitions, and the records that were stored before those were known. Once the topic has routes,
 * it has the disk thread move these unassigned records to their partitions.
 */
final class SpooledTopic {
    final TopicMetadata metadata;
    final Map<Integer, SpooledPartition> partitions = new TreeMap<>();
    QueueSize unassigned;

    private final SpoolContext spool;
    private boolean isAssigning;
    private boolean lacksRoomToAssign;

    SpooledTopic(TopicMetadata metadata, SpoolContext spool) {
        this.metadata = metadata;
        this.spool = spool;
        this.unassigned = new QueueSize(new PartitionKey(metadata.name(), PartitionKey.UNASSIGNED), 0, 0, 0, 0);
    }

    boolean isIdle() {
        return unassigned.records() == 0
                && !isAssigning
                && partitions.values().stream().allMatch(SpooledPartition::isIdle);
    }

    /** Takes the next step for the unassigned records: asks for the topic's metadata, or moves some of them. */
    void assignPartitions(long nowNanos) {
        if (unassigned.records() == 0 || isAssigning) {
            return;
        }
        if (metadata.queues().routes() == null) {
            spool.metadata().refresh(metadata, nowNanos);
        } else {
            isAssigning = true;
            spool.orders().add(assignment());
        }
    }

    PartitionStatus statusOfUnassigned(@Nullable Throwable metadataError) {
        String noRoom = lacksRoomToAssign
                ? "these records wait for room in the spool, or for older ones that another producer has left there"
                : null;
        return new PartitionStatus(
                new TopicPartition(metadata.name(), Routes.ANY_PARTITION),
                Optional.empty(),
                unassigned.records(),
                unassigned.bytes(),
                0,
                Duration.ofNanos(spool.ageNanos(unassigned.oldestMillis())),
                Optional.ofNullable(metadataError == null ? noRoom : metadataError.getMessage()),
                false,
                PartitionStatus.WaitingFor.METADATA);
    }

    private DiskWork.Task assignment() {
        PartitionKey key = unassigned.key();
        TopicQueues queues = metadata.queues();
        int batchBytes = spool.targetBytes(queues.sizing());
        return (disk, appended) -> {
            Routes routes = Objects.requireNonNull(queues.routes());
            Spool.Placer placer = (recordKey, payloadBytes) ->
                    routes.choose(Routes.ANY_PARTITION, recordKey, 0, RecordEncoder.lengthOf(recordKey), payloadBytes);
            // The topic's new records queue behind the unassigned ones, so more must be moved than have just arrived.
            long arrived = 0;
            for (Records entry : appended) {
                arrived += entry.key().equals(key) ? entry.shape().records() : 0;
            }
            long moved = 0;
            long step;
            do {
                step = disk.place(key.topic(), placer, batchBytes);
                moved += step;
            } while (step > 0 && moved < 2 * arrived);
            boolean movedAny = moved > 0;
            return nowNanos -> onAssigned(movedAny, nowNanos);
        };
    }

    private void onAssigned(boolean movedAny, long nowNanos) {
        lacksRoomToAssign = !movedAny && unassigned.records() > 0;
        isAssigning = lacksRoomToAssign;
        if (lacksRoomToAssign) {
            spool.orders().addOnceRoomIsFreed(assignment());
        }
        assignPartitions(nowNanos);
    }
}
