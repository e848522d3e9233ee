package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;
import static io.sluice.producer.simulation.Promises.require;

import java.util.ArrayList;
import java.util.List;

/**
 * Checks that a storm leaves no lasting mark. The producer that went through it and a new one with the same settings do
 * the same work, and must need about as many requests and connections for it.
 */
final class Rates {
    /** A learnt size limit is doubted after this long, and may then take a few bursts to unlearn. */
    private static final long LIMIT_LASTS_NANOS = 30_000 * MILLISECOND;

    private static final int MAX_BURSTS_TO_RECOVER = 5;

    private static final int RECORD_BYTES = 20;

    private final World world;
    private final Scenario scenario;
    private final History history;
    private final SimulatedProducer old;

    Rates(World world, History history, SimulatedProducer old) {
        this.world = world;
        this.scenario = world.scenario;
        this.history = history;
        this.old = old;
    }

    void check() {
        world.runFor(Math.max(0, world.faultTimes.endNanos() - world.nanoTime()) + Causes.RECOVERY_NANOS);
        world.note("rates: compared with a new producer's");
        SimulatedProducer fresh = new SimulatedProducer(world, old.instance + 1);
        scenario.topics.forEach(topic -> batchingRecovers(topic, fresh));
        overheadIsNoHigher(fresh);
        fresh.close();
        fresh.awaitClosed();
    }

    private void batchingRecovers(Scenario.Topic topic, SimulatedProducer fresh) {
        burst(fresh, topic); // for its metadata, and to learn the topic's limit
        int usual = burst(fresh, topic);
        int bursts = 1;
        for (int requests = burst(old, topic); requests > 2 * usual; requests = burst(old, topic)) {
            world.events.add("rates: batches were small, and grew again");
            require(
                    bursts++ < MAX_BURSTS_TO_RECOVER,
                    "Rates: batching never recovered",
                    requests + " Produce requests for a burst that takes a new producer " + usual);
            world.runFor(bursts == 2 ? LIMIT_LASTS_NANOS : 50 * MILLISECOND);
        }
    }

    /** Both are busy for a while, and then idle. */
    private void overheadIsNoHigher(SimulatedProducer fresh) {
        Wiretap before = old.wiretap();
        Wiretap usual = fresh.wiretap();
        int extraMetadata = usual.metadataRequests - before.metadataRequests;
        int extraConnections = usual.connections - before.connections;
        int usualAtFirst = usual.metadataRequests + usual.connections;
        for (int round = 0; round < 2; round++) {
            burst(fresh, scenario.topics.get(0));
            burst(old, scenario.topics.get(0));
            world.runFor(500 * MILLISECOND);
        }
        extraMetadata += before.metadataRequests - usual.metadataRequests;
        extraConnections += before.connections - usual.connections;

        // Short ages and idle times make both ask and connect all the time, though not in step.
        int allowed = 2 + (usual.metadataRequests + usual.connections - usualAtFirst) / 2;
        require(extraMetadata <= allowed, "Rates: more Metadata requests than a new producer's, by", extraMetadata);
        require(extraConnections <= allowed, "Rates: more connections than a new producer's, by", extraConnections);
    }

    /** Sends records to one partition in one instant, and returns how many Produce requests that took. */
    private int burst(SimulatedProducer producer, Scenario.Topic topic) {
        int requestsBefore = producer.wiretap().produceRequests;
        List<SentRecord> burst = new ArrayList<>();
        for (int i = topic.batchBytes() < 400 ? 2 : 12; i > 0; i--) {
            SentRecord sent = history.plain(producer, topic, 0, RECORD_BYTES);
            history.makeIncompressible(sent);
            history.send(producer, sent);
            burst.add(sent);
        }
        world.runUntil("a burst had its outcomes", () -> burst.stream().allMatch(sent -> sent.future.isDone()));
        if (burst.stream().anyMatch(sent -> sent.failure != null)) history.resume(producer, topic);
        return producer.wiretap().produceRequests - requestsBefore;
    }
}
