package io.sluice.producer.internal.pipeline;

import static io.sluice.producer.internal.pipeline.ProducerRecords.encodedHeaders;
import static io.sluice.producer.internal.pipeline.ProducerRecords.newFuture;
import static io.sluice.producer.internal.pipeline.ProducerRecords.requestedPartition;

import io.sluice.producer.Callback;
import io.sluice.producer.Cluster;
import io.sluice.producer.Partitioner;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.Admission;
import io.sluice.producer.internal.accumulator.LatePartitioner;
import io.sluice.producer.internal.accumulator.QueueContext;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.completion.Recipient;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.routing.Routes;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The {@link SendPath} of {@code sendPaced}. Where that would wait, this accepts the record: on credit if memory lacks,
 * and with the partitioner left for later if metadata does. So each plug-in meets a record once, and order, {@code
 * flush}, timeouts and transactions know of no difference.
 */
public final class PacedSendPath<K, V> {
    private final Admission admission;
    private final @Nullable InterceptorChain<K, V> interceptors;
    private final SerializerPair<K, V> serializers;
    private final @Nullable Partitioner partitioner;
    private final KnownTopics knownTopics;
    private final RecordAccumulator accumulator;
    private final QueueContext context;

    PacedSendPath(
            Plugins<K, V> plugins,
            Admission admission,
            RecordAccumulator accumulator,
            KnownTopics knownTopics,
            QueueContext context) {
        this.admission = admission;
        this.interceptors = plugins.interceptors().isEmpty() ? null : new InterceptorChain<>(plugins.interceptors());
        this.serializers = new SerializerPair<>(plugins);
        this.partitioner = plugins.partitioner();
        this.knownTopics = knownTopics;
        this.accumulator = accumulator;
        this.context = context;
    }

    /** Returns the future of room for the next record. */
    public CompletableFuture<Void> send(ProducerRecord<K, V> original, Callback callback) {
        admission.checkMaySend();
        ProducerRecord<K, V> record = original;
        byte[] key;
        byte[] value;
        try {
            record = interceptors == null ? original : interceptors.onSend(original);
            try {
                key = serializers.keyOf(record);
                value = serializers.valueOf(record);
            } catch (Exception thrown) { // Kotlin and Scala throw checked exceptions without declaring them
                throw invalid(serializers + " threw; see the cause", thrown);
            }
        } catch (Refusal refusal) {
            return refuse(
                    record,
                    newFuture(record, null, null, withInterceptors(callback, record), context.clock()),
                    refusal);
        }
        try {
            return append(record, key, value, withInterceptors(callback, record));
        } catch (RuntimeException transactionEnded) {
            if (interceptors != null) {
                interceptors.onNotAccepted(record, transactionEnded);
            }
            throw transactionEnded;
        }
    }

    /** The same for the adapter, which has run its own plug-ins. The record's key and value are for the partitioner. */
    public CompletableFuture<Void> sendSerialized(
            ProducerRecord<?, ?> record, byte @Nullable [] key, byte @Nullable [] value, Callback callback) {
        admission.checkMaySend();
        return append(record, key, value, callback);
    }

    private CompletableFuture<Void> append(
            ProducerRecord<?, ?> record, byte @Nullable [] key, byte @Nullable [] value, @Nullable Callback callback) {
        RecordFuture future = newFuture(record, key, value, callback, context.clock());
        // Made first, as nothing may throw once the record is accepted. It refuses a wait inside a callback.
        CompletableFuture<Void> room = future.newIncompleteFuture();
        try {
            int partition = requestedPartition(record);
            LatePartitioner late = null;
            if (partitioner != null && partition == Routes.ANY_PARTITION) {
                Cluster cluster = knownTopics.clusterWith(record.topic());
                if (cluster == null) {
                    late = new Late(record);
                } else {
                    partition = askPartitioner(record.topic(), record.key(), key, record.value(), value, cluster);
                }
            }
            byte[] headers = encodedHeaders(record);
            CompletableFuture<Void> covered = accumulator.appendOnCredit(
                    accumulator.topic(record.topic()), partition, key, value, headers, future, late);
            if (covered == null || covered.isDone() || !tryCompleteAfter(room, covered, future)) {
                room.complete(null);
            }
            return room;
        } catch (Refusal refusal) {
            return refuse(record, future, refusal);
        }
    }

    /** The record's outcome ends the wait too: its memory is free then, and after a breakdown nothing else would. */
    private boolean tryCompleteAfter(
            CompletableFuture<Void> room, CompletableFuture<Void> covered, RecordFuture future) {
        try {
            var unusedCover = covered.thenRun(() -> context.callbacks().runLater(() -> room.complete(null)));
            var unusedOutcome = future.whenComplete((metadata, failure) -> room.complete(null));
            return true;
        } catch (OutOfMemoryError cannotWait) {
            return false;
        }
    }

    private int askPartitioner(
            String topic,
            @Nullable Object key,
            byte @Nullable [] keyBytes,
            @Nullable Object value,
            byte @Nullable [] valueBytes,
            Cluster cluster)
            throws Refusal {
        Partitioner custom = Objects.requireNonNull(partitioner);
        int partition;
        try {
            partition = custom.partition(topic, key, keyBytes, value, valueBytes, cluster);
        } catch (Exception | LinkageError | AssertionError thrown) {
            throw invalid(custom.getClass().getName() + " threw; see the cause", thrown);
        }
        if (partition < 0) {
            throw invalid(
                    custom.getClass().getName() + " chose partition " + partition + ", but they are numbered from 0",
                    null);
        }
        return partition;
    }

    private @Nullable Callback withInterceptors(Callback callback, ProducerRecord<K, V> record) {
        return interceptors == null ? callback : interceptors.before(callback, record);
    }

    private CompletableFuture<Void> refuse(ProducerRecord<?, ?> record, RecordFuture future, Refusal refusal) {
        admission.refuse(record.topic(), future, refusal.withPartitionIfUnknown(requestedPartition(record)));
        return CompletableFuture.completedFuture(null);
    }

    private static Refusal invalid(String explanation, @Nullable Throwable cause) {
        return new Refusal(new RecordFailure(Reason.INVALID_RECORD, explanation, cause));
    }

    /** Keeps the objects that the partitioner is owed. Arrays are copied, as the caller may reuse its own. */
    private final class Late implements LatePartitioner {
        private final String topic;
        private final @Nullable Object key;
        private final @Nullable Object value;

        Late(ProducerRecord<?, ?> record) {
            this.topic = record.topic();
            this.key = record.key() instanceof byte[] bytes ? bytes.clone() : record.key();
            this.value = record.value() instanceof byte[] bytes ? bytes.clone() : record.value();
        }

        @Override
        public int partition(Routes routes, byte @Nullable [] keyBytes, byte @Nullable [] valueBytes) throws Refusal {
            return askPartitioner(topic, key, keyBytes, value, valueBytes, knownTopics.clusterWith(topic, routes));
        }

        @Override
        public void refuse(Recipient record, Refusal refusal) {
            admission.refuse(topic, record, refusal);
        }
    }
}
