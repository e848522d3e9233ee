package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.message.MetadataResponse.NO_TOPIC_ID;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REPLICA_ASSIGNMENT;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REQUEST;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Topics;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.log.TopicConfig;
import io.sluice.broker.internal.log.TopicSetting;
import io.sluice.broker.internal.message.admin.CreateTopicsRequest;
import io.sluice.broker.internal.message.admin.CreateTopicsResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Not modelled: policies, placement by rack, and the clash between names that differ only in '.' and '_'. */
record CreateTopicsHandler(CreateTopicsRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        RequestParts.checkEntries(request.topics(), CreateTopicsRequest.Topic::name);
        return new CreateTopicsResponse(
                context.throttleMillis(),
                RequestParts.answerEach(request.topics(), this::create, CreateTopicsHandler::failure));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new CreateTopicsResponse(
                0,
                request.topics().stream()
                        .map(topic -> failure(topic, new Refusal(error)))
                        .toList());
    }

    private CreateTopicsResponse.Topic create(CreateTopicsRequest.Topic wanted) {
        String name = wanted.name();
        context.admit(name, Target.ANY);
        Map<String, String> settings = new HashMap<>();
        for (CreateTopicsRequest.Config config : wanted.configs()) {
            settings.put(config.name(), ConfigEntries.required(config.name(), config.value()));
        }
        Topics topics = context.cluster().topics();
        List<List<Integer>> placement = placementOf(wanted);
        TopicConfig config = topics.checkNew(name, settings);
        UUID id = request.validateOnly()
                ? NO_TOPIC_ID
                : topics.create(name, placement, settings).id();
        List<CreateTopicsResponse.Config> described = Arrays.stream(TopicSetting.values())
                .map(setting -> new CreateTopicsResponse.Config(
                        setting.key(), config.text(setting), false, ConfigEntries.sourceOf(setting, config), false))
                .toList();
        return new CreateTopicsResponse.Topic(
                name, id, NONE, null, placement.size(), (short) placement.get(0).size(), described);
    }

    private List<List<Integer>> placementOf(CreateTopicsRequest.Topic wanted) {
        if (wanted.assignments().isEmpty()) {
            return context.cluster().topics().place(0, wanted.numPartitions(), wanted.replicationFactor());
        }
        if (wanted.numPartitions() != Topics.DEFAULT || wanted.replicationFactor() != Topics.DEFAULT) {
            throw new Refusal(INVALID_REQUEST, "Give either an assignment, or the numbers of partitions and replicas");
        }
        TreeMap<Integer, List<Integer>> byIndex = new TreeMap<>();
        wanted.assignments().forEach(assignment -> byIndex.put(assignment.partitionIndex(), assignment.brokerIds()));
        if (byIndex.firstKey() != 0 || byIndex.lastKey() != byIndex.size() - 1) {
            throw new Refusal(INVALID_REPLICA_ASSIGNMENT, "Partitions must be numbered from 0, without gaps");
        }
        List<List<Integer>> placement = List.copyOf(byIndex.values());
        context.cluster().topics().checkPlacement(placement, placement.get(0).size());
        return placement;
    }

    private static CreateTopicsResponse.Topic failure(CreateTopicsRequest.Topic wanted, Refusal refusal) {
        return new CreateTopicsResponse.Topic(
                wanted.name(), NO_TOPIC_ID, refusal.error(), refusal.reason(), -1, (short) -1, List.of());
    }
}
