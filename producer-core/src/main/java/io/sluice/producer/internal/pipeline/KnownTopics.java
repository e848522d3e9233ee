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
import io.sluice.producer.internal.metadata.Reachability;
import io.sluice.producer.internal.metrics.BlockingCall;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.producer.internal.sender.BatchCompleter;
import io.sluice.producer.internal.sender.Breakdown;
import io.sluice.producer.internal.sender.SenderCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Metadata for the callers that wait for it: {@code partitionsFor}, Apache's {@code send} and a custom partitioner. */
final class KnownTopics {
    private record Snapshot(Summary summary, Cluster cluster) {}

    /** The Sender ends a wait after {@code max.block.ms}. The caller's own limit is this much later. */
    private static final long SENDER_GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Long enough to learn that every broker refuses connections. */
    private static final long REDIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private interface Lookup {
        Routes await() throws Refusal, InterruptedException;
    }

    private final long maxBlockNanos;
    private final RecordAccumulator accumulator;
    private final Metadata metadata;
    private final SenderCommands commands;
    private final QueueContext context;
    private final ProducerMetrics metrics;
    private final Set<String> askedFor = ConcurrentHashMap.newKeySet();

    private final IdlePartitions idle = new IdlePartitions();

    /** When metadata had last come, as a send gave up waiting for it. While that stays so, the outage goes on. */
    private volatile long outageAfterNanos = Long.MIN_VALUE;

    private volatile @Nullable Snapshot snapshot;

    KnownTopics(
            RecordAccumulator accumulator,
            Metadata metadata,
            SenderCommands commands,
            QueueContext context,
            ProducerMetrics metrics,
            long maxBlockNanos) {
        this.maxBlockNanos = maxBlockNanos;
        this.accumulator = accumulator;
        this.metadata = metadata;
        this.commands = commands;
        this.context = context;
        this.metrics = metrics;
    }

    List<PartitionInfo> partitionsFor(String topic) {
        try {
            return awaitRoutes(accumulator.topic(topic), Routes.ANY_PARTITION).partitions();
        } catch (Refusal illegal) {
            throw new IllegalArgumentException(
                    "No such topic can exist: " + illegal.failure().explanation(), illegal);
        } catch (InterruptedException interrupted) {
            throw new InterruptException("Interrupted while waiting for metadata", interrupted);
        }
    }

    /**
     * Waits up to {@code max.block.ms} for a topic and its partition or, if those are known, for a lost cluster. A callback must not wait, so
     * there this returns at once, and the record waits in the buffer.
     */
    void awaitPartition(TopicQueues topic, int partition) throws Refusal {
        if (context.callbacks().isInsideCallback()) {
            return;
        }
        if (topic.hasPartition(partition)) {
            asRefusal(() -> awaitCluster(topic));
        } else {
            var unused = awaitRoutesForRecord(topic, partition);
        }
    }

    boolean mayHaveLostCluster() {
        return switch (metadata.reachability()) {
            case FINE -> false;
            case IN_DOUBT -> outageAfterNanos != metadata.refreshedNanos();
            case LOST -> true;
        };
    }

    /** The cluster as a partitioner sees it, or null if it lacks this topic. The same object until metadata changes. */
    @Nullable
    Cluster clusterWith(TopicQueues topic) {
        Summary summary = metadata.summary(); // read first, so that it is no newer than the routes cached under it
        Routes routes = topic.routes();
        return routes == null ? null : cluster(summary, topic.name(), routes.openPartitions());
    }

    /**
     * The same, for a topic that has no routes now. It may have grown while it was idle, so its former partitions are used
     * only when new ones cannot be had. Once a send has waited for those in vain, later ones do not wait again.
     *
     * @return null only for {@link RecordAccumulator#REPORT_IF_FULL}
     */
    @Nullable
    Cluster awaitClusterWith(TopicQueues topic, long maxWaitNanos) throws Refusal {
        IdlePartitions.Former former = idle.of(topic.name());
        List<PartitionInfo> partitions = former == null ? null : former.partitions;
        boolean hasWaited = former != null && (former.awaitedInVain || outageAfterNanos == metadata.refreshedNanos());
        if (maxWaitNanos > 0 && !hasWaited && !context.callbacks().isInsideCallback()) {
            long refreshedNanos = metadata.refreshedNanos();
            try {
                partitions = awaitRoutesForRecord(topic, Routes.ANY_PARTITION).openPartitions();
            } catch (Refusal refusal) {
                if (former == null || refusal.failure().reason() != Reason.TIMED_OUT) {
                    throw refusal;
                }
                former.awaitedInVain = true;
                outageAfterNanos = refreshedNanos;
            }
        } else {
            fetch(topic, Routes.ANY_PARTITION);
        }
        if (partitions == null && maxWaitNanos != RecordAccumulator.REPORT_IF_FULL) {
            throw new Refusal(
                    Reason.UNKNOWN_PARTITION,
                    "partitioner.class needs the topic's metadata, which this call may not wait for; call partitionsFor first");
        }
        return partitions == null ? null : cluster(metadata.summary(), topic.name(), partitions);
    }

    /** The same, with routes that have just come. */
    Cluster clusterWith(String topic, Routes routes) {
        return cluster(metadata.summary(), topic, routes.openPartitions());
    }

    /** From now on, topics that go idle leave their partitions behind. Only a custom partitioner needs them. */
    void keepIdlePartitions() {
        accumulator.onRetiring(this::onIdle);
    }

    /** A topic that is known to be deleted leaves nothing. Sender thread only. */
    private void onIdle(TopicQueues topic) {
        Routes routes = topic.routes();
        if (routes != null && topic.hasPartition(Routes.ANY_PARTITION)) {
            idle.keep(topic.name(), routes.openPartitions());
        } else if (routes != null) {
            idle.forget(topic.name());
        }
        snapshot = null;
    }

    private Routes awaitRoutesForRecord(TopicQueues topic, int partition) throws Refusal {
        return asRefusal(() -> awaitRoutes(topic, partition));
    }

    /** Turns each exception of a wait into the record's failure. */
    private Routes asRefusal(Lookup lookup) throws Refusal {
        try {
            return lookup.await();
        } catch (InterruptedException interrupted) {
            throw Refusal.interrupted("the topic's metadata");
        } catch (TimeoutException late) {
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
     * Returns a topic's routes, waiting if need be until they have the partition.
     *
     * @throws TimeoutException after {@code max.block.ms}
     * @throws SluiceException if the cluster refuses us or the topic
     */
    private Routes awaitRoutes(TopicQueues first, int partition) throws Refusal, InterruptedException {
        TopicQueues topic = first;
        while (!topic.hasPartition(partition)) {
            context.callbacks().forbidInsideCallback("partitionsFor() of a topic that is not known yet");
            if (maxBlockNanos == 0) {
                fetch(topic, partition); // a logging appender sets 0 so as never to depend on another thread
                throw timedOut(topic);
            }
            long startNanos = context.clock().nanoTime();
            try {
                // An appender that sends the Sender's own log lines waits here on the Sender, which cannot answer.
                commands.awaitMetadata(topic, partition).get(maxBlockNanos + SENDER_GRACE_NANOS, TimeUnit.NANOSECONDS);
            } catch (java.util.concurrent.TimeoutException unanswered) {
                throw timedOut(topic);
            } catch (ExecutionException failed) {
                throw (SluiceException) Objects.requireNonNull(failed.getCause());
            } finally {
                metrics.timeSpent(BlockingCall.METADATA_WAIT, context.clock().nanoTime() - startNanos);
            }
            if (topic.isRetired()) {
                topic = accumulator.topic(topic.name());
            }
        }
        return Objects.requireNonNull(topic.routes());
    }

    /**
     * Waits for a cluster whose connections have all broken. A quiet producer does not dial again by itself, so the first
     * send finds out whether the brokers are there. Until all have refused, it waits briefly, once, and lets the record
     * into the buffer, as Apache's does while it is still connecting.
     */
    private Routes awaitCluster(TopicQueues topic) throws InterruptedException {
        long startNanos = context.clock().nanoTime();
        long refreshedNanos = metadata.refreshedNanos();
        CompletableFuture<?> answer = commands.awaitMetadata(null, Routes.ANY_PARTITION);
        try {
            if (!isAnswered(answer, Math.min(maxBlockNanos, REDIAL_NANOS))) {
                outageAfterNanos = refreshedNanos;
                long leftNanos = maxBlockNanos - (context.clock().nanoTime() - startNanos);
                if (metadata.reachability() == Reachability.LOST && !isAnswered(answer, leftNanos)) {
                    throw new TimeoutException(
                            "No broker answered within " + TimeUnit.NANOSECONDS.toMillis(maxBlockNanos)
                                    + " ms (max.block.ms), so topic " + topic.name() + " cannot be reached");
                }
            }
            return Objects.requireNonNull(topic.routes());
        } finally {
            metrics.timeSpent(BlockingCall.METADATA_WAIT, context.clock().nanoTime() - startNanos);
        }
    }

    private static boolean isAnswered(CompletableFuture<?> answer, long limitNanos) throws InterruptedException {
        try {
            answer.get(limitNanos, TimeUnit.NANOSECONDS);
            return true;
        } catch (java.util.concurrent.TimeoutException late) {
            return false;
        } catch (ExecutionException failed) {
            if (failed.getCause() instanceof TimeoutException) return false;
            throw (SluiceException) Objects.requireNonNull(failed.getCause());
        }
    }

    private TimeoutException timedOut(TopicQueues topic) {
        return new TimeoutException("No metadata came for topic " + topic.name() + " within "
                + TimeUnit.NANOSECONDS.toMillis(maxBlockNanos) + " ms (max.block.ms)");
    }

    /** Asks for a topic's metadata without waiting, once however many records miss it meanwhile. */
    private void fetch(TopicQueues topic, int partition) {
        String name = topic.name();
        if (askedFor.add(name)) {
            var unused =
                    commands.awaitMetadata(topic, partition).whenComplete((nodes, failure) -> askedFor.remove(name));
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
        for (TopicQueues other : accumulator.topics()) {
            Routes known = other.routes();
            if (known != null && !other.name().equals(topic)) {
                partitions.addAll(known.openPartitions());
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
