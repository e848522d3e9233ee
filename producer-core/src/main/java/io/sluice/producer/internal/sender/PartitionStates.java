package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.Numbering;
import io.sluice.idempotence.internal.sequence.PartitionSequencer;
import io.sluice.idempotence.internal.sequence.SequencingRules;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.SpoolSettings;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.sender.PartitionState.Wait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Finds the Sender's state of a partition. Of a topic that has gone idle, it keeps only the sequence numbers. */
public final class PartitionStates {
    private static final @Nullable PartitionState[] NONE = {};

    /** With a spool, how many of a partition's batches go to the disk at a time. */
    private static final int MAX_BATCHES_PER_WRITE = 64;

    private final Settings settings;
    private final RecordAccumulator accumulator;
    private final Metadata metadata;
    private final SequencingRules rules;
    private final RandomGenerator random;
    private final Map<String, @Nullable PartitionState[]> byTopic = new HashMap<>();
    private final Map<String, @Nullable Numbering[]> idleNumberings = new HashMap<>();
    private final Map<String, PartitionState> unplaced = new HashMap<>();
    private long made;

    public PartitionStates(
            Settings settings,
            RecordAccumulator accumulator,
            Metadata metadata,
            ProducerIdentity identity,
            RandomGenerator random) {
        this.settings = settings;
        this.accumulator = accumulator;
        this.metadata = metadata;
        this.random = random;
        this.rules = new SequencingRules(
                identity.mode(),
                spools() ? MAX_BATCHES_PER_WRITE : settings.get(DeliverySettings.MAX_IN_FLIGHT),
                settings.get(DeliverySettings.RETRIES),
                settings.get(DeliverySettings.ENABLE_GAPLESS_GUARANTEE),
                identity);
    }

    public @Nullable PartitionState find(String topic, int partition) {
        @Nullable PartitionState[] states = byTopic.getOrDefault(topic, NONE);
        return partition >= 0 && partition < states.length ? states[partition] : null;
    }

    boolean spools() {
        return settings.isSet(SpoolSettings.SPOOL_DIR);
    }

    PartitionState getOrAdd(PartitionQueue queue) {
        TopicPartition name = queue.partition();
        PartitionState state = name.partition() < 0 ? unplaced.get(name.topic()) : find(name.topic(), name.partition());
        return state != null ? state : add(queue);
    }

    List<PartitionState> getOrAdd(TopicQueues topic) {
        List<PartitionState> states = new ArrayList<>();
        for (PartitionQueue queue : topic.queues()) {
            states.add(getOrAdd(queue));
        }
        return states;
    }

    /** For rare events only: the Sender's ordinary work never looks at every partition. */
    List<PartitionState> all() {
        List<PartitionState> states = new ArrayList<>();
        for (TopicQueues topic : accumulator.topics()) {
            states.addAll(getOrAdd(topic));
        }
        return states;
    }

    /** Starts a pause before the next attempt. The batches that were in flight together share one. */
    void backOff(PartitionState state, long nowNanos) {
        Backoff backoff = state.backoff != null ? state.backoff : Backoff.ofRetries(settings, random);
        state.backoff = backoff;
        if (!backoff.isWaiting(nowNanos)) {
            backoff.start(nowNanos);
        }
    }

    /** The broker has lost this partition's log, and with it our numbers. */
    void onLogReplaced(PartitionState state) {
        state.numbering().onLogReplaced(rules.mode());
    }

    void onClusterReplaced() {
        all().forEach(this::onLogReplaced);
        for (@Nullable Numbering[] numberings : idleNumberings.values()) {
            for (Numbering numbering : numberings) {
                if (numbering != null) {
                    numbering.onLogReplaced(rules.mode());
                }
            }
        }
    }

    /** Lets go of an idle topic, and returns false if it still has work. */
    boolean tryRetire(TopicQueues topic) {
        List<PartitionState> states = getOrAdd(topic);
        boolean isBusy =
                states.stream().anyMatch(state -> state.wait != Wait.NOTHING || state.sequencer.inFlight() > 0);
        if (isBusy || !accumulator.tryRetire(topic)) {
            return false;
        }
        byTopic.remove(topic.name());
        unplaced.remove(topic.name());
        for (int i = states.size() - 1; i >= 0; i--) { // the highest first, so that the array grows once
            keepNumbering(topic.name(), states.get(i));
        }
        return true;
    }

    private PartitionState add(PartitionQueue queue) {
        String topic = queue.partition().topic();
        int partition = queue.partition().partition();
        PartitionState state = new PartitionState(
                queue,
                metadata.getOrAddTopic(queue.topic()),
                new PartitionSequencer<>(rules, takeNumbering(topic, partition)),
                made++);
        if (partition < 0) {
            unplaced.put(topic, state);
            return state;
        }
        @Nullable PartitionState[] states = byTopic.getOrDefault(topic, NONE);
        if (partition >= states.length) {
            states = Arrays.copyOf(states, Math.max(partition + 1, state.topic.partitionCount()));
            byTopic.put(topic, states);
        }
        states[partition] = state;
        return state;
    }

    private void keepNumbering(String topic, PartitionState state) {
        if (state.numbering().producerId() == null) {
            return;
        }
        @Nullable Numbering[] kept = idleNumberings.getOrDefault(topic, new Numbering[0]);
        if (state.number() >= kept.length) {
            kept = Arrays.copyOf(kept, state.number() + 1);
            idleNumberings.put(topic, kept);
            accumulator.countIdleTopics(idleNumberings.size());
        }
        kept[state.number()] = state.numbering();
    }

    private Numbering takeNumbering(String topic, int partition) {
        @Nullable Numbering[] kept = idleNumberings.get(topic);
        Numbering numbering = kept == null || partition >= kept.length ? null : kept[partition];
        return numbering != null ? numbering : new Numbering();
    }
}
