package io.sluice.producer.internal.pipeline;

import io.sluice.producer.Cluster;
import io.sluice.producer.Node;
import io.sluice.producer.PartitionInfo;
import io.sluice.producer.SluiceException;
import io.sluice.producer.TimeoutException;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.metadata.Metadata.Summary;
import io.sluice.producer.internal.metrics.BlockingCall;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.producer.internal.sender.Sender;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Metadata for the two callers that cannot go on without it: {@code partitionsFor} and a custom partitioner. */
final class KnownTopics {
    private record Snapshot(Summary summary, Cluster cluster) {}

    private final Sender sender;
    private final ProducerMetrics metrics;
    private final Clock clock;
    private final Set<TopicQueues> askedFor = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Snapshot snapshot;

    KnownTopics(Sender sender, ProducerMetrics metrics, Clock clock) {
        this.sender = sender;
        this.metrics = metrics;
        this.clock = clock;
    }

    /**
     * Returns a topic's routes, waiting for them if need be.
     *
     * @throws TimeoutException after {@code max.block.ms}
     * @throws SluiceException if the cluster refuses us or the topic
     */
    Routes await(TopicQueues topic) throws InterruptedException {
        Routes routes = topic.routes();
        while (routes == null) {
            sender.callbacks().forbidInsideCallback("partitionsFor() of a topic that is not known yet");
            long startNanos = clock.nanoTime();
            try {
                sender.awaitMetadata(topic).get();
            } catch (ExecutionException failed) {
                throw (SluiceException) Objects.requireNonNull(failed.getCause());
            } finally {
                metrics.timeSpent(BlockingCall.METADATA_WAIT, clock.nanoTime() - startNanos);
            }
            routes = topic.routes();
        }
        return routes;
    }

    /** Asks for a topic's metadata without waiting, once however many records miss it meanwhile. */
    void fetch(TopicQueues topic) {
        if (askedFor.add(topic)) {
            CompletableFuture<List<Node>> answer = sender.awaitMetadata(topic);
            var unused = answer.whenComplete((nodes, failure) -> askedFor.remove(topic));
        }
    }

    /** The cluster as a partitioner sees it, with this topic in it. The same object until metadata changes. */
    Cluster clusterWith(TopicQueues topic, Routes routes) {
        topic.keepRoutes();
        Summary summary = sender.cluster();
        Snapshot last = snapshot;
        if (last != null && isCurrent(last, summary, topic, routes)) {
            return last.cluster();
        }
        // Read again: the caller's routes may be older than the summary that this will be cached under.

        Routes latest = Objects.requireNonNullElse(topic.routes(), routes);
        List<PartitionInfo> partitions = new ArrayList<>(latest.openPartitions());
        for (TopicQueues other : sender.accumulator().topics()) {
            Routes known = other.routes();
            if (known != null && !other.equals(topic)) {
                partitions.addAll(known.openPartitions());
            }
        }
        Node controller = summary.nodes().stream()
                .filter(node -> node.id() == summary.controllerId())
                .findAny()
                .orElse(null);
        Cluster cluster = new Cluster(summary.clusterId(), summary.nodes(), partitions, Set.of(), Set.of(), controller);
        snapshot = new Snapshot(summary, cluster);
        return cluster;
    }

    @SuppressWarnings("ReferenceEquality") // an equal summary is published when only routes have changed
    private static boolean isCurrent(Snapshot last, Summary summary, TopicQueues topic, Routes routes) {
        return last.summary() == summary
                && last.cluster().partitionsForTopic(topic.name()).size() == routes.openCount();
    }
}
