package io.sluice.idempotence.internal.transaction;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Under v1, the partitions and groups that the coordinator knows to be part of the open transaction. */
final class Enrolment {
    record Partition(String topic, int index) {}

    private final Set<Partition> wanted = new LinkedHashSet<>();
    private final Set<Partition> partitions = new HashSet<>();
    private final Set<String> groups = new HashSet<>();

    /** Whether the partition has been added. If not, it is wanted from now on. */
    boolean admits(String topic, int index) {
        Partition partition = new Partition(topic, index);
        if (partitions.contains(partition)) {
            return true;
        }
        wanted.add(partition);
        return false;
    }

    boolean wantsPartitions() {
        return !wanted.isEmpty();
    }

    List<Partition> wantedPartitions() {
        return List.copyOf(wanted);
    }

    void onPartitionsAdded(Collection<Partition> added) {
        partitions.addAll(added);
        added.forEach(wanted::remove);
    }

    boolean hasGroup(String groupId) {
        return groups.contains(groupId);
    }

    void onGroupAdded(String groupId) {
        groups.add(groupId);
    }

    boolean isEmpty() {
        return partitions.isEmpty() && groups.isEmpty();
    }
}
