package io.sluice.broker.internal.cluster;

import io.sluice.broker.internal.log.TopicConfig;
import java.time.Duration;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** How a cluster is set up. Fill it in, hand it to a core, and leave it alone from then on. */
public final class ClusterOptions {
    /** Nodes are numbered from 0. */
    public int nodes = 1;

    /** The rack of each node, or empty. */
    public List<String> racks = List.of();

    public boolean autoCreateTopics = true;
    public int defaultPartitions = 1;

    /** Lowered to the number of nodes. */
    public int defaultReplicationFactor = 3;

    public TopicConfig topicDefaults = TopicConfig.DEFAULTS;

    /** How long a follower takes to copy what its leader has appended. */
    public Duration replicationDelay = Duration.ZERO;

    /** How long the answer to a Produce request is held back at first. */
    public Duration produceDelay = Duration.ZERO;

    /** How many requests of one connection can wait out that delay side by side. In Kafka it is one. */
    public int pipelinedRequests = 1;

    /** How long a follower may stay behind before it leaves the in-sync set. */
    public Duration maxReplicaLag = Duration.ofSeconds(30);

    /** Kafka's feature {@code transaction.version}, 1 or 2. */
    public int transactionVersion = 2;

    /** The time between the decision to end a transaction and the writing of its markers. */
    public Duration markerDelay = Duration.ZERO;

    /** Whether Produce requests with {@code acks=0} are answered. Kafka does not answer them. */
    public boolean answerAcksZero;

    /** How long a connection may be idle before it goes silent for good, or zero for no limit. */
    public Duration silenceAfterIdle = Duration.ZERO;

    public long maxStoredBytes = 256L << 20;

    /** The most that one batch may hold once it is decompressed. */
    public int maxDecompressedBytes = 32 << 20;

    /** Decides the ids of the cluster, its topics, producers and group members. */
    public long seed;

    /** Turns the core's nanoseconds into milliseconds since 1970. */
    public LongUnaryOperator wallClock = nanos -> 1_700_000_000_000L + nanos / 1_000_000;

    public ClusterOptions copy() {
        ClusterOptions copy = new ClusterOptions();
        copy.nodes = nodes;
        copy.racks = racks;
        copy.autoCreateTopics = autoCreateTopics;
        copy.defaultPartitions = defaultPartitions;
        copy.defaultReplicationFactor = defaultReplicationFactor;
        copy.topicDefaults = topicDefaults;
        copy.replicationDelay = replicationDelay;
        copy.produceDelay = produceDelay;
        copy.pipelinedRequests = pipelinedRequests;
        copy.maxReplicaLag = maxReplicaLag;
        copy.transactionVersion = transactionVersion;
        copy.markerDelay = markerDelay;
        copy.answerAcksZero = answerAcksZero;
        copy.silenceAfterIdle = silenceAfterIdle;
        copy.maxStoredBytes = maxStoredBytes;
        copy.maxDecompressedBytes = maxDecompressedBytes;
        copy.seed = seed;
        copy.wallClock = wallClock;
        return copy;
    }
}
