package io.sluice.differential;

import io.sluice.broker.MiniBrokerBuilder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/** A cluster, a producer's settings, and the rounds that the producer goes through. Playing it does not change it. */
final class Story {
    final int nodes;
    final Map<String, Consumer<MiniBrokerBuilder>> clusterOptions = new LinkedHashMap<>();
    final List<ClusterChange> setup = new ArrayList<>();
    final Map<String, String> settings = new TreeMap<>();
    final List<Round> rounds = new ArrayList<>();

    /**
     * True if the cluster has transaction version 2 but lacks one of its requests. The two producers then choose different
     * protocols, of which only one outlives a transaction's timeout.
     */
    boolean splitsTransactionProtocols;

    Story(int nodes) {
        this.nodes = nodes;
    }

    Story cluster(String description, Consumer<MiniBrokerBuilder> option) {
        clusterOptions.put(description, option);
        return this;
    }

    /** Something that is done to the cluster before the producer exists. */
    Story given(ClusterChange change) {
        setup.add(change);
        return this;
    }

    Story set(String name, Object value) {
        settings.put(name, value.toString());
        return this;
    }

    Story login(String mechanism) {
        Class<?> module = mechanism.equals("PLAIN") ? PlainLoginModule.class : ScramLoginModule.class;
        return cluster("demands a login", builder -> builder.user(TestCluster.USER, TestCluster.PASSWORD))
                .set("security.protocol", "SASL_PLAINTEXT")
                .set("sasl.mechanism", mechanism)
                .set(
                        "sasl.jaas.config",
                        "%s required username=\"%s\" password=\"%s\";"
                                .formatted(module.getName(), TestCluster.USER, TestCluster.PASSWORD));
    }

    Story then(Round round) {
        rounds.add(round);
        return this;
    }

    long number(String name, long ifUnset) {
        return settings.containsKey(name) ? Long.parseLong(settings.get(name)) : ifUnset;
    }

    long longestBackoffMillis() {
        return Math.max(number("retry.backoff.max.ms", 1000), number("reconnect.backoff.max.ms", 1000));
    }

    String acks() {
        return settings.getOrDefault("acks", "all");
    }

    boolean isIdempotent() {
        return acks().equals("all") && number("retries", 1) > 0 && !"false".equals(settings.get("enable.idempotence"));
    }

    boolean isTransactional() {
        return settings.containsKey("transactional.id");
    }

    boolean logsIn() {
        return settings.containsKey("sasl.mechanism");
    }

    @Override
    public String toString() {
        List<String> lines = new ArrayList<>();
        lines.add("Cluster of " + nodes);
        clusterOptions.keySet().forEach(option -> lines.add("  " + option));
        setup.forEach(change -> lines.add("  " + change));
        lines.add("Producer");
        settings.forEach((name, value) -> lines.add("  " + name + "=" + value));
        for (int i = 0; i < rounds.size(); i++) {
            lines.add("Round " + (i + 1));
            rounds.get(i).describe().forEach(line -> lines.add("  " + line));
        }
        return String.join("\n", lines);
    }
}
