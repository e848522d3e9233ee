package io.sluice.broker;

import static java.util.Objects.requireNonNull;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.ClusterView;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.cluster.Topics;
import io.sluice.broker.internal.fault.Rule;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.group.Group;
import io.sluice.broker.internal.group.Offsets;
import io.sluice.broker.internal.net.NetworkLoop;
import io.sluice.broker.internal.security.Access;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A Kafka cluster inside this process, for tests, demos and development. It speaks the real protocol on real sockets,
 * keeps its records in memory, and can be made to fail as a real cluster does.
 *
 * <pre>{@code
 * try (MiniBroker broker = MiniBroker.start()) {
 *     broker.createTopic("orders", 12);
 *     String address = broker.bootstrapServers();
 * }
 * }</pre>
 *
 * <p>Any thread may call it. A topic, partition or node that does not exist gives an {@link IllegalArgumentException}.
 * Once it is closed, a call that reads or changes the cluster gives an {@link IllegalStateException}.
 * Nodes are numbered from 0, and partition {@code p} is first led by node {@code p % nodes}.
 */
public final class MiniBroker implements AutoCloseable {
    private final NetworkLoop loop;
    private final List<BrokerNode> nodes;

    MiniBroker(NetworkLoop loop, int nodeCount) {
        this.loop = loop;
        this.nodes = IntStream.range(0, nodeCount)
                .mapToObj(id -> new BrokerNode(loop, id))
                .toList();
    }

    /** Starts one node on a free loopback port. */
    public static MiniBroker start() {
        return builder().start();
    }

    /** Sets up a cluster with several nodes, TLS, logins or other defaults. */
    public static MiniBrokerBuilder builder() {
        return new MiniBrokerBuilder();
    }

    /** The value for a client's {@code bootstrap.servers}. */
    public String bootstrapServers() {
        return nodes.stream().map(BrokerNode::address).collect(Collectors.joining(","));
    }

    // Topics

    /** Creates a topic with the default number of replicas: three, or one per node if there are fewer. */
    public void createTopic(String name, int partitions) {
        createTopic(name, partitions, Map.of());
    }

    /** Creates a topic with settings under Kafka's names, such as {@code min.insync.replicas}. */
    public void createTopic(String name, int partitions, Map<String, String> settings) {
        create(name, partitions, Topics.DEFAULT, settings);
    }

    /** Creates a topic with this many replicas of each partition, at most one per node. */
    public void createTopic(String name, int partitions, int replicationFactor, Map<String, String> settings) {
        if (replicationFactor < 1) {
            throw new IllegalArgumentException(
                    "The replication factor is " + replicationFactor + ", but must be positive");
        }
        create(name, partitions, replicationFactor, settings);
    }

    /** Changes one of a topic's settings. */
    public void configureTopic(String name, String key, String value) {
        Checks.setting(key, value);
        loop.run(core -> {
            Topic topic = core.cluster().topics().get(name);
            Map<String, String> settings = new HashMap<>(topic.config().own());
            settings.put(key, value);
            topic.configure(topic.config().changedTo(settings));
        });
    }

    /** Adds partitions until the topic has this many. */
    public void growTopic(String name, int partitions) {
        loop.run(core -> core.cluster().topics().grow(core.cluster().topics().get(name), partitions));
    }

    /** Deletes a topic. One created later under its name has a new id, and leader epochs that start again at 0. */
    public void deleteTopic(String name) {
        loop.run(core -> core.cluster().topics().delete(core.cluster().topics().get(name)));
    }

    /** Compacts a topic now, which otherwise happens only when a segment would close. */
    public void compact(String topic) {
        loop.run(core -> {
            Topic found = core.cluster().topics().get(topic);
            if (!found.config().compacts()) {
                throw new Refusal(
                        ErrorCode.POLICY_VIOLATION, "Topic " + topic + " does not have cleanup.policy=compact");
            }
            found.partitions().forEach(Partition::compact);
        });
    }

    /** The topics' names, in the order of their creation. */
    public List<String> topics() {
        return loop.call(
                core -> core.cluster().topics().all().stream().map(Topic::name).toList());
    }

    /** How many partitions the topic has now. */
    public int partitionCount(String topic) {
        return loop.call(core -> core.cluster().topics().get(topic).partitions().size());
    }

    /** A partition's leader, replicas and offsets now. */
    public PartitionState partition(String topic, int partition) {
        return loop.call(core -> {
            Partition found = core.cluster().partition(topic, partition);
            ClusterView.PartitionView view = found.view();
            return new PartitionState(
                    view.leader(),
                    view.leaderEpoch(),
                    List.copyOf(view.replicas()),
                    List.copyOf(view.inSync()),
                    found.log().startOffset(),
                    found.lastStableOffset(),
                    found.highWatermark(),
                    found.log().endOffset());
        });
    }

    // Reading back

    /** Every record in the leader's log, including those that are not replicated yet, not committed yet, or aborted. */
    public List<StoredRecord> records(String topic, int partition) {
        return loop.call(core -> LogSnapshot.all(core.cluster().partition(topic, partition)))
                .records()
                .toList();
    }

    /** The {@linkplain #records(String, int) records} of every partition, one partition after another. */
    public List<StoredRecord> records(String topic) {
        return read(topic, LogSnapshot::all).flatMap(LogSnapshot::records).toList();
    }

    /** The records that a {@code read_committed} consumer would be given now, one partition after another. */
    public List<StoredRecord> committedRecords(String topic) {
        return read(topic, LogSnapshot::committed).flatMap(LogSnapshot::records).toList();
    }

    /** The values of {@link #records(String, int)} as UTF-8 text. */
    public List<@Nullable String> values(String topic, int partition) {
        return valuesOf(records(topic, partition));
    }

    /** The values of {@link #records(String)} as UTF-8 text. */
    public List<@Nullable String> values(String topic) {
        return valuesOf(records(topic));
    }

    /** The values of {@link #committedRecords} as UTF-8 text. */
    public List<@Nullable String> committedValues(String topic) {
        return valuesOf(committedRecords(topic));
    }

    /** Waits up to 30 seconds: see {@link #awaitRecords(String, int, Duration)}. */
    public List<StoredRecord> awaitRecords(String topic, int count) {
        return awaitRecords(topic, count, Polling.DEFAULT);
    }

    /**
     * Waits until the topic, which need not exist yet, has at least this many {@linkplain #committedRecords committed
     * records}, and returns all of them.
     *
     * @throws AssertionError if the time runs out
     */
    public List<StoredRecord> awaitRecords(String topic, int count, Duration limit) {
        requireNonNull(topic, "topic");
        Checks.within("The count", count, 0, Integer.MAX_VALUE);
        Checks.notNegative("The time limit", limit);
        Polling.await(
                limit,
                () -> topics().contains(topic)
                        ? read(topic, LogSnapshot::committed)
                                .mapToLong(LogSnapshot::count)
                                .sum()
                        : 0,
                count,
                "records in " + topic);
        return topics().contains(topic) ? committedRecords(topic) : List.of();
    }

    /**
     * Calls the listener with each record that a leader appends from now on, before the producer is answered. It runs on
     * the broker's only thread: it should be quick, and cannot call the broker. What it throws is logged.
     */
    public void onRecord(Consumer<StoredRecord> listener) {
        requireNonNull(listener, "listener");
        loop.run(core -> core.cluster().addAppendListener((partition, batch) -> {
            for (StoredRecord record : StoredRecord.allOf(partition.topic().name(), partition.index(), batch)) {
                try {
                    listener.accept(record);
                } catch (RuntimeException | AssertionError e) {
                    LoggerFactory.getLogger(MiniBroker.class).warn("A record listener failed", e);
                }
            }
        }));
    }

    /** The offset that a group has committed for a partition, if any. */
    public OptionalLong committedOffset(String group, String topic, int partition) {
        requireNonNull(group, "group");
        return loop.call(core -> {
            Partition found = core.cluster().partition(topic, partition);
            Group known = core.groups().find(group);
            Offsets.Position position = known == null ? null : known.offsets().committed(found);
            return position == null ? OptionalLong.empty() : OptionalLong.of(position.offset());
        });
    }

    /** How many requests of this API all nodes have read. */
    public long requestCount(Api api) {
        requireNonNull(api, "api");
        return loop.call(core -> core.nodes().stream()
                .mapToLong(node -> node.requestCount(api.key()))
                .sum());
    }

    // Nodes

    /** Every node, stopped or not, in the order of their ids. */
    public List<BrokerNode> nodes() {
        return nodes;
    }

    /** One node, to stop, freeze or ask. */
    public BrokerNode node(int id) {
        return nodes.get(Checks.within("The node's id", id, 0, nodes.size() - 1));
    }

    /** The node that leads a partition now; an {@link IllegalStateException} while none does. */
    public BrokerNode leader(String topic, int partition) {
        int id = partition(topic, partition).leader();
        if (id < 0) throw new IllegalStateException(topic + "-" + partition + " has no leader");
        return node(id);
    }

    /** Hands a partition to one of its in-sync replicas. What that replica has not copied yet is lost. */
    public void moveLeader(String topic, int partition, int nodeId) {
        loop.run(core -> core.cluster()
                .partition(topic, partition)
                .moveLeader(core.cluster().node(nodeId)));
    }

    /** As {@link BrokerNode#holdReplication}, but the node goes on copying its other partitions. */
    public void holdReplication(String topic, int partition, int nodeId) {
        holdReplication(topic, partition, nodeId, true);
    }

    /** Undoes {@link #holdReplication}. */
    public void resumeReplication(String topic, int partition, int nodeId) {
        holdReplication(topic, partition, nodeId, false);
    }

    /** Changes the {@linkplain MiniBrokerBuilder#produceDelay time that a Produce request takes} from now on. */
    public void setProduceDelay(Duration delay) {
        MiniBrokerBuilder.checkProduceDelay(delay);
        loop.run(core -> core.cluster().setProduceDelay(delay));
    }

    /** The node that coordinates a consumer group or a transactional id now. */
    public BrokerNode coordinator(String groupOrTransactionalId) {
        requireNonNull(groupOrTransactionalId, "groupOrTransactionalId");
        return node(
                loop.call(core -> core.coordinators().of(groupOrTransactionalId).id()));
    }

    /** Has one node coordinate all groups and transactions. For the given time it answers that it is still loading. */
    public void moveCoordinators(int nodeId, Duration loadTime) {
        Checks.notNegative("The load time", loadTime);
        loop.run(core -> core.coordinators().moveTo(core.cluster().node(nodeId), loadTime));
    }

    // Faults

    /** The next request of an API, to be given a fault. */
    public FutureRequests onNext(Api api) {
        return onNext(1, api);
    }

    /** The next few requests of an API, to be given a fault. */
    public FutureRequests onNext(int count, Api api) {
        requireNonNull(api, "api");
        return new FutureRequests(loop, Target.of(api.key()), Checks.within("The count", count, 1, Integer.MAX_VALUE));
    }

    /** Every request of an API, to be given a fault until it is cleared. */
    public FutureRequests onEvery(Api api) {
        requireNonNull(api, "api");
        return new FutureRequests(loop, Target.of(api.key()), Rule.UNTIL_CLEARED);
    }

    /** Clears every {@link Fault}. Nodes stay as they are. */
    public void clearFaults() {
        loop.run(core -> core.faults().clearAll());
    }

    /** {@linkplain BrokerNode#capVersion Caps} an API's version on every node. Do it before clients connect. */
    public void capVersion(Api api, int maxVersion) {
        nodes.forEach(node -> node.capVersion(api, maxVersion));
    }

    /**
     * Asks every client for the metrics whose names begin with these prefixes, or with {@code *} for all (KIP-714). A later
     * call replaces the subscription. Only clients that connect after the first call learn that the cluster takes metrics.
     */
    public void subscribeToMetrics(Duration interval, String... prefixes) {
        int millis = Checks.within(
                "The interval in milliseconds",
                (int) Math.min(Checks.notNegative("The interval", interval).toMillis(), Integer.MAX_VALUE),
                1,
                3_600_000);
        List<String> wanted = List.of(prefixes);
        loop.run(core -> {
            core.clientMetrics().subscribe(millis, wanted);
            core.nodes().forEach(node -> node.versions().offerTelemetry());
        });
    }

    /** What clients have pushed, oldest first. The latest 16 MiB are kept. */
    public List<PushedMetrics> pushedMetrics() {
        return loop.call(core -> core.clientMetrics().pushes()).stream()
                .map(push -> new PushedMetrics(
                        push.clientInstanceId(), push.terminating(), push.data().asReadOnlyBuffer()))
                .toList();
    }

    /** Has a topic forget its producers' epochs and sequences, as Kafka does after a day without a write from them. */
    public void forgetProducers(String topic) {
        loop.run(core -> core.cluster().topics().get(topic).partitions().forEach(Partition::forgetProducers));
    }

    /**
     * Runs the check that Kafka runs every ten minutes: the topic forgets each producer whose last batch has timestamps
     * over a day old, however lately that batch was written.
     */
    public void expireProducers(String topic) {
        loop.run(core -> core.cluster().topics().get(topic).partitions().forEach(Partition::expireProducers));
    }

    /**
     * Sets the feature {@code transaction.version} to 1 or 2 while the cluster runs. From then on nodes report that level
     * even where {@link #capVersion} has taken away the requests that it needs.
     */
    public void finalizeTransactionVersion(int version) {
        Checks.within("The transaction version", version, 1, 2);
        loop.run(core -> core.cluster().finalizeTransactionVersion(version));
    }

    /** Aborts the id's open transaction and fences its producer, as {@code transaction.timeout.ms} would. */
    public void timeOutTransaction(String transactionalId) {
        loop.run(core -> core.transactions().timeOut(transactionalId));
    }

    /**
     * Sets the epoch that the coordinator holds for a transactional id. After 32,766 comes a new producer id, which a test
     * can so reach without running that many transactions.
     */
    public void setProducerEpoch(String transactionalId, short epoch) {
        loop.run(core -> core.transactions().setEpoch(transactionalId, epoch));
    }

    /** Forgets a transactional id, as Kafka does after a week without use. */
    public void expireTransactionalId(String transactionalId) {
        loop.run(core -> core.transactions().expire(transactionalId));
    }

    // Users

    /**
     * Adds a user for PLAIN and SCRAM, or changes a password. Sessions that have begun go on.
     *
     * @throws IllegalStateException if the cluster was started without SASL
     */
    public void setPassword(String user, String password) {
        requireNonNull(user, "user");
        requireNonNull(password, "password");
        changeLogins(access -> access.setPassword(user, password));
    }

    /**
     * Accepts an OAUTHBEARER token as standing for a user. Sessions that begin with it end when it expires.
     *
     * @throws IllegalStateException if the cluster was started without SASL
     */
    public void acceptToken(String token, String user, Instant expiry) {
        requireNonNull(token, "token");
        requireNonNull(user, "user");
        requireNonNull(expiry, "expiry");
        long expiryMillis =
                TimeUnit.MILLISECONDS.convert(Duration.ofSeconds(expiry.getEpochSecond(), expiry.getNano()));
        changeLogins(access -> access.acceptToken(token, user, expiryMillis));
    }

    /**
     * Denies a user all use of a topic. The user is the SASL login's, else the client certificate's subject, such as
     * {@code CN=app}, else {@code ANONYMOUS}.
     */
    public void denyTopic(String user, String topic) {
        requireNonNull(user, "user");
        requireNonNull(topic, "topic");
        loop.run(core -> core.access().deny(user, topic));
    }

    /** Undoes {@link #denyTopic}. */
    public void allowTopic(String user, String topic) {
        requireNonNull(user, "user");
        requireNonNull(topic, "topic");
        loop.run(core -> core.access().allow(user, topic));
    }

    /** Closes every socket, ends the broker's thread, and with that loses every record. */
    @Override
    public void close() {
        loop.close();
    }

    private void create(String name, int partitions, int replicationFactor, Map<String, String> settings) {
        requireNonNull(name, "name");
        Checks.within("The number of partitions", partitions, 1, Topics.MAX_PARTITIONS);
        requireNonNull(settings, "settings").forEach(Checks::setting);
        loop.call(core -> core.cluster().topics().create(name, partitions, replicationFactor, settings));
    }

    private void holdReplication(String topic, int partition, int nodeId, boolean held) {
        loop.run(core -> core.cluster()
                .partition(topic, partition)
                .holdReplication(core.cluster().node(nodeId), held));
    }

    private void changeLogins(Consumer<Access> change) {
        if (loop.call(core -> core.access().mechanisms().isEmpty())) {
            throw new IllegalStateException(
                    "This mini-broker asks for no login; start it with the builder's sasl or user");
        }
        loop.run(core -> change.accept(core.access()));
    }

    private Stream<LogSnapshot> read(String topic, Function<Partition, LogSnapshot> pick) {
        return loop
                .call(core -> core.cluster().topics().get(topic).partitions().stream()
                        .map(pick)
                        .toList())
                .stream();
    }

    private static List<@Nullable String> valuesOf(List<StoredRecord> records) {
        List<@Nullable String> values = new ArrayList<>(records.size());
        records.forEach(record -> values.add(record.valueText()));
        return Collections.unmodifiableList(values);
    }
}
