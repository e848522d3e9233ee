package io.sluice.producer.internal.metadata;

import io.sluice.producer.Node;
import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.message.BrokerEndpoint;
import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the producer knows of the cluster. It applies the answers that {@link MetadataUpdater} fetches, and tells the Sender
 * what changed. Sender thread only, but for {@link #summary}.
 */
public final class Metadata {
    private static final Logger LOG = LoggerFactory.getLogger(Metadata.class);

    /** What the Sender does about metadata. */
    public interface Listener {
        /** These routes should be in force. It is called even if they are unchanged, since unassigned records may wait for the answer. */
        void onRoutes(TopicMetadata topic, Routes routes, long nowNanos);

        /** The answer for the topic was its {@link TopicMetadata#lastError}, which waiting cannot mend if it is final. */
        void onTopicError(TopicMetadata topic, BrokerError error, boolean isFinal, long nowNanos);

        void onBrokersChanged(long nowNanos);

        /** Another cluster now answers at the bootstrap address. */
        void onClusterReplaced();

        /**
         * The topic has gone unused for {@code metadata.max.idle.ms}. Returns false if it is still needed, and otherwise
         * lets go of it: this object is never updated again.
         */
        boolean forget(TopicMetadata topic);

        /** Whether any record is waiting, so that the cluster is worth dialling again and again. */
        boolean hasRecords();
    }

    /** What other threads may know. A new one is published after any change to brokers or routes. */
    public record Summary(@Nullable String clusterId, List<Node> nodes, int controllerId) {}

    private final Brokers brokers;
    private final ProducerMetrics metrics;
    private final boolean allowsAutoCreation;
    private final long sweepIntervalNanos;
    private final Map<String, TopicMetadata> topics = new HashMap<>();
    private final ActiveTopics active;
    private final RoutePlanner planner;
    private final MetadataWaiters waiters;
    private final MetadataUpdater updater;
    private Listener listener;
    private long nextSweepNanos = Long.MAX_VALUE;
    private volatile Summary summary = new Summary(null, List.of(), -1);

    @SuppressWarnings("NullAway.Init") // the listener comes through listen
    public Metadata(Settings settings, Brokers brokers, ProducerMetrics metrics, RandomGenerator random) {
        long maxIdleNanos = settings.nanos(ConnectionSettings.METADATA_MAX_IDLE_MS);
        this.brokers = brokers;
        this.metrics = metrics;
        this.allowsAutoCreation = settings.get(ConnectionSettings.ALLOW_AUTO_CREATE_TOPICS);
        this.sweepIntervalNanos = maxIdleNanos;
        this.active = new ActiveTopics(maxIdleNanos);
        this.planner = new RoutePlanner(settings, random);
        this.waiters = new MetadataWaiters(settings.nanos(BatchSettings.MAX_BLOCK_MS));
        this.updater = new MetadataUpdater(settings, brokers, Backoff.ofRetries(settings, random), this);
    }

    /** Called once, before anything else. The listener needs this object, so it cannot come in the constructor. */
    public void listen(Listener newListener) {
        listener = newListener;
    }

    public Summary summary() {
        return summary;
    }

    /** Any thread may ask. */
    public Reachability reachability() {
        return brokers.reachability();
    }

    /** When metadata last arrived. Any thread may ask. */
    public long refreshedNanos() {
        return updater.answeredNanos();
    }

    /** The error in the latest metadata for a whole topic, if it had one. */
    public @Nullable BrokerError lastErrorOf(String topic) {
        TopicMetadata known = topics.get(topic);
        return known == null ? null : known.lastError();
    }

    public TopicMetadata getOrAddTopic(TopicQueues queues) {
        TopicMetadata topic = topics.get(queues.name());
        if (topic == null) {
            topic = new TopicMetadata(queues);
            topics.put(queues.name(), topic);
        }
        return topic;
    }

    /** Asks for the topic's metadata: at once if it was not in use, else as soon as backoff allows. */
    public void refresh(TopicMetadata topic, long nowNanos) {
        updater.requestUpdate(topic, activate(topic, nowNanos));
    }

    /** Keeps a topic from going idle. Called per request, never per record. */
    public void touch(TopicMetadata topic, long nowNanos) {
        if (activate(topic, nowNanos)) {
            updater.requestUpdate(topic, true);
        }
        active.touch(topic, nowNanos);
    }

    /** Completes the future with the brokers once the topic has the partition or, with no topic, once the cluster answers. */
    public void addWaiter(
            @Nullable TopicQueues queues, int partition, CompletableFuture<List<Node>> answer, long nowNanos) {
        if (queues != null && queues.hasPartition(partition)) {
            answer.complete(brokers.nodes());
            return;
        }
        TopicMetadata topic = queues == null ? null : getOrAddTopic(queues);
        waiters.add(topic, partition, updater.requestsSent(), answer, nowNanos);
        if (topic == null) {
            updater.requestBrokers();
        } else {
            refresh(topic, nowNanos);
            active.touch(topic, nowNanos);
            if (topic.lastError() != null) {
                // Apache's client asks about all its topics here. If another has been deleted or forbidden meanwhile,
                // its next send therefore fails before it returns, and so must the adapter's.
                active.all().forEach(other -> updater.requestUpdate(other, false));
            }
        }
    }

    public void failWaiters(SluiceException cause) {
        waiters.failAll(cause);
    }

    /** A broker that hangs up may have lost its partitions: with {@code acks=0} it has no other way to say so. */
    public void onConnectionFailed(boolean wasInUse) {
        updater.onConnectionFailed();
        if (wasInUse) {
            active.all().forEach(topic -> updater.requestUpdate(topic, false));
        }
    }

    /** Notes brokers that a Produce response named. */
    public void learn(List<BrokerEndpoint> endpoints, long nowNanos) {
        boolean changed = false;
        for (Node node : nodesOf(endpoints)) {
            changed |= brokers.learn(node);
        }
        if (changed) {
            listener.onBrokersChanged(nowNanos);
        }
    }

    public void advance(long nowNanos) {
        waiters.expire(nowNanos, brokers);
        if (brokers.takeWrongBrokerSignal()) {
            updater.requestBrokersInTurn();
            listener.onBrokersChanged(nowNanos); // if the cluster has been replaced, its brokers are forgotten
        }
        for (TopicMetadata topic : planner.releaseHolds(nowNanos)) {
            refresh(topic, nowNanos);
            if (topic.queues().routes() != null) {
                listener.onRoutes(topic, planner.routesFor(topic), nowNanos);
                publish(summary.clusterId(), summary.controllerId());
            }
        }
        if (nowNanos >= nextSweepNanos) {
            forgetIdleTopics(nowNanos);
        }
        updater.advance(nowNanos);
    }

    public long nextDeadlineNanos() {
        return Math.min(
                Math.min(waiters.nextDeadlineNanos(), planner.nextDeadlineNanos()),
                Math.min(nextSweepNanos, updater.nextDeadlineNanos()));
    }

    Iterable<TopicMetadata> activeTopics() {
        return active.all();
    }

    boolean isAwaited() {
        return !waiters.isEmpty() || listener.hasRecords();
    }

    void rebootstrap(String reason, long nowNanos) {
        if (brokers.rebootstrap(reason, nowNanos)) {
            LOG.info("Returning to the bootstrap addresses, because {}", reason);
            active.all().forEach(topic -> updater.requestUpdate(topic, false));
            listener.onBrokersChanged(nowNanos);
        }
    }

    /** Applies an answer, and returns whether it changed anything. */
    boolean apply(MetadataResponse response, Broker from, long requestNumber, long nowNanos) {
        noteCluster(response.clusterId(), from);
        boolean brokersChanged = brokers.replaceNodes(nodesOf(response.brokers()));
        boolean changed = brokersChanged;
        for (MetadataResponse.Topic answer : response.topics()) {
            TopicMetadata topic = topics.get(answer.name());
            changed |= topic != null && apply(topic, answer, from, nowNanos);
        }
        if (changed || !Objects.equals(response.clusterId(), summary.clusterId())) {
            publish(response.clusterId(), response.controllerId());
        }
        if (brokersChanged) {
            listener.onBrokersChanged(nowNanos);
        }
        waiters.answer(requestNumber, brokers);
        return changed;
    }

    /** Asks again for what is still awaited, and for missing leaders, whose partitions get no keyless records. */
    void requestAgainIfNeeded(List<TopicMetadata> asked) {
        for (TopicMetadata topic : asked) {
            if (topic.queues().unassigned().needsMetadata()
                    || waiters.anyFor(topic)
                    || (topic.lacksLeader() && active.all().contains(topic))) {
                updater.requestUpdate(topic, false);
            }
        }
        if (waiters.anyFor(null)) {
            updater.requestBrokers();
        }
    }

    private boolean apply(TopicMetadata topic, MetadataResponse.Topic answer, Broker from, long nowNanos) {
        if (answer.errorCode() != ErrorCode.NONE || answer.partitions().isEmpty()) {
            ErrorCode code = answer.errorCode() == ErrorCode.NONE ? ErrorCode.LEADER_NOT_AVAILABLE : answer.errorCode();
            BrokerError error = code == ErrorCode.UNKNOWN_TOPIC_OR_PARTITION && !allowsAutoCreation
                    ? BrokerError.topicNotCreated(from)
                    : new BrokerError(from, code, null);
            boolean isFinal = code == ErrorCode.INVALID_TOPIC_EXCEPTION || code == ErrorCode.TOPIC_AUTHORIZATION_FAILED;
            BrokerError before = topic.lastError();
            if (before == null || before.code() != code) {
                // A topic that has just been created has no leaders for a moment, which is no cause for alarm.
                if (code == ErrorCode.LEADER_NOT_AVAILABLE) {
                    LOG.info("No metadata for topic {} yet: {}", topic.name(), error.getMessage());
                } else {
                    LOG.warn("No metadata for topic {}: {}", topic.name(), error.getMessage());
                }
            }
            topic.onError(error);
            topic.queues().onMissing();
            if (isFinal) {
                waiters.failFor(topic, error);
            }
            listener.onTopicError(topic, error, isFinal, nowNanos);
            return false;
        }
        int formerCount = topic.partitionCount();
        topic.update(answer, brokers);
        if (formerCount > 0 && topic.partitionCount() > formerCount) {
            planner.onGrown(topic, formerCount, nowNanos);
        }
        Routes routes = planner.routesFor(topic);
        boolean changed = !routes.equals(topic.queues().routes());
        listener.onRoutes(topic, routes, nowNanos);
        return changed;
    }

    /**
     * A connection lets another cluster's answer through only if {@link ClusterReplacement} has found ours replaced, or if
     * {@code metadata.cluster.check.enable} is off.
     */
    private void noteCluster(@Nullable String clusterId, Broker from) {
        String known = summary.clusterId();
        if (known == null || clusterId == null || known.equals(clusterId)) {
            return;
        }
        LOG.warn(
                "Cluster {} has taken the place of cluster {}, according to {}; records go there from now on",
                Printable.of(clusterId),
                Printable.of(known),
                from);
        listener.onClusterReplaced();
        active.all().forEach(topic -> updater.requestUpdate(topic, true));
    }

    private void publish(@Nullable String clusterId, int controllerId) {
        summary = new Summary(clusterId, brokers.nodes(), controllerId);
        if (clusterId != null) {
            metrics.clusterIdentified(clusterId);
        }
    }

    private boolean activate(TopicMetadata topic, long nowNanos) {
        boolean isNew = active.add(topic);
        if (nextSweepNanos == Long.MAX_VALUE) {
            nextSweepNanos = nowNanos + sweepIntervalNanos;
        }
        return isNew;
    }

    private void forgetIdleTopics(long nowNanos) {
        for (TopicMetadata topic :
                active.removeIdle(nowNanos, topic -> !waiters.anyFor(topic) && listener.forget(topic))) {
            topics.remove(topic.name());
            updater.forget(topic);
            planner.forget(topic);
            metrics.removeTopic(topic.name());
        }
        nextSweepNanos = active.all().isEmpty() ? Long.MAX_VALUE : nowNanos + sweepIntervalNanos;
    }

    private static List<Node> nodesOf(List<BrokerEndpoint> endpoints) {
        List<Node> nodes = new ArrayList<>(endpoints.size());
        for (BrokerEndpoint endpoint : endpoints) {
            nodes.add(new Node(endpoint.nodeId(), endpoint.host(), endpoint.port(), endpoint.rack()));
        }
        return nodes;
    }
}
