package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_CONFIG;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REQUEST;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.log.TopicConfig;
import io.sluice.broker.internal.log.TopicSetting;
import io.sluice.broker.internal.message.admin.DescribeConfigsRequest;
import io.sluice.broker.internal.message.admin.IncrementalAlterConfigsRequest;
import io.sluice.broker.internal.message.admin.IncrementalAlterConfigsRequest.Config;
import io.sluice.broker.internal.message.admin.IncrementalAlterConfigsRequest.Resource;
import io.sluice.broker.internal.message.admin.IncrementalAlterConfigsResponse;
import io.sluice.broker.internal.message.admin.IncrementalAlterConfigsResponse.Result;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** IncrementalAlterConfigs. Not modelled: the settings of anything but topics. */
record AlterConfigsHandler(IncrementalAlterConfigsRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        RequestParts.checkEntries(
                request.resources(), resource -> List.of(resource.resourceType(), resource.resourceName()));
        return new IncrementalAlterConfigsResponse(
                context.throttleMillis(),
                RequestParts.answerEach(
                        request.resources(),
                        this::alter,
                        (resource, refusal) -> result(resource, refusal.error(), refusal.reason())));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new IncrementalAlterConfigsResponse(
                0,
                request.resources().stream()
                        .map(resource -> result(resource, error, null))
                        .toList());
    }

    private Result alter(Resource resource) {
        if (resource.resourceType() != DescribeConfigsRequest.TOPIC) {
            throw new Refusal(INVALID_REQUEST, "Only topics' settings can be changed here");
        }
        Topic topic = context.topic(resource.resourceName());
        Map<String, String> settings = new HashMap<>(topic.config().own());
        for (Config change : resource.configs()) {
            switch (change.configOperation()) {
                case IncrementalAlterConfigsRequest.SET ->
                    settings.put(change.name(), ConfigEntries.required(change.name(), change.value()));
                case IncrementalAlterConfigsRequest.DELETE -> settings.remove(change.name());
                case IncrementalAlterConfigsRequest.APPEND, IncrementalAlterConfigsRequest.SUBTRACT ->
                    settings.put(change.name(), changedList(topic.config(), change));
                default -> throw new Refusal(INVALID_REQUEST, "Unknown operation " + change.configOperation());
            }
        }
        TopicConfig altered = topic.config().changedTo(settings);
        if (!request.validateOnly()) topic.configure(altered);
        return result(resource, NONE, null);
    }

    private static String changedList(TopicConfig config, Config change) {
        TopicSetting setting = TopicSetting.named(change.name());
        if (setting.type() != TopicSetting.Type.LIST) {
            throw new Refusal(INVALID_CONFIG, change.name() + " is not a list");
        }
        Set<String> items = itemsOf(config.text(setting));
        Set<String> named = itemsOf(ConfigEntries.required(change.name(), change.value()));
        if (change.configOperation() == IncrementalAlterConfigsRequest.APPEND) {
            items.addAll(named);
        } else {
            items.removeAll(named);
        }
        return String.join(",", items);
    }

    private static Set<String> itemsOf(String list) {
        return Arrays.stream(list.split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static Result result(Resource resource, ErrorCode error, @Nullable String reason) {
        return new Result(error, reason, resource.resourceType(), resource.resourceName());
    }
}
