package io.sluice.producer;

import java.util.Objects;
import java.util.Optional;

/**
 * Says which member of which consumer group is committing offsets. With the generation and member id, the broker
 * refuses the offsets of a member that has lost its partitions in a rebalance.
 *
 * @param groupId the consumer's {@code group.id}
 * @param generationId the group's generation (the member epoch, under the consumer protocol), or -1
 * @param memberId the id that the group gave this member, or empty text
 * @param groupInstanceId the consumer's {@code group.instance.id}, if it is a static member
 */
public record ConsumerGroupMetadata(
        String groupId, int generationId, String memberId, Optional<String> groupInstanceId) {
    public ConsumerGroupMetadata {
        Objects.requireNonNull(groupId, "groupId");
        Objects.requireNonNull(memberId, "memberId");
        Objects.requireNonNull(groupInstanceId, "groupInstanceId");
        if (generationId > 0 && memberId.isEmpty()) {
            throw new IllegalArgumentException("Generation " + generationId + " of group " + groupId
                    + " needs a member id; copy both from the consumer's groupMetadata()");
        }
    }

    /** For a consumer that assigns itself partitions and so is no member of the group. */
    public ConsumerGroupMetadata(String groupId) {
        this(groupId, -1, "", Optional.empty());
    }
}
