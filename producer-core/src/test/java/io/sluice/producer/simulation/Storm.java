package io.sluice.producer.simulation;

import static io.sluice.protocol.internal.wire.ErrorCode.CONCURRENT_TRANSACTIONS;
import static io.sluice.protocol.internal.wire.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static io.sluice.protocol.internal.wire.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static io.sluice.protocol.internal.wire.ErrorCode.KAFKA_STORAGE_ERROR;
import static io.sluice.protocol.internal.wire.ErrorCode.LEADER_NOT_AVAILABLE;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_COORDINATOR;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_ENOUGH_REPLICAS;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static io.sluice.protocol.internal.wire.ErrorCode.REQUEST_TIMED_OUT;
import static io.sluice.protocol.internal.wire.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_SERVER_ERROR;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Node;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.core.ClusterCore;
import io.sluice.broker.internal.core.NodeServer;
import io.sluice.broker.internal.fault.Effect;
import io.sluice.broker.internal.fault.Rule;
import io.sluice.broker.internal.fault.Target;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Draws the faults of one run. Each begins while the application is busy, and is undone some time later. */
final class Storm {
    private static final List<ErrorCode> ERRORS_BEFORE_APPEND = List.of(
            NOT_ENOUGH_REPLICAS,
            NOT_ENOUGH_REPLICAS,
            NOT_LEADER_OR_FOLLOWER,
            LEADER_NOT_AVAILABLE,
            UNKNOWN_TOPIC_OR_PARTITION,
            KAFKA_STORAGE_ERROR,
            TOPIC_AUTHORIZATION_FAILED,
            UNKNOWN_SERVER_ERROR);
    private static final List<ErrorCode> ERRORS_AFTER_APPEND = List.of(
            REQUEST_TIMED_OUT,
            REQUEST_TIMED_OUT,
            NOT_ENOUGH_REPLICAS_AFTER_APPEND,
            LEADER_NOT_AVAILABLE,
            NOT_LEADER_OR_FOLLOWER,
            KAFKA_STORAGE_ERROR,
            UNKNOWN_SERVER_ERROR);
    private static final List<ErrorCode> COORDINATOR_ERRORS =
            List.of(CONCURRENT_TRANSACTIONS, COORDINATOR_LOAD_IN_PROGRESS, COORDINATOR_NOT_AVAILABLE, NOT_COORDINATOR);
    private static final List<ApiKey> SETUP_APIS =
            List.of(ApiKey.API_VERSIONS, ApiKey.METADATA, ApiKey.INIT_PRODUCER_ID);
    private static final List<ApiKey> COORDINATOR_APIS = List.of(
            ApiKey.END_TXN,
            ApiKey.END_TXN,
            ApiKey.END_TXN,
            ApiKey.FIND_COORDINATOR,
            ApiKey.INIT_PRODUCER_ID,
            ApiKey.ADD_PARTITIONS_TO_TXN,
            ApiKey.ADD_OFFSETS_TO_TXN,
            ApiKey.TXN_OFFSET_COMMIT);

    final BatchFaults batchFaults;

    private final World world;
    private final Dice dice;
    private final Scenario scenario;
    private final ClusterCore brokers;
    private final BrokerLogs logs;
    private int unhealed;
    private long busyUntilNanos;

    Storm(World world) {
        this.world = world;
        this.dice = world.dice;
        this.scenario = world.scenario;
        this.brokers = world.brokers;
        this.logs = world.logs;
        this.batchFaults = new BatchFaults(world);
    }

    /** Starts a storm now. */
    void schedule() {
        busyUntilNanos = world.nanoTime() + scenario.busyNanos;
        if (!scenario.isStormy()) return;
        List<Runnable> kinds = kinds();
        // Leaving out half the kinds lets the others meet each other, and themselves, more often.
        List<Runnable> chosen = new ArrayList<>(List.of(dice.oneOf(kinds)));
        for (Runnable kind : kinds) {
            if (dice.percent(50)) chosen.add(kind);
        }
        if (scenario.shortOfMemory) {
            for (int shortages = dice.oneOf(1, 1, 2, 3); shortages > 0; shortages--) {
                later(dice.nanosUpTo(scenario.busyNanos), world.heap::runOutSoon);
            }
            later(scenario.busyNanos + 200 * Dice.MILLISECOND, world.heap::refill);
        }
        if (dice.percent(10)) later(0, () -> world.shortages.begin(lasting())); // before any thread has started
        if (dice.percent(40)) batchFaults.armRestart();
        if (scenario.bulky) {
            if (dice.percent(50)) batchFaults.armOversize(); // the first batch meets a broker with no state
            for (int faults = dice.between(1, 3); faults > 0; faults--) {
                later(dice.nanosUpTo(scenario.busyNanos), batchFaults::armOversize);
            }
        }
        for (int faults = dice.between(scenario.bulky ? 0 : 3, 14); faults > 0; faults--) {
            later(dice.nanosUpTo(scenario.busyNanos), dice.oneOf(chosen));
        }
    }

    /** Whether faults may still begin. */
    boolean isRising() {
        return world.nanoTime() < busyUntilNanos;
    }

    boolean isOver() {
        return unhealed == 0 && !isRising();
    }

    private List<Runnable> kinds() {
        List<Runnable> kinds = new ArrayList<>();
        for (int weight = 0; weight < 3; weight++) {
            kinds.add(() -> arm(produceTarget(), new Effect.Fail(dice.oneOf(ERRORS_BEFORE_APPEND), false)));
            kinds.add(() -> arm(produceTarget(), new Effect.Fail(dice.oneOf(ERRORS_AFTER_APPEND), true)));
            kinds.add(() -> arm(Target.of(ApiKey.PRODUCE), requestFault()));
        }
        kinds.add(() -> arm(Target.of(dice.oneOf(SETUP_APIS)), requestFault()));
        kinds.add(() -> toNode("fault: node stopped", NodeServer::stop, NodeServer::start));
        kinds.add(() -> toNode("fault: node frozen", NodeServer::freeze, NodeServer::thaw));
        kinds.add(() -> toNode("fault: follower held", n -> n.holdReplication(true), n -> n.holdReplication(false)));
        kinds.add(() -> toNode("fault: stale metadata", n -> n.freezeMetadata(true), n -> n.freezeMetadata(false)));
        kinds.add(() -> toNode("fault: node moved", n -> moveTo(n, 100), n -> moveTo(n, 0)));
        kinds.add(() -> toNode("fault: address reused", world.reusedAddresses::begin, world.reusedAddresses::end));
        kinds.add(() -> world.shortages.begin(lasting()));
        kinds.add(() -> toPartition(this::moveLeader));
        kinds.add(() -> toPartition(this::moveLeader));
        kinds.add(this::failWithAnyRetriableError);
        kinds.add(this::failWithAnyRetriableError);
        kinds.add(batchFaults::armDuplicate);
        kinds.add(batchFaults::armOversize);

        if (dice.percent(30)) kinds.add(this::dropMetadataRequests);
        kinds.add(() -> toPartition(this::holdFollower));
        kinds.add(this::jumpClockOrAddPartition);
        kinds.add(this::spoilSomeAnswers);
        kinds.add(this::spoilSomeAnswers);
        if (scenario.transactional) {
            for (int weight = 0; weight < 3; weight++) {
                kinds.add(() -> arm(Target.of(dice.oneOf(COORDINATOR_APIS)), requestFault()));
                kinds.add(() -> arm(Target.of(dice.oneOf(COORDINATOR_APIS)), requestFault()));
                kinds.add(this::coordinatorFault);
            }
        } else if (dice.percent(30)) {
            kinds.add(() -> toPartition(this::recreateTopic));
            kinds.add(() -> toPartition(this::forgetProducers));
        }
        return kinds;
    }

    private Target produceTarget() {
        Scenario.Topic topic = dice.oneOf(scenario.topics);
        Target all = Target.of(ApiKey.PRODUCE);
        return dice.percent(50) ? all : all.forPartition(topic.name(), dice.between(0, topic.partitions() - 1));
    }

    private void failWithAnyRetriableError() {
        ErrorCode error = dice.oneOf(BrokerErrors.RETRIABLE);
        // Up to Produce 7 this code also stands for INVALID_RECORD, and the producer takes it for that.
        if (error == ErrorCode.CORRUPT_MESSAGE && scenario.release == Scenario.Release.KAFKA_2_1) return;
        arm(produceTarget(), new Effect.Fail(error, BrokerErrors.mayFollowAnAppend(error) && dice.percent(50)));
    }

    /** Lost connections make the producer want metadata, and every request for it loses another. */
    private void dropMetadataRequests() {
        world.note("fault: every Metadata request disconnected");
        Rule rule = brokers.faults().arm(Target.of(ApiKey.METADATA), new Effect.Disconnect(false), Rule.UNTIL_CLEARED);
        brokers.nodes().forEach(NodeServer::dropConnections);
        healAfter(
                dice.between(300, 900) * Dice.MILLISECOND,
                () -> brokers.faults().clear(rule));
    }

    /** Some answers are spoilt and those between them are not, so one batch can lag while later ones succeed. */
    private void spoilSomeAnswers() {
        long spacingNanos = dice.between(2, 12) * Dice.MILLISECOND;
        for (int i = 0; i < 10; i++) {
            later(
                    i * spacingNanos + dice.nanosUpTo(spacingNanos),
                    () -> arm(Target.of(ApiKey.PRODUCE), new Effect.Fail(REQUEST_TIMED_OUT, true), 1));
        }
    }

    private Effect requestFault() {
        Duration time = Duration.ofNanos(lasting());
        return switch (dice.between(0, 8)) {
            case 0, 1 -> new Effect.Disconnect(dice.percent(70));
            case 2 -> new Effect.GoSilent(dice.percent(70));
            case 3 -> new Effect.Delay(time, dice.percent(50));
            case 4 -> new Effect.Hold(dice.percent(50));
            case 5, 6 -> new Effect.ApplyLate(time);
            case 7 -> dice.percent(50) ? new Effect.CutRequest() : new Effect.CutResponse();
            default -> new Effect.Throttle(time);
        };
    }

    private void arm(Target target, Effect effect) {
        arm(target, effect, dice.oneOf(1, 1, 1, 2, 3, 8));
    }

    private void arm(Target target, Effect effect, int strikes) {
        Rule rule = brokers.faults().arm(target, effect, strikes);
        world.trace(() -> "armed " + effect + " for " + target);
        long armedNanos = world.nanoTime();
        later(scenario.requestTimeoutNanos() + lasting(), () -> {
            brokers.faults().clear(rule);
            if (rule.hits() > 0) {
                world.faultTimes.add(
                        armedNanos, world.nanoTime() + aftermathOf(effect).toNanos());
                world.events.add("fault: " + effect.getClass().getSimpleName() + " struck");
                world.events.add("fault: struck " + target.api());
            }
        });
    }

    /** How long a fault goes on after it has struck. */
    private static Duration aftermathOf(Effect effect) {
        if (effect instanceof Effect.Delay delay) return delay.time();
        if (effect instanceof Effect.ApplyLate late) return late.time();
        return effect instanceof Effect.Throttle throttle ? throttle.time() : Duration.ZERO;
    }

    private void toNode(String event, Consumer<NodeServer> harm, Consumer<NodeServer> heal) {
        NodeServer node = dice.oneOf(brokers.nodes());
        world.note(event);
        world.trace(() -> "  to node " + node.node().id());
        harm.accept(node);
        healAfter(lasting(), () -> {
            world.trace(() -> "healed node " + node.node().id() + " of " + event);
            heal.accept(node);
        });
    }

    private void holdFollower(Partition partition) {
        Node follower = brokers.cluster().node(dice.oneOf(partition.view().replicas()));
        world.note("fault: follower held for one partition");
        partition.holdReplication(follower, true);
        healAfter(lasting(), () -> partition.holdReplication(follower, false));
    }

    private static void moveTo(NodeServer server, int portShift) {
        server.node().advertise("localhost", Scenario.FIRST_PORT + server.node().id() + portShift);
        server.dropConnections();
    }

    private void toPartition(Consumer<Partition> harm) {
        Topic topic =
                brokers.cluster().topics().find(dice.oneOf(scenario.topics).name());
        world.faultTimes.add(world.nanoTime(), world.nanoTime());
        if (topic != null) harm.accept(dice.oneOf(topic.partitions()));
    }

    private void moveLeader(Partition partition) {
        NodeServer newLeader = brokers.node(dice.oneOf(partition.view().inSync()));
        if (newLeader.node().isStopped() || partition.isLedBy(newLeader.node())) return;
        world.note("fault: leader moved");
        partition.moveLeader(newLeader.node());
    }

    private void recreateTopic(Partition partition) {
        world.note("fault: topic deleted and created again");
        logs.delete(partition.topic());
        for (Scenario.Topic topic : scenario.topics) {
            if (topic.name().equals(partition.topic().name())) healAfter(lasting(), () -> logs.create(topic));
        }
    }

    private void forgetProducers(Partition partition) {
        world.note("fault: producer state forgotten");
        logs.forgetProducers(partition);
    }

    private void jumpClockOrAddPartition() {
        if (dice.percent(50)) {
            world.note("fault: wall clock jumped");
            world.setWallClockError(dice.between(-1_000_000, 1_000_000));
        } else {
            toPartition(partition -> {
                world.note("fault: partition added");
                brokers.cluster()
                        .topics()
                        .grow(partition.topic(), partition.topic().partitions().size() + 1);
            });
        }
    }

    private void coordinatorFault() {
        Target target = Target.of(dice.oneOf(COORDINATOR_APIS));
        switch (dice.between(0, 11)) {
            case 0, 1, 2, 3 -> arm(target, new Effect.Fail(dice.oneOf(COORDINATOR_ERRORS), false));
            case 4, 5 -> arm(target, new Effect.Fail(COORDINATOR_NOT_AVAILABLE, true));
            case 6 -> toTransactionalId("fault: transaction timed out", brokers.transactions()::timeOut);
            case 7 -> toTransactionalId("fault: transactional id expired", brokers.transactions()::expire);
            default -> {
                world.note("fault: coordinator moved");
                long loadNanos = dice.skewedNanosUpTo(scenario.requestTimeoutNanos());
                world.faultTimes.add(world.nanoTime(), world.nanoTime() + loadNanos);
                brokers.coordinators().moveTo(dice.oneOf(brokers.nodes()).node(), Duration.ofNanos(loadNanos));
            }
        }
    }

    private void toTransactionalId(String event, Consumer<String> harm) {
        if (Refusal.errorOf(() -> harm.accept(Scenario.TRANSACTIONAL_ID)) == ErrorCode.NONE) world.note(event);
    }

    private long lasting() {
        return Dice.MILLISECOND + dice.skewedNanosUpTo(4 * scenario.requestTimeoutNanos());
    }

    private void healAfter(long lastingNanos, Runnable heal) {
        world.faultTimes.add(world.nanoTime(), world.nanoTime() + lastingNanos);
        later(lastingNanos, heal);
    }

    /** The storm is not over until the task has run. */
    void later(long delayNanos, Runnable task) {
        unhealed++;
        world.after(delayNanos, () -> {
            task.run();
            unhealed--;
        });
    }
}
