package io.sluice.broker.internal.group;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Cluster;
import io.sluice.broker.internal.cluster.CoordinatorMemory;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The cluster's consumer groups, by id. */
public final class Groups {
    private final Cluster cluster;
    private final Map<String, Group> groups = new TreeMap<>();

    public Groups(Cluster cluster) {
        this.cluster = cluster;
        cluster.coordinatorMemory().addHolder(this::sizeBytes);
    }

    public Map<String, Group> all() {
        return Collections.unmodifiableMap(groups);
    }

    public @Nullable Group find(String id) {
        return groups.get(id);
    }

    public Group findOrCreate(String id) {
        if (!groups.containsKey(id)) cluster.coordinatorMemory().reserve(CoordinatorMemory.sizeOfOwner(id));
        return groups.computeIfAbsent(id, absent -> new Group(cluster));
    }

    /** The group that a request claims to be a member of. */
    public Group ofMember(String id) {
        Group group = groups.get(id);
        if (group == null) throw new Refusal(ErrorCode.UNKNOWN_MEMBER_ID);
        return group;
    }

    /** A commit from outside any generation creates its group. */
    public Group toCommitTo(String id, MemberIdentity committer) {
        if (committer.generation() >= 0 && !groups.containsKey(id)) throw new Refusal(ErrorCode.ILLEGAL_GENERATION);
        return findOrCreate(id);
    }

    public void delete(String id) {
        Group group = groups.get(id);
        if (group == null) throw new Refusal(ErrorCode.GROUP_ID_NOT_FOUND);
        if (group.state() != Group.State.EMPTY) throw new Refusal(ErrorCode.NON_EMPTY_GROUP);
        groups.remove(id);
    }

    /** Keeps or drops the offsets that a producer sent to its transaction. */
    public void settle(String id, long producerId, boolean committed) {
        Group group = groups.get(id);
        if (group != null) group.offsets().settle(producerId, committed);
    }

    private long sizeBytes() {
        return groups.entrySet().stream()
                .mapToLong(group -> CoordinatorMemory.sizeOfOwner(group.getKey())
                        + group.getValue().sizeBytes())
                .sum();
    }
}
