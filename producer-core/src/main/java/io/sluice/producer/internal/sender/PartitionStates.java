package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.Numbering;
import io.sluice.idempotence.internal.sequence.SequencingRules;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.network.Backoff;
import io.sluice.producer.internal.sender.PartitionState.WaitReason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the Sender's state of a partition. Of a topic that has gone idle, it keeps only the sequence numbers. */
public final class PartitionStates {
    /** The connections that these partitions take to their leaders. */
    final Lanes lanes;

    private static final @Nullable MemoryPartition[] NONE = {};

    private final RecordAccumulator accumulator;
    private final Metadata metadata;
    private final MemoryPartition.Shared shared;
    private final Map<String, @Nullable MemoryPartition[]> byTopic = new HashMap<>();
    private final Map<String, @Nullable Numbering[]> idleNumberings = new HashMap<>();
    private final Map<String, MemoryPartition> unassigned = new HashMap<>();
    private SpoolStage spool = SpoolStage.NONE;

    public PartitionStates(
            Settings settings,
            RecordAccumulator accumulator,
            Metadata metadata,
            ProducerIdentity identity,
            MemoryBudget budget,
            BatchPreparer preparer,
            BatchCompleter completer,
            Supplier<Backoff> backoffs) {
        this.lanes = new Lanes(settings, budget);
        this.accumulator = accumulator;
        this.metadata = metadata;

        SequencingRules rules = new SequencingRules(
                identity.mode(),
                settings.get(DeliverySettings.MAX_IN_FLIGHT),
                settings.get(DeliverySettings.RETRIES),
                settings.get(DeliverySettings.ENABLE_GAPLESS_GUARANTEE),
                identity);
        this.shared =
                new MemoryPartition.Shared(rules, budget, preparer, completer, topic -> spool.takes(topic), backoffs);
    }

    /** Called once, before anything else. The spool needs the Scheduler, so it cannot come in the constructor. */
    public void attach(SpoolStage opened) {
        spool = opened;
    }

    public @Nullable MemoryPartition find(String topic, int partition) {
        @Nullable MemoryPartition[] states = byTopic.getOrDefault(topic, NONE);
        return partition >= 0 && partition < states.length ? states[partition] : null;
    }

    public SpoolStage spool() {
        return spool;
    }

    MemoryPartition getOrAdd(PartitionQueue queue) {
        TopicPartition name = queue.partition();
        MemoryPartition state =
                name.partition() < 0 ? unassigned.get(name.topic()) : find(name.topic(), name.partition());
        return state != null ? state : add(queue);
    }

    List<MemoryPartition> getOrAdd(TopicQueues topic) {
        List<MemoryPartition> states = new ArrayList<>();
        for (PartitionQueue queue : topic.queues()) {
            states.add(getOrAdd(queue));
        }
        return states;
    }

    /** A topic's partitions of both kinds. */
    List<PartitionState<?>> of(TopicQueues topic) {
        List<PartitionState<?>> states = new ArrayList<>(getOrAdd(topic));
        states.addAll(spool.partitionsOf(topic));
        return states;
    }

    /** For rare events only: the Sender's ordinary work never looks at every partition. */
    List<PartitionState<?>> all() {
        List<PartitionState<?>> states = new ArrayList<>();
        for (TopicQueues topic : accumulator.topics()) {
            states.addAll(of(topic));
        }
        return states;
    }

    void onClusterReplaced() {
        SequencingRules.Mode mode = shared.rules().mode();
        all().forEach(state -> state.numbering().onLogReplaced(mode));
        for (@Nullable Numbering[] numberings : idleNumberings.values()) {
            for (Numbering numbering : numberings) {
                if (numbering != null) {
                    numbering.onLogReplaced(mode);
                }
            }
        }
    }

    /** Lets go of an idle topic, and returns false if it still has work. */
    boolean tryRetire(TopicQueues topic) {
        List<MemoryPartition> states = getOrAdd(topic);
        boolean isBusy = states.stream()
                .anyMatch(state ->
                        state.wait != WaitReason.NOTHING || state.sequencer().inFlight() > 0);
        if (isBusy || !spool.tryForget(topic) || !accumulator.tryRetire(topic)) {
            return false;
        }
        byTopic.remove(topic.name());
        unassigned.remove(topic.name());
        for (int i = states.size() - 1; i >= 0; i--) { // the highest first, so that the array grows once
            keepNumbering(topic.name(), states.get(i));
        }
        return true;
    }

    private MemoryPartition add(PartitionQueue queue) {
        String topic = queue.partition().topic();
        int partition = queue.partition().partition();
        MemoryPartition state = new MemoryPartition(
                queue, metadata.getOrAddTopic(queue.topic()), takeNumbering(topic, partition), shared);
        if (partition < 0) {
            unassigned.put(topic, state);
            return state;
        }
        @Nullable MemoryPartition[] states = byTopic.getOrDefault(topic, NONE);
        if (partition >= states.length) {
            states = Arrays.copyOf(states, Math.max(partition + 1, state.topic.partitionCount()));
            byTopic.put(topic, states);
        }
        states[partition] = state;
        return state;
    }

    private void keepNumbering(String topic, MemoryPartition state) {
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
        Numbering numbering = kept == null || partition < 0 || partition >= kept.length ? null : kept[partition];
        return numbering != null ? numbering : new Numbering();
    }
}
