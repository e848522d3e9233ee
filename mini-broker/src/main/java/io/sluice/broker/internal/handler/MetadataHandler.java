package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.message.MetadataResponse.NO_TOPIC_ID;
import static io.sluice.protocol.internal.message.MetadataResponse.OPERATIONS_OMITTED;
import static io.sluice.protocol.internal.wire.ErrorCode.LEADER_NOT_AVAILABLE;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.REBOOTSTRAP_REQUIRED;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.ClusterView;
import io.sluice.broker.internal.cluster.ClusterView.NodeView;
import io.sluice.broker.internal.cluster.ClusterView.PartitionView;
import io.sluice.broker.internal.cluster.ClusterView.TopicView;
import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.cluster.Topics;
import io.sluice.broker.internal.fault.Target;
import io.sluice.protocol.internal.message.BrokerEndpoint;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Not modelled: internal topics, authorized operations, and the time that a change takes to reach every node. A topic
 * that is created on demand is in the answer to the request that created it.
 */
record MetadataHandler(MetadataRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        return response(
                RequestParts.answerEach(wanted(), this::describe, (topic, refusal) -> refused(topic, refusal.error())),
                NONE);
    }

    @Override
    public Response refuse(ErrorCode error) {
        if (error == REBOOTSTRAP_REQUIRED && context.version() >= 13) return response(List.of(), error);
        return response(wanted().stream().map(topic -> refused(topic, error)).toList(), NONE);
    }

    @Override
    public boolean namesTarget(Target target) {
        return wanted().stream()
                .map(MetadataRequest.Topic::name)
                .anyMatch(name -> name != null && target.covers(name, Target.ANY));
    }

    private List<MetadataRequest.Topic> wanted() {
        List<MetadataRequest.Topic> named = request.topics();
        if (named != null) {
            Set<String> seen = new HashSet<>();
            return named.stream()
                    .filter(topic -> seen.add(topic.name() != null ? topic.name() : "#" + topic.topicId()))
                    .toList();
        }
        ClusterView stale = context.node().staleView();
        Stream<String> names = stale != null
                ? stale.topics().stream().map(TopicView::name)
                : context.cluster().topics().all().stream().map(Topic::name);
        return names.filter(context::maySee)
                .map(name -> new MetadataRequest.Topic(NO_TOPIC_ID, name))
                .toList();
    }

    private MetadataResponse.Topic describe(MetadataRequest.Topic wanted) {
        String name = wanted.name();
        if (name == null || (name.isEmpty() && !wanted.topicId().equals(NO_TOPIC_ID))) {
            name = context.cluster().topics().get(wanted.topicId()).name();
        }
        context.admit(name, Target.ANY);
        TopicView topic = find(name);
        List<MetadataResponse.Partition> partitions =
                new ArrayList<>(topic.partitions().size());
        for (PartitionView partition : topic.partitions()) {
            partitions.add(new MetadataResponse.Partition(
                    partition.leader() < 0 ? LEADER_NOT_AVAILABLE : NONE,
                    partition.index(),
                    partition.leader(),
                    partition.leaderEpoch(),
                    partition.replicas(),
                    partition.inSync(),
                    partition.offline()));
        }
        return new MetadataResponse.Topic(NONE, name, topic.id(), false, partitions, OPERATIONS_OMITTED);
    }

    private TopicView find(String name) {
        Topics topics = context.cluster().topics();
        if (topics.find(name) == null && request.topics() != null) {
            Topics.checkName(name);
            if (request.allowAutoTopicCreation() && context.cluster().options().autoCreateTopics) {
                topics.create(name, Topics.DEFAULT, Topics.DEFAULT, Map.of());
            }
        }
        ClusterView stale = context.node().staleView();
        if (stale == null) return topics.get(name).view();
        return stale.topics().stream()
                .filter(topic -> topic.name().equals(name))
                .findAny()
                .orElseThrow(() -> new Refusal(UNKNOWN_TOPIC_OR_PARTITION));
    }

    private MetadataResponse.Topic refused(MetadataRequest.Topic topic, ErrorCode error) {
        String name = topic.name() == null && context.version() < 12 ? "" : topic.name();
        return new MetadataResponse.Topic(error, name, topic.topicId(), false, List.of(), OPERATIONS_OMITTED);
    }

    private Response response(List<MetadataResponse.Topic> topics, ErrorCode error) {
        ClusterView stale = context.node().staleView();
        List<BrokerEndpoint> brokers = new ArrayList<>();
        for (NodeView node : stale != null ? stale.nodes() : context.cluster().liveNodes()) {
            brokers.add(new BrokerEndpoint(node.id(), node.host(), node.port(), node.rack()));
        }
        // Any node does the controller's work, and this one is known to be answering.
        return new MetadataResponse(
                context.throttleMillis(),
                brokers,
                context.cluster().id(),
                context.node().id(),
                topics,
                OPERATIONS_OMITTED,
                error);
    }
}
