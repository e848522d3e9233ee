package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.UNSTABLE_OFFSET_COMMIT;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.group.Group;
import io.sluice.broker.internal.group.Offsets;
import io.sluice.broker.internal.group.Offsets.Position;
import io.sluice.broker.internal.message.group.OffsetFetchRequest;
import io.sluice.broker.internal.message.group.OffsetFetchResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicPartitions;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** Not modelled: asking about several groups at once. */
record OffsetFetchHandler(OffsetFetchRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        Group group = context.groupCoordinator(request.groupId()).find(request.groupId());
        Offsets offsets = group == null ? new Offsets() : group.offsets();
        List<TopicPartitions> wanted = request.topics() == null ? allOf(offsets) : withoutRepeats(named());
        return new OffsetFetchResponse(
                context.throttleMillis(),
                RequestParts.answerNumbered(wanted, (topic, index) -> find(offsets, topic, index)),
                NONE);
    }

    @Override
    public Response refuse(ErrorCode error) {
        // Version 1 has no error of its own, only those of its partitions.
        List<TopicPartitions> wanted = context.version() < 2 ? named() : List.of();
        return new OffsetFetchResponse(
                0, RequestParts.answerNumbered(wanted, (topic, index) -> entry(index, Position.NONE, error)), error);
    }

    @Override
    public boolean namesTarget(Target target) {
        return RequestParts.includeTarget(named(), target);
    }

    private List<TopicPartitions> named() {
        return Objects.requireNonNullElse(request.topics(), List.of());
    }

    /** Repeats are dropped: each takes four bytes of the request, but copies an offset's metadata into the answer. */
    private static List<TopicPartitions> withoutRepeats(List<TopicPartitions> topics) {
        Map<String, Set<Integer>> byTopic = new LinkedHashMap<>();
        topics.forEach(topic -> byTopic.computeIfAbsent(topic.name(), absent -> new LinkedHashSet<>())
                .addAll(topic.partitions()));
        return listOf(byTopic);
    }

    private static List<TopicPartitions> listOf(Map<String, ? extends Collection<Integer>> byTopic) {
        return byTopic.entrySet().stream()
                .map(topic -> new TopicPartitions(topic.getKey(), List.copyOf(topic.getValue())))
                .toList();
    }

    private List<TopicPartitions> allOf(Offsets offsets) {
        Map<String, List<Integer>> byTopic = new TreeMap<>();
        for (Partition partition : offsets.partitions()) {
            String topic = partition.topic().name();
            if (context.maySee(topic)) {
                byTopic.computeIfAbsent(topic, absent -> new ArrayList<>()).add(partition.index());
            }
        }
        return listOf(byTopic);
    }

    private OffsetFetchResponse.Partition find(Offsets offsets, String topic, int index) {
        ErrorCode barred = Refusal.errorOf(() -> context.admit(topic, index));
        Topic known = context.cluster().topics().find(topic);
        if (barred != NONE
                || known == null
                || index < 0
                || index >= known.partitions().size()) {
            return entry(index, Position.NONE, barred);
        }
        Partition partition = known.partition(index);
        if (request.requireStable() && offsets.isPending(partition)) {
            return entry(index, Position.NONE, UNSTABLE_OFFSET_COMMIT);
        }
        return entry(index, Objects.requireNonNullElse(offsets.committed(partition), Position.NONE), NONE);
    }

    private static OffsetFetchResponse.Partition entry(int index, Position position, ErrorCode error) {
        return new OffsetFetchResponse.Partition(
                index, position.offset(), position.leaderEpoch(), position.metadata(), error);
    }
}
