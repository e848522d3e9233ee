package io.sluice.producer.internal.pipeline;

import io.sluice.producer.Cluster;
import io.sluice.producer.Partitioner;
import io.sluice.producer.Reason;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.Admission;
import io.sluice.producer.internal.accumulator.InliningBarrier;
import io.sluice.producer.internal.accumulator.LatePartitioner;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.Recipient;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.completion.RecordPromise;
import io.sluice.producer.internal.completion.RoomFuture;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A record's way on the caller's thread: interceptors, serializers, partitioner, accumulator. Every call that sends a
 * record object comes through here, from the SDK and from the adapter. They differ in their types ({@link RecordApi}),
 * in what they wait for ({@link Wait}), and in which failures they throw ({@link FailureRules}).
 *
 * @param <R> the record
 * @param <C> the callback
 * @param <P> the future that {@code send} returns
 */
public final class SendPath<R, C, P extends RecordPromise> {
    /** The parts that all send paths of one producer share. */
    record Parts(
            Admission admission,
            KnownTopics knownTopics,
            @Nullable Partitioner partitioner,
            RecordAccumulator accumulator,
            Clock clock,
            long maxBlockNanos) {}

    private static final RecordFailure HANDED_BACK =
            new RecordFailure(Reason.BUFFER_FULL, "it was handed back to the application, which may try it again");

    private final RecordApi<R, C, P> api;
    private final FailureRules rules;
    private final Admission admission;
    private final KnownTopics knownTopics;
    private final @Nullable Partitioner partitioner;
    private final RecordAccumulator accumulator;
    private final Clock clock;
    private final long maxBlockNanos;

    SendPath(Parts parts, RecordApi<R, C, P> api, FailureRules rules) {
        this.api = api;
        this.rules = rules;
        this.admission = parts.admission();
        this.knownTopics = parts.knownTopics();
        this.partitioner = parts.partitioner();
        this.accumulator = parts.accumulator();
        this.clock = parts.clock();
        this.maxBlockNanos = parts.maxBlockNanos();
        if (partitioner != null) {
            knownTopics.keepIdlePartitions();
        }
    }

    /** For {@code send} and {@code trySend}. The record has been accepted, or has failed, when this returns. */
    public P send(R record, @Nullable C callback, Wait wait) {
        return Objects.requireNonNull(send(record, callback, wait, null));
    }

    /** For a writer. Returns false, and never calls the callback, if the record may not wait and would have to. */
    public boolean write(R record, C callback, boolean mayWait) {
        return send(record, callback, mayWait ? Wait.FOR_MEMORY : Wait.NEVER_BUT_HAND_BACK, null) != null;
    }

    /** For {@code sendPaced}. Returns the future of room for the next record. */
    public CompletableFuture<Void> sendPaced(R record, C callback) {
        RoomFuture room = new RoomFuture(); // made first, as nothing may throw once the record is accepted
        var unused = send(record, callback, Wait.NEVER_BUT_BORROW, room);
        room.completeUnlessInDebt();
        return room;
    }

    /** Returns null if the record was handed back. There is a {@code room} only for a record that may borrow. */
    private @Nullable P send(R original, @Nullable C callback, Wait wait, @Nullable RoomFuture room) {
        R record = original;
        Refusal byInterceptor = null;
        try {
            record = api.intercept(original);
        } catch (Refusal refusal) {
            byInterceptor = refusal;
        }
        P promise = null;
        try {
            admission.checkMaySend();
            if (byInterceptor != null) {
                throw byInterceptor;
            }
            long waitNanos = maxWaitNanos(wait);
            TopicQueues topic = null;
            if (wait.waitsForPartition()) {
                topic = accumulator.topic(api.topic(record));
                if (!topic.hasPartition(api.partition(record))
                        || (wait == Wait.FOR_CLUSTER_PARTITION_AND_MEMORY && knownTopics.mayHaveLostCluster())) {
                    long startNanos = clock.nanoTime();
                    knownTopics.awaitPartition(topic, api.partition(record));
                    waitNanos = leftOf(waitNanos, startNanos);
                }
            }

            byte[] key;
            byte[] value;
            try {
                key = api.serializeKey(record);
                value = api.serializeValue(record);
            } catch (Exception thrown) { // Kotlin and Scala throw checked exceptions without declaring them
                refuseIf(rules.failsRecord(thrown, wait), "key.serializer or value.serializer", thrown);
                throw thrown;
            }
            promise = api.newPromise(record, RecordEncoder.lengthOf(key), RecordEncoder.lengthOf(value), callback);
            if (topic == null) {
                topic = accumulator.topic(api.topic(record));
            }

            int partition = api.partition(record);
            LatePartitioner late = null;
            if (partitioner != null && partition == Routes.ANY_PARTITION) {
                Cluster cluster = knownTopics.clusterWith(topic);
                if (cluster == null && room == null) {
                    long startNanos = clock.nanoTime();
                    cluster = knownTopics.awaitClusterWith(topic, waitNanos);
                    waitNanos = leftOf(waitNanos, startNanos);
                }
                if (cluster != null) {
                    partition =
                            askPartitioner(topic.name(), api.key(record), key, api.value(record), value, cluster, wait);
                } else if (room != null) {
                    late = new Late(record);
                } else {
                    return handBack(record);
                }
            }

            byte[] headers = api.encodeHeaders(record);
            if (room != null) {
                room.awaitCover(
                        accumulator.appendOnCredit(topic, partition, key, value, headers, promise, late), promise);
                return promise;
            }
            return InliningBarrier.appendToAccumulator(
                            accumulator, topic, partition, key, value, headers, promise, waitNanos)
                    ? promise
                    : handBack(record);
        } catch (Refusal | RuntimeException trouble) {
            return refuseOrThrow(record, callback, promise, trouble);
        }
    }

    private long maxWaitNanos(Wait wait) {
        if (wait == Wait.FOR_MEMORY || wait.waitsForPartition()) {
            return maxBlockNanos;
        }
        return wait == Wait.NEVER_BUT_FAIL ? 0 : RecordAccumulator.REPORT_IF_FULL;
    }

    private long leftOf(long waitNanos, long startNanos) {
        return waitNanos <= 0 ? waitNanos : Math.max(0, waitNanos - (clock.nanoTime() - startNanos));
    }

    private int askPartitioner(
            String topic,
            @Nullable Object key,
            byte @Nullable [] keyBytes,
            @Nullable Object value,
            byte @Nullable [] valueBytes,
            Cluster cluster,
            Wait wait)
            throws Refusal {
        Partitioner custom = Objects.requireNonNull(partitioner);
        try {
            int partition = custom.partition(topic, key, keyBytes, value, valueBytes, cluster);
            if (partition < 0) {
                throw new IllegalArgumentException(custom.getClass().getName() + " chose partition " + partition
                        + ", but they are numbered from 0");
            }
            return partition;
        } catch (Exception | LinkageError | AssertionError thrown) {
            // A paced record's partitioner may run later on the helper thread, where there is no caller to throw to.
            boolean failsRecord = wait == Wait.NEVER_BUT_BORROW
                    || (thrown instanceof Exception exception && rules.failsRecord(exception, wait));
            refuseIf(failsRecord, custom.getClass().getName(), thrown);
            throw thrown;
        }
    }

    /** The exception's message may quote the record, so only the cause carries it. */
    private static void refuseIf(boolean failsRecord, String plugin, Throwable thrown) throws Refusal {
        if (failsRecord) {
            throw new Refusal(new RecordFailure(Reason.INVALID_RECORD, plugin + " threw; see the cause", thrown));
        }
    }

    private P refuseOrThrow(R record, @Nullable C callback, @Nullable P made, Exception trouble) {
        Refusal refusal;
        try {
            refusal = rules.refusalFor(trouble);
        } catch (RuntimeException thrown) {
            api.onNotAccepted(record, thrown);
            throw thrown;
        }
        P promise = made != null ? made : api.newPromise(record, -1, -1, callback);
        admission.refuse(api.topic(record), promise, refusal.withPartitionIfUnknown(api.partition(record)));
        return promise;
    }

    private @Nullable P handBack(R record) {
        api.onNotAccepted(
                record, HANDED_BACK.toException(new TopicPartition(api.topic(record), api.partition(record))));
        return null;
    }

    /** Keeps the objects that the partitioner will be shown. Arrays are copied, as the caller may reuse its own. */
    private final class Late implements LatePartitioner {
        private final String topic;
        private final @Nullable Object key;
        private final @Nullable Object value;

        Late(R record) {
            this.topic = api.topic(record);
            this.key = api.key(record) instanceof byte[] bytes ? bytes.clone() : api.key(record);
            this.value = api.value(record) instanceof byte[] bytes ? bytes.clone() : api.value(record);
        }

        @Override
        public int partition(Routes routes, byte @Nullable [] keyBytes, byte @Nullable [] valueBytes) throws Refusal {
            Cluster cluster = knownTopics.clusterWith(topic, routes);
            return askPartitioner(topic, key, keyBytes, value, valueBytes, cluster, Wait.NEVER_BUT_BORROW);
        }

        @Override
        public void refuse(Recipient record, Refusal refusal) {
            admission.refuse(topic, record, refusal);
        }
    }
}
