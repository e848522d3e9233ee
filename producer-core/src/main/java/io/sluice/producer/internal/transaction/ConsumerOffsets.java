package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.transaction.GroupOffsets;
import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitRequest.Partition;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Checks and copies offsets on the application's thread, so that bad ones fail the call and not the Sender. */
final class ConsumerOffsets {
    private static final int MAX_TEXT_BYTES = Short.MAX_VALUE;

    private ConsumerOffsets() {}

    static GroupOffsets copyOf(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        Map<String, List<Partition>> byTopic = new TreeMap<>();
        offsets.forEach((where, offset) -> byTopic.computeIfAbsent(
                        checked(where.topic(), "a topic's name"), topic -> new ArrayList<>())
                .add(copyOf(where, offset)));
        return new GroupOffsets(
                checked(group.groupId(), "the group id"),
                group.generationId(),
                checked(group.memberId(), "the member id"),
                group.groupInstanceId()
                        .map(id -> checked(id, "the group instance id"))
                        .orElse(null),
                byTopic.entrySet().stream()
                        .map(topic -> new TopicData<>(topic.getKey(), topic.getValue()))
                        .toList());
    }

    private static Partition copyOf(TopicPartition where, OffsetAndMetadata offset) {
        if (where.partition() < 0) {
            throw new IllegalArgumentException(
                    "Cannot send an offset for partition " + where.partition() + "; they are numbered from 0");
        }
        return new Partition(
                where.partition(),
                offset.offset(),
                offset.leaderEpoch().orElse(-1),
                checked(offset.metadata(), "an offset's metadata"));
    }

    private static String checked(String text, String what) {
        int bytes = Objects.requireNonNull(text, what).getBytes(StandardCharsets.UTF_8).length;
        if (bytes > MAX_TEXT_BYTES) {
            throw new IllegalArgumentException("Cannot send these offsets: " + what + " is " + bytes
                    + " bytes; shorten it to the protocol's limit of " + MAX_TEXT_BYTES);
        }
        return text;
    }
}
