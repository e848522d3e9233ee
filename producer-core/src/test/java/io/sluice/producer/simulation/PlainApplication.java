package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.producer.Reason;

/** Sends in bursts through the storm, then shows that every partition takes records again, and closes. */
final class PlainApplication {
    static final String DISCARDED = "fault: unsent records discarded";

    /** Some may be lost to a connection that went silent, or to metadata from before the storm's end. */
    private static final int MAX_PROBES = 12;

    private final World world;
    private final Dice dice;
    private final Scenario scenario;
    private final History history;
    private final SimulatedProducer producer;

    PlainApplication(World world, History history) {
        this.world = world;
        this.dice = world.dice;
        this.scenario = world.scenario;
        this.history = history;
        this.producer = new SimulatedProducer(world, 0);
    }

    void run() {
        if (scenario.faults == Scenario.FaultLevel.ONE_STALL) {
            floodAFrozenBroker();
        } else {
            scheduleCalls();
        }
        world.runFor(scenario.busyNanos);
        if (scenario.goesIdle) idleAndStartAgain();
        if (dice.percent(15)) producer.close(); // with records still on their way
        world.runUntil("the storm ended", world.storm::isOver);
        if (!producer.isClosing() && !producer.isBroken()) {
            scenario.topics.forEach(this::probe);
            boolean splitBatches = world.events.contains("answer: MESSAGE_TOO_LARGE");
            if (dice.percent(splitBatches ? 50 : 15)) new Rates(world, history, producer).check();
        }
        if (!producer.isClosing() && producer.isBroken()) sendFailsAtOnce();
        producer.close();
        producer.awaitClosed();
    }

    /** The topics are retired before the second storm, or in it, or just not. */
    private void idleAndStartAgain() {
        world.runUntil("the storm ended", world.storm::isOver);
        world.runFor(Scenario.RETIRED_AFTER_NANOS - dice.skewedNanosUpTo(Scenario.MAX_IDLE_MILLIS * MILLISECOND));
        world.storm.schedule();
        scheduleCalls();
        world.runFor(scenario.busyNanos);
    }

    private void scheduleCalls() {
        for (int bursts = dice.between(3, 9); bursts > 0; bursts--) {
            long startNanos = dice.nanosUpTo(scenario.busyNanos);
            long spacingNanos = (scenario.bulky ? 0 : dice.oneOf(0, 0, 1, 4)) * MILLISECOND;
            for (int i = dice.oneOf(1, scenario.bulky ? 24 : 3, 8, 14); i > 0; i--) {
                whileOpen(
                        Math.min(startNanos + i * spacingNanos, scenario.busyNanos),
                        () -> history.send(producer, history.any(producer)));
            }
        }
        if (dice.percent(40)) whileOpen(dice.nanosUpTo(scenario.busyNanos), () -> history.flush(producer, () -> {}));
        if (!scenario.isStormy()) return;
        if (dice.percent(6)) whileOpen(dice.nanosUpTo(scenario.busyNanos), this::discardUnsent);
        if (dice.percent(5)) whileOpen(dice.nanosUpTo(scenario.busyNanos), producer::closeAtOnce);
        if (scenario.gapless) {
            history.onFailure(sent -> {
                if (sent.failure.reason() == Reason.PARTITION_HALTED) return;
                whileOpen(dice.nanosUpTo(50 * MILLISECOND), () -> history.resume(producer, sent.topic));
            });
        }
    }

    /** Node 0 leads every third partition. Sends to those fill their share of the buffer, and the rest must go on. */
    private void floodAFrozenBroker() {
        Scenario.Topic topic = scenario.topics.get(0);
        probe(topic);
        long frozenNanos = world.nanoTime();
        world.brokers.node(0).freeze();
        for (int round = 0; round < 10; round++) {
            for (int i = 0; i < 12; i++) {
                SentRecord stalled =
                        history.plain(producer, topic, 3 * dice.between(0, topic.partitions() / 3 - 1), 1000);
                history.makeIncompressible(stalled);
                history.send(producer, stalled);
                if (!stalled.accepted) world.note("stall: the frozen broker's share of the buffer ran out");
            }
            SentRecord healthy = history.plain(producer, topic, dice.between(1, 2), 100);
            healthy.mustSucceed = true;
            history.send(producer, healthy);
            world.runUntil("a healthy partition answered", healthy.future::isDone);
            Promises.require(
                    healthy.decidedNanos - healthy.sentNanos < scenario.requestTimeoutNanos() / 4,
                    "Promise 6: held up by another broker",
                    healthy);
        }
        world.brokers.node(0).thaw();
        world.faultTimes.add(frozenNanos, world.nanoTime());
    }

    private void probe(Scenario.Topic topic) {
        for (int partition = 0; partition < Math.min(topic.partitions(), 3); partition++) {
            SentRecord probe;
            int probes = 0;
            do {
                if (scenario.gapless) history.resume(producer, topic);
                if (probes > 0) world.runFor(scenario.requestTimeoutNanos());
                probe = history.plain(producer, topic, partition, 8);
                history.send(producer, probe);
                world.runUntil("a record had its outcome", probe.future::isDone);
            } while (probe.failure != null && ++probes < MAX_PROBES);
            Promises.require(probe.failure == null, "The producer did not recover from the storm", probe);
        }
    }

    private void sendFailsAtOnce() {
        world.runFor(MILLISECOND);
        SentRecord late = history.plain(producer, scenario.topics.get(0), 0, 8);
        history.send(producer, late);
        Promises.require(!late.accepted, "A producer that has broken down took a record", late);
    }

    private void discardUnsent() {
        world.note(DISCARDED);
        producer.discardUnsent();
    }

    private void whileOpen(long delayNanos, Runnable action) {
        world.after(delayNanos, () -> {
            if (!producer.isClosing()) action.run();
        });
    }
}
