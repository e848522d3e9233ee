package io.sluice.cli.internal.check;

import io.sluice.broker.internal.message.admin.DescribeConfigsRequest;
import io.sluice.broker.internal.message.admin.DescribeConfigsResponse;
import io.sluice.cli.internal.common.Units;
import io.sluice.producer.internal.config.Printable;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.UnsupportedVersionFailure;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds out whether a topic exists, may be written, and has leaders and enough replicas. It only reads. */
final class TopicCheck {
    /** The place of WRITE among Kafka's ACL operations. */
    private static final int WRITE_BIT = 1 << 4;

    private static final int PARTITIONS_NAMED = 10;
    private static final int MAX_NAME_CHARACTERS = 249;

    private final BlockingConnections connections;
    private final BrokerConnection connection;
    private final Settings settings;
    private final Report report;
    private final String name;

    TopicCheck(
            BlockingConnections connections,
            BrokerConnection connection,
            Settings settings,
            Report report,
            String name) {
        this.connections = connections;
        this.connection = connection;
        this.settings = settings;
        this.report = report;
        this.name = name;
    }

    /** Returns null if there is nothing to compare the producer's settings with. */
    @Nullable
    TopicFacts run() {
        if (name.length() > MAX_NAME_CHARACTERS || !name.matches("[a-zA-Z0-9._-]+") || name.matches("\\.\\.?")) {
            report.fail(
                    "topic",
                    "'" + Printable.of(name) + "' is not a legal name",
                    "use 1 to " + MAX_NAME_CHARACTERS + " of a-z, A-Z, 0-9, '.', '_' and '-'");
            return null;
        }
        short version = ClusterCheck.metadataVersion(connection);
        MetadataRequest request = new MetadataRequest(
                MetadataRequest.forTopics(List.of(name), false).topics(), false, false, version >= 8);
        MetadataResponse.Topic topic =
                connections.ask(connection, request, version).topics().get(0);
        if (!isWritable(topic) || !hasLeaders(topic.partitions())) return null;
        Map<String, String> configs = readConfigs();
        int replicas = topic.partitions().stream()
                .mapToInt(partition -> partition.replicaNodes().size())
                .min()
                .orElse(0);
        // Metadata 12 came with Kafka 3.1.
        TopicFacts facts = new TopicFacts(name, replicas, configs, connection.version(ApiKey.PRODUCE), version >= 12);
        checkInSync(topic.partitions(), facts);
        return report.hasFailed() || configs.isEmpty() ? null : facts;
    }

    private boolean isWritable(MetadataResponse.Topic topic) {
        int allowed = topic.topicAuthorizedOperations();
        if (topic.errorCode() == ErrorCode.UNKNOWN_TOPIC_OR_PARTITION) {
            report.fail(
                    "topic",
                    name + " does not exist",
                    "check its spelling, or create it. A producer creates it only if the brokers have auto.create.topics.enable=true");
        } else if (topic.errorCode() == ErrorCode.TOPIC_AUTHORIZATION_FAILED) {
            report.fail("topic", "this user may not use " + name, "grant the user Write on the topic");
        } else if (topic.errorCode() != ErrorCode.NONE) {
            report.fail(
                    "topic",
                    "the broker answers " + topic.errorCode() + " for " + name,
                    "try again if the topic is new; else look in the broker's log");
        } else if (allowed != MetadataResponse.OPERATIONS_OMITTED && (allowed & WRITE_BIT) == 0) {
            report.fail(
                    "topic",
                    "this user may see " + name + ", but not write to it",
                    "grant the user Write on the topic");
        } else {
            report.pass("topic", name + " has " + Units.count(topic.partitions().size(), "partition"));
        }
        return !report.hasFailed();
    }

    private boolean hasLeaders(List<MetadataResponse.Partition> partitions) {
        String leaderless = those(partitions, partition -> partition.leaderId() < 0);
        if (leaderless == null) {
            report.pass("leaders", "every partition has one");
        } else {
            report.fail("leaders", "no leader for " + leaderless, "start the brokers that hold the replicas");
        }
        return leaderless == null;
    }

    private void checkInSync(List<MetadataResponse.Partition> partitions, TopicFacts facts) {
        int least = Math.min(facts.minInSync(), facts.replicas());
        String tooFew = those(partitions, partition -> partition.isrNodes().size() < least);
        String behind = those(
                partitions,
                partition ->
                        partition.isrNodes().size() < partition.replicaNodes().size());
        String cure = "start the missing brokers, or find out why they lag";
        if (tooFew != null && settings.acks() == -1) {
            report.fail(
                    "ISR",
                    "fewer than min.insync.replicas=" + least + " replicas are in sync for " + tooFew
                            + ", so acks=all is refused",
                    cure);
        } else if (behind != null) {
            report.warn("ISR", "a replica is out of sync for " + behind, cure);
        } else {
            report.pass("ISR", "every replica is in sync");
        }
    }

    /** Names the partitions that match, or returns null if none does. */
    private static @Nullable String those(
            List<MetadataResponse.Partition> partitions, Predicate<MetadataResponse.Partition> test) {
        List<Integer> found = partitions.stream()
                .filter(test)
                .map(MetadataResponse.Partition::partitionIndex)
                .sorted()
                .toList();
        if (found.isEmpty()) return null;
        return (found.size() == 1 ? "partition " : "partitions ")
                + found.stream().limit(PARTITIONS_NAMED).map(String::valueOf).collect(Collectors.joining(", "))
                + (found.size() > PARTITIONS_NAMED ? " and " + (found.size() - PARTITIONS_NAMED) + " more" : "");
    }

    private Map<String, String> readConfigs() {
        var request = new DescribeConfigsRequest(
                List.of(new DescribeConfigsRequest.Resource(DescribeConfigsRequest.TOPIC, name, null)), false, false);
        String obstacle;
        try {
            var result = connections
                    .ask(connection, request, connection.version(ApiKey.DESCRIBE_CONFIGS))
                    .results()
                    .get(0);
            if (result.errorCode() == ErrorCode.NONE) {
                Map<String, String> configs = new HashMap<>();
                for (DescribeConfigsResponse.Config config : result.configs()) {
                    if (config.value() != null) configs.put(config.name(), config.value());
                }
                return configs;
            }
            obstacle = result.errorCode().name();
        } catch (UnsupportedVersionFailure unsupported) {
            obstacle = "the broker does not offer them";
        }
        report.warn(
                "settings",
                "the topic's settings cannot be read (" + obstacle + "), so they were not compared",
                "run this as a user with DescribeConfigs on the topic");
        return Map.of();
    }
}
