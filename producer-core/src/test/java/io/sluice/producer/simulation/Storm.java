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

    private final World world;
    private final Dice dice;
    private final Scenario scenario;
    private final ClusterCore brokers;
    private final Logs logs;
    private int unhealed;

    Storm(World world, Logs logs) {
        this.world = world;
        this.dice = world.dice;
        this.scenario = world.scenario;
        this.brokers = world.brokers;
        this.logs = logs;
    }

    void brew() {
        if (!scenario.isStormy()) return;
        List<Runnable> kinds = kinds();
        // Leaving out half the kinds lets the others meet each other, and themselves, more often.
        List<Runnable> today = new ArrayList<>(List.of(dice.oneOf(kinds)));
        for (Runnable kind : kinds) {
            if (dice.percent(50)) today.add(kind);
        }
        for (int faults = dice.between(3, 14); faults > 0; faults--) {
            later(dice.nanosUpTo(scenario.busyNanos), dice.oneOf(today));
        }
    }

    boolean isOver() {
        return unhealed == 0 && world.nanoTime() >= scenario.busyNanos;
    }

    private List<Runnable> kinds() {
        List<Runnable> kinds = new ArrayList<>();
        for (int weight = 0; weight < 3; weight++) {
            kinds.add(() -> arm(produceTarget(), new Effect.Fail(dice.oneOf(ERRORS_BEFORE_APPEND), false)));
            kinds.add(() -> arm(produceTarget(), new Effect.Fail(dice.oneOf(ERRORS_AFTER_APPEND), true)));
            kinds.add(() -> arm(Target.of(ApiKey.PRODUCE), mishap()));
        }
        kinds.add(() -> arm(Target.of(dice.oneOf(SETUP_APIS)), mishap()));
        kinds.add(() -> toNode("fault: node stopped", NodeServer::stop, NodeServer::start));
        kinds.add(() -> toNode("fault: node frozen", NodeServer::freeze, NodeServer::thaw));
        kinds.add(() -> toNode("fault: follower held", n -> n.holdReplication(true), n -> n.holdReplication(false)));
        kinds.add(() -> toNode("fault: stale metadata", n -> n.freezeMetadata(true), n -> n.freezeMetadata(false)));
        kinds.add(() -> toNode("fault: node moved", n -> moveTo(n, 100), n -> moveTo(n, 0)));
        kinds.add(() -> toPartition(this::moveLeader));
        kinds.add(() -> toPartition(this::moveLeader));
        kinds.add(this::disturbLightly);
        kinds.add(this::flicker);
        kinds.add(this::flicker);
        if (scenario.transactional) {
            for (int weight = 0; weight < 3; weight++) {
                kinds.add(() -> arm(Target.of(dice.oneOf(COORDINATOR_APIS)), mishap()));
                kinds.add(() -> arm(Target.of(dice.oneOf(COORDINATOR_APIS)), mishap()));
                kinds.add(this::upsetCoordinator);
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

    /** Some answers are spoilt and those between them are not, so one batch can lag while later ones succeed. */
    private void flicker() {
        long spacingNanos = dice.between(2, 12) * Dice.MILLISECOND;
        for (int i = 0; i < 10; i++) {
            later(
                    i * spacingNanos + dice.nanosUpTo(spacingNanos),
                    () -> arm(Target.of(ApiKey.PRODUCE), new Effect.Fail(REQUEST_TIMED_OUT, true), 1));
        }
    }

    private Effect mishap() {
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
        later(scenario.requestTimeoutNanos() + lasting(), () -> {
            brokers.faults().clear(rule);
            if (rule.hits() > 0) {
                world.events.add("fault: " + effect.getClass().getSimpleName() + " struck");
                world.events.add("fault: struck " + target.api());
            }
        });
    }

    private void toNode(String event, Consumer<NodeServer> harm, Consumer<NodeServer> heal) {
        NodeServer node = dice.oneOf(brokers.nodes());
        world.note(event);
        world.trace(() -> "  to node " + node.node().id());
        harm.accept(node);
        later(lasting(), () -> {
            world.trace(() -> "healed node " + node.node().id() + " of " + event);
            heal.accept(node);
        });
    }

    private static void moveTo(NodeServer server, int portShift) {
        server.node().advertise("localhost", Scenario.FIRST_PORT + server.node().id() + portShift);
        server.dropConnections();
    }

    private void toPartition(Consumer<Partition> harm) {
        Topic topic =
                brokers.cluster().topics().find(dice.oneOf(scenario.topics).name());
        if (topic != null) harm.accept(dice.oneOf(topic.partitions()));
    }

    private void moveLeader(Partition partition) {
        NodeServer heir = brokers.node(dice.oneOf(partition.view().inSync()));
        if (heir.node().isStopped() || partition.isLedBy(heir.node())) return;
        world.note("fault: leader moved");
        partition.moveLeader(heir.node());
    }

    private void recreateTopic(Partition partition) {
        world.note("fault: topic deleted and created again");
        logs.delete(partition.topic());
        for (Scenario.Topic topic : scenario.topics) {
            if (topic.name().equals(partition.topic().name())) later(lasting(), () -> logs.create(topic));
        }
    }

    private void forgetProducers(Partition partition) {
        world.note("fault: producer state forgotten");
        logs.forgetProducers(partition);
    }

    private void disturbLightly() {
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

    private void upsetCoordinator() {
        Target target = Target.of(dice.oneOf(COORDINATOR_APIS));
        switch (dice.between(0, 11)) {
            case 0, 1, 2, 3 -> arm(target, new Effect.Fail(dice.oneOf(COORDINATOR_ERRORS), false));
            case 4, 5 -> arm(target, new Effect.Fail(COORDINATOR_NOT_AVAILABLE, true));
            case 6 -> toTransactionalId("fault: transaction timed out", brokers.transactions()::timeOut);
            case 7 -> toTransactionalId("fault: transactional id expired", brokers.transactions()::expire);
            default -> {
                world.note("fault: coordinator moved");
                long loadNanos = dice.skewedNanosUpTo(scenario.requestTimeoutNanos());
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

    private void later(long delayNanos, Runnable task) {
        unhealed++;
        world.after(delayNanos, () -> {
            task.run();
            unhealed--;
        });
    }
}
