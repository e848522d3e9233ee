package io.sluice.broker.internal.cluster;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.log.TopicConfig;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.AbstractList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The cluster's topics: finding, creating, growing and deleting them. */
public final class Topics {
    /** The most partitions that the topics of one cluster may have together. */
    public static final int MAX_PARTITIONS = 50_000;

    /** Stands for the cluster's default number of partitions or replicas. */
    public static final int DEFAULT = -1;

    private static final int MAX_NAME_CHARS = 249;
    private static final Pattern LEGAL_NAME = Pattern.compile("(?!\\.{1,2}$)[a-zA-Z0-9._-]{1," + MAX_NAME_CHARS + "}");

    private final Cluster cluster;
    private final Map<String, Topic> byName = new LinkedHashMap<>();
    private final Map<UUID, Topic> byId = new HashMap<>();
    private int partitionCount;

    Topics(Cluster cluster) {
        this.cluster = cluster;
    }

    public Collection<Topic> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    public @Nullable Topic find(String name) {
        return byName.get(name);
    }

    public Topic get(String name) {
        Topic topic = byName.get(name);
        if (topic == null) {
            // A request can name one topic for each of its many partitions, so a huge name is not quoted.
            String quoted = name.length() <= MAX_NAME_CHARS ? name : "with so long a name";
            throw new Refusal(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "There is no topic " + quoted);
        }
        return topic;
    }

    public @Nullable Topic find(UUID id) {
        return byId.get(id);
    }

    public Topic get(UUID id) {
        Topic topic = byId.get(id);
        if (topic == null) throw new Refusal(ErrorCode.UNKNOWN_TOPIC_ID, "There is no topic with the id " + id);
        return topic;
    }

    public Topic create(String name, int partitions, int replicationFactor, Map<String, String> settings) {
        return create(name, place(0, partitions, replicationFactor), settings);
    }

    /**
     * Creates a topic whose partitions lie on the given nodes, the preferred leader first. The placement comes from
     * {@link #place}, or has passed {@link #checkPlacement}.
     */
    public Topic create(String name, List<List<Integer>> placement, Map<String, String> settings) {
        Topic topic = new Topic(name, cluster.newId(), checkNew(name, settings));
        byName.put(name, topic);
        byId.put(topic.id(), topic);
        grow(topic, placement);
        return topic;
    }

    /** Refuses a name or setting as {@link #create} would, and returns the configuration that the topic would have. */
    public TopicConfig checkNew(String name, Map<String, String> settings) {
        checkName(name);
        if (byName.containsKey(name)) {
            throw new Refusal(ErrorCode.TOPIC_ALREADY_EXISTS, "Topic '" + name + "' already exists.");
        }
        return cluster.options().topicDefaults.overriddenBy(settings);
    }

    public static void checkName(String name) {
        if (!LEGAL_NAME.matcher(name).matches()) {
            throw new Refusal(
                    ErrorCode.INVALID_TOPIC_EXCEPTION,
                    "A topic's name is 1 to 249 ASCII letters, digits, '.', '_' or '-', and is not '.' or '..'");
        }
    }

    /** Adds partitions until the topic has {@code total}. */
    public void grow(Topic topic, int total) {
        grow(topic, placeGrowth(topic, total));
    }

    public void grow(Topic topic, List<List<Integer>> placement) {
        for (List<Integer> ids : placement) {
            List<Node> nodes = ids.stream().map(cluster::node).toList();
            topic.partitions.add(new Partition(cluster, topic, topic.partitions.size(), nodes));
            partitionCount++;
        }
    }

    public void delete(Topic topic) {
        byName.remove(topic.name());
        byId.remove(topic.id());
        partitionCount -= topic.partitions.size();
        topic.partitions.forEach(Partition::delete);
    }

    /** Where the partitions would lie that bring a topic to {@code total}. */
    public List<List<Integer>> placeGrowth(Topic topic, int total) {
        int present = topic.partitions.size();
        if (total <= present) {
            throw new Refusal(
                    ErrorCode.INVALID_PARTITIONS,
                    "Topic %s has %d partitions already, and can only grow".formatted(topic.name(), present));
        }
        return place(present, total - present, topic.replicationFactor());
    }

    /** Spreads partitions so that a test can tell where they are: partition p prefers node p mod nodes. */
    public List<List<Integer>> place(int firstIndex, int partitions, int replicationFactor) {
        ClusterOptions options = cluster.options();
        int count = partitions == DEFAULT ? options.defaultPartitions : partitions;
        int copies = replicationFactor == DEFAULT
                ? Math.min(options.defaultReplicationFactor, options.nodes)
                : replicationFactor;
        checkRoomFor(count);
        if (copies < 1 || copies > options.nodes) {
            throw new Refusal(
                    ErrorCode.INVALID_REPLICATION_FACTOR,
                    "The replication factor is %d, but must be from 1 to the number of nodes, %d"
                            .formatted(copies, options.nodes));
        }
        // Worked out on demand, so that a request which is only validated, or is refused, costs nothing per partition.
        return new AbstractList<>() {
            @Override
            public List<Integer> get(int index) {
                return IntStream.range(0, copies)
                        .mapToObj(copy -> (firstIndex + index + copy) % options.nodes)
                        .toList();
            }

            @Override
            public int size() {
                return count;
            }
        };
    }

    public void checkPlacement(List<List<Integer>> placement, int replicationFactor) {
        checkRoomFor(placement.size());
        for (List<Integer> ids : placement) {
            if (ids.isEmpty()
                    || ids.size() != replicationFactor
                    || Set.copyOf(ids).size() != ids.size()
                    || ids.stream().anyMatch(id -> id < 0 || id >= cluster.options().nodes)) {
                throw new Refusal(
                        ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                        "Every partition needs the same number of replicas, on different nodes that exist");
            }
        }
    }

    private void checkRoomFor(int partitions) {
        if (partitions < 1 || partitions > MAX_PARTITIONS - partitionCount) {
            throw new Refusal(
                    ErrorCode.INVALID_PARTITIONS,
                    "Cannot add %d partitions: a topic needs at least 1, and the cluster holds %d of at most %d"
                            .formatted(partitions, partitionCount, MAX_PARTITIONS));
        }
    }
}
