package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.FENCED_LEADER_EPOCH;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_PRODUCER_EPOCH;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REQUEST;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static io.sluice.protocol.internal.wire.ErrorCode.PRODUCER_FENCED;
import static io.sluice.protocol.internal.wire.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_LEADER_EPOCH;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Cluster;
import io.sluice.broker.internal.cluster.Node;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.group.Groups;
import io.sluice.broker.internal.group.Offsets;
import io.sluice.broker.internal.security.Login;
import io.sluice.broker.internal.transaction.TransactionCoordinator;
import io.sluice.protocol.internal.message.RequestHeader;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Who sent a request, to which node, and which of its parts a fault fails. */
public final class RequestContext {
    private final Services services;
    private final Node node;
    private final Versions versions;
    private final RequestHeader header;
    private final Login login;
    private final String clientHost;
    private int throttleMillis;
    private @Nullable Target refused;
    private ErrorCode refusedWith = NONE;

    public RequestContext(
            Services services, Node node, Versions versions, RequestHeader header, Login login, String clientHost) {
        this.services = services;
        this.node = node;
        this.versions = versions;
        this.header = header;
        this.login = login;
        this.clientHost = clientHost;
    }

    public Node node() {
        return node;
    }

    public RequestHeader header() {
        return header;
    }

    /** Sets the throttle time that the response reports. */
    public void throttle(Duration time) {
        throttleMillis = (int) Math.min(Integer.MAX_VALUE, TimeUnit.MILLISECONDS.convert(time));
    }

    /** Makes the topics or partitions that a fault is aimed at fail. */
    public void refuseWithin(Target target, ErrorCode error) {
        refused = target;
        refusedWith = error;
    }

    Services services() {
        return services;
    }

    Cluster cluster() {
        return services.cluster();
    }

    Versions versions() {
        return versions;
    }

    Login login() {
        return login;
    }

    String clientHost() {
        return clientHost;
    }

    short version() {
        return header.version();
    }

    int throttleMillis() {
        return throttleMillis;
    }

    boolean maySee(String topic) {
        return services.access().allows(login.user(), topic);
    }

    /** Refuses a topic or partition that the user is denied, or that a fault is aimed at. */
    void admit(String topic, int partition) {
        if (refused != null && refused.covers(topic, partition)) throw new Refusal(refusedWith);
        if (!maySee(topic)) throw new Refusal(TOPIC_AUTHORIZATION_FAILED, "The user is denied the topic " + topic);
    }

    Topic topic(String name) {
        admit(name, Target.ANY);
        return cluster().topics().get(name);
    }

    Partition partition(String topic, int index) {
        admit(topic, index);
        return cluster().partition(topic, index);
    }

    /** A partition of a topic that the request names by id, or else by name. */
    Partition partition(TopicData<?> topic, boolean byId, int index) {
        return partition(byId ? cluster().topics().get(topic.topicId()).name() : topic.name(), index);
    }

    /** Gives names to the topics that a request names by id. One whose id is unknown keeps its empty name. */
    <P extends Struct> List<TopicData<P>> named(List<TopicData<P>> topics) {
        return topics.stream()
                .map(data -> {
                    Topic known = cluster().topics().find(data.topicId());
                    return known == null ? data : new TopicData<>(known.name(), data.topicId(), data.partitions());
                })
                .toList();
    }

    /** A partition that this node leads, at the epoch that the client believes current; -1 for any. */
    Partition ledPartition(String topic, int index, int believedEpoch) {
        Partition partition = partition(topic, index);
        checkEpoch(partition, believedEpoch);
        if (!partition.isLedBy(node)) throw new Refusal(NOT_LEADER_OR_FOLLOWER);
        return partition;
    }

    /** The groups, if this node coordinates the one named. */
    Groups groupCoordinator(String groupId) {
        services.coordinators().check(node, groupId);
        return services.groups();
    }

    /** Refuses a commit for whose offsets there is no room. */
    <P extends Struct> void reserveOffsets(List<TopicData<P>> topics, Function<P, @Nullable String> metadata) {
        cluster()
                .coordinatorMemory()
                .reserve(topics.stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .mapToLong(part -> Offsets.sizeOf(metadata.apply(part)))
                        .sum());
    }

    /** The transaction coordinator, if this node is the one for the id. */
    TransactionCoordinator transactionCoordinator(String transactionalId) {
        if (transactionalId.isEmpty()) throw new Refusal(INVALID_REQUEST);
        services.coordinators().check(node, transactionalId);
        return services.transactions();
    }

    /** Requests older than {@code firstVersionToKnow} get INVALID_PRODUCER_EPOCH for PRODUCER_FENCED. */
    ErrorCode fencingAsKnownSince(int firstVersionToKnow, ErrorCode error) {
        return error == PRODUCER_FENCED && version() < firstVersionToKnow ? INVALID_PRODUCER_EPOCH : error;
    }

    static void checkEpoch(Partition partition, int believedEpoch) {
        if (believedEpoch < 0 || believedEpoch == partition.leaderEpoch()) return;
        throw new Refusal(believedEpoch < partition.leaderEpoch() ? FENCED_LEADER_EPOCH : UNKNOWN_LEADER_EPOCH);
    }
}
