package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.producer.Reason;
import java.util.HashMap;
import java.util.Map;

/** Sends in bursts through the storm, then shows that every partition takes records again, and closes. */
final class PlainApplication {
    /** Some may be lost to a connection that went silent, or to metadata from before the storm's end. */
    private static final int MAX_PROBES = 12;

    private final World world;
    private final Dice dice;
    private final Scenario scenario;
    private final History history;
    private final SimulatedProducer producer;
    private final Map<String, Integer> resumes = new HashMap<>();

    PlainApplication(World world, History history) {
        this.world = world;
        this.dice = world.dice;
        this.scenario = world.scenario;
        this.history = history;
        this.producer = new SimulatedProducer(world, 0);
    }

    void run(Storm storm) {
        if (scenario.weather == Scenario.Weather.ONE_STALL) {
            floodAFrozenBroker();
        } else {
            planTheDay();
        }
        world.runFor(scenario.busyNanos);
        if (dice.percent(15)) producer.close(); // with records still on their way
        world.runUntil("the storm ended", storm::isOver);
        if (!producer.isClosing()) scenario.topics.forEach(this::probe);
        producer.close();
        producer.awaitClosed();
    }

    private void planTheDay() {
        for (int bursts = dice.between(3, 9); bursts > 0; bursts--) {
            long startNanos = dice.nanosUpTo(scenario.busyNanos);
            long spacingNanos = dice.oneOf(0, 0, 1, 4) * MILLISECOND;
            for (int i = dice.oneOf(1, 3, 8, 14); i > 0; i--) {
                whileOpen(
                        Math.min(startNanos + i * spacingNanos, scenario.busyNanos), () -> send(history.any(producer)));
            }
        }
        if (dice.percent(40)) whileOpen(dice.nanosUpTo(scenario.busyNanos), () -> history.flush(producer, () -> {}));
        if (!scenario.isStormy()) return;
        if (dice.percent(6)) whileOpen(dice.nanosUpTo(scenario.busyNanos), producer::discardUnsent);
        if (dice.percent(5)) whileOpen(dice.nanosUpTo(scenario.busyNanos), producer::closeAtOnce);
        if (scenario.gapless) {
            history.onFailure(sent -> {
                if (sent.failure.reason() == Reason.PARTITION_HALTED) return;
                whileOpen(dice.nanosUpTo(50 * MILLISECOND), () -> resume(sent.topic));
            });
        }
    }

    /** Node 0 leads every third partition. Sends to those fill their share of the buffer, and the rest must go on. */
    private void floodAFrozenBroker() {
        Scenario.Topic topic = scenario.topics.get(0);
        probe(topic);
        world.brokers.node(0).freeze();
        for (int round = 0; round < 10; round++) {
            for (int i = 0; i < 12; i++) {
                Sent stalled = history.plain(producer, topic, 3 * dice.between(0, topic.partitions() / 3 - 1), 1000);
                history.makeIncompressible(stalled);
                send(stalled);
                if (!stalled.accepted) world.note("stall: the frozen broker's share of the buffer ran out");
            }
            Sent healthy = history.plain(producer, topic, dice.between(1, 2), 100);
            healthy.mustSucceed = true;
            send(healthy);
            world.runUntil("a healthy partition answered", healthy.future::isDone);
            Promises.require(
                    healthy.decidedNanos - healthy.sentNanos < scenario.requestTimeoutNanos() / 4,
                    "Promise 6: held up by another broker",
                    healthy);
        }
        world.brokers.node(0).thaw();
    }

    private void probe(Scenario.Topic topic) {
        for (int partition = 0; partition < Math.min(topic.partitions(), 3); partition++) {
            Sent probe;
            int probes = 0;
            do {
                if (scenario.gapless) resume(topic);
                if (probes > 0) world.runFor(scenario.requestTimeoutNanos());
                probe = history.plain(producer, topic, partition, 8);
                send(probe);
                world.runUntil("a record had its outcome", probe.future::isDone);
            } while (probe.failure != null && ++probes < MAX_PROBES);
            Promises.require(probe.failure == null, "The producer did not recover from the storm", probe);
        }
    }

    private void send(Sent sent) {
        sent.resumesBefore = resumes.getOrDefault(sent.topic.name(), 0);
        history.send(producer, sent);
    }

    private void resume(Scenario.Topic topic) {
        resumes.merge(topic.name(), 1, Integer::sum);
        world.trace(() -> "resume " + topic.name());
        producer.resume(topic.name());
    }

    private void whileOpen(long delayNanos, Runnable action) {
        world.after(delayNanos, () -> {
            if (!producer.isClosing()) action.run();
        });
    }
}
