package io.sluice.broker.internal.group;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.CoordinatorMemory;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A group's committed offsets, and those that wait for a transaction's outcome. They last as long as their topic. */
public final class Offsets {
    private final Map<Partition, Entry> committed = new LinkedHashMap<>();
    private final Map<Long, Map<Partition, Entry>> pendingByProducer = new HashMap<>();
    private long commitsSeen;

    /** The heap that one offset takes. */
    public static long sizeOf(@Nullable String metadata) {
        return CoordinatorMemory.sizeOfEntry(Objects.requireNonNullElse(metadata, ""));
    }

    public void commit(Partition partition, Position position) {
        committed.put(partition, new Entry(position, commitsSeen++));
    }

    public void commitInTransaction(long producerId, Partition partition, Position position) {
        pendingByProducer
                .computeIfAbsent(producerId, id -> new LinkedHashMap<>())
                .put(partition, new Entry(position, commitsSeen++));
    }

    public @Nullable Position committed(Partition partition) {
        Entry entry = committed.get(partition);
        return entry == null ? null : entry.position;
    }

    public boolean isPending(Partition partition) {
        return pendingByProducer.values().stream().anyMatch(pending -> pending.containsKey(partition));
    }

    /** The partitions that have a committed offset. */
    public List<Partition> partitions() {
        committed.keySet().removeIf(Partition::isDeleted);
        return List.copyOf(committed.keySet());
    }

    long sizeBytes() {
        committed.keySet().removeIf(Partition::isDeleted);
        return Stream.concat(Stream.of(committed), pendingByProducer.values().stream())
                .flatMap(entries -> entries.values().stream())
                .mapToLong(entry -> sizeOf(entry.position.metadata))
                .sum();
    }

    /** A transaction's offset does not replace one that was sent after it. */
    void settle(long producerId, boolean transactionCommitted) {
        Map<Partition, Entry> pending = pendingByProducer.remove(producerId);
        if (pending == null || !transactionCommitted) return;
        pending.forEach((partition, entry) ->
                committed.merge(partition, entry, (old, offered) -> old.order > offered.order ? old : offered));
    }

    /** Where a group has got to in a partition. */
    public record Position(long offset, int leaderEpoch, String metadata) {
        public static final Position NONE = new Position(-1, -1, "");

        private static final int MAX_METADATA_CHARS = 4096;

        /** A position as a client offers it. */
        public static Position of(long offset, int leaderEpoch, @Nullable String metadata) {
            if (metadata != null && metadata.length() > MAX_METADATA_CHARS) {
                throw new Refusal(ErrorCode.OFFSET_METADATA_TOO_LARGE);
            }
            return new Position(offset, leaderEpoch, metadata == null ? "" : metadata);
        }
    }

    private record Entry(Position position, long order) {}
}
