package io.sluice.differential;

import io.sluice.broker.Api;
import io.sluice.broker.BrokerNode;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Something that is done to the cluster and not undone. */
record ClusterChange(String description, Consumer<TestCluster> action) {
    static ClusterChange createTopic(String topic, int partitions) {
        return createTopic(topic, partitions, Map.of());
    }

    static ClusterChange createTopic(String topic, int partitions, Map<String, String> settings) {
        return new ClusterChange(
                "topic %s is created with %d partitions %s".formatted(topic, partitions, new TreeMap<>(settings)),
                cluster -> cluster.broker.createTopic(topic, partitions, settings));
    }

    static ClusterChange deleteTopic(String topic) {
        return new ClusterChange("topic " + topic + " is deleted", cluster -> {
            cluster.readLogs();
            cluster.broker.deleteTopic(topic);
        });
    }

    static ClusterChange growTopic(String topic, int partitions) {
        return new ClusterChange(
                "topic %s grows to %d partitions".formatted(topic, partitions),
                cluster -> cluster.broker.growTopic(topic, partitions));
    }

    static ClusterChange configureTopic(String topic, String name, Object value) {
        return new ClusterChange(
                "topic %s gets %s=%s".formatted(topic, name, value),
                cluster -> cluster.broker.configureTopic(topic, name, value.toString()));
    }

    static ClusterChange forgetProducers(String topic) {
        return new ClusterChange(
                "topic " + topic + " forgets its producers", cluster -> cluster.broker.forgetProducers(topic));
    }

    static ClusterChange expireTransactionalId(String id) {
        return new ClusterChange("the transactional id expires", cluster -> {
            cluster.readLogs(); // waits for the last transaction's markers
            cluster.broker.expireTransactionalId(id);
        });
    }

    static ClusterChange capVersion(Api api, int version) {
        return new ClusterChange(
                api + " is offered up to version " + version, cluster -> cluster.broker.capVersion(api, version));
    }

    static ClusterChange finalizeTransactionVersion(int version) {
        return new ClusterChange(
                "transaction.version is finalized at " + version,
                cluster -> cluster.broker.finalizeTransactionVersion(version));
    }

    static ClusterChange refuseLargeRequests(int bytes) {
        return new ClusterChange(
                "a Produce request over " + bytes + " B loses its connection",
                cluster -> cluster.broker.onEvery(Api.PRODUCE).largerThan(bytes).disconnect());
    }

    static ClusterChange moveLeaders() {
        return new ClusterChange("every partition gets another leader", TestCluster::moveLeaders);
    }

    static ClusterChange moveToNewPort(int node) {
        return new ClusterChange(
                "node " + node + " moves to another port",
                cluster -> cluster.broker.node(node).moveToNewPort());
    }

    static ClusterChange dropConnections() {
        return new ClusterChange(
                "every connection is closed", cluster -> cluster.broker.nodes().forEach(BrokerNode::dropConnections));
    }

    static ClusterChange pause(int millis) {
        return new ClusterChange(millis + " ms pass", cluster -> StoryPlayer.sleep(millis));
    }

    @Override
    public String toString() {
        return description;
    }
}
