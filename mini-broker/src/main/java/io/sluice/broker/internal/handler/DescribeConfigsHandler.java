package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REQUEST;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.ClusterOptions;
import io.sluice.broker.internal.log.TopicConfig;
import io.sluice.broker.internal.log.TopicSetting;
import io.sluice.broker.internal.message.admin.DescribeConfigsRequest;
import io.sluice.broker.internal.message.admin.DescribeConfigsRequest.Resource;
import io.sluice.broker.internal.message.admin.DescribeConfigsResponse;
import io.sluice.broker.internal.message.admin.DescribeConfigsResponse.Config;
import io.sluice.broker.internal.message.admin.DescribeConfigsResponse.Result;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Not modelled: synonyms, documentation, and all but a few read-only settings of brokers. */
record DescribeConfigsHandler(DescribeConfigsRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        RequestParts.checkEntries(request.resources(), resource -> resource);
        return new DescribeConfigsResponse(
                context.throttleMillis(),
                RequestParts.answerEach(request.resources(), this::describe, DescribeConfigsHandler::failure));
    }

    @Override
    public Response refuse(ErrorCode error) {
        Refusal refusal = new Refusal(error);
        return new DescribeConfigsResponse(
                0,
                request.resources().stream()
                        .map(resource -> failure(resource, refusal))
                        .toList());
    }

    private Result describe(Resource resource) {
        List<Config> configs = switch (resource.resourceType()) {
            case DescribeConfigsRequest.TOPIC ->
                ofTopic(context.topic(resource.resourceName()).config());
            case DescribeConfigsRequest.BROKER -> ofBroker(context.cluster().options());
            default -> throw new Refusal(INVALID_REQUEST, "Only topics and brokers have settings here");
        };
        List<String> keys = resource.configurationKeys();
        List<Config> wanted = configs.stream()
                .filter(config -> keys == null || keys.isEmpty() || keys.contains(config.name()))
                .toList();
        return new Result(NONE, null, resource.resourceType(), resource.resourceName(), wanted);
    }

    private static List<Config> ofTopic(TopicConfig config) {
        return Arrays.stream(TopicSetting.values())
                .map(setting -> entry(
                        setting.key(),
                        config.text(setting),
                        setting.type(),
                        ConfigEntries.sourceOf(setting, config),
                        false))
                .toList();
    }

    private static List<Config> ofBroker(ClusterOptions options) {
        return List.of(
                fixed("auto.create.topics.enable", options.autoCreateTopics, TopicSetting.Type.BOOLEAN),
                fixed(
                        "default.replication.factor",
                        Math.min(options.nodes, options.defaultReplicationFactor),
                        TopicSetting.Type.INT),
                fixed(
                        "message.max.bytes",
                        options.topicDefaults.text(TopicSetting.MAX_MESSAGE_BYTES),
                        TopicSetting.Type.INT),
                fixed(
                        "min.insync.replicas",
                        options.topicDefaults.text(TopicSetting.MIN_INSYNC_REPLICAS),
                        TopicSetting.Type.INT),
                fixed("num.partitions", options.defaultPartitions, TopicSetting.Type.INT),
                fixed(
                        "replica.lag.time.max.ms",
                        TimeUnit.MILLISECONDS.convert(options.maxReplicaLag),
                        TopicSetting.Type.LONG));
    }

    private static Config fixed(String key, Object value, TopicSetting.Type type) {
        return entry(key, value.toString(), type, ConfigEntries.FROM_BROKER, true);
    }

    private static Config entry(String key, String value, TopicSetting.Type type, byte source, boolean readOnly) {
        return new Config(key, value, readOnly, source, false, List.of(), type.code(), null);
    }

    private static Result failure(Resource resource, Refusal refusal) {
        return new Result(
                refusal.error(), refusal.reason(), resource.resourceType(), resource.resourceName(), List.of());
    }
}
