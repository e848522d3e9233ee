package io.sluice.producer.internal.metadata;

import io.sluice.producer.Node;
import io.sluice.producer.PartitionInfo;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.protocol.internal.message.MetadataResponse;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the producer believes about one topic, pieced together from answers that may be stale. Sender thread only. */
public final class TopicMetadata {
    private static final int NONE = -1;

    /**
     * Before Kafka 2.8 there are no topic ids, so an answer with fewer partitions may come from a stale broker or describe a
     * topic that was deleted and created again. We believe it only when it has come this many times in a row.
     */
    private static final int ANSWERS_TO_CONFIRM_SHRINKING = 3;

    /** When it will count as idle, unless it is used again. */
    long idleFromNanos;

    private final TopicQueues queues;
    private UUID id = MetadataResponse.NO_TOPIC_ID;
    private int incarnation;
    private int shrunkAnswers;
    private List<PartitionInfo> partitions = List.of();
    private int[] leaderIds = {};
    private int[] leaderEpochs = {};
    private @Nullable BrokerError lastError;

    TopicMetadata(TopicQueues queues) {
        this.queues = queues;
    }

    public TopicQueues queues() {
        return queues;
    }

    public String name() {
        return queues.name();
    }

    /** All zeros until a broker has given one, which those before Kafka 2.8 never do. */
    public UUID id() {
        return id;
    }

    /** Rises each time the topic is found to have been deleted and made again. */
    public int incarnation() {
        return incarnation;
    }

    public int partitionCount() {
        return leaderIds.length;
    }

    /** The id of the partition's leader, or -1. */
    public int leaderId(int partition) {
        return partition < leaderIds.length ? leaderIds[partition] : NONE;
    }

    /** False only if the partition is known to have a single replica. */
    public boolean hasFollowers(int partition) {
        return partition >= partitions.size() || partitions.get(partition).replicas().length != 1;
    }

    /** The error in the latest metadata for the whole topic, if it had one. */
    public @Nullable BrokerError lastError() {
        return lastError;
    }

    /** Takes a leader that a broker named while refusing a batch (KIP-951), if it is newer than ours. */
    public boolean acceptHint(int partition, int leaderId, int leaderEpoch) {
        if (partition >= leaderIds.length || leaderId < 0 || leaderEpoch <= leaderEpochs[partition]) {
            return false;
        }
        leaderIds[partition] = leaderId;
        leaderEpochs[partition] = leaderEpoch;
        return true;
    }

    /** The same list for as long as nothing in it changes. */
    List<PartitionInfo> partitions() {
        return partitions;
    }

    boolean lacksLeader() {
        return lastError == null && partitions.stream().anyMatch(partition -> partition.leader() == null);
    }

    void onError(BrokerError error) {
        lastError = error;
    }

    /** Merges an answer into what is known. */
    void update(MetadataResponse.Topic answer, Brokers brokers) {
        lastError = null;
        boolean hasId = !answer.topicId().equals(MetadataResponse.NO_TOPIC_ID);
        shrunkAnswers = !hasId && answer.partitions().size() < leaderIds.length ? shrunkAnswers + 1 : 0;
        if (shrunkAnswers > 0 && shrunkAnswers < ANSWERS_TO_CONFIRM_SHRINKING) {
            return;
        }
        // Epochs start again when a topic is made again, so they can be compared only under one topic id.
        boolean sameTopic = hasId && answer.topicId().equals(id);
        if (hasId && !sameTopic && !id.equals(MetadataResponse.NO_TOPIC_ID)) {
            incarnation++;
            queues.sizing().forgetLimit();
        }
        id = answer.topicId();

        int kept = sameTopic ? leaderIds.length : 0; // a topic never shrinks, though a stale broker may say so
        int count = Math.max(kept, answer.partitions().size());
        leaderIds = grown(leaderIds, kept, count);
        leaderEpochs = grown(leaderEpochs, kept, count);
        MetadataResponse.@Nullable Partition[] fresh = new MetadataResponse.Partition[count];
        for (MetadataResponse.Partition partition : answer.partitions()) {
            int index = partition.partitionIndex();
            if (index >= 0 && index < count && partition.leaderEpoch() >= leaderEpochs[index]) {
                leaderIds[index] = partition.leaderId();
                leaderEpochs[index] = partition.leaderEpoch();
                fresh[index] = partition;
            }
        }
        List<PartitionInfo> described = describe(fresh, kept, brokers);
        if (!described.equals(partitions)) {
            partitions = described;
        }
    }

    private List<PartitionInfo> describe(MetadataResponse.@Nullable Partition[] fresh, int kept, Brokers brokers) {
        Map<List<Integer>, Node[]> shared = new HashMap<>(); // thousands of partitions have a few sets of replicas
        List<PartitionInfo> described = new ArrayList<>(fresh.length);
        for (int index = 0; index < fresh.length; index++) {
            MetadataResponse.Partition partition = fresh[index];
            Node leader = brokers.node(leaderIds[index]);
            if (partition != null) {
                described.add(new PartitionInfo(
                        name(),
                        index,
                        leader,
                        nodes(partition.replicaNodes(), shared, brokers),
                        nodes(partition.isrNodes(), shared, brokers),
                        nodes(partition.offlineReplicas(), shared, brokers)));
            } else {
                Node[] none = nodes(List.of(), shared, brokers);
                PartitionInfo old =
                        index < kept ? partitions.get(index) : new PartitionInfo(name(), index, null, none, none);
                described.add(new PartitionInfo(
                        name(), index, leader, old.replicas(), old.inSyncReplicas(), old.offlineReplicas()));
            }
        }
        return List.copyOf(described);
    }

    private static Node[] nodes(List<Integer> ids, Map<List<Integer>, Node[]> shared, Brokers brokers) {
        Node[] nodes = shared.get(ids);
        if (nodes == null) {
            nodes = new Node[ids.size()];
            for (int i = 0; i < nodes.length; i++) {
                nodes[i] = Objects.requireNonNullElse(brokers.node(ids.get(i)), new Node(ids.get(i), "", NONE));
            }
            shared.put(ids, nodes);
        }
        return nodes;
    }

    private static int[] grown(int[] values, int kept, int count) {
        int[] grown = Arrays.copyOf(values, count);
        Arrays.fill(grown, kept, count, NONE);
        return grown;
    }
}
