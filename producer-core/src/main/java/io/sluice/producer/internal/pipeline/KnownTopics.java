package io.sluice.producer.internal.pipeline;

import io.sluice.producer.Cluster;
import io.sluice.producer.InterruptException;
import io.sluice.producer.Node;
import io.sluice.producer.PartitionInfo;
import io.sluice.producer.Reason;
import io.sluice.producer.SluiceException;
import io.sluice.producer.TimeoutException;
import io.sluice.producer.internal.accumulator.QueueContext;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.Metadata.Summary;
import io.sluice.producer.internal.metrics.BlockingCall;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.producer.internal.sender.BatchCompleter;
import io.sluice.producer.internal.sender.Breakdown;
import io.sluice.producer.internal.sender.SenderCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Metadata for the two callers that cannot go on without it: {@code partitionsFor} and a custom partitioner. */
final class KnownTopics {
    private record Snapshot(Summary summary, Cluster cluster) {}

    private final RecordAccumulator accumulator;
    private final Metadata metadata;
    private final SenderCommands commands;
    private final QueueContext context;
    private final ProducerMetrics metrics;
    private final Set<String> askedFor = ConcurrentHashMap.newKeySet();

    /** The partitions that the partitioner was last shown, which outlast a topic's going idle. */
    private final Map<String, List<PartitionInfo>> lastShown = new ConcurrentHashMap<>();

    private volatile @Nullable Snapshot snapshot;

    KnownTopics(
            RecordAccumulator accumulator,
            Metadata metadata,
            SenderCommands commands,
            QueueContext context,
            ProducerMetrics metrics) {
        this.accumulator = accumulator;
        this.metadata = metadata;
        this.commands = commands;
        this.context = context;
        this.metrics = metrics;
    }

    List<PartitionInfo> partitionsFor(String topic) {
        try {
            return awaitRoutes(topic).partitions();
        } catch (Refusal illegal) {
            throw new IllegalArgumentException(
                    "No such topic can exist: " + illegal.failure().explanation(), illegal);
        } catch (InterruptedException interrupted) {
            throw new InterruptException("Interrupted while waiting for metadata", interrupted);
        }
    }

    /** The cluster as a partitioner sees it, or null if it lacks this topic. The same object until metadata changes. */
    @Nullable
    Cluster clusterWith(String topic) throws Refusal {
        Summary summary = metadata.summary(); // read first, so that it is no newer than the routes cached under it
        Routes routes = accumulator.topic(topic).routes();
        return routes == null ? null : cluster(summary, topic, routes.openPartitions());
    }

    /**
     * The same, for a topic that has no routes now. It may have grown while it was idle, so its former partitions are used
     * only when new ones cannot be had.
     *
     * @return null only for {@link RecordAccumulator#REPORT_IF_FULL}
     */
    @Nullable
    Cluster awaitClusterWith(String topic, long maxWaitNanos) throws Refusal {
        List<PartitionInfo> partitions = lastShown.get(topic);
        if (maxWaitNanos > 0 && !context.callbacks().isInsideCallback()) {
            partitions = awaitPartitions(topic, partitions);
        } else {
            fetch(topic);
        }
        if (partitions == null && maxWaitNanos != RecordAccumulator.REPORT_IF_FULL) {
            throw new Refusal(
                    Reason.UNKNOWN_PARTITION,
                    "partitioner.class needs the topic's metadata, which this call may not wait for; call partitionsFor first");
        }
        return partitions == null ? null : cluster(metadata.summary(), topic, partitions);
    }

    /** The same, with routes that have just come. */
    Cluster clusterWith(String topic, Routes routes) {
        return cluster(metadata.summary(), topic, routes.openPartitions());
    }

    private List<PartitionInfo> awaitPartitions(String topic, @Nullable List<PartitionInfo> former) throws Refusal {
        try {
            return awaitRoutes(topic).openPartitions();
        } catch (InterruptedException interrupted) {
            throw Refusal.interrupted("the topic's metadata");
        } catch (TimeoutException late) {
            if (former != null) {
                return former;
            }
            throw new Refusal(new RecordFailure(Reason.TIMED_OUT, String.valueOf(late.getMessage()), late.getCause())
                    .withBrokerError(BrokerError.nameIn(late.getCause())));
        } catch (BrokerError refused) {
            throw new Refusal(refused.toFailure());
        } catch (ConnectionFailure unusable) {
            throw new Refusal(BatchCompleter.failureFor(unusable));
        } catch (SluiceException stopped) {
            RecordFailure terminal = context.incomplete().terminalFailure();
            throw new Refusal(terminal != null ? terminal : Breakdown.failureFor(stopped.getCause()));
        }
    }

    /**
     * Returns a topic's routes, waiting for them if need be.
     *
     * @throws TimeoutException after {@code max.block.ms}
     * @throws SluiceException if the cluster refuses us or the topic
     */
    private Routes awaitRoutes(String name) throws Refusal, InterruptedException {
        TopicQueues topic = accumulator.topic(name);
        Routes routes = topic.routes();
        while (routes == null) {
            context.callbacks().forbidInsideCallback("partitionsFor() of a topic that is not known yet");
            long startNanos = context.clock().nanoTime();
            try {
                commands.awaitMetadata(topic).get();
            } catch (ExecutionException failed) {
                throw (SluiceException) Objects.requireNonNull(failed.getCause());
            } finally {
                metrics.timeSpent(BlockingCall.METADATA_WAIT, context.clock().nanoTime() - startNanos);
            }
            routes = topic.routes();
            topic = accumulator.topic(name);
        }
        return routes;
    }

    /** Asks for a topic's metadata without waiting, once however many records miss it meanwhile. */
    private void fetch(String name) throws Refusal {
        TopicQueues topic = accumulator.topic(name);
        if (askedFor.add(name)) {
            var unused = commands.awaitMetadata(topic).whenComplete((nodes, failure) -> askedFor.remove(name));
        }
    }

    @SuppressWarnings("ReferenceEquality") // an equal summary is published when only routes have changed
    private Cluster cluster(Summary summary, String topic, List<PartitionInfo> ofTopic) {
        Snapshot last = snapshot;
        if (last != null
                && last.summary() == summary
                && last.cluster().partitionsForTopic(topic).size() == ofTopic.size()) {
            return last.cluster();
        }
        List<PartitionInfo> partitions = new ArrayList<>(ofTopic);
        lastShown.put(topic, List.copyOf(ofTopic));
        for (TopicQueues other : accumulator.topics()) {
            Routes known = other.routes();
            if (known != null && !other.name().equals(topic)) {
                partitions.addAll(known.openPartitions());
                lastShown.put(other.name(), List.copyOf(known.openPartitions()));
            }
        }
        Set<Integer> nodeIds = summary.nodes().stream().map(Node::id).collect(Collectors.toSet());
        partitions.replaceAll(partition -> withoutDepartedLeader(partition, nodeIds));
        Node controller = summary.nodes().stream()
                .filter(node -> node.id() == summary.controllerId())
                .findAny()
                .orElse(null);
        Cluster cluster = new Cluster(summary.clusterId(), summary.nodes(), partitions, Set.of(), Set.of(), controller);
        snapshot = new Snapshot(summary, cluster);
        return cluster;
    }

    /** A topic's routes can be older than the list of brokers. Apache's {@code Cluster} refuses a leader that is not listed. */
    private static PartitionInfo withoutDepartedLeader(PartitionInfo info, Set<Integer> nodeIds) {
        Node leader = info.leader();
        if (leader == null || nodeIds.contains(leader.id())) {
            return info;
        }
        return new PartitionInfo(
                info.topic(), info.partition(), null, info.replicas(), info.inSyncReplicas(), info.offlineReplicas());
    }
}
